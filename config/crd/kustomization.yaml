resources:
  - shardwarden.dev_searchclusters.yaml
  - shardwarden.dev_searchconfigs.yaml
