resources:
  - namespace.yaml
  - ../../crd
  - ../../controller
  - ../../webhook
labels:
  - pairs: {app.kubernetes.io/name: shardwarden}
