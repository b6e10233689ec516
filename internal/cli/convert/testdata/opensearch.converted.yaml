apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: logs
  namespace: observe
spec:
  engine: OpenSearch
  version: 2.19.1
  config:
    indices.query.bool.max_clause_count: "4096"
  dashboards:
    count: 1
    tls: false
  plugins:
  - repository-s3
  secureSettings:
  - secretName: logs-backup
    entries:
    - key: id
      setting: s3.client.default.access_key
    - key: password
      setting: s3.client.default.secret_key
  security:
    adminSecretName: logs-login
    httpCertificate:
      secretName: logs-public-tls
  services:
  - name: logs
  snapshots:
    repositories:
    - name: nightly
      type: s3
      settings:
        base_path: main
        bucket: logs-snapshots
        readonly: true
  nodeSets:
  - name: managers
    count: 3
    roles:
    - cluster_manager
    resources:
      limits:
        memory: 3Gi
      requests:
        cpu: 500m
        memory: 2Gi
    heap: 1024Mi
    storage:
      size: 5Gi
    podTemplate:
      spec:
        containers:
        - name: engine
          volumeMounts:
          - name: synonyms
            mountPath: /usr/share/opensearch/config/synonyms
        serviceAccountName: logs
        volumes:
        - name: synonyms
          configMap:
            name: synonyms
  - name: data
    count: 5
    roles:
    - data
    - ingest
    resources:
      limits:
        memory: 6Gi
    heap: 3Gi
    storage:
      size: 200Gi
      storageClassName: fast
    config:
      node.attr.disk: ssd
    podTemplate:
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchExpressions:
                - key: shardwarden.dev/node-set
                  operator: In
                  values:
                  - data
              topologyKey: kubernetes.io/hostname
        containers:
        - name: engine
          volumeMounts:
          - name: synonyms
            mountPath: /usr/share/opensearch/config/synonyms
        serviceAccountName: logs
        tolerations:
        - effect: NoSchedule
          key: dedicated
          value: search
        volumes:
        - name: synonyms
          configMap:
            name: synonyms
  - name: gateway
    count: 2
    roles: []
    storage:
      ephemeral: true
    podTemplate:
      spec:
        containers:
        - name: engine
          volumeMounts:
          - name: synonyms
            mountPath: /usr/share/opensearch/config/synonyms
        serviceAccountName: logs
        volumes:
        - name: synonyms
          configMap:
            name: synonyms
