apiVersion: v1
kind: Service
metadata:
  name: shardwarden-webhook
  namespace: shardwarden-system
spec:
  selector: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shardwarden-webhook
  namespace: shardwarden-system
spec:
  replicas: 2
  # A finished rollout then means that the Service routes to the pods.
  minReadySeconds: 3
  selector:
    matchLabels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
    spec:
      serviceAccountName: shardwarden-webhook
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: webhook}
      containers:
        - name: webhook
          image: ghcr.io/shardwarden/webhook:dev
          imagePullPolicy: IfNotPresent
          ports:
            - {name: https, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          # Keeps serving until the Service has stopped sending requests.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/shardwarden/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: shardwarden-webhook-tls
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
