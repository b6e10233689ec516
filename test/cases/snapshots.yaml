# Snapshots; model-labelled. cases.yaml says how to read a case.
- name: repository in an object store
  to:
    plugins: &plugin [repository-s3]
    snapshots: &s3
      repositories: &bucket [{name: backups, type: s3, settings: {bucket: logs, client: default}}]
      beforeUpgrade: {repository: backups}
- name: repository name with a wildcard
  to: {snapshots: {repositories: [{name: "back*", type: s3}]}}
  reject: schema
  field: spec.snapshots.repositories[0].name
- name: snapshot name with a slash
  to: {snapshots: {repositories: *bucket, restore: {repository: backups, snapshot: a/_restore}}}
  reject: schema
  field: spec.snapshots.restore.snapshot
- name: repository setting given twice
  to: {snapshots: {repositories: [{name: backups, type: s3, settings: {a.b: 1, a: {b: 2}}}]}}
  reject: repository-settings
  field: spec.snapshots.repositories[0].settings[a.b]
- name: repository setting with its value in the name
  to: {snapshots: {repositories: [{name: backups, type: s3, settings: {"secret_key=hunter2": ""}}]}}
  reject: repository-settings
- name: file repository without a location
  to: {snapshots: {repositories: [{name: backups, type: fs}]}}
  reject: repository-settings
  says: location
- name: key in a repository's settings
  to: {snapshots: {repositories: [{name: backups, type: s3, settings: {bucket: logs, secret_key: hunter2}}]}}
  reject: repository-credentials
  field: spec.snapshots.repositories[0].settings[secret_key]
  says: spec.secureSettings
- name: password in a repository's address
  to: {snapshots: {repositories: [{name: backups, type: url, settings: {url: "https://me:hunter2@backups.example/logs"}}]}}
  reject: repository-credentials
- name: password in a malformed address
  to: {snapshots: {repositories: [{name: backups, type: url, settings: {url: "https://me:hunter%two@backups.example/logs"}}]}}
  reject: repository-credentials
- name: token in a repository's address
  to: {snapshots: {repositories: [{name: backups, type: url, settings: {url: "https://hunter2@backups.example/logs"}}]}}
  reject: repository-credentials
- name: password in a list of addresses
  to: {snapshots: {repositories: [{name: backups, type: url, settings: {mirrors: ["ftp://me:hunter2@backups.example"]}}]}}
  reject: repository-credentials
- name: at sign in a repository's path
  to: {snapshots: {repositories: [{name: backups, type: url, settings: {url: "https://backups.example:8443/logs@2030"}}]}}
- name: name of an encryption key
  to: {plugins: *plugin, snapshots: {repositories: [{name: backups, type: s3, settings: {bucket: logs, server_side_encryption_kms_key_id: alias/logs}}]}}

- name: file repository on a shared PVC
  to:
    config: &root {path.repo: [/snapshots]}
    snapshots: &fs
      repositories: [{name: backups, type: fs, settings: {location: logs}}]
      beforeUpgrade: {repository: backups}
    +masters: &shared
      podTemplate: &sharedPod
        spec:
          volumes: [{name: snapshots, persistentVolumeClaim: {claimName: snapshots}}]
          containers: &mount [{name: engine, volumeMounts: [{name: snapshots, mountPath: /snapshots}]}]
    +data: *shared
    +clients: {roles: [], podTemplate: *sharedPod}
- name: file repository without path.repo
  to: {snapshots: *fs, +masters: *shared, +data: *shared}
  reject: shared-repository
  field: spec.snapshots.repositories[0].settings[location]
  says: path.repo
- name: file repository that climbs out of path.repo
  to: {config: *root, snapshots: {repositories: [{name: backups, type: fs, settings: {location: ../tmp}}]}, +masters: *shared, +data: *shared}
  reject: shared-repository
  says: path.repo
- name: file repository that the masters do not mount
  to: {config: *root, snapshots: *fs, +data: *shared}
  reject: shared-repository
  says: node set masters
- name: file repository in each pod's own directory
  to: {config: *root, snapshots: *fs, +masters: *shared, +data: {podTemplate: {spec: {volumes: [{name: snapshots, emptyDir: {}}], containers: *mount}}}}
  reject: shared-repository
  says: ReadWriteMany
- name: file repository on two PVCs
  to:
    config: *root
    snapshots: *fs
    +masters: *shared
    +data: {podTemplate: {spec: {volumes: [{name: snapshots, persistentVolumeClaim: {claimName: other}}], containers: *mount}}}
  reject: shared-repository
  says: different volumes
- name: file repository on a read-only PVC
  to:
    config: *root
    snapshots: *fs
    +masters: {podTemplate: {spec: {volumes: [{name: snapshots, persistentVolumeClaim: {claimName: snapshots, readOnly: true}}], containers: *mount}}}
    +data: *shared
  reject: shared-repository
  says: read-only

- name: snapshot into an undeclared repository
  to: {snapshots: {beforeUpgrade: {repository: backups}}}
  reject: declared-repository
  field: spec.snapshots.beforeUpgrade.repository
- name: snapshot into a read-only repository
  to:
    snapshots:
      repositories: &readOnly [{name: backups, type: s3, settings: {bucket: logs, readonly: true}}]
      beforeUpgrade: {repository: backups}
  reject: declared-repository
  says: read-only
- name: restore from an undeclared repository
  to: {snapshots: {restore: {repository: backups, snapshot: nightly}}}
  reject: declared-repository
  field: spec.snapshots.restore.repository
- name: upgrade that brings its object store along
  engine: OpenSearch
  from: {plugins: *plugin}
  to: {version: 2.19.2, snapshots: *s3}
- name: upgrade that brings its path.repo along
  engine: OpenSearch
  from: {}
  to: {version: 2.19.2, config: *root, snapshots: *fs, +masters: *shared, +data: *shared}
  reject: snapshot-first
  field: spec.version
- name: upgrade that brings its repository's plugin along
  engine: OpenSearch
  from: {}
  to: {version: 2.19.2, plugins: [repository-s3], snapshots: *s3}
  reject: snapshot-first
  says: repository-s3

- name: new cluster from a snapshot
  to: {plugins: *plugin, snapshots: &restore {repositories: *readOnly, restore: {repository: backups, snapshot: nightly-2030.01.01_a}}}
- name: new cluster that could write to its source
  to: {plugins: *plugin, snapshots: {repositories: *bucket, restore: {repository: backups, snapshot: nightly}}}
  warn: restore-once
  says: readonly
- name: restore taken out of the spec
  from: {plugins: *plugin, snapshots: *restore}
  to: {snapshots: {}}
