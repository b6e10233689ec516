# kubeadm's Corefile is too new for this CoreDNS, and forwards to a resolver that these nodes lack.
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: kube-system}
data:
  Corefile: |
    .:53 {
      errors
      health
      ready
      kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        ttl 30
      }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  replicas: 1
  template:
    spec:
      nodeSelector: {kubernetes.io/os: linux, node-role.kubernetes.io/control-plane: ""}
