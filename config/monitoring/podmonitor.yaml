# Generated from charts/shardwarden/templates/monitoring/podmonitor.yaml by `make generate`. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: shardwarden
  namespace: "shardwarden-system"
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: shardwarden
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: shardwarden}
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
      # A cluster's series keep its namespace, not the operator's.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: shardwarden-exporters
  namespace: "shardwarden-system"
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: shardwarden
spec:
  namespaceSelector:
    any: true
  selector:
    matchExpressions: [{key: shardwarden.dev/exporter, operator: Exists}]
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_shardwarden_dev_exporter], targetLabel: searchcluster}
