apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: injector
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: injector
spec:
  dnsNames: [injector.NAMESPACE.svc]
  secretName: injector
  issuerRef: {name: injector}
---
apiVersion: v1
kind: Service
metadata:
  name: injector
spec:
  selector: {app: injector}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: v1
kind: Pod
metadata:
  name: injector
  labels: {app: injector}
spec:
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: injector
      image: shardwarden.test/e2e-helper:dev
      imagePullPolicy: Never
      args: [inject, /tls]
      readinessProbe: {tcpSocket: {port: 9443}, periodSeconds: 1}
      volumeMounts: [{name: tls, mountPath: /tls}]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
  volumes: [{name: tls, secret: {secretName: injector}}]
