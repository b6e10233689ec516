# Elasticsearch with a certificate for an outside name, a user, a plugin and its credentials.
# Create the Secrets app-user and s3 first; docs/tasks/security.md and docs/tasks/backup.md describe them.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: shop
spec:
  engine: Elasticsearch
  version: 8.19.4
  security:
    httpCertificate:
      extraNames: [search.example.com]
    users:
      - secretName: app-user
  plugins: [analysis-icu]
  secureSettings:
    - secretName: s3
      entries:
        - {key: ACCESS_KEY, setting: s3.client.default.access_key}
        - {key: SECRET_KEY, setting: s3.client.default.secret_key}
  nodeSets:
    - name: nodes
      count: 3
