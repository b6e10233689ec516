{{- /* Takes (list NAME BUILT-IN-ROLES VERBS). */}}
{{- define "shardwarden.userRole" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardwarden-{{ first . }}
  labels:
    {{- include "shardwarden.labels" "controller" | fromYaml | toYaml | nindent 4 }}
    {{- range index . 1 }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
rules:
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters, searchconfigs]
    verbs: [{{ last . }}]
  - apiGroups: [shardwarden.dev]
    resources: [searchclusters/status, searchconfigs/status]
    verbs: [get]
{{- end -}}

# These extend Kubernetes' own roles. None may write the status, on which admission relies.
{{ include "shardwarden.userRole" (list "view" (list "view" "edit" "admin") "get, list, watch") }}
---
{{ include "shardwarden.userRole" (list "edit" (list "edit" "admin") "get, list, watch, create, update, patch, delete, deletecollection") }}
