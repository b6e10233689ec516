# The name of a node set's PVC template; model-labelled. cases.yaml says how to read a case.
- name: PVCs of another tool's name
  to: {+data: {storage: {claimTemplateName: elasticsearch-data}}}
- name: default name of the PVCs spelt out
  from: {}
  to: {+data: {storage: {claimTemplateName: data}}}
- name: PVCs renamed
  from: {}
  to: {+data: {storage: {claimTemplateName: disk}}}
  reject: claim-template
  field: spec.nodeSets[1].storage.claimTemplateName
  says: set it to data
- name: name of the PVCs left out
  from: {+data: {storage: {claimTemplateName: disk}}}
  to: {+data: {storage: {}}}
  reject: claim-template
  says: set it to disk
- name: PVCs named as a volume of the operator's
  to: {+data: {storage: {claimTemplateName: shardwarden-config}}}
  reject: claim-template
- name: name for the PVCs of ephemeral storage
  to: {+data: {storage: {ephemeral: true, claimTemplateName: disk}}}
  reject: schema
- name: volume named as the PVCs
  to: {+data: {storage: {claimTemplateName: disk}, podTemplate: {spec: {volumes: [{name: disk, emptyDir: {}}]}}}}
  reject: reserved-volumes
- name: sidecar that mounts the data by either name
  to:
    +data:
      storage: {claimTemplateName: disk}
      podTemplate:
        spec:
          containers:
            - name: sidecar
              image: busybox
              resources: {limits: {memory: 32Mi}}
              volumeMounts: [{name: data, mountPath: /a}, {name: disk, mountPath: /b}]
