apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: OpenSearch
  version: 2.19.1
  services:
  - name: logs-master
  nodeSets:
  - name: master
    count: 1
    roles:
    - master
    - ingest
    - data
    - remote_cluster_client
    resources:
      requests:
        memory: 1536Mi
    heap: 384Mi
    storage:
      claimTemplateName: logs-master
      size: 1Gi
    config:
      indices.query.bool.max_clause_count: 2048
      node.store.allow_mmap: false
    podTemplate:
      metadata:
        labels:
          app.kubernetes.io/instance: search
          app.kubernetes.io/name: opensearch
      spec:
        containers:
        - name: engine
          securityContext:
            capabilities:
              drop:
              - ALL
# StatefulSet/logs-master.metadata.annotations: it belongs to the old object
# StatefulSet/logs-master.spec.template.metadata.annotations.configchecksum: it made the chart restart the pods
# StatefulSet/logs-master.spec.template.metadata.labels[app.kubernetes.io/managed-by]: it belongs to the old object
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].env[node.name]: the operator sets it
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].env[cluster.initial_master_nodes].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].env[discovery.seed_hosts].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].env[cluster.name].value: the operator sets it: the names come from metadata.name and the node set's name
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].env[OPENSEARCH_INITIAL_ADMIN_PASSWORD]: the admin's password is in the Secret logs-admin
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].readinessProbe: the operator has its own probe, and its own way to stop a node
# StatefulSet/logs-master.spec.template.spec.containers[opensearch].volumeMounts[config-emptydir]: its settings are in config
# StatefulSet/logs-master.spec.template.spec.initContainers[fsgroup-volume]: the pod's fsGroup opens the volume to the engine
# StatefulSet/logs-master.spec.template.spec.initContainers[configfile]: it fills a volume that the engine no longer mounts
# StatefulSet/logs-master.spec.template.spec.volumes[config]: no container of the new pods mounts it
# StatefulSet/logs-master.spec.template.spec.volumes[config-emptydir]: no container of the new pods mounts it
# ConfigMap/logs-master-config.data[opensearch.yml][cluster.name]: a variable of the same name wins
# ConfigMap/logs-master-config.data[opensearch.yml][network.host]: the operator sets it: the Services, the probes and the other nodes rely on its addresses and ports
# Service/logs-master.spec.ports[http].name: the port is named https; change an Ingress or a monitor that goes by the old name
# Service/logs-master.spec.ports[transport]: the Service has only the port for HTTP
# Service/logs-master.spec.ports[metrics]: the Service has only the port for HTTP
# Service/logs-master-headless: it is taken for the nodes' own, and they get new ones; a client that uses it has to move to logs-http
# Service/logs-master.metadata.name: the clients' Service keeps its name, in services; while the old one exists in the same namespace, leave that out, or let `adopt` hand it over
# StatefulSet/logs-master: the new cluster has its names, and so its volumes; let `adopt` replace it, or choose another name or namespace to run both
