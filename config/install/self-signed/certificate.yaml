# The webhook fills this Secret. It has no data here, so applying the file again changes nothing.
apiVersion: v1
kind: Secret
metadata:
  name: shardwarden-webhook-tls
  namespace: shardwarden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardwarden-webhook-certificate
  namespace: shardwarden-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [shardwarden-webhook-tls]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardwarden-webhook-certificate
  namespace: shardwarden-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shardwarden-webhook-certificate}
subjects:
  - {kind: ServiceAccount, name: shardwarden-webhook, namespace: shardwarden-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-webhook-ca-bundle
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [shardwarden]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardwarden-webhook-ca-bundle
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardwarden-webhook-ca-bundle}
subjects:
  - {kind: ServiceAccount, name: shardwarden-webhook, namespace: shardwarden-system}
