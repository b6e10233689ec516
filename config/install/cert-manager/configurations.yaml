# Generated from charts/shardwarden/templates/webhook/configurations.yaml by `make generate`. Do not edit.
# Whoever issues the certificate owns the field caBundle.
# The match conditions keep deletes, status writes and other metadata edits from ever needing the webhook.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: shardwarden
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
  annotations:
    cert-manager.io/inject-ca-from: shardwarden-system/shardwarden-webhook
webhooks:
  - name: order.shardwarden.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service: {name: shardwarden-webhook, namespace: "shardwarden-system", path: /mutate}
    rules:
      - {apiGroups: [shardwarden.dev], apiVersions: ["*"], resources: [searchclusters], operations: [CREATE, UPDATE], scope: "*"}
    matchConditions:
      - name: spec-or-record-changes
        expression: >-
          oldObject == null || object.?spec != oldObject.?spec ||
          object.metadata.?annotations[?'shardwarden.dev/pod-order'] != oldObject.metadata.?annotations[?'shardwarden.dev/pod-order']
    reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: shardwarden
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
  annotations:
    cert-manager.io/inject-ca-from: shardwarden-system/shardwarden-webhook
webhooks:
  - name: rules.shardwarden.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service: {name: shardwarden-webhook, namespace: "shardwarden-system", path: /validate}
    rules:
      - {apiGroups: [shardwarden.dev], apiVersions: ["*"], resources: [searchclusters, searchconfigs], operations: [CREATE, UPDATE], scope: "*"}
    matchConditions:
      - name: spec-changes
        expression: oldObject == null || object.?spec != oldObject.?spec
