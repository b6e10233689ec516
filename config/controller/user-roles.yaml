# Generated from charts/shardwarden/templates/controller/user-roles.yaml by `make generate`. Do not edit.
# These extend Kubernetes' own roles. None may write the status, on which admission relies.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-view
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: shardwarden
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters, searchconfigs]
    verbs: [get, list, watch]
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters/status, searchconfigs/status]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-edit
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: shardwarden
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters, searchconfigs]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters/status, searchconfigs/status]
    verbs: [get]
