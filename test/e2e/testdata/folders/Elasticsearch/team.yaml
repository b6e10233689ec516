apiVersion: shardwarden.dev/v1
kind: SearchConfig
metadata:
  name: orders
spec:
  cluster: logs
  whenRemoved: Delete
  users: [{secretName: orders-app}]
  ingestPipelines:
    orders:
      processors: [{set: {field: via, value: the pipeline}}]
  lifecyclePolicies:
    orders:
      policy:
        phases:
          warm: {actions: {set_priority: {priority: 7}}}
  indexTemplates:
    orders:
      index_patterns: orders-*
      settings: {default_pipeline: orders, number_of_replicas: 0, number_of_shards: 1, lifecycle.name: orders}
      mappings:
        _doc: {properties: {customer: {type: keyword}}}
  roles:
    orders-writer:
      indices: [{names: [orders-*], privileges: [create_index, write, read]}]
  roleMappings:
    sales: {enabled: true, roles: [orders-writer], rules: {field: {groups: sales}}}
---
apiVersion: v1
kind: Secret
metadata:
  name: orders-app
stringData: {username: orders-app, password: "The team's $ecret 4 a test", roles: orders-writer}
