# Bitnami's chart. Its image cannot be had, so the vendor's runs as Bitnami's user, on its paths and its variables.
apiVersion: v1
kind: ConfigMap
metadata: {name: entry-point}
data:
  run.sh: |
    umask 0022
    export ES_PATH_CONF=/tmp/config ES_JAVA_OPTS="-Xms$ELASTICSEARCH_HEAP_SIZE -Xmx$ELASTICSEARCH_HEAP_SIZE"
    cp -R /usr/share/elasticsearch/config /tmp
    cat >/tmp/config/elasticsearch.yml <<END
    cluster.name: $ELASTICSEARCH_CLUSTER_NAME
    cluster.initial_master_nodes: [$ELASTICSEARCH_CLUSTER_MASTER_HOSTS]
    discovery.seed_hosts: [$ELASTICSEARCH_CLUSTER_HOSTS]
    network.host: 0.0.0.0
    node.roles: [$ELASTICSEARCH_NODE_ROLES]
    node.store.allow_mmap: false
    path.data: /bitnami/elasticsearch/data
    xpack.security.enabled: false
    END
    exec /usr/share/elasticsearch/bin/elasticsearch
---
apiVersion: v1
kind: Service
metadata: {name: logs}
spec:
  selector: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: coordinating}
  ports: [{name: tcp-rest-api, port: 9200, targetPort: rest-api}, {name: tcp-transport, port: 9300}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-master-hl}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: master}
  ports: [{name: tcp-transport, port: 9300}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: logs-master
  annotations: {meta.helm.sh/release-name: logs}
spec:
  serviceName: logs-master-hl
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: master}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: master}
    spec:
      securityContext: {fsGroup: 1001, fsGroupChangePolicy: Always, supplementalGroups: [0]}
      volumes:
        - {name: scripts, configMap: {name: entry-point}}
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          command: [bash, /opt/bitnami/elasticsearch/tmp/run.sh]
          securityContext: {runAsNonRoot: true, runAsUser: 1001, runAsGroup: 1001}
          ports: [{name: rest-api, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: rest-api}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: ELASTICSEARCH_IS_DEDICATED_NODE, value: "yes"}
            - {name: ELASTICSEARCH_NODE_ROLES, value: "master"}
            - {name: ELASTICSEARCH_CLUSTER_NAME, value: elastic}
            - {name: ELASTICSEARCH_CLUSTER_HOSTS, value: logs-master-hl}
            - {name: ELASTICSEARCH_CLUSTER_MASTER_HOSTS, value: logs-master-0}
            - {name: ELASTICSEARCH_HEAP_SIZE, value: 384m}
          volumeMounts:
            - {name: data, mountPath: /bitnami/elasticsearch/data}
            - {name: scripts, mountPath: /opt/bitnami/elasticsearch/tmp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: logs-data
  annotations: {meta.helm.sh/release-name: logs}
spec:
  serviceName: logs-master-hl
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: data}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: data}
    spec:
      securityContext: {fsGroup: 1001, fsGroupChangePolicy: Always, supplementalGroups: [0]}
      volumes:
        - {name: scripts, configMap: {name: entry-point}}
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          command: [bash, /opt/bitnami/elasticsearch/tmp/run.sh]
          securityContext: {runAsNonRoot: true, runAsUser: 1001, runAsGroup: 1001}
          ports: [{name: rest-api, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: rest-api}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: ELASTICSEARCH_IS_DEDICATED_NODE, value: "yes"}
            - {name: ELASTICSEARCH_NODE_ROLES, value: "data"}
            - {name: ELASTICSEARCH_CLUSTER_NAME, value: elastic}
            - {name: ELASTICSEARCH_CLUSTER_HOSTS, value: logs-master-hl}
            - {name: ELASTICSEARCH_CLUSTER_MASTER_HOSTS, value: logs-master-0}
            - {name: ELASTICSEARCH_HEAP_SIZE, value: 384m}
          volumeMounts:
            - {name: data, mountPath: /bitnami/elasticsearch/data}
            - {name: scripts, mountPath: /opt/bitnami/elasticsearch/tmp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: logs-coordinating
  annotations: {meta.helm.sh/release-name: logs}
spec:
  serviceName: logs-master-hl
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: coordinating}}
  template:
    metadata:
      labels: {app.kubernetes.io/instance: logs, app.kubernetes.io/component: coordinating}
    spec:
      securityContext: {fsGroup: 1001, fsGroupChangePolicy: Always, supplementalGroups: [0]}
      volumes:
        - {name: scripts, configMap: {name: entry-point}}
        - {name: data, emptyDir: {}}
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          command: [bash, /opt/bitnami/elasticsearch/tmp/run.sh]
          securityContext: {runAsNonRoot: true, runAsUser: 1001, runAsGroup: 1001}
          ports: [{name: rest-api, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: rest-api}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: ELASTICSEARCH_IS_DEDICATED_NODE, value: "yes"}
            - {name: ELASTICSEARCH_NODE_ROLES, value: ""}
            - {name: ELASTICSEARCH_CLUSTER_NAME, value: elastic}
            - {name: ELASTICSEARCH_CLUSTER_HOSTS, value: logs-master-hl}
            - {name: ELASTICSEARCH_CLUSTER_MASTER_HOSTS, value: logs-master-0}
            - {name: ELASTICSEARCH_HEAP_SIZE, value: 384m}
          volumeMounts:
            - {name: data, mountPath: /bitnami/elasticsearch/data}
            - {name: scripts, mountPath: /opt/bitnami/elasticsearch/tmp}
