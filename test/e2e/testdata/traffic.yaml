# A client of the cluster "logs" in the same namespace.
apiVersion: v1
kind: Pod
metadata:
  name: traffic
  labels: {app: traffic}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  # On the control plane it outlasts the drain or the loss of any other node.
  tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}]
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  volumes:
    - {name: ca, secret: {secretName: logs-ca, optional: true}}
    - {name: admin, secret: {secretName: logs-admin, optional: true}}
  containers:
    - name: traffic
      image: shardwarden.test/e2e-helper:dev
      imagePullPolicy: Never
      args: [traffic, logs-http]
      env: [{name: PLAIN_HTTP, value: "false"}]
      volumeMounts: [{name: ca, mountPath: /mnt/ca}, {name: admin, mountPath: /mnt/admin}]
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      resources: {limits: {memory: 128Mi}}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
