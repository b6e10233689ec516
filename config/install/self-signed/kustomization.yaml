resources:
  - ../base
  - certificate.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shardwarden-webhook, namespace: shardwarden-system}
      spec:
        template:
          spec:
            containers:
              - {name: webhook, args: [--self-signed]}
            volumes:
              - {name: tls, secret: {optional: true}}
