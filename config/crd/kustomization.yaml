resources:
  - shardwarden.dev_searchclusters.yaml
