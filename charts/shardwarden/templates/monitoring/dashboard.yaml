{{- if (.Values.monitoring.dashboard).enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: shardwarden-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- mergeOverwrite (include "shardwarden.labels" "monitoring" | fromYaml) (.Values.monitoring.dashboard.labels | default dict) | toYaml | nindent 4 }}
data:
  shardwarden.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
