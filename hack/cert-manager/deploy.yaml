apiVersion: v1
kind: Namespace
metadata: {name: cert-manager}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: cert-manager, namespace: cert-manager}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cert-manager}
rules:
  - {apiGroups: [cert-manager.io], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {nonResourceURLs: [/livez/ping], verbs: [head]} # without this probe it throttles itself
  - apiGroups: [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations, customresourcedefinitions, apiservices]
    verbs: [get, list, watch, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cert-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cert-manager}
subjects: [{kind: ServiceAccount, name: cert-manager, namespace: cert-manager}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager, namespace: cert-manager}
spec:
  strategy: {type: Recreate} # there is no leader election
  selector: {matchLabels: {app.kubernetes.io/name: cert-manager}}
  template:
    metadata: {labels: {app.kubernetes.io/name: cert-manager}}
    spec:
      serviceAccountName: cert-manager
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      containers:
        - name: cert-manager
          image: IMAGE # filled in by hack/artifact
          imagePullPolicy: Never
