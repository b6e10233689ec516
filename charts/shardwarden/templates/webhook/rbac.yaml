{{- define "shardwarden.webhook.served" }}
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
{{- end }}

{{- define "shardwarden.webhook.everywhere" }}
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [list]
{{- include "shardwarden.ownInstall" . }}
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{- define "shardwarden.webhook.lease" }}
# A lapsed lease means that the facts in status are out of date.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [shardwarden-controller]
  verbs: [get]
{{- end -}}

{{ include "shardwarden.account" (list $ "webhook") }}
{{ include "shardwarden.role" (list $ "shardwarden-webhook-lease" "webhook" .Release.Namespace (include "shardwarden.webhook.lease" .)) }}
