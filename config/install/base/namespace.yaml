apiVersion: v1
kind: Namespace
metadata:
  name: shardwarden-system
  # A cluster may live here too, and its PVCs would go with the namespace.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: shardwarden
    pod-security.kubernetes.io/enforce: restricted
