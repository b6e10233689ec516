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
  componentTemplates:
    customers:
      template:
        mappings: {properties: {customer: {type: keyword}}}
  indexTemplates:
    orders:
      index_patterns: orders-*
      composed_of: [customers]
      template:
        settings: {default_pipeline: orders, number_of_replicas: 0}
  roles:
    orders-writer:
      cluster_permissions: [cluster_composite_ops]
      index_permissions: [{index_patterns: [orders-*], allowed_actions: [crud, create_index]}]
  roleMappings:
    orders-writer: {backend_roles: [sales]}
---
apiVersion: v1
kind: Secret
metadata:
  name: orders-app
stringData: {username: orders-app, password: "The team's $ecret 4 a test", roles: orders-writer}
