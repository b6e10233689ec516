# Generated from charts/shardwarden/templates/monitoring/alerts.yaml by `make generate`. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: shardwarden
  namespace: "shardwarden-system"
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: shardwarden
spec:
  groups:
    - name: shardwarden
      rules:
      - alert: SearchClusterRed
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#shards-have-no-place
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} is red: some data
            cannot be read or written.'
        expr: max by (namespace, searchcluster) (shardwarden_cluster_health{health="red"})
          == 1
        for: 5m
        labels:
          severity: critical
      - alert: SearchClusterUnreachable
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#the-cluster-does-not-answer
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} has no master,
            or does not answer the controller.'
        expr: max by (namespace, searchcluster) (shardwarden_cluster_health{health="unknown"})
          == 1 unless on (namespace, searchcluster) shardwarden_cluster_info{version=""}
          unless on (namespace, searchcluster) shardwarden_cluster_info{phase="Hibernated"}
        for: 15m
        labels:
          severity: critical
      - alert: SearchClusterYellow
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#shards-have-no-place
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} lacks replicas
            while nothing is being changed.'
        expr: max by (namespace, searchcluster) (shardwarden_cluster_health{health="yellow"})
          == 1 and on (namespace, searchcluster) shardwarden_cluster_condition{condition="Ready"}
          == 1
        for: 1h
        labels:
          severity: warning
      - alert: SearchClusterStalled
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-change-is-under-way
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} cannot go on until
            somebody acts; its status says why.'
        expr: max by (namespace, searchcluster) (shardwarden_cluster_condition{condition="Stalled"})
          == 1
        for: 10m
        labels:
          severity: warning
      - alert: SearchClusterBlocked
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-change-is-under-way
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} has waited for
            over an hour on {{ $labels.reason }}.'
        expr: max by (namespace, searchcluster, reason) (shardwarden_cluster_waiting_seconds{reason!="MaintenanceWindow"})
          > 3600 and on (namespace, searchcluster) shardwarden_cluster_condition{condition="Reconciling"}
          == 1
        labels:
          severity: warning
      - alert: SearchClusterEvictionsHeld
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-host-cannot-be-drained
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} has blocked the
            draining of hosts for an hour. Fix what its notice EvictionsHeld names, or
            set spec.podDisruptionBudget.enabled to false.'
        expr: max by (namespace, searchcluster) (shardwarden_cluster_notice{reason="EvictionsHeld"})
          == 1
        for: 1h
        labels:
          severity: warning
      - alert: SearchClusterUpgradeUnfinished
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-change-is-under-way
          summary: The upgrade of {{ $labels.namespace }}/{{ $labels.searchcluster }}
            is at {{ $value | humanizePercentage }} after 12 hours.
        expr: min by (namespace, searchcluster) (shardwarden_cluster_upgrade_progress_ratio)
          < 1 unless on (namespace, searchcluster) shardwarden_cluster_waiting_seconds{reason=~"MaintenanceWindow|PauseAfter"}
        for: 12h
        labels:
          severity: warning
      - alert: SearchClusterCertificateExpiring
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#certificates-and-accounts
          summary: The certificate {{ $labels.certificate }} of {{ $labels.namespace }}/{{
            $labels.searchcluster }} has less than a week left.
        expr: min by (namespace, searchcluster, certificate) (shardwarden_cluster_certificate_expiry_timestamp_seconds)
          - time() < 7 * 86400 unless on (namespace, searchcluster) shardwarden_cluster_info{phase="Hibernated"}
        for: 15m
        labels:
          severity: warning
      - alert: SearchClusterBackupOld
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#snapshots-and-restores
          summary: Schedule {{ $labels.schedule }} of {{ $labels.namespace }}/{{ $labels.searchcluster
            }} has owed a snapshot for {{ $value | humanizeDuration }}; status.snapshotSchedules
            says why.
        expr: max by (namespace, searchcluster, schedule) (shardwarden_cluster_snapshot_overdue_seconds)
          > 6 * 3600 unless on (namespace, searchcluster) shardwarden_cluster_info{phase="Hibernated"}
        for: 30m
        labels:
          severity: critical
      - alert: SearchClusterHeapHigh
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-node-is-overloaded
          summary: The heap of {{ $labels.name }} in {{ $labels.namespace }}/{{ $labels.searchcluster
            }} stays {{ $value | humanizePercentage }} full. Give it more, or add nodes.
        expr: |-
          max by (namespace, searchcluster, name) (
            min_over_time(elasticsearch_jvm_memory_used_bytes{area="heap", searchcluster!=""}[15m])
            / elasticsearch_jvm_memory_max_bytes{area="heap"}
          ) > 0.85
        for: 15m
        labels:
          severity: warning
      - alert: SearchClusterDiskFull
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#writes-are-blocked-or-a-volume-is-in-trouble
          summary: The disk of {{ $labels.name }} in {{ $labels.namespace }}/{{ $labels.searchcluster
            }} is {{ $value | humanizePercentage }} full. Raise storage.size, or delete
            data.
        expr: |-
          max by (namespace, searchcluster, name) (
            1 - elasticsearch_filesystem_data_available_bytes{searchcluster!=""} / elasticsearch_filesystem_data_size_bytes
          ) > 0.8
        for: 10m
        labels:
          severity: warning
      - alert: SearchClusterRejectingRequests
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-node-is-overloaded
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} keeps rejecting
            {{ $labels.type }} requests. Slow the clients down, or add nodes.'
        expr: |-
          sum by (namespace, searchcluster, type) (
            rate(elasticsearch_thread_pool_rejected_count{type=~"write|search|bulk|index|get", searchcluster!=""}[5m])
          ) > 0
        for: 10m
        labels:
          severity: warning
      - alert: SearchClusterShardsUnassigned
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#shards-have-no-place
          summary: '{{ $labels.namespace }}/{{ $labels.searchcluster }} has {{ $value
            }} unassigned shards, and recovers none. See GET _cluster/allocation/explain.'
        expr: max by (namespace, searchcluster) (elasticsearch_cluster_health_unassigned_shards{searchcluster!=""})
          > 0 unless on (namespace, searchcluster) elasticsearch_cluster_health_initializing_shards
          > 0 unless on (namespace, searchcluster) shardwarden_cluster_info{phase=~"Restarting|Upgrading"}
        for: 30m
        labels:
          severity: warning
      - alert: SearchClusterExporterBlind
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#the-operator-is-in-trouble
          summary: The exporter of {{ $labels.namespace }}/{{ $labels.searchcluster }}
            gets no statistics, so the alerts on its nodes are blind. See its log.
        expr: max by (namespace, searchcluster) (up{searchcluster!=""}) unless on (namespace,
          searchcluster) elasticsearch_jvm_memory_max_bytes unless on (namespace, searchcluster)
          shardwarden_cluster_health{health="unknown"} == 1
        for: 15m
        labels:
          severity: warning
      - alert: ShardwardenWebhookCertificateExpiring
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#the-operator-is-in-trouble
          summary: The webhook's certificate has less than a week left. Without it, no
            spec can be edited.
        expr: min(shardwarden_webhook_certificate_expiry_timestamp_seconds) - time() <
          7 * 86400
        for: 15m
        labels:
          severity: warning
      - alert: ShardwardenInstallBroken
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#a-broken-install
          summary: The install has the problem {{ $labels.reason }}; the controller's
            log gives the fix.
        expr: max by (reason) (shardwarden_install_problem) == 1
        for: 5m
        labels:
          severity: critical
      - alert: ShardwardenControllerDown
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#the-operator-is-in-trouble
          summary: No controller holds the lease, so changes pause and the alerts on clusters
            are blind.
        expr: absent(leader_election_master_status{name="shardwarden-controller"} == 1)
        for: 10m
        labels:
          severity: critical
      - alert: ShardwardenWebhookDown
        annotations:
          runbook_url: https://github.com/shardwarden/shardwarden/blob/main/docs/tasks/troubleshooting.md#the-operator-is-in-trouble
          summary: No webhook runs, so no spec can be edited.
        expr: absent(shardwarden_build_info{program="webhook"})
        for: 10m
        labels:
          severity: warning
