# Generated from charts/shardwarden/templates/monitoring/dashboard.yaml by `make generate`. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shardwarden-dashboard
  namespace: "shardwarden-system"
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: shardwarden
    grafana_dashboard: "1"
data:
  shardwarden.json: |
    {
      "title": "Shardwarden", "uid": "shardwarden", "schemaVersion": 39, "refresh": "1m", "time": {"from": "now-6h", "to": "now"},
      "templating": {"list": [
        {"name": "datasource", "type": "datasource", "query": "prometheus"},
        {"name": "namespace", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "refresh": 2, "query": "label_values(shardwarden_cluster_info, namespace)"},
        {"name": "cluster", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "refresh": 2, "query": "label_values(shardwarden_cluster_info{namespace=\"$namespace\"}, searchcluster)"}
      ]},
      "panels": [
        {"id": 1, "type": "row", "title": "Cluster", "gridPos": {"x": 0, "y": 0, "w": 24, "h": 1}},
        {"id": 2, "type": "stat", "title": "Health", "gridPos": {"x": 0, "y": 1, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}}, "options": {"textMode": "name", "colorMode": "none"}, "targets": [
          {"refId": "A", "expr": "shardwarden_cluster_health{namespace=\"$namespace\", searchcluster=\"$cluster\"} == 1", "legendFormat": "{{health}}", "instant": true}
        ]},
        {"id": 3, "type": "stat", "title": "Phase and version", "gridPos": {"x": 8, "y": 1, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}}, "options": {"textMode": "name", "colorMode": "none"}, "targets": [
          {"refId": "A", "expr": "shardwarden_cluster_info{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "{{phase}}, {{version}}", "instant": true}
        ]},
        {"id": 4, "type": "timeseries", "title": "Nodes", "gridPos": {"x": 16, "y": 1, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "short"}}, "targets": [
          {"refId": "A", "expr": "sum by (state) (shardwarden_cluster_nodes{namespace=\"$namespace\", searchcluster=\"$cluster\"})", "legendFormat": "{{state}}"}
        ]},
        {"id": 5, "type": "timeseries", "title": "Time held back", "gridPos": {"x": 0, "y": 8, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}}, "targets": [
          {"refId": "A", "expr": "sum by (reason) (rate(shardwarden_cluster_blocked_seconds_total{namespace=\"$namespace\", searchcluster=\"$cluster\"}[$__rate_interval]))", "legendFormat": "{{reason}}"}
        ]},
        {"id": 6, "type": "stat", "title": "Age of the last snapshot", "gridPos": {"x": 8, "y": 8, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "s"}}, "options": {"textMode": "value_and_name", "colorMode": "none"}, "targets": [
          {"refId": "A", "expr": "time() - shardwarden_cluster_snapshot_last_success_timestamp_seconds{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "{{schedule}}", "instant": true}
        ]},
        {"id": 7, "type": "stat", "title": "Certificates expire in", "gridPos": {"x": 16, "y": 8, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "s"}}, "options": {"textMode": "value_and_name", "colorMode": "none"}, "targets": [
          {"refId": "A", "expr": "shardwarden_cluster_certificate_expiry_timestamp_seconds{namespace=\"$namespace\", searchcluster=\"$cluster\"} - time()", "legendFormat": "{{certificate}}", "instant": true}
        ]},
        {"id": 8, "type": "row", "title": "Engine", "gridPos": {"x": 0, "y": 15, "w": 24, "h": 1}},
        {"id": 9, "type": "timeseries", "title": "Shards", "gridPos": {"x": 0, "y": 16, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "short"}}, "targets": [
          {"refId": "A", "expr": "elasticsearch_cluster_health_active_shards{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "active"},
          {"refId": "B", "expr": "elasticsearch_cluster_health_unassigned_shards{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "unassigned"},
          {"refId": "C", "expr": "elasticsearch_cluster_health_initializing_shards{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "initializing"},
          {"refId": "D", "expr": "elasticsearch_cluster_health_relocating_shards{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "relocating"}
        ]},
        {"id": 10, "type": "timeseries", "title": "Heap used", "gridPos": {"x": 8, "y": 16, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}}, "targets": [
          {"refId": "A", "expr": "elasticsearch_jvm_memory_used_bytes{namespace=\"$namespace\", searchcluster=\"$cluster\", area=\"heap\"} / elasticsearch_jvm_memory_max_bytes{namespace=\"$namespace\", searchcluster=\"$cluster\", area=\"heap\"}", "legendFormat": "{{name}}"}
        ]},
        {"id": 11, "type": "timeseries", "title": "Disk used", "gridPos": {"x": 16, "y": 16, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}}, "targets": [
          {"refId": "A", "expr": "1 - elasticsearch_filesystem_data_available_bytes{namespace=\"$namespace\", searchcluster=\"$cluster\"} / elasticsearch_filesystem_data_size_bytes{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "{{name}}"}
        ]},
        {"id": 12, "type": "timeseries", "title": "CPU", "gridPos": {"x": 0, "y": 23, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}}, "targets": [
          {"refId": "A", "expr": "elasticsearch_process_cpu_percent{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "{{name}}"}
        ]},
        {"id": 13, "type": "timeseries", "title": "Time in garbage collection", "gridPos": {"x": 8, "y": 23, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}}, "targets": [
          {"refId": "A", "expr": "sum by (name) (rate(elasticsearch_jvm_gc_collection_seconds_sum{namespace=\"$namespace\", searchcluster=\"$cluster\"}[$__rate_interval]))", "legendFormat": "{{name}}"}
        ]},
        {"id": 14, "type": "timeseries", "title": "Documents indexed and shard queries", "gridPos": {"x": 16, "y": 23, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "ops"}}, "targets": [
          {"refId": "A", "expr": "sum(rate(elasticsearch_indices_indexing_index_total{namespace=\"$namespace\", searchcluster=\"$cluster\"}[$__rate_interval]))", "legendFormat": "indexed"},
          {"refId": "B", "expr": "sum(rate(elasticsearch_indices_search_query_total{namespace=\"$namespace\", searchcluster=\"$cluster\"}[$__rate_interval]))", "legendFormat": "queries"}
        ]},
        {"id": 15, "type": "timeseries", "title": "Queued tasks", "gridPos": {"x": 0, "y": 30, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "short"}}, "targets": [
          {"refId": "A", "expr": "sum by (type) (elasticsearch_thread_pool_queue_count{namespace=\"$namespace\", searchcluster=\"$cluster\", type=~\"write|search\"})", "legendFormat": "{{type}}"},
          {"refId": "B", "expr": "elasticsearch_cluster_health_number_of_pending_tasks{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "master"}
        ]},
        {"id": 16, "type": "timeseries", "title": "Rejections", "gridPos": {"x": 8, "y": 30, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "ops"}}, "targets": [
          {"refId": "A", "expr": "sum by (type) (rate(elasticsearch_thread_pool_rejected_count{namespace=\"$namespace\", searchcluster=\"$cluster\", type=~\"write|search\"}[$__rate_interval]))", "legendFormat": "{{type}}"}
        ]},
        {"id": 17, "type": "timeseries", "title": "Data", "gridPos": {"x": 16, "y": 30, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}}, "targets": [
          {"refId": "A", "expr": "elasticsearch_indices_store_size_bytes{namespace=\"$namespace\", searchcluster=\"$cluster\"}", "legendFormat": "{{name}}"}
        ]},
        {"id": 18, "type": "row", "title": "Operator", "gridPos": {"x": 0, "y": 37, "w": 24, "h": 1}},
        {"id": 19, "type": "timeseries", "title": "Clusters by phase", "gridPos": {"x": 0, "y": 38, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "short"}}, "targets": [
          {"refId": "A", "expr": "count by (phase) (shardwarden_cluster_info)", "legendFormat": "{{phase}}"}
        ]},
        {"id": 20, "type": "timeseries", "title": "Passes", "gridPos": {"x": 8, "y": 38, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "ops"}}, "targets": [
          {"refId": "A", "expr": "sum by (controller) (rate(controller_runtime_reconcile_total[$__rate_interval]) and on (instance) shardwarden_build_info)", "legendFormat": "{{controller}}"}
        ]},
        {"id": 21, "type": "timeseries", "title": "Edits by verdict", "gridPos": {"x": 16, "y": 38, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "ops"}}, "targets": [
          {"refId": "A", "expr": "sum by (verdict) (rate(shardwarden_admission_requests_total[$__rate_interval]))", "legendFormat": "{{verdict}}"}
        ]},
        {"id": 22, "type": "timeseries", "title": "Memory", "gridPos": {"x": 0, "y": 45, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}}, "targets": [
          {"refId": "A", "expr": "process_resident_memory_bytes * on (instance) group_left (program) shardwarden_build_info", "legendFormat": "{{program}}"}
        ]},
        {"id": 23, "type": "timeseries", "title": "CPU of the servers", "gridPos": {"x": 8, "y": 45, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}}, "targets": [
          {"refId": "A", "expr": "rate(process_cpu_seconds_total[$__rate_interval]) * on (instance) group_left (program) shardwarden_build_info", "legendFormat": "{{program}}"}
        ]},
        {"id": 24, "type": "stat", "title": "Problems of the install", "gridPos": {"x": 16, "y": 45, "w": 8, "h": 7}, "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "short"}}, "options": {"textMode": "value_and_name", "colorMode": "none"}, "targets": [
          {"refId": "A", "expr": "max by (reason) (shardwarden_install_problem)", "legendFormat": "{{reason}}", "instant": true}
        ]}
      ]
    }
    
