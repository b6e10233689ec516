apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
spec:
  engine: Elasticsearch
  version: 8.19.4
  services:
  - name: logs-master
    labels:
      app: logs-master
  nodeSets:
  - name: master
    count: 3
    roles:
    - master
    - data
    - data_content
    - data_hot
    - ingest
    - remote_cluster_client
    resources:
      limits:
        memory: 1536Mi
    heap: 384Mi
    storage:
      claimTemplateName: logs-master
      size: 1Gi
    config:
      node.store.allow_mmap: "false"
    podTemplate:
      metadata:
        labels:
          app: logs-master
          release: logs
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app: logs-master
              topologyKey: kubernetes.io/hostname
        containers:
        - name: engine
          securityContext:
            capabilities:
              drop:
              - ALL
# StatefulSet/logs-master.metadata.annotations: it belongs to the old object
# StatefulSet/logs-master.metadata.labels: it belongs to the old object
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[node.name]: the operator sets it
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[cluster.initial_master_nodes].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[discovery.seed_hosts].value: the operator sets it: it makes the nodes find each other and form one cluster, even of a single node
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[cluster.name].value: the operator sets it: the names come from metadata.name and the node set's name
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[network.host].value: the operator sets it: the Services, the probes and the other nodes rely on its addresses and ports
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[ELASTIC_PASSWORD]: the admin's password is in the Secret logs-admin
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.transport.ssl.enabled].value: the operator sets it: use spec.security.enabled
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.transport.ssl.verification_mode].value: the operator sets it: use spec.security for certificates and users
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.transport.ssl.key].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.transport.ssl.certificate].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.transport.ssl.certificate_authorities].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.http.ssl.key].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.http.ssl.certificate].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].env[xpack.security.http.ssl.certificate_authorities].value: the operator makes the certificates; for one of your own, use security.httpCertificate
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].readinessProbe: the operator has its own probe, and its own way to stop a node
# StatefulSet/logs-master.spec.template.spec.containers[elasticsearch].volumeMounts[elasticsearch-certs]: the operator makes the certificates
# StatefulSet/logs-master.spec.template.spec.terminationGracePeriodSeconds: the operator gives a node the time that it needs to stop
# StatefulSet/logs-master.spec.template.spec.volumes[elasticsearch-certs]: no container of the new pods mounts it
# Service/logs-master.metadata.labels[app.kubernetes.io/managed-by]: it belongs to the old object
# Service/logs-master.spec.ports[http].name: the port is named https; change an Ingress or a monitor that goes by the old name
# Service/logs-master.spec.ports[transport]: the Service has only the port for HTTP
# Service/logs-master-headless: it is taken for the nodes' own, and they get new ones; a client that uses it has to move to logs-http
# Service/logs-master.metadata.name: the clients' Service keeps its name, in services; while the old one exists in the same namespace, leave that out, or let `adopt` hand it over
# StatefulSet/logs-master: the new cluster has its names, and so its volumes; let `adopt` replace it, or choose another name or namespace to run both
