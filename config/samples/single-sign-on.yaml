# Dashboards with logins through an identity provider, in a namespace that denies all other traffic. The Secret "oidc"
# has the key client-secret.
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata:
  name: portal
spec:
  engine: OpenSearch
  version: 2.19.1
  dashboards:
    url: https://portal.example.com
  security:
    oidc:
      issuer: https://login.example.com/realms/staff
      clientID: portal
      clientSecret: {secretName: oidc, key: client-secret}
    groups:
      - {name: search-admins, roles: [all_access]}
      - {name: analysts, roles: [kibana_user, readall]}
  services:
    - name: search
  networkPolicy:
    enabled: true
    clients: &ingress
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: ingress}
    dashboardsClients: *ingress
  nodeSets:
    - name: nodes
      count: 3
