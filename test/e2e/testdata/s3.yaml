# An S3 server with one account. Its file server, on port 8888, also hands out the plugin.
apiVersion: v1
kind: Pod
metadata:
  name: s3
  labels: {app: s3}
spec:
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  enableServiceLinks: false # it would take S3_PORT for a flag
  volumes: [{name: tmp, emptyDir: {}}]
  containers:
    - name: s3
      image: shardwarden.test/seaweedfs:dev
      imagePullPolicy: Never
      args: [server, -s3, -dir=/tmp, -master.volumeSizeLimitMB=64, -volume.max=20, -master.telemetry=false]
      env:
        - {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: s3, key: s3.client.default.access_key}}}
        - {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: s3, key: s3.client.default.secret_key}}}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
      readinessProbe: {tcpSocket: {port: 8333}, periodSeconds: 1}
      resources: {limits: {memory: 1Gi}}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: s3
spec:
  selector: {app: s3}
  ports: [{name: s3, port: 8333}, {name: files, port: 8888}]
