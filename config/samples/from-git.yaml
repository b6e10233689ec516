# A whole cluster from one file: settings, backups, metrics, and a team's own objects. The Secret "s3" holds the
# keystore entries s3.client.default.access_key and s3.client.default.secret_key, and "orders-app" the keys username,
# password and roles (orders-writer).
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: catalog
spec:
  engine: OpenSearch
  version: 2.19.1
  plugins: [repository-s3]
  secureSettings:
    - secretName: s3
  clusterSettings:
    search.max_buckets: 20000
  monitoring: {enabled: true}
  snapshots:
    repositories:
      - name: backups
        type: s3
        settings: {bucket: backups, base_path: catalog}
    schedules:
      - name: nightly
        schedule: 0 3 * * *
        timeZone: Europe/Berlin
        repository: backups
        retention: {maxAge: 30d, minCount: 3, maxCount: 50}
  nodeSets:
    - name: nodes
      count: 3
---
apiVersion: shardwarden.dev/v1
kind: SearchConfig
metadata:
  name: orders
spec:
  cluster: catalog
  ingestPipelines:
    orders:
      processors:
        - set: {field: received, value: "{{_ingest.timestamp}}"}
  indexTemplates:
    orders:
      index_patterns: [orders-*]
      template:
        settings: {default_pipeline: orders}
        mappings:
          properties:
            customer: {type: keyword}
  roles:
    orders-writer:
      cluster_permissions: [cluster_composite_ops]
      index_permissions:
        - index_patterns: [orders-*]
          allowed_actions: [crud, create_index]
  users:
    - secretName: orders-app
