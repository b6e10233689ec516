{{- if .Values.monitoring.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "shardwarden.monitoring.metadata" . }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: shardwarden}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.monitoring.podMonitor.interval }}
      # A cluster's series keep its namespace, not the operator's.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "shardwarden.monitoring.metadata" . | replace "\n  name: shardwarden\n" "\n  name: shardwarden-exporters\n" }}
spec:
  namespaceSelector:
    {{- with .Values.namespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchExpressions: [{key: shardwarden.dev/exporter, operator: Exists}]
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.monitoring.podMonitor.interval }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_shardwarden_dev_exporter], targetLabel: searchcluster}
{{- end }}
