{{- /* internal/shared/install checks these rights, and a test holds its list to this one. */ -}}
{{- define "shardwarden.controller.served" }}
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
{{- end }}

{{- define "shardwarden.controller.everywhere" }}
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
{{- include "shardwarden.ownInstall" . }}
{{- end }}

{{- define "shardwarden.controller.election" }}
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
{{- end -}}

{{ include "shardwarden.account" (list $ "controller") }}
{{ include "shardwarden.role" (list $ "shardwarden-leader-election" "controller" .Release.Namespace (include "shardwarden.controller.election" .)) }}
