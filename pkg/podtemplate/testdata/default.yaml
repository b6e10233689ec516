configMap:
  data:
    jvm.options: |
      -Xms1024m
      -Xmx1024m
      -Dopensearch.networkaddress.cache.ttl=3
      -Dopensearch.networkaddress.cache.negative.ttl=1
    no-mmap.yml: |
      node.store.allow_mmap: "false"
    security-off.yml: |
      plugins.security.disabled: "true"
    settings.yml: |
      cluster.name: logs
      discovery.seed_hosts: logs-discovery
      network.host: 0.0.0.0
      network.publish_host: ${SHARDWARDEN_POD_IP}
      node.attr.shardwarden_host: ${SHARDWARDEN_HOST}
      node.attr.shardwarden_node: ${SHARDWARDEN_POD_NAME}
      node.attr.shardwarden_pod: ${SHARDWARDEN_POD_UID}
      node.attr.shardwarden_zone: none
      node.name: ${SHARDWARDEN_POD_NAME}
      node.roles:
      - data
      - ingest
      - cluster_manager
  immutable: true
  metadata:
    annotations:
      shardwarden.dev/image: opensearchproject/opensearch:2.19.1
      shardwarden.dev/rendered-hash: 71eae621d3
      shardwarden.dev/roles: data,ingest,master
      shardwarden.dev/template-revision: "5"
    labels:
      shardwarden.dev/cluster: logs
      shardwarden.dev/node-set: nodes
      shardwarden.dev/revision: 5ffc62434e
      shardwarden.dev/version: 2.19.1
    name: logs-nodes-5ffc62434e
template:
  metadata:
    annotations:
      argocd.argoproj.io/compare-options: IgnoreExtraneous
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: shardwarden-config,shardwarden-logs,shardwarden-tmp
      kubectl.kubernetes.io/default-container: engine
      shardwarden.dev/roles: data,ingest,master
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/name: opensearch
      shardwarden.dev/cluster: logs
      shardwarden.dev/data: "true"
      shardwarden.dev/http: "true"
      shardwarden.dev/master: "true"
      shardwarden.dev/node-set: nodes
      shardwarden.dev/revision: 5ffc62434e
      shardwarden.dev/version: 2.19.1
  spec:
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                shardwarden.dev/cluster: logs
                shardwarden.dev/master: "true"
            topologyKey: kubernetes.io/hostname
          weight: 100
    automountServiceAccountToken: false
    containers:
    - env:
      - name: SHARDWARDEN_POD_NAME
        valueFrom:
          fieldRef:
            fieldPath: metadata.name
      - name: SHARDWARDEN_POD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: SHARDWARDEN_POD_IP
        valueFrom:
          fieldRef:
            fieldPath: status.podIP
      - name: SHARDWARDEN_HOST
        valueFrom:
          fieldRef:
            fieldPath: spec.nodeName
      - name: DISABLE_INSTALL_DEMO_CONFIG
        value: "true"
      - name: DISABLE_PERFORMANCE_ANALYZER_AGENT_CLI
        value: "true"
      - name: DISABLE_SECURITY_PLUGIN
        value: "true"
      image: opensearchproject/opensearch:2.19.1
      lifecycle:
        preStop:
          sleep:
            seconds: 5
      name: engine
      ports:
      - containerPort: 9200
        name: http
      - containerPort: 9300
        name: transport
      readinessProbe:
        failureThreshold: 5
        httpGet:
          path: /
          port: 9200
          scheme: HTTP
        periodSeconds: 1
        timeoutSeconds: 3
      resources:
        limits:
          memory: 2Gi
        requests:
          memory: 2Gi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /usr/share/opensearch/data
        name: data
      - mountPath: /usr/share/opensearch/config
        name: shardwarden-config
      - mountPath: /usr/share/opensearch/logs
        name: shardwarden-logs
      - mountPath: /tmp
        name: shardwarden-tmp
    enableServiceLinks: false
    initContainers:
    - command:
      - bash
      - /mnt/shardwarden/revision/prepare.sh
      - /mnt/shardwarden
      - /usr/share/opensearch
      - opensearch.yml
      - plugins/opensearch-security
      - cluster.initial_cluster_manager_nodes
      - "262144"
      image: opensearchproject/opensearch:2.19.1
      name: prepare
      resources:
        limits:
          memory: 2Gi
        requests:
          memory: 2Gi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /mnt/shardwarden/config
        name: shardwarden-config
      - mountPath: /mnt/shardwarden/revision
        name: shardwarden-revision
        readOnly: true
      - mountPath: /mnt/shardwarden/bootstrap
        name: shardwarden-bootstrap
        readOnly: true
    securityContext:
      fsGroup: 1000
      fsGroupChangePolicy: OnRootMismatch
      runAsGroup: 1000
      runAsNonRoot: true
      runAsUser: 1000
      seccompProfile:
        type: RuntimeDefault
    terminationGracePeriodSeconds: 180
    topologySpreadConstraints:
    - labelSelector:
        matchLabels:
          shardwarden.dev/cluster: logs
          shardwarden.dev/master: "true"
      maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
    - labelSelector:
        matchLabels:
          shardwarden.dev/cluster: logs
          shardwarden.dev/master: "true"
      maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
    volumes:
    - emptyDir: {}
      name: shardwarden-config
    - emptyDir: {}
      name: shardwarden-logs
    - emptyDir: {}
      name: shardwarden-tmp
    - configMap:
        name: logs-nodes-5ffc62434e
        optional: false
      name: shardwarden-revision
    - configMap:
        name: logs-bootstrap
        optional: true
      name: shardwarden-bootstrap
