# For promtool test rules. Beside each cluster that should alert stands one that should not.
rule_files: [alerts.yaml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="red", health="red"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="restarted", health="red"}', values: 0 0 1 0}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="silent", health="unknown"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="new", health="unknown"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_info{namespace="a", searchcluster="new"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_info{namespace="a", searchcluster="silent", version="2.19.1"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="resting", health="yellow"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="resting", condition="Ready"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="rolling", health="yellow"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="rolling", condition="Ready"}', values: 0+0x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="rolling", condition="Reconciling"}', values: 1+0x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="rolling", condition="Stalled"}', values: 0+0x20}
      - {series: 'shardwarden_cluster_waiting_seconds{namespace="a", searchcluster="rolling", reason="ShardsRecovered"}', values: 0+300x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="paused", condition="Reconciling"}', values: 0+0x20}
      - {series: 'shardwarden_cluster_waiting_seconds{namespace="a", searchcluster="paused", reason="Paused"}', values: 0+300x20}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="stuck", condition="Stalled"}', values: 1+0x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: SearchClusterRed
        exp_alerts:
          - exp_labels: {severity: critical, namespace: a, searchcluster: red}
            exp_annotations: {summary: "a/red is red: some data cannot be read or written."}
      - eval_time: 15m
        alertname: SearchClusterUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, namespace: a, searchcluster: silent}
            exp_annotations: {summary: "a/silent has no master, or does not answer the controller."}
      - eval_time: 60m
        alertname: SearchClusterYellow
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: resting}
            exp_annotations: {summary: a/resting lacks replicas while nothing is being changed.}
      - eval_time: 10m
        alertname: SearchClusterStalled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: stuck}
            exp_annotations: {summary: a/stuck cannot go on until somebody acts; its status says why.}
      - {eval_time: 60m, alertname: SearchClusterBlocked}
      - eval_time: 65m
        alertname: SearchClusterBlocked
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: rolling, reason: ShardsRecovered}
            exp_annotations: {summary: a/rolling has waited for over an hour on ShardsRecovered.}

  - interval: 5m
    input_series:
      - {series: 'shardwarden_cluster_upgrade_progress_ratio{namespace="a", searchcluster="slow"}', values: 0.4+0x150}
      - {series: 'shardwarden_cluster_upgrade_progress_ratio{namespace="a", searchcluster="done"}', values: 0.4+0x100 1+0x50}
    alert_rule_test:
      - eval_time: 12h
        alertname: SearchClusterUpgradeUnfinished
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: slow}
            exp_annotations: {summary: The upgrade of a/slow is at 40% after 12 hours.}

  # What the spec asks for raises nothing: hibernation, a canary, a wait for the maintenance window.
  - interval: 5m
    input_series:
      - {series: 'shardwarden_cluster_info{namespace="a", searchcluster="asleep", version="2.19.1", phase="Hibernated"}', values: 1+0x150}
      - {series: 'shardwarden_cluster_health{namespace="a", searchcluster="asleep", health="unknown"}', values: 1+0x150}
      - {series: 'shardwarden_cluster_certificate_expiry_timestamp_seconds{namespace="a", searchcluster="asleep", certificate="http"}', values: 0+0x150}
      - {series: 'shardwarden_cluster_upgrade_progress_ratio{namespace="a", searchcluster="canary"}', values: 0.2+0x150}
      - {series: 'shardwarden_cluster_waiting_seconds{namespace="a", searchcluster="canary", reason="PauseAfter"}', values: 0+300x150}
      - {series: 'shardwarden_cluster_upgrade_progress_ratio{namespace="a", searchcluster="weekly"}', values: 0.2+0x150}
      - {series: 'shardwarden_cluster_condition{namespace="a", searchcluster="weekly", condition="Reconciling"}', values: 1+0x150}
      - {series: 'shardwarden_cluster_waiting_seconds{namespace="a", searchcluster="weekly", reason="MaintenanceWindow"}', values: 0+300x150}
      - {series: 'shardwarden_cluster_notice{namespace="a", searchcluster="held", reason="EvictionsHeld"}', values: 1+0x150}
      - {series: 'shardwarden_cluster_notice{namespace="a", searchcluster="recovering", reason="EvictionsHeld"}', values: 1+0x5 stale}
      - {series: 'shardwarden_cluster_notice{namespace="a", searchcluster="small", reason="MmapDisabled"}', values: 1+0x150}
    alert_rule_test:
      - {eval_time: 12h, alertname: SearchClusterUnreachable}
      - {eval_time: 12h, alertname: SearchClusterCertificateExpiring}
      - {eval_time: 12h, alertname: SearchClusterUpgradeUnfinished}
      - {eval_time: 12h, alertname: SearchClusterBlocked}
      - eval_time: 60m
        alertname: SearchClusterEvictionsHeld
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: held}
            exp_annotations:
              summary: >-
                a/held has blocked the draining of hosts for an hour. Fix what its notice EvictionsHeld names, or set
                spec.podDisruptionBudget.enabled to false.

  # The clock starts at 0, so 86400 is tomorrow. One replica has missed a renewal.
  - interval: 5m
    input_series:
      - {series: 'shardwarden_cluster_certificate_expiry_timestamp_seconds{namespace="a", searchcluster="logs", certificate="http"}', values: 86400+0x5}
      - {series: 'shardwarden_cluster_certificate_expiry_timestamp_seconds{namespace="a", searchcluster="logs", certificate="ca"}', values: 864000+0x5}
      - {series: 'shardwarden_webhook_certificate_expiry_timestamp_seconds{pod="one"}', values: 86400+0x3 864000+0x2}
      - {series: 'shardwarden_webhook_certificate_expiry_timestamp_seconds{pod="two"}', values: 864000+0x6}
    alert_rule_test:
      - eval_time: 15m
        alertname: SearchClusterCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: logs, certificate: http}
            exp_annotations: {summary: The certificate http of a/logs has less than a week left.}
      - eval_time: 15m
        alertname: ShardwardenWebhookCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The webhook's certificate has less than a week left. Without it, no spec can be edited."}
      - {eval_time: 20m, alertname: ShardwardenWebhookCertificateExpiring}

  # After 15 minutes the webhook and the leader go away, and the standby never takes over.
  - interval: 5m
    input_series:
      - {series: 'shardwarden_install_problem{reason="CRDOutdated"}', values: 1+0x3}
      - {series: 'shardwarden_install_problem{reason="PermissionMissing"}', values: 0+0x3}
      - {series: 'leader_election_master_status{name="shardwarden-controller", pod="leader"}', values: 1+0x3 stale}
      - {series: 'leader_election_master_status{name="shardwarden-controller", pod="standby"}', values: 0+0x8}
      - {series: 'shardwarden_build_info{program="webhook"}', values: 1+0x3 stale}
      - {series: 'shardwarden_build_info{program="controller"}', values: 1+0x8}
    alert_rule_test:
      - eval_time: 5m
        alertname: ShardwardenInstallBroken
        exp_alerts:
          - exp_labels: {severity: critical, reason: CRDOutdated}
            exp_annotations: {summary: "The install has the problem CRDOutdated; the controller's log gives the fix."}
      - {eval_time: 15m, alertname: ShardwardenControllerDown}
      - {eval_time: 15m, alertname: ShardwardenWebhookDown}
      - eval_time: 30m
        alertname: ShardwardenControllerDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller holds the lease, so changes pause and the alerts on clusters are blind."}
      - eval_time: 30m
        alertname: ShardwardenWebhookDown
        exp_alerts:
          - exp_labels: {severity: warning, program: webhook}
            exp_annotations: {summary: "No webhook runs, so no spec can be edited."}
  - interval: 1m
    input_series:
      - {series: 'shardwarden_cluster_snapshot_overdue_seconds{namespace="a", searchcluster="old", schedule="nightly"}', values: 25200+0x60}
      - {series: 'shardwarden_cluster_snapshot_overdue_seconds{namespace="a", searchcluster="running", schedule="nightly"}', values: 3600+0x60}
      - {series: 'shardwarden_cluster_snapshot_overdue_seconds{namespace="a", searchcluster="asleep", schedule="nightly"}', values: 25200+0x60}
      - {series: 'shardwarden_cluster_info{namespace="a", searchcluster="asleep", phase="Hibernated"}', values: 1+0x60}
      - {series: 'elasticsearch_jvm_memory_used_bytes{namespace="a", searchcluster="full", name="n", area="heap"}', values: 90+0x60}
      - {series: 'elasticsearch_jvm_memory_max_bytes{namespace="a", searchcluster="full", name="n", area="heap"}', values: 100+0x60}
      - {series: 'elasticsearch_jvm_memory_used_bytes{namespace="a", searchcluster="collecting", name="n", area="heap"}', values: 90+0x9 30 90+0x9 30 90+0x9 30 90+0x9}
      - {series: 'elasticsearch_jvm_memory_max_bytes{namespace="a", searchcluster="collecting", name="n", area="heap"}', values: 100+0x60}
      - {series: 'elasticsearch_filesystem_data_available_bytes{namespace="a", searchcluster="full", name="n"}', values: 10+0x60}
      - {series: 'elasticsearch_filesystem_data_size_bytes{namespace="a", searchcluster="full", name="n"}', values: 100+0x60}
      - {series: 'elasticsearch_filesystem_data_available_bytes{namespace="a", searchcluster="collecting", name="n"}', values: 50+0x60}
      - {series: 'elasticsearch_filesystem_data_size_bytes{namespace="a", searchcluster="collecting", name="n"}', values: 100+0x60}
      - {series: 'elasticsearch_thread_pool_rejected_count{namespace="a", searchcluster="full", type="write"}', values: 0+5x60}
      - {series: 'elasticsearch_thread_pool_rejected_count{namespace="a", searchcluster="collecting", type="write"}', values: 7+0x60}
      - {series: 'elasticsearch_cluster_health_unassigned_shards{namespace="a", searchcluster="full"}', values: 2+0x60}
      - {series: 'elasticsearch_cluster_health_unassigned_shards{namespace="a", searchcluster="recovering"}', values: 2+0x60}
      - {series: 'elasticsearch_cluster_health_initializing_shards{namespace="a", searchcluster="recovering"}', values: 1+0x60}
      - {series: 'up{namespace="a", searchcluster="blind"}', values: 1+0x60}
      - {series: 'up{namespace="a", searchcluster="full"}', values: 1+0x60}
    alert_rule_test:
      - eval_time: 35m
        alertname: SearchClusterBackupOld
        exp_alerts:
          - exp_labels: {severity: critical, namespace: a, searchcluster: old, schedule: nightly}
            exp_annotations: {summary: "Schedule nightly of a/old has owed a snapshot for 7h 0m 0s; status.snapshotSchedules says why."}
      - eval_time: 35m
        alertname: SearchClusterHeapHigh
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: full, name: "n"}
            exp_annotations: {summary: "The heap of n in a/full stays 90% full. Give it more, or add nodes."}
      - eval_time: 35m
        alertname: SearchClusterDiskFull
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: full, name: "n"}
            exp_annotations: {summary: "The disk of n in a/full is 90% full. Raise storage.size, or delete data."}
      - eval_time: 35m
        alertname: SearchClusterRejectingRequests
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: full, type: write}
            exp_annotations: {summary: "a/full keeps rejecting write requests. Slow the clients down, or add nodes."}
      - eval_time: 35m
        alertname: SearchClusterShardsUnassigned
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: full}
            exp_annotations: {summary: "a/full has 2 unassigned shards, and recovers none. See GET _cluster/allocation/explain."}
      - eval_time: 35m
        alertname: SearchClusterExporterBlind
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, searchcluster: blind}
            exp_annotations: {summary: "The exporter of a/blind gets no statistics, so the alerts on its nodes are blind. See its log."}
