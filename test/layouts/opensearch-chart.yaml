# OpenSearch's chart, with `clusterName: logs`. The image's entry point adds the demo certificates and accounts.
apiVersion: v1
kind: Secret
metadata: {name: first-password}
stringData: {password: PASSWORD}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: logs-master-config}
data:
  opensearch.yml: |
    cluster.name: opensearch-cluster
    network.host: 0.0.0.0
    node.store.allow_mmap: false
    indices:
      query.bool.max_clause_count: 2048
---
apiVersion: v1
kind: Service
metadata: {name: logs-master}
spec:
  selector: {app.kubernetes.io/name: opensearch, app.kubernetes.io/instance: search}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}, {name: metrics, port: 9600}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-master-headless}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: opensearch, app.kubernetes.io/instance: search}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: logs-master
  annotations: {meta.helm.sh/release-name: search}
spec:
  serviceName: logs-master-headless
  replicas: 1
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/name: opensearch, app.kubernetes.io/instance: search}}
  volumeClaimTemplates:
    - metadata: {name: logs-master}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: opensearch, app.kubernetes.io/instance: search, app.kubernetes.io/managed-by: Helm}
      annotations: {configchecksum: 0f3a}
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      volumes: [{name: config, configMap: {name: logs-master-config}}, {name: config-emptydir, emptyDir: {}}]
      initContainers:
        - name: fsgroup-volume
          image: busybox
          imagePullPolicy: IfNotPresent
          command: [sh, -c, chown -R 1000:1000 /usr/share/opensearch/data]
          securityContext: {runAsUser: 0}
          volumeMounts: [{name: logs-master, mountPath: /usr/share/opensearch/data}]
        - name: configfile
          image: opensearchproject/opensearch:2.19.1
          command: [sh, -c, cp -L /tmp/configfolder/* /tmp/config/]
          volumeMounts: [{name: config, mountPath: /tmp/configfolder}, {name: config-emptydir, mountPath: /tmp/config}]
      containers:
        - name: opensearch
          image: opensearchproject/opensearch:2.19.1
          securityContext: {runAsNonRoot: true, runAsUser: 1000, capabilities: {drop: [ALL]}}
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: 9200}, periodSeconds: 2}
          resources: {requests: {memory: 1536Mi}}
          env:
            - {name: node.name, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: cluster.initial_master_nodes, value: "logs-master-0,"}
            - {name: discovery.seed_hosts, value: logs-master-headless}
            - {name: cluster.name, value: opensearch-cluster}
            - {name: node.roles, value: "master,ingest,data,remote_cluster_client,"}
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xmx384M -Xms384M}
            - {name: OPENSEARCH_INITIAL_ADMIN_PASSWORD, valueFrom: {secretKeyRef: {name: first-password, key: password}}}
          volumeMounts:
            - {name: logs-master, mountPath: /usr/share/opensearch/data}
            - {name: config-emptydir, mountPath: /usr/share/opensearch/config/opensearch.yml, subPath: opensearch.yml}
