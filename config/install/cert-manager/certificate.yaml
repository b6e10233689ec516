# A CA stands between the self-signed issuer and the serving certificate. A renewal then leaves the
# CA bundle as it is, and no request fails while the pods still serve the old certificate.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: shardwarden-self-signed
  namespace: shardwarden-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: shardwarden-webhook-ca
  namespace: shardwarden-system
spec:
  isCA: true
  commonName: shardwarden-webhook-ca
  secretName: shardwarden-webhook-ca
  duration: 87600h
  # With the same key, certificates from before and after the CA's renewal verify alike.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: shardwarden-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: shardwarden-webhook-ca
  namespace: shardwarden-system
spec:
  ca: {secretName: shardwarden-webhook-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: shardwarden-webhook
  namespace: shardwarden-system
spec:
  dnsNames: [shardwarden-webhook.shardwarden-system.svc]
  secretName: shardwarden-webhook-tls
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {name: shardwarden-webhook-ca}
