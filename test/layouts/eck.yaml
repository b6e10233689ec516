# What ECK makes of the first object. Nothing here runs ECK: OWNER stands for a reference to that object.
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: logs}
spec:
  version: 8.19.4
  nodeSets:
    - name: default
      count: 1
      config: {node.store.allow_mmap: false}
      podTemplate:
        spec:
          containers:
            - name: elasticsearch
              resources: {limits: {memory: 1536Mi}}
              env: [{name: ES_JAVA_OPTS, value: -Xms384m -Xmx384m}]
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: old}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: old}
spec:
  secretName: logs-es-http-certs-internal
  commonName: logs-es-http
  isCA: true
  usages: [digital signature, key encipherment, cert sign, server auth, client auth]
  privateKey: {encoding: PKCS8}
  issuerRef: {name: old}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-es-elastic-user, ownerReferences: [OWNER]}
stringData: {elastic: PASSWORD}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-es-default-es-config, ownerReferences: [OWNER]}
stringData:
  users: "elastic:HASH\n"
  users_roles: "superuser:elastic\n"
  elasticsearch.yml: |
    cluster.name: logs
    cluster.initial_master_nodes: [logs-es-default-0]
    cluster.routing.allocation.awareness.attributes: k8s_node_name
    network.host: "0"
    node.name: ${POD_NAME}
    node.attr.k8s_node_name: ${NODE_NAME}
    node.store.allow_mmap: false
    path.data: /usr/share/elasticsearch/data
    xpack.security:
      enabled: true
      authc: {reserved_realm.enabled: false, realms: {file.file1.order: -100, native.native1.order: -99}}
      http.ssl: {enabled: true, certificate: http-certs/tls.crt, key: http-certs/tls.key}
      transport.ssl: {enabled: true, certificate: http-certs/tls.crt, key: http-certs/tls.key, verification_mode: none}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: logs-es-default, ownerReferences: [OWNER]}
spec: {minAvailable: 1, selector: {matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: logs}}}
---
apiVersion: v1
kind: Service
metadata:
  name: logs-es-http
  labels: {elasticsearch.k8s.elastic.co/cluster-name: logs}
  ownerReferences: [OWNER]
spec:
  selector: {elasticsearch.k8s.elastic.co/cluster-name: logs}
  ports: [{name: https, port: 9200}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: logs-es-default, ownerReferences: [OWNER]}
spec:
  serviceName: logs-es-default
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: logs}}
  volumeClaimTemplates:
    - metadata: {name: elasticsearch-data, ownerReferences: [OWNER]}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {elasticsearch.k8s.elastic.co/cluster-name: logs}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 0, fsGroup: 1000}
      volumes:
        - {name: elastic-internal-config, secret: {secretName: logs-es-default-es-config}}
        - {name: elastic-internal-http-certificates, secret: {secretName: logs-es-http-certs-internal}}
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          ports: [{name: https, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: 9200}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: ES_JAVA_OPTS, value: -Xms384m -Xmx384m}
          volumeMounts:
            - {name: elasticsearch-data, mountPath: /usr/share/elasticsearch/data}
            - {name: elastic-internal-http-certificates, mountPath: /usr/share/elasticsearch/config/http-certs}
            - {name: elastic-internal-config, mountPath: /usr/share/elasticsearch/config/elasticsearch.yml, subPath: elasticsearch.yml}
            - {name: elastic-internal-config, mountPath: /usr/share/elasticsearch/config/users, subPath: users}
            - {name: elastic-internal-config, mountPath: /usr/share/elasticsearch/config/users_roles, subPath: users_roles}
