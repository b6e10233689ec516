apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: orders
  namespace: shop
  labels:
    team: checkout
spec:
  engine: Elasticsearch
  version: 8.19.4
  changeBudget:
    maxSurge: 2
    maxUnavailable: 1
  secureSettings:
  - secretName: orders-backup
    entries:
    - key: id
      setting: s3.client.default.access_key
  security:
    roles:
    - secretName: orders-roles
    httpCertificate:
      extraNames:
      - orders.example.com
      - 192.0.2.7
  service:
    type: LoadBalancer
    annotations:
      example.com/internal: "true"
  services:
  - name: orders-es-http
  nodeSets:
  - name: masters
    count: 3
    roles:
    - master
    storage:
      size: 1Gi
  - name: hot
    count: 4
    roles:
    - data_hot
    - data_content
    - ingest
    resources:
      limits:
        memory: 8Gi
      requests:
        cpu: 2
        memory: 8Gi
    heap: 4Gi
    storage:
      size: 500Gi
      storageClassName: fast
    config:
      indices.memory.index_buffer_size: 20%
      node.attr.disk: ssd
      node.store.allow_mmap: false
    plugins:
    - analysis-icu
    - analysis-kuromoji
    podTemplate:
      metadata:
        labels:
          tier: hot
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/instance: orders
              topologyKey: kubernetes.io/hostname
        containers:
        - name: engine
          env:
          - name: ES_JAVA_OPTS
            value: -XX:+UseLargePages
        - name: shipper
          image: registry.example.com/shipper:4
          volumeMounts:
          - name: shardwarden-logs
            mountPath: /logs
        initContainers:
        - name: map-count
          image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
          command:
          - sh
          - -c
          - sysctl -w vm.max_map_count=262144
          securityContext:
            privileged: true
            runAsNonRoot: false
            runAsUser: 0
        - name: prepare
