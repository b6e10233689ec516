configMap:
  data:
    config-variable: ES_PATH_CONF
    jvm.options: |
      -Xms1024m
      -Xmx1024m
      -Des.networkaddress.cache.ttl=3
      -Des.networkaddress.cache.negative.ttl=1
    links: |
      users
      users_roles
      roles.yml
    no-mmap.yml: |
      node.store.allow_mmap: "false"
    plugins: |
      analysis-icu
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
      - master
      xpack.security.enabled: "true"
      xpack.security.http.ssl.certificate: shardwarden/http.crt
      xpack.security.http.ssl.client_authentication: none
      xpack.security.http.ssl.enabled: "true"
      xpack.security.http.ssl.key: shardwarden/http.key
      xpack.security.transport.ssl.certificate: shardwarden/transport.crt
      xpack.security.transport.ssl.certificate_authorities: shardwarden/ca.crt
      xpack.security.transport.ssl.client_authentication: required
      xpack.security.transport.ssl.enabled: "true"
      xpack.security.transport.ssl.key: shardwarden/transport.key
      xpack.security.transport.ssl.verification_mode: certificate
  immutable: true
  metadata:
    annotations:
      shardwarden.dev/image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
      shardwarden.dev/rendered-hash: a2cabb0d06
      shardwarden.dev/roles: data,ingest,master
      shardwarden.dev/template-revision: "5"
    labels:
      shardwarden.dev/cluster: logs
      shardwarden.dev/node-set: nodes
      shardwarden.dev/revision: 6c9d7b5a2d
      shardwarden.dev/version: 8.19.4
    name: logs-nodes-6c9d7b5a2d
template:
  metadata:
    annotations:
      argocd.argoproj.io/compare-options: IgnoreExtraneous
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: shardwarden-config,shardwarden-logs,shardwarden-tmp,shardwarden-home
      kubectl.kubernetes.io/default-container: engine
      shardwarden.dev/extensions: '{"plugins":["analysis-icu"],"secureSettings":[{"secretName":"s3"}]}'
      shardwarden.dev/keystore: ""
      shardwarden.dev/roles: data,ingest,master
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/name: elasticsearch
      shardwarden.dev/cluster: logs
      shardwarden.dev/data: "true"
      shardwarden.dev/http: "true"
      shardwarden.dev/master: "true"
      shardwarden.dev/node-set: nodes
      shardwarden.dev/revision: 6c9d7b5a2d
      shardwarden.dev/version: 8.19.4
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
      image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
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
        exec:
          command:
          - bash
          - -c
          - |-
            command -v curl >/dev/null || { : <"/dev/tcp/127.0.0.1/9200"; exit; }
            NSS_SDB_USE_CACHE=no exec curl -q -sS -o /dev/null --noproxy '*' --insecure -X OPTIONS https://127.0.0.1:9200/
        failureThreshold: 3
        periodSeconds: 5
        timeoutSeconds: 5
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
      - mountPath: /usr/share/elasticsearch/data
        name: data
      - mountPath: /usr/share/elasticsearch/config
        name: shardwarden-config
      - mountPath: /usr/share/elasticsearch/logs
        name: shardwarden-logs
      - mountPath: /tmp
        name: shardwarden-tmp
      - mountPath: /usr/share/elasticsearch/config/shardwarden
        name: shardwarden-security
        readOnly: true
      - mountPath: /usr/share/elasticsearch/plugins
        name: shardwarden-home
        subPath: plugins
    enableServiceLinks: false
    initContainers:
    - command:
      - bash
      - /mnt/shardwarden/revision/prepare.sh
      - /mnt/shardwarden
      - /usr/share/elasticsearch
      - elasticsearch.yml
      - modules/x-pack-security
      - cluster.initial_master_nodes
      - "262144"
      env:
      - name: ES_PATH_CONF
        value: /mnt/shardwarden/config
      image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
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
      - mountPath: /mnt/shardwarden/keystore
        name: shardwarden-keystore
        readOnly: true
      - mountPath: /tmp
        name: shardwarden-tmp
      - mountPath: /mnt/shardwarden/home
        name: shardwarden-home
    securityContext:
      fsGroup: 1000
      fsGroupChangePolicy: OnRootMismatch
      runAsGroup: 0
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
        name: logs-nodes-6c9d7b5a2d
        optional: false
      name: shardwarden-revision
    - configMap:
        name: logs-bootstrap
        optional: true
      name: shardwarden-bootstrap
    - name: shardwarden-security
      secret:
        secretName: logs-security
    - name: shardwarden-keystore
      secret:
        secretName: logs-keystore-pending
    - emptyDir: {}
      name: shardwarden-home
