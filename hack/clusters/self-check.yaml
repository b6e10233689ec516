# Uses DNS, a volume and cert-manager once, so that `hack/cluster up` ends only when they work.
apiVersion: v1
kind: Namespace
metadata: {name: self-check}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: self-check, namespace: self-check}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: self-check, namespace: self-check}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: check
          image: busybox
          imagePullPolicy: IfNotPresent
          # The kubelet would wait longer and longer between tries.
          command: [sh, -ec, "until nslookup -type=a kubernetes.default.svc.cluster.local.; do sleep 1; done; date >/data/done"]
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: self-check}}]
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: self-check, namespace: self-check}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: self-check, namespace: self-check}
spec:
  secretName: self-check
  dnsNames: [self-check.self-check.svc]
  issuerRef: {name: self-check}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: self-check
  annotations: {cert-manager.io/inject-ca-from: self-check/self-check}
webhooks:
  - name: self-check.test.shardwarden.dev # has no rules, so it is never called
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: self-check, namespace: self-check}}
