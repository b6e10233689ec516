apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: Elasticsearch
  version: 8.19.4
  security:
    enabled: false
  services:
  - name: logs
    nodeSets:
    - coordinating
  nodeSets:
  - name: master
    count: 1
    roles:
    - master
    resources:
      limits:
        memory: 1536Mi
    heap: 384Mi
    storage:
      size: 1Gi
    podTemplate:
      metadata:
        labels:
          app.kubernetes.io/component: master
          app.kubernetes.io/instance: logs
      spec:
        securityContext:
          supplementalGroups:
          - 0
  - name: data
    count: 1
    roles:
    - data
    resources:
      limits:
        memory: 1536Mi
    heap: 384Mi
    storage:
      size: 1Gi
    podTemplate:
      metadata:
        labels:
          app.kubernetes.io/component: data
          app.kubernetes.io/instance: logs
      spec:
        securityContext:
          supplementalGroups:
          - 0
  - name: coordinating
    count: 1
    roles: []
    resources:
      limits:
        memory: 1536Mi
    heap: 384Mi
    storage:
      ephemeral: true
    podTemplate:
      metadata:
        labels:
          app.kubernetes.io/component: coordinating
          app.kubernetes.io/instance: logs
      spec:
        securityContext:
          supplementalGroups:
          - 0
# StatefulSet/logs-master.metadata.annotations: it belongs to the old object
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].command: the image's own entry point runs; plugins that this installs are in plugins
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_NAME]: only Bitnami's image reads it
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_MASTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].readinessProbe: the operator has its own probe, and its own way to stop a node
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].securityContext.runAsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].securityContext.runAsUser: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].volumeMounts[scripts]: the operator provides it
# StatefulSet/logs-master.spec.template.spec.securityContext.fsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-master.spec.template.spec.securityContext.fsGroupChangePolicy: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-master.spec.template.spec.volumes[scripts]: no container of the new pods mounts it
# StatefulSet/logs-data.metadata.annotations: it belongs to the old object
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].command: the image's own entry point runs; plugins that this installs are in plugins
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_NAME]: only Bitnami's image reads it
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_MASTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].readinessProbe: the operator has its own probe, and its own way to stop a node
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].securityContext.runAsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].securityContext.runAsUser: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-data.spec.template.spec.containers[elasticsearch].volumeMounts[scripts]: the operator provides it
# StatefulSet/logs-data.spec.template.spec.securityContext.fsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-data.spec.template.spec.securityContext.fsGroupChangePolicy: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-data.spec.template.spec.volumes[scripts]: no container of the new pods mounts it
# StatefulSet/logs-coordinating.metadata.annotations: it belongs to the old object
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].command: the image's own entry point runs; plugins that this installs are in plugins
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_NAME]: only Bitnami's image reads it
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].env[ELASTICSEARCH_CLUSTER_MASTER_HOSTS]: only Bitnami's image reads it
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].readinessProbe: the operator has its own probe, and its own way to stop a node
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].securityContext.runAsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].securityContext.runAsUser: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-coordinating.spec.template.spec.containers[elasticsearch].volumeMounts[scripts]: the operator provides it
# StatefulSet/logs-coordinating.spec.template.spec.securityContext.fsGroup: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-coordinating.spec.template.spec.securityContext.fsGroupChangePolicy: the vendor's image runs as user 1000, and its group gets the volume
# StatefulSet/logs-coordinating.spec.template.spec.volumes[scripts]: no container of the new pods mounts it
# Service/logs.spec.ports[tcp-rest-api].name: the port is named http; change an Ingress or a monitor that goes by the old name
# Service/logs.spec.ports[tcp-transport]: the Service has only the port for HTTP
# Service/logs-master-hl: it is taken for the nodes' own, and they get new ones; a client that uses it has to move to logs-http
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].image: the vendor's image takes its place, which has other paths and another user
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch]: leaves security off, so whoever reaches the new cluster can read and delete all data; for logins and TLS, remove security.enabled
# Service/logs.metadata.name: the clients' Service keeps its name, in services; while the old one exists in the same namespace, leave that out, or let `adopt` hand it over
# StatefulSet/logs-master: the new cluster has its names, and so its volumes; let `adopt` replace it, or choose another name or namespace to run both
