# Autoscaling; model-labelled. cases.yaml says how to read a case.
- name: autoscaled data nodes
  to: {+data: {autoscaling: {maxCount: 6, maxSize: 100Gi}}}
- name: autoscaled volumes of masters with data
  to: {+masters: null, +data: {count: 1, roles: [master, data], autoscaling: {maxSize: 100Gi}}}
- name: autoscaling switched on with a lower count
  from: {}
  to: {+data: {count: 2, autoscaling: {maxCount: 6}}}
- name: autoscaled masters
  to: {+masters: {autoscaling: {maxCount: 5}}}
  reject: autoscaled-set
  field: spec.nodeSets[0].autoscaling
- name: autoscaled ephemeral nodes
  to: {+data: {storage: {ephemeral: true}, autoscaling: {maxCount: 6}}}
  reject: autoscaled-set
- name: autoscaling from no node
  to: {+spare: {count: 0, roles: [data], autoscaling: {maxCount: 6}}}
  reject: autoscaled-set
  field: spec.nodeSets[2].count
- name: autoscaling without a bound
  to: {+data: {autoscaling: {}}}
  reject: autoscaling-bounds
- name: most nodes below the count
  to: {+data: {autoscaling: {maxCount: 2}}}
  reject: autoscaling-bounds
  field: spec.nodeSets[1].autoscaling.maxCount
- name: largest size below the size
  to: {+data: {autoscaling: {maxSize: 5Gi}}}
  reject: autoscaling-bounds
  field: spec.nodeSets[1].autoscaling.maxSize
- name: largest size without a unit
  to: {+data: {autoscaling: {maxSize: 500}}}
  reject: autoscaling-bounds
  says: add the unit
- name: largest size that hangs the parser
  to: {+data: {autoscaling: {maxSize: "1e-999999999"}}}
  reject: schema
  field: spec.nodeSets[1].autoscaling.maxSize
- name: threshold past the watermarks
  to: {+data: {autoscaling: {maxCount: 6, diskThreshold: 99}}}
  reject: schema
  field: spec.nodeSets[1].autoscaling.diskThreshold
- name: stabilization window in days
  to: {+data: {autoscaling: {maxCount: 6, scaleDownAfter: 2d}}}
  reject: schema
  field: spec.nodeSets[1].autoscaling.scaleDownAfter
- name: stabilization window of a minute
  to: {+data: {autoscaling: {maxCount: 6, scaleDownAfter: 1m}}}
  warn: autoscaling-advice
  field: spec.nodeSets[1].autoscaling.scaleDownAfter
- name: autoscaling from one master to two
  to: {+masters: null, +data: {count: 1, roles: [master, data], autoscaling: {maxCount: 2}}}
  warn: autoscaling-advice
  says: masters too
