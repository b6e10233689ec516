# What the OpenSearch operator makes of the first object. Nothing here runs it: OWNER stands for a reference to that
# object. Its Secret logs-ca and its Services logs-discovery and logs-nodes have names of ours.
apiVersion: opensearch.org/v1
kind: OpenSearchCluster
metadata: {name: logs, finalizers: [opensearch.org/finalizer]}
spec:
  general: {version: 2.19.1, serviceName: search, additionalConfig: {node.store.allow_mmap: "false"}}
  security: {tls: {transport: {generate: true}, http: {generate: true}}}
  nodePools:
    - component: nodes
      replicas: 1
      diskSize: 1Gi
      roles: [cluster_manager, data]
      jvm: -Xms384m -Xmx384m
      resources: {limits: {memory: 1536Mi}}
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
  secretName: logs-transport-cert
  commonName: logs
  isCA: true
  usages: [digital signature, key encipherment, cert sign, server auth, client auth]
  privateKey: {encoding: PKCS8}
  issuerRef: {name: old}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-ca, ownerReferences: [OWNER]}
stringData: {ca.crt: the old CA, ca.key: its key}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-admin-password, ownerReferences: [OWNER]}
stringData: {username: admin, password: PASSWORD}
---
apiVersion: v1
kind: Secret
metadata: {name: logs-security-config, ownerReferences: [OWNER]}
stringData:
  internal_users.yml: |
    _meta: {type: internalusers, config_version: 2}
    admin: {hash: "HASH", reserved: true, backend_roles: [admin]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: logs-config, ownerReferences: [OWNER]}
data:
  opensearch.yml: |
    node.store.allow_mmap: false
    plugins.security:
      allow_default_init_securityindex: true
      nodes_dn: [CN=logs]
      restapi.roles_enabled: [all_access]
      ssl.transport: {pemcert_filepath: tls/tls.crt, pemkey_filepath: tls/tls.key, pemtrustedcas_filepath: tls/ca.crt}
      ssl.http: {pemcert_filepath: tls/tls.crt, pemkey_filepath: tls/tls.key, pemtrustedcas_filepath: tls/ca.crt}
      ssl.http.enabled: true
---
apiVersion: v1
kind: Service
metadata: {name: search, ownerReferences: [OWNER]}
spec:
  selector: {opensearch.org/opensearch-cluster: logs}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-discovery, ownerReferences: [OWNER]}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {opensearch.org/opensearch-cluster: logs}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-nodes, ownerReferences: [OWNER]}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {opensearch.org/opensearch-cluster: logs}
  ports: [{name: http, port: 9200}, {name: transport, port: 9300}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: logs-nodes, ownerReferences: [OWNER]}
spec:
  serviceName: search
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {opensearch.org/opensearch-cluster: logs}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {opensearch.org/opensearch-cluster: logs}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      volumes:
        - {name: config, configMap: {name: logs-config}}
        - {name: tls, secret: {secretName: logs-transport-cert}}
        - {name: users, secret: {secretName: logs-security-config}}
      containers:
        - name: opensearch
          image: docker.io/opensearchproject/opensearch:2.19.1
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {tcpSocket: {port: 9200}, periodSeconds: 2}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: cluster.initial_cluster_manager_nodes, value: logs-nodes-0}
            - {name: discovery.seed_hosts, value: logs-discovery}
            - {name: cluster.name, value: logs}
            - {name: network.host, value: 0.0.0.0}
            - {name: node.roles, value: "cluster_manager,data"}
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms384m -Xmx384m}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
          volumeMounts:
            - {name: data, mountPath: /usr/share/opensearch/data}
            - {name: tls, mountPath: /usr/share/opensearch/config/tls}
            - {name: config, mountPath: /usr/share/opensearch/config/opensearch.yml, subPath: opensearch.yml}
            - name: users
              mountPath: /usr/share/opensearch/config/opensearch-security/internal_users.yml
              subPath: internal_users.yml
