# Three small nodes that do everything. It fits on a laptop.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: OpenSearch
  version: 2.19.1
  nodeSets:
    - name: nodes
      count: 3
      resources:
        limits: {memory: 2Gi}
      heap: 512Mi
      storage: {size: 1Gi}
