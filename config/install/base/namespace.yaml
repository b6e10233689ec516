apiVersion: v1
kind: Namespace
metadata:
  name: shardwarden-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
