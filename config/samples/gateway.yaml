# Your Gateway "public" ends TLS, and the cluster asks for passwords over plain HTTP behind it.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: tickets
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
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: tickets
spec:
  parentRefs: [{name: public}]
  hostnames: [search.example.com]
  rules:
    - backendRefs: [{name: tickets-http, port: 9200}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: tickets-dashboards
spec:
  parentRefs: [{name: public}]
  hostnames: [dashboards.example.com]
  rules:
    - backendRefs: [{name: tickets-dashboards, port: 5601}]
