apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: OpenSearch
  version: 2.19.1
  config: {path.repo: [/snapshots]}
  clusterSettings:
    search.max_buckets: 20000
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
