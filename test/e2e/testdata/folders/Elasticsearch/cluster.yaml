apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: Elasticsearch
  version: 6.8.23
  image: docker.elastic.co/elasticsearch/elasticsearch:6.8.23-full
  config: {path.repo: [/snapshots], xpack.ml.enabled: false}
  clusterSettings:
    search.max_buckets: 20000
    indices.lifecycle.poll_interval: 5s
  monitoring: {enabled: true}
  snapshots:
    repositories: [{name: backups, type: fs, settings: {location: /snapshots/logs}}]
    schedules: [{name: often, schedule: "* * * * *", repository: backups, retention: {maxCount: 2}}]
  nodeSets:
    - name: nodes
      count: 1
      heap: 512Mi
      resources: {limits: {memory: 1536Mi}}
      storage: {size: 1Gi, storageClassName: standard}
      podTemplate:
        spec:
          volumes: [{name: snapshots, persistentVolumeClaim: {claimName: snapshots}}]
          containers: [{name: engine, volumeMounts: [{name: snapshots, mountPath: /snapshots}]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: snapshots
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources: {requests: {storage: 256Mi}}
