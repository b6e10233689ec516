# Restarts on Saturday nights, a zone at a time, without turning an index red.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: orders
spec:
  engine: OpenSearch
  version: 2.19.1
  rollout:
    byZone: true
    moveSoleCopies: true
    windows:
      - {schedule: "0 22 * * 6", duration: 6h, timeZone: Europe/Berlin}
  recovery: {after: 10m}
  nodeSets:
    - name: masters
      count: 3
      roles: [master]
      resources:
        limits: {memory: 2Gi}
      storage: {size: 1Gi}
    - name: data
      count: 6
      roles: [data, ingest]
      resources:
        limits: {memory: 4Gi}
      storage: {size: 50Gi}
