# Rollouts, recovery and hibernation; model-labelled. cases.yaml says how to read a case.
- name: every means of pacing a rollout
  from: {}
  to:
    rollout:
      pauseAfter: 1
      moveSoleCopies: true
      windows: [{schedule: "0 2 * * 6", duration: 4h, timeZone: Europe/Berlin}, {schedule: "0 0 29 2 *", duration: 1h30m}]
    recovery: {replaceLostNodes: false, restartHungNodes: false, after: 15m}
- name: restarts by zone
  to: {rollout: {byZone: true}}
- name: a schedule with seconds
  to: {rollout: {windows: [{schedule: "0 0 2 * * 6", duration: 4h}]}}
  reject: maintenance-windows
  field: spec.rollout.windows[0].schedule
  says: five fields
- name: a schedule that is only a time zone
  to: {rollout: {windows: [{schedule: "TZ=UTC", duration: 4h}]}}
  reject: maintenance-windows
  says: a field of its own
- name: a window on the thirtieth of February
  to: {rollout: {windows: [{schedule: "0 2 30 2 *", duration: 4h}]}}
  reject: maintenance-windows
  says: never open
- name: a window in an unknown time zone
  to: {rollout: {windows: [{schedule: "0 2 * * 6", duration: 4h, timeZone: Berlin}]}}
  reject: maintenance-windows
  field: spec.rollout.windows[0].timeZone
- name: a window of seconds
  to: {rollout: {windows: [{schedule: "0 2 * * 6", duration: 4s}]}}
  reject: maintenance-windows
  field: spec.rollout.windows[0].duration
- name: a window in days
  to: {rollout: {windows: [{schedule: "0 2 * * 6", duration: 2d}]}}
  reject: schema
  field: spec.rollout.windows[0].duration
- name: a canary of no nodes
  to: {rollout: {pauseAfter: 0}}
  reject: schema
  field: spec.rollout.pauseAfter
- name: a canary of all nodes
  to: {rollout: {pauseAfter: 6}}
  warn: canary-size
- name: restarts by zone where every data node is a master
  to: {+masters: null, +data: {roles: [master, data]}, rollout: {byZone: true}}
  warn: restarts-by-zone
- name: restarts by zone beside a canary
  to: {rollout: {byZone: true, pauseAfter: 1}}
  warn: restarts-by-zone
  says: once pauseAfter is removed
- name: sole copies moved off the only data node
  to: {+data: {count: 1}, rollout: {moveSoleCopies: true}}
  warn: sole-copies
- name: recovery after seconds
  to: {recovery: {after: 5s}}
  reject: recovery-delay
  field: spec.recovery.after
- name: recovery after a bare number
  to: {recovery: {after: "5"}}
  reject: schema
  field: spec.recovery.after
- name: disruption budgets turned off
  from: {}
  to: {podDisruptionBudget: {enabled: false}}
  warn: no-disruption-budget
- name: a replacement asked of the SearchCluster
  to: {metadata: {annotations: {shardwarden.dev/replace: logs-data-0}}}
  warn: known-annotations
  says: on the node's PVC
- name: hibernation
  from: {}
  to: {hibernate: true}
  warn: hibernate-local-volumes
- name: waking with a new setting
  from: {hibernate: true}
  to: {hibernate: false, config: {thread_pool.write.queue_size: 100}}
- name: hibernation with ephemeral coordinating nodes
  from: {+front: {count: 2, roles: [], storage: {ephemeral: true}}}
  to: {hibernate: true}
  warn: hibernate-local-volumes
- name: hibernation with ephemeral data
  from: {+data: {storage: {ephemeral: true}}}
  to: {hibernate: true}
  reject: hibernate-ephemeral
  field: spec.hibernate
- name: an upgrade while hibernated
  engine: OpenSearch
  from: {hibernate: true}
  to: {version: 2.19.2}
  reject: upgrade-while-hibernated
- name: an upgrade in the edit that wakes
  engine: OpenSearch
  from: {hibernate: true}
  to: {hibernate: false, version: 2.19.2}
  reject: upgrade-while-hibernated
