{{- /* Server-side apply replaces the constraints whole, so a default that was left out would count as a change. */}}
{{- define "shardwarden.policy.defaults" -}}
matchPolicy: Equivalent
namespaceSelector: {}
objectSelector: {}
{{- end }}

{{- define "shardwarden.policy.binding" -}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "shardwarden.metadata" (list . "webhook" "") }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end -}}

# The webhook may create pods and Secrets, so that it can dry-run them. This allows it nothing more.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "shardwarden.metadata" (list "shardwarden-webhook-dry-run-only" "webhook" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "shardwarden.policy.defaults" . | nindent 4 }}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [pods, secrets], operations: [CREATE], scope: "*"}
  matchConditions:
    - name: by-the-webhook
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:shardwarden-webhook'
  validations:
    - expression: request.?dryRun.orValue(false)
      message: the Shardwarden webhook may create pods only in dry runs, and Secrets likewise
      reason: Forbidden
{{ include "shardwarden.policy.binding" "shardwarden-webhook-dry-run-only" }}
---
# A policy, so that it holds while both servers are down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "shardwarden.metadata" (list "shardwarden-deletion-protection" "webhook" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "shardwarden.policy.defaults" . | nindent 4 }}
    resourceRules:
      - {apiGroups: [shardwarden.dev], apiVersions: ["*"], resources: [searchclusters], operations: [DELETE], scope: "*"}
  matchConditions:
    - name: protected
      expression: oldObject.?spec.?deletionProtection.orValue(false) && !has(oldObject.metadata.deletionTimestamp)
  validations:
    # A terminating namespace loses its pods and PVCs regardless, so a refusal would only make it hang.
    - expression: namespaceObject.?status.?phase.orValue('') == 'Terminating'
      message: >-
        spec.deletionProtection: is true, so this cluster cannot be deleted or replaced by force; to delete it,
        set the field to false first. If a forced apply led here, apply without force to see what is wrong
      reason: Forbidden
{{ include "shardwarden.policy.binding" "shardwarden-deletion-protection" }}
---
# Deleting a namespace deletes its PVCs. The parameters are the SearchClusters in that namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "shardwarden.metadata" (list "shardwarden-namespace-protection" "webhook" "") }}
spec:
  # With Fail, no namespace at all could be deleted while the CRD is missing.
  failurePolicy: Ignore
  paramKind: {apiVersion: shardwarden.dev/v1, kind: SearchCluster}
  matchConstraints:
    {{- include "shardwarden.policy.defaults" . | nindent 4 }}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [namespaces], operations: [DELETE], scope: "*"}
  matchConditions:
    - name: not-yet-terminating
      expression: "!has(oldObject.metadata.deletionTimestamp)"
  validations:
    - expression: "!params.?spec.?deletionProtection.orValue(false) || has(params.metadata.deletionTimestamp)"
      messageExpression: >-
        'SearchCluster ' + params.metadata.name + ' has spec.deletionProtection, and its data would go with the ' +
        'namespace; set that field to false first'
      reason: Forbidden
{{ include "shardwarden.policy.binding" "shardwarden-namespace-protection" }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
{{- with .Values.namespaces }}
---
# Anywhere else a spec would be stored unvalidated, and then nothing would happen and nothing say why.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "shardwarden.metadata" (list "shardwarden-served-namespaces" "webhook" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "shardwarden.policy.defaults" . | nindent 4 }}
    resourceRules:
      - {apiGroups: [shardwarden.dev], apiVersions: ["*"], resources: [searchclusters], operations: [CREATE, UPDATE], scope: "*"}
  matchConditions:
    # A cluster that is no longer served must still be able to lose its protection.
    - name: spec-changes
      expression: >-
        oldObject == null || [dyn(object.spec), dyn(oldObject.spec)].exists(spec, spec.exists(field,
        field != 'deletionProtection' && dyn(object.spec)[?field] != dyn(oldObject.spec)[?field]))
  validations:
    - expression: {{ printf "request.namespace in %s" (toJson .) | quote }}
      message: "metadata.namespace: Shardwarden does not serve this namespace; use one that it serves, or add this one to the chart's list `namespaces`"
      reason: Forbidden
{{ include "shardwarden.policy.binding" "shardwarden-served-namespaces" }}
{{- end }}
