resources:
  - ../base
  - certificate.yaml
patches:
  - target: {group: admissionregistration.k8s.io, kind: .*WebhookConfiguration}
    patch: |
      - op: add
        path: /metadata/annotations
        value: {cert-manager.io/inject-ca-from: shardwarden-system/shardwarden-webhook}
