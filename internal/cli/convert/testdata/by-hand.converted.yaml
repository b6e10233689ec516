apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: OpenSearch
  version: 2.19.1
  security:
    enabled: false
  services:
  - name: search
  volumeClaimPolicy:
    whenDeleted: Delete
    whenScaled: Delete
  nodeSets:
  - name: all
    count: 1
    roles:
    - master
    - data
    - ingest
    - remote_cluster_client
    resources:
      limits:
        memory: 1536Mi
    heap: 384Mi
    storage:
      claimTemplateName: disk
      size: 1Gi
    config:
      node.store.allow_mmap: "false"
      path.repo: /tmp
    podTemplate:
      metadata:
        labels:
          app: logs
# StatefulSet/logs.spec.template.spec.containers[search].env[cluster.initial_cluster_manager_nodes].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs.spec.template.spec.containers[search].env[discovery.seed_hosts].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs.spec.template.spec.containers[search].env[network.host].value: the operator sets it: the Services, the probes and the other nodes rely on its addresses and ports
# StatefulSet/logs.spec.template.spec.containers[search].readinessProbe: the operator has its own probe, and its own way to stop a node
# Service/logs-discovery: it is taken for the nodes' own, and they get new ones; a client that uses it has to move to logs-http
# StatefulSet/logs.spec.template.spec.containers[search].env[DISABLE_SECURITY_PLUGIN].value: leaves security off, so whoever reaches the new cluster can read and delete all data; for logins and TLS, remove security.enabled
# Service/search.metadata.name: the clients' Service keeps its name, in services; while the old one exists in the same namespace, leave that out, or let `adopt` hand it over
# StatefulSet/logs: the new cluster has its names, and so its volumes; let `adopt` replace it, or choose another name or namespace to run both
