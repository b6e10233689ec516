# A StatefulSet of somebody's own making. No cluster and node set can spell its name, so its volumes get new PVCs.
# Deleting it would delete its PVCs.
apiVersion: v1
kind: Service
metadata: {name: search}
spec:
  selector: {app: logs}
  ports: [{port: 9200}]
---
apiVersion: v1
kind: Service
metadata: {name: logs-discovery}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: logs}
  ports: [{port: 9300}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: logs}
spec:
  serviceName: logs-discovery
  replicas: 1
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  selector: {matchLabels: {app: logs}}
  volumeClaimTemplates:
    - metadata: {name: disk}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata:
      labels: {app: logs}
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: search
          image: opensearchproject/opensearch:2.19.1
          readinessProbe: {tcpSocket: {port: 9200}, periodSeconds: 1}
          resources: {limits: {memory: 1536Mi}}
          env:
            - {name: cluster.initial_cluster_manager_nodes, value: logs-0}
            - {name: discovery.seed_hosts, value: logs-discovery}
            - {name: network.host, value: 0.0.0.0}
            - {name: node.store.allow_mmap, value: "false"}
            - {name: path.repo, value: /tmp}
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms384m -Xmx384m}
            - {name: DISABLE_SECURITY_PLUGIN, value: "true"}
          volumeMounts: [{name: disk, mountPath: /usr/share/opensearch/data}]
