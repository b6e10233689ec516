# What local images add to kind's configuration.
networking: {disableDefaultCNI: true}
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    dns: {imageTag: v1.8.4}
    etcd: {local: {imageTag: 3.6.5}}
  - |
    kind: KubeletConfiguration
    cgroupDriver: cgroupfs
    cgroupRoot: /
    cpuCFSQuota: false
    oomScoreAdj: 0 # a lower one takes CAP_SYS_RESOURCE
  - |
    kind: KubeProxyConfiguration
    oomScoreAdj: 0
