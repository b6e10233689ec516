{{- /* With --reuse-values, an upgrade from a release without these values has none. */ -}}
{{- $policy := .Values.networkPolicy | default dict }}
{{- if $policy.enabled }}
{{- range $component := list "controller" "webhook" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "shardwarden.metadata" (list (print "shardwarden-" $component) $component $.Release.Namespace) }}
spec:
  podSelector:
    matchLabels: {{ include "shardwarden.labels" $component }}
  policyTypes: [Ingress, Egress]
  {{- if or (eq $component "webhook") $policy.monitoringClients }}
  ingress:
    {{- if eq $component "webhook" }}
    - ports: [{port: {{ $.Values.webhook.port }}}]
      {{- with $policy.apiServer.peers }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- with $policy.monitoringClients }}
    - ports: [{port: metrics}]
      from: {{ toJson . }}
    {{- end }}
  {{- end }}
  egress:
    - ports:
        {{- range $policy.apiServer.ports }}
        - port: {{ . }}
        {{- end }}
      {{- with $policy.apiServer.peers }}
      to: {{ toJson . }}
      {{- end }}
    {{- if eq $component "controller" }}
    - ports: [{port: 9200}, {port: 9300}]
      to:
        - podSelector:
            matchExpressions: [{key: shardwarden.dev/cluster, operator: Exists}]
          {{- with $.Values.namespaces }}
          namespaceSelector:
            matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}]
          {{- else }}
          namespaceSelector: {}
          {{- end }}
    {{- end }}
    # On some platforms, pods are given the API server's name and not its address.
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
{{- end }}
{{- end }}
