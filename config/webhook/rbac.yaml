# Generated from charts/shardwarden/templates/webhook/rbac.yaml by `make generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shardwarden-webhook
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-webhook
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
rules:
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters]
    verbs: [get]
  - apiGroups: [shardwarden.dev]
    resources: [searchconfigs]
    verbs: [list]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, configmaps]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list]
  # RBAC cannot tell a dry run from a create, so policy.yaml does.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, create]
  # A dry run tells that a Secret exists without showing it.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  # To say so when the install is broken.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [searchclusters.shardwarden.dev]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    resourceNames: [shardwarden-controller]
    verbs: [get]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardwarden-webhook
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardwarden-webhook}
subjects:
  - {kind: ServiceAccount, name: shardwarden-webhook, namespace: "shardwarden-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardwarden-webhook-lease
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
rules:
  # A lapsed lease means that the facts in status are out of date.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [shardwarden-controller]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardwarden-webhook-lease
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shardwarden-webhook-lease}
subjects:
  - {kind: ServiceAccount, name: shardwarden-webhook, namespace: "shardwarden-system"}
