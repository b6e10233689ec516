configMap:
  data:
    fallback.action_groups.yml: |
      _meta: {type: actiongroups, config_version: 2}
    fallback.roles.yml: |
      _meta: {type: roles, config_version: 2}
    jvm.options: |
      -Xms1024m
      -Xmx1024m
      -Dopensearch.networkaddress.cache.ttl=3
      -Dopensearch.networkaddress.cache.negative.ttl=1
    no-mmap.yml: |
      node.store.allow_mmap: "false"
    seed.config.yml: |
      _meta: {type: config, config_version: 2}
      config:
        dynamic:
          http: {anonymous_auth_enabled: false}
          authc:
            basic_internal_auth_domain:
              http_enabled: true
              order: 4
              http_authenticator: {type: basic, challenge: true}
              authentication_backend: {type: intern}
    seed.internal_users.yml: |
      _meta: {type: internalusers, config_version: 2}
    seed.roles_mapping.yml: |
      _meta: {type: rolesmapping, config_version: 2}
    seed.tenants.yml: |
      _meta: {type: tenants, config_version: 2}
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
      plugins.security.allow_default_init_securityindex: "true"
      plugins.security.authcz.admin_dn:
      - CN=shardwarden-controller
      plugins.security.nodes_dn:
      - CN=shardwarden-node
      plugins.security.restapi.roles_enabled:
      - all_access
      - security_rest_api_access
      plugins.security.ssl.certificates_hot_reload.enabled: "true"
      plugins.security.ssl.http.clientauth_mode: OPTIONAL
      plugins.security.ssl.http.enabled: "true"
      plugins.security.ssl.http.enforce_cert_reload_dn_verification: "false"
      plugins.security.ssl.http.pemcert_filepath: shardwarden/http.crt
      plugins.security.ssl.http.pemkey_filepath: shardwarden/http.key
      plugins.security.ssl.http.pemtrustedcas_filepath: shardwarden/ca.crt
      plugins.security.ssl.transport.enforce_cert_reload_dn_verification: "false"
      plugins.security.ssl.transport.enforce_hostname_verification: "false"
      plugins.security.ssl.transport.pemcert_filepath: shardwarden/transport.crt
      plugins.security.ssl.transport.pemkey_filepath: shardwarden/transport.key
      plugins.security.ssl.transport.pemtrustedcas_filepath: shardwarden/ca.crt
      plugins.security.ssl.transport.resolve_hostname: "false"
      plugins.security.system_indices.enabled: "true"
      plugins.security.system_indices.indices:
      - .geospatial-ip2geo-data*
      - .opendistro-alerting-alert*
      - .opendistro-alerting-config
      - .opendistro-anomaly-checkpoints
      - .opendistro-anomaly-detection-state
      - .opendistro-anomaly-detector*
      - .opendistro-anomaly-results*
      - .opendistro-asynchronous-search-response*
      - .opendistro-reports-*
      - .opensearch-knn-models
      - .opensearch-notebooks
      - .opensearch-notifications-*
      - .opensearch-observability
      - .plugins-flow-framework-config
      - .plugins-flow-framework-state
      - .plugins-flow-framework-templates
      - .plugins-ml-agent
      - .plugins-ml-config
      - .plugins-ml-connector
      - .plugins-ml-controller
      - .plugins-ml-conversation-interactions
      - .plugins-ml-conversation-meta
      - .plugins-ml-memory-message
      - .plugins-ml-memory-meta
      - .plugins-ml-model
      - .plugins-ml-model-group
      - .plugins-ml-stop-words
      - .plugins-ml-task
      - .ql-datasources
      - .replication-metadata-store
  immutable: true
  metadata:
    annotations:
      shardwarden.dev/image: opensearchproject/opensearch:2.19.1
      shardwarden.dev/rendered-hash: 1729127a67
      shardwarden.dev/roles: data,ingest,master
      shardwarden.dev/system-indices: protected
      shardwarden.dev/template-revision: "5"
    labels:
      shardwarden.dev/cluster: logs
      shardwarden.dev/node-set: nodes
      shardwarden.dev/revision: aab26142b9
      shardwarden.dev/version: 2.19.1
    name: logs-nodes-aab26142b9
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
      shardwarden.dev/revision: aab26142b9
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
        value: "false"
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
          path: /_plugins/_security/health
          port: 9200
          scheme: HTTPS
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
      - mountPath: /usr/share/opensearch/config/shardwarden
        name: shardwarden-security
        readOnly: true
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
        name: logs-nodes-aab26142b9
        optional: false
      name: shardwarden-revision
    - configMap:
        name: logs-bootstrap
        optional: true
      name: shardwarden-bootstrap
    - name: shardwarden-security
      secret:
        secretName: logs-security
