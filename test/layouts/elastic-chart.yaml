# Elastic's chart at its end, with `clusterName: logs`. cert-manager stands in for the certificates that Helm makes.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: old}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: old}
spec:
  secretName: logs-master-certs
  commonName: logs-master
  isCA: true
  usages: [digital signature, key encipherment, cert sign, server auth, client auth]
  privateKey: {encoding: PKCS8}
  issuerRef: {name: old}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-master-credentials}
stringData: {username: elastic, password: PASSWORD}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: logs-master-pdb}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: logs-master}}}
---
apiVersion: v1
kind: Service
metadata:
  name: logs-master
  labels: {app: logs-master, app.kubernetes.io/managed-by: Helm}
spec:
  selector: {app: logs-master, release: logs}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-master-headless}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: logs-master}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: logs-master
  labels: {app: logs-master, app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: logs}
spec:
  serviceName: logs-master-headless
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: logs-master}}
  volumeClaimTemplates:
    - metadata: {name: logs-master}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {app: logs-master, release: logs}
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      terminationGracePeriodSeconds: 120
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: logs-master}}}
      volumes: [{name: elasticsearch-certs, secret: {secretName: logs-master-certs}}]
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          securityContext: {runAsNonRoot: true, runAsUser: 1000, capabilities: {drop: [ALL]}}
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: 9200}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: node.name, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: cluster.initial_master_nodes, value: "logs-master-0,logs-master-1,logs-master-2,"}
            - {name: node.roles, value: "master,data,data_content,data_hot,ingest,remote_cluster_client,"}
            - {name: discovery.seed_hosts, value: logs-master-headless}
            - {name: cluster.name, value: logs}
            - {name: network.host, value: 0.0.0.0}
            - {name: node.store.allow_mmap, value: "false"}
            - {name: ES_JAVA_OPTS, value: -Xms384m -Xmx384m}
            - {name: ELASTIC_PASSWORD, valueFrom: {secretKeyRef: {name: logs-master-credentials, key: password}}}
            - {name: xpack.security.enabled, value: "true"}
            - {name: xpack.security.transport.ssl.enabled, value: "true"}
            - {name: xpack.security.http.ssl.enabled, value: "true"}
            - {name: xpack.security.transport.ssl.verification_mode, value: certificate}
            - {name: xpack.security.transport.ssl.key, value: /usr/share/elasticsearch/config/certs/tls.key}
            - {name: xpack.security.transport.ssl.certificate, value: /usr/share/elasticsearch/config/certs/tls.crt}
            - {name: xpack.security.transport.ssl.certificate_authorities, value: /usr/share/elasticsearch/config/certs/ca.crt}
            - {name: xpack.security.http.ssl.key, value: /usr/share/elasticsearch/config/certs/tls.key}
            - {name: xpack.security.http.ssl.certificate, value: /usr/share/elasticsearch/config/certs/tls.crt}
            - {name: xpack.security.http.ssl.certificate_authorities, value: /usr/share/elasticsearch/config/certs/ca.crt}
          volumeMounts:
            - {name: logs-master, mountPath: /usr/share/elasticsearch/data}
            - {name: elasticsearch-certs, mountPath: /usr/share/elasticsearch/config/certs, readOnly: true}
