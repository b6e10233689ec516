# Generated from charts/shardwarden/templates/controller/rbac.yaml by `make generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shardwarden-controller
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-controller
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
rules:
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters]
    verbs: [get, list, watch]
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  # Setting an owner reference on an existing object takes the right to delete it.
  - apiGroups: [""]
    resources: [configmaps, secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [get, create, patch, delete]
  # It creates pods in dry runs, and one that tries an image before planned downtime.
  # It annotates pods, which makes the kubelet refresh their certificates and passwords at once.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  # To say why a pod crashes, or why a pod or volume does not come.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # It looks after the nodes without the rest.
  - apiGroups: [shardwarden.dev]
    resources: [searchconfigs]
    verbs: [get, list, watch]
  - apiGroups: [shardwarden.dev]
    resources: [searchconfigs/status]
    verbs: [patch]
  # For dashboards and the exporter.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, create, patch, delete]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  # To see that some node can take a larger pod, to learn zones, and to find a volume whose node is gone.
  # It works without these too.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  # To say so when the install is broken.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [searchclusters.shardwarden.dev]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    resourceNames: [shardwarden-controller]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardwarden-controller
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardwarden-controller}
subjects:
  - {kind: ServiceAccount, name: shardwarden-controller, namespace: "shardwarden-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardwarden-leader-election
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [shardwarden-controller]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardwarden-leader-election
  namespace: "shardwarden-system"
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shardwarden-leader-election}
subjects:
  - {kind: ServiceAccount, name: shardwarden-controller, namespace: "shardwarden-system"}
