apiVersion: v1
kind: ServiceAccount
metadata:
  name: shardwarden-webhook
  namespace: shardwarden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-webhook
rules:
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [list]
  # The controller's record, which holds the last good spec.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardwarden-webhook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardwarden-webhook}
subjects:
  - {kind: ServiceAccount, name: shardwarden-webhook, namespace: shardwarden-system}
