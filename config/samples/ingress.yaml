# An Ingress ends TLS, with the Secret "example-com", and the cluster asks for passwords over plain HTTP behind it.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: wiki
spec:
  engine: OpenSearch
  version: 2.19.1
  security: {httpTLS: false}
  dashboards:
    url: https://dashboards.example.com
  nodeSets:
    - name: nodes
      count: 3
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: wiki
spec:
  tls:
    - hosts: [search.example.com, dashboards.example.com]
      secretName: example-com
  rules:
    - host: search.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: wiki-http, port: {number: 9200}}
    - host: dashboards.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: wiki-dashboards, port: {number: 5601}}
