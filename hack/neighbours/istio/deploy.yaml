# What takes the place of istiod, beside the chart's own ConfigMaps and webhook configuration.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: istiod, namespace: istio-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: istiod, namespace: istio-system}
spec:
  dnsNames: [istiod.istio-system.svc]
  secretName: istiod
  issuerRef: {name: istiod}
---
apiVersion: v1
kind: Service
metadata: {name: istiod, namespace: istio-system}
spec:
  selector: {app: istiod}
  ports: [{port: 443, targetPort: 15017}]
---
apiVersion: v1
kind: Pod
metadata:
  name: istiod
  namespace: istio-system
  labels: {app: istiod}
spec:
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    runAsUser: 1337
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: injector
      image: shardwarden.test/proxyv2:dev
      imagePullPolicy: Never
      args: [inject, /etc/istio]
      # It sees no nodes. On Kubernetes 1.33 and later, istiod comes to this by itself.
      env: [{name: ENABLE_NATIVE_SIDECARS, value: "true"}]
      readinessProbe: {tcpSocket: {port: 15017}, periodSeconds: 1}
      volumeMounts: [{name: config, mountPath: /etc/istio}]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
  volumes:
    - name: config
      projected:
        sources: [{configMap: {name: istio}}, {configMap: {name: istio-sidecar-injector}}, {secret: {name: istiod}}]
