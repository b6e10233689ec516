# Cluster settings, snapshot schedules and the exporter; model-labelled. cases.yaml says how to read a case.
- name: dynamic cluster settings
  to: {clusterSettings: {search: {max_buckets: 100}, logger.org.example: debug, some.plugin.setting: 1}}
- name: cluster setting that restarts rely on
  to: {clusterSettings: {cluster.routing.allocation.enable: none}}
  reject: cluster-settings
  field: spec.clusterSettings[cluster.routing.allocation.enable]
  says: left to the operator
- name: cluster setting that drains rely on
  to: {clusterSettings: {cluster.routing.allocation.exclude.shardwarden_node: logs-data-0}}
  reject: cluster-settings
- name: cluster setting that blocks every change
  to: {clusterSettings: {cluster.blocks.read_only: true}}
  reject: cluster-settings
- name: filter that would cancel a drain
  engine: Elasticsearch
  to: {clusterSettings: {cluster.routing.allocation.exclude._name: a}}
  reject: cluster-settings
- name: static setting among the cluster settings
  to: {clusterSettings: {http.max_content_length: 10mb}}
  reject: cluster-settings
  says: spec.config
- name: wildcard among the cluster settings
  to: {clusterSettings: {"cluster.routing.*": ""}}
  reject: cluster-settings
- name: cluster settings with the level of the API
  to: {clusterSettings: {persistent: {search.max_buckets: 100}}}
  reject: cluster-settings
  says: leave that out
- name: password among the cluster settings
  to: {clusterSettings: {some.plugin.password: hunter2}}
  reject: cluster-settings
  says: secureSettings
- name: cluster setting in the units of Kubernetes
  to: {clusterSettings: {indices.recovery.max_bytes_per_sec: 100Mi}}
  reject: cluster-setting-values
- name: low watermark above the high one
  to: {clusterSettings: {cluster.routing.allocation.disk.watermark.low: 93%}}
  reject: cluster-setting-values
  says: out of order
- name: restart for a dynamic setting alone
  from: {}
  to: {config: {search.max_buckets: 100}}
  warn: needless-restart
  says: spec.clusterSettings would spare the restart
- name: restart for a static setting too
  from: {}
  to: {config: {search.max_buckets: 100, http.max_content_length: 10mb}}
- name: restart for a dynamic setting and another change
  from: {}
  to: {config: {search.max_buckets: 100}, +data: {heap: 512Mi}}

- name: nightly snapshots
  to: &nightly
    plugins: &plugin [repository-s3]
    snapshots:
      repositories: &bucket [{name: backups, type: s3, settings: {bucket: logs}}]
      schedules:
        - {name: a, schedule: 0 3 * * *, timeZone: Europe/Berlin, repository: backups,
           retention: {maxAge: 30d, minCount: 3, maxCount: 50}}
- name: schedule with seconds
  to:
    plugins: *plugin
    snapshots:
      repositories: *bucket
      schedules: [{name: a, schedule: "0 0 3 * * ?", repository: backups, retention: {maxCount: 1}}]
  reject: snapshot-schedules
  field: spec.snapshots.schedules[0].schedule
- name: schedule for every minute of an hour
  to:
    plugins: *plugin
    snapshots:
      repositories: *bucket
      schedules: [{name: a, schedule: "* 3 * * *", repository: backups, retention: {maxCount: 1}}]
  warn: snapshot-schedules
- name: schedule into an undeclared repository
  to: {snapshots: {schedules: [{name: a, schedule: 0 3 * * *, repository: backups, retention: {maxCount: 1}}]}}
  reject: declared-repository
  field: spec.snapshots.schedules[0].repository
- name: retention that contradicts itself
  to:
    plugins: *plugin
    snapshots:
      repositories: *bucket
      schedules: [{name: a, schedule: 0 3 * * *, repository: backups, retention: {minCount: 3, maxCount: 1}}]
  reject: snapshot-retention
- name: retention that is cut short
  from: *nightly
  to:
    snapshots:
      repositories: *bucket
      schedules: [{name: a, schedule: 0 3 * * *, repository: backups, retention: {maxAge: 30m, minCount: 3}}]
  warn: snapshot-retention
  says: for good
- name: restore of the latest snapshot
  to:
    plugins: *plugin
    snapshots:
      repositories: &source [{name: backups, type: s3, settings: {bucket: logs, readonly: true}}]
      restore: {repository: backups, latest: true}
- name: restore of a named and the latest snapshot
  to: {plugins: *plugin, snapshots: {repositories: *source, restore: {repository: backups, latest: true, snapshot: a}}}
  reject: schema
  field: spec.snapshots.restore
- name: restore of no snapshot
  to: {plugins: *plugin, snapshots: {repositories: *source, restore: {repository: backups}}}
  reject: schema
  field: spec.snapshots.restore

- name: exporter with its own resources
  to:
    monitoring:
      enabled: true
      podTemplate: {spec: {containers: [{name: exporter, resources: {limits: {memory: 1Gi}}}]}}
- name: exporter under another container's name
  to: {monitoring: {enabled: true, podTemplate: {spec: {containers: [{name: metrics}]}}}}
  reject: monitoring
  says: name it exporter
- name: exporter that would join the client Service
  to: {monitoring: {enabled: true, podTemplate: {metadata: {labels: {shardwarden.dev/http: "true"}}}}}
  reject: monitoring
