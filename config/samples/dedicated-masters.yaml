# Masters apart from the data nodes, with settings and a pod template.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: search
spec:
  engine: OpenSearch
  version: 2.19.1
  config:
    indices.memory.index_buffer_size: 20%
  changeBudget: {maxUnavailable: 1}
  nodeSets:
    - name: masters
      count: 3
      roles: [master]
      resources:
        limits: {memory: 2Gi}
      heap: 512Mi
      storage: {size: 1Gi}
    - name: data
      count: 2
      roles: [data, ingest]
      resources:
        limits: {memory: 2Gi}
      heap: 512Mi
      storage: {size: 2Gi}
      podTemplate:
        metadata:
          labels: {team: search}
