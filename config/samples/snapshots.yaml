# A snapshot before each upgrade, into a directory that all nodes share. The PVC "snapshots" has to
# exist, and to be ReadWriteMany if the pods run on several hosts.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: archive
spec:
  engine: OpenSearch
  version: 2.19.1
  config:
    path.repo: [/snapshots]
  snapshots:
    repositories:
      - name: backups
        type: fs
        settings: {location: /snapshots/archive}
    beforeUpgrade: {repository: backups}
  nodeSets:
    - name: nodes
      count: 3
      podTemplate:
        spec:
          volumes:
            - name: snapshots
              persistentVolumeClaim: {claimName: snapshots}
          containers:
            - name: engine
              volumeMounts:
                - {name: snapshots, mountPath: /snapshots}
