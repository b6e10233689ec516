apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: test.shardwarden.dev/tmpfs
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fixed-size}
provisioner: test.shardwarden.dev/tmpfs
allowVolumeExpansion: false
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: test.shardwarden.dev/tmpfs
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: volume-driver, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: volume-driver}
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch, create, update, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [update]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: volume-driver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: volume-driver}
subjects: [{kind: ServiceAccount, name: volume-driver, namespace: kube-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: volume-driver, namespace: kube-system}
spec:
  strategy: {type: Recreate} # there is no leader election
  selector: {matchLabels: {app.kubernetes.io/name: volume-driver}}
  template:
    metadata: {labels: {app.kubernetes.io/name: volume-driver}}
    spec:
      serviceAccountName: volume-driver
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      containers:
        - name: driver
          image: IMAGE # filled in by hack/artifact
          imagePullPolicy: Never
          args: [--root=/var/lib/volume-driver]
          # Only a privileged container may propagate its mounts to the node.
          securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0}
          volumeMounts: [{name: volumes, mountPath: /var/lib/volume-driver, mountPropagation: Bidirectional}]
      volumes: [{name: volumes, hostPath: {path: /var/lib/volume-driver, type: DirectoryOrCreate}}]
