{{- if and .Values.webhook.caBundle (ne .Values.webhook.certificate "provided") }}
{{- fail "webhook.caBundle would fight with whoever issues the certificate; remove it, or set webhook.certificate to provided" }}
{{- end }}

{{- /* Takes (list $ NAME RESOURCES PATH). */}}
{{- define "shardwarden.webhook.configuration" }}
{{- $root := first . }}{{ $webhook := $root.Values.webhook -}}
{{ include "shardwarden.metadata" (list "shardwarden" "webhook" "") }}
  {{- $annotations := $webhook.annotations | default dict | deepCopy }}
  {{- if eq $webhook.certificate "certManager" }}
  {{- $_ := set $annotations "cert-manager.io/inject-ca-from" (print $root.Release.Namespace "/shardwarden-webhook") }}
  {{- end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
webhooks:
  - name: {{ index . 1 }}.shardwarden.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service: {name: shardwarden-webhook, namespace: {{ quote $root.Release.Namespace }}, path: {{ last . }}}
      {{- with $webhook.caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
    rules:
      - {apiGroups: [shardwarden.dev], apiVersions: ["*"], resources: [{{ index . 2 }}], operations: [CREATE, UPDATE], scope: "*"}
    matchConditions:
      {{- with $root.Values.namespaces }}
      # Not a namespaceSelector: AKS rewrites that, and server-side apply then finds a conflict.
      - name: served-namespace
        expression: {{ printf "request.namespace in %s" (toJson .) | quote }}
      {{- end }}
{{- end -}}

# Whoever issues the certificate owns the field caBundle.
# The match conditions keep deletes, status writes and other metadata edits from ever needing the webhook.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "shardwarden.webhook.configuration" (list $ "order" "searchclusters" "/mutate") }}
      - name: spec-or-record-changes
        expression: >-
          oldObject == null || object.?spec != oldObject.?spec ||
          object.metadata.?annotations[?'shardwarden.dev/pod-order'] != oldObject.metadata.?annotations[?'shardwarden.dev/pod-order']
    reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "shardwarden.webhook.configuration" (list $ "rules" "searchclusters, searchconfigs" "/validate") }}
      - name: spec-changes
        expression: oldObject == null || object.?spec != oldObject.?spec
