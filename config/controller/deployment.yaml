apiVersion: apps/v1
kind: Deployment
metadata:
  name: shardwarden-controller
  namespace: shardwarden-system
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: controller}
    spec:
      serviceAccountName: shardwarden-controller
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: ghcr.io/shardwarden/controller:dev
          imagePullPolicy: IfNotPresent
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
