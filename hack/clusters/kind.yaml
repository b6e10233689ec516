apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
  - role: control-plane
    labels: {topology.kubernetes.io/zone: a}
    extraMounts: # relative to the cluster's state directory
      - {hostPath: audit-policy.yaml, containerPath: /etc/kubernetes/audit/policy.yaml, readOnly: true}
      - {hostPath: log, containerPath: /var/log/audit}
    kubeadmConfigPatches:
      - |
        kind: ClusterConfiguration
        apiServer:
          extraArgs:
            audit-policy-file: /etc/kubernetes/audit/policy.yaml
            audit-log-path: /var/log/audit/audit.log
            enable-admission-plugins: NodeRestriction,OwnerReferencesPermissionEnforcement
          extraVolumes:
            - {name: audit-policy, hostPath: /etc/kubernetes/audit, mountPath: /etc/kubernetes/audit, readOnly: true}
            - {name: audit-log, hostPath: /var/log/audit, mountPath: /var/log/audit}
