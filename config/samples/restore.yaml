# A new cluster that starts from another's latest snapshot in S3. The Secret "s3" holds the keystore entries
# s3.client.default.access_key and s3.client.default.secret_key.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: copy
spec:
  engine: OpenSearch
  version: 2.19.1
  plugins: [repository-s3]
  secureSettings:
    - secretName: s3
  snapshots:
    repositories:
      - name: source
        type: s3
        settings: {bucket: backups, base_path: logs, readonly: true}
    restore: {repository: source, latest: true}
  nodeSets:
    - name: nodes
      count: 3
