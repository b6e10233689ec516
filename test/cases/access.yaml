# Dashboards, single sign-on, plain HTTP, Services and network policies; model-labelled. cases.yaml says how to read a case.
- name: dashboards
  to:
    dashboards:
      count: 2
      url: https://example.com/logs
      image: example.com/ui:{version}-plugins
      config: {server.name: logs, a.password: "${PASSWORD}", b: [{c: d}]}
- name: dashboards with a version of their own
  to: {dashboards: {image: "example.com/ui:2.19.1"}}
  reject: dashboards
  says: "{version}"
- name: dashboards with an image in their pod template
  to: {dashboards: {podTemplate: {spec: {containers: [{name: dashboards, image: a}]}}}}
  reject: dashboards
- name: dashboards with a host for a URL
  to: {dashboards: {url: logs.example.com}}
  reject: dashboards
  field: spec.dashboards.url
- name: dashboards with a slip of units
  to: {dashboards: {resources: {limits: {memory: 512m}}}}
  reject: dashboards
- name: dashboards with a certificate and no TLS
  to: {dashboards: {tls: false, certificateSecretName: mine}}
  reject: dashboards
- name: Kibana that writes to its own directory
  engine: Elasticsearch
  to: {version: 7.9.3, dashboards: {}}
  reject: dashboards
- name: dashboards on another port
  to: {dashboards: {config: {server: {port: 80}}}}
  reject: dashboards-settings
- name: dashboards with a key in the open
  to: {dashboards: {config: {a.encryptionKey: abc}}}
  reject: dashboards-settings
  says: ${VARIABLE}
- name: Kibana's setting for OpenSearch Dashboards
  engine: OpenSearch
  to: {dashboards: {config: {xpack.fleet.enabled: false}}}
  reject: dashboards-settings

- name: OIDC
  engine: OpenSearch
  to:
    security:
      oidc: &oidc {issuer: "https://login.example.com/staff", clientID: logs, clientSecret: {secretName: a, key: b}}
      groups: &groups [{name: /admins, roles: [all_access]}]
- name: OIDC for dashboards without their address
  engine: OpenSearch
  to: {dashboards: {}, security: {oidc: *oidc, groups: *groups}}
  reject: sign-on
  field: spec.dashboards.url
- name: OIDC with the URL of its configuration
  engine: OpenSearch
  to: {security: {oidc: {issuer: "https://a.example.com/.well-known/openid-configuration", clientID: a}, groups: *groups}}
  reject: sign-on
- name: OIDC with a variable
  engine: OpenSearch
  to: {security: {oidc: {issuer: "https://a.example.com", clientID: "${env.HOME}"}, groups: *groups}}
  reject: sign-on
- name: OIDC with a CA in base64
  engine: OpenSearch
  to: {security: {oidc: {issuer: "https://a.example.com", clientID: a, caBundle: LS0tLS1CRUdJTg==}, groups: *groups}}
  reject: sign-on
  field: spec.security.oidc.caBundle
- name: OIDC on Elasticsearch without its endpoints
  engine: Elasticsearch
  to: {security: {oidc: *oidc, groups: *groups}}
  reject: sign-on
  field: spec.security.oidc.endpoints
- name: OIDC on Elasticsearch
  engine: Elasticsearch
  to:
    dashboards: {url: "https://logs.example.com"}
    security:
      groups: *groups
      oidc:
        <<: *oidc
        endpoints: {authorization: "https://a.example.com/a", token: "https://a.example.com/t", jwks: "https://a.example.com/k"}
  warn: sign-on
  says: paid licence
- name: single sign-on without groups
  engine: OpenSearch
  to: {security: {oidc: *oidc}}
  warn: groups
- name: groups without single sign-on
  to: {security: {groups: *groups}}
  reject: groups
- name: group that is a pattern
  engine: OpenSearch
  to: {security: {oidc: *oidc, groups: [{name: "*", roles: [all_access]}]}}
  reject: groups
- name: LDAP without TLS
  to: {security: {ldap: {urls: ["ldap://ldap.example.com"], userBase: "dc=example"}, groups: *groups}}
  warn: sign-on
  says: in the clear
- name: LDAP without its CA
  engine: OpenSearch
  to: {security: {ldap: {urls: ["ldaps://ldap.example.com"], userBase: "dc=example"}, groups: *groups}}
  reject: sign-on
  field: spec.security.ldap.caBundle
- name: LDAP with a password in the open
  to: {security: {ldap: {urls: ["ldap://a"], userBase: "dc=example", config: {bind_password: a}}, groups: *groups}}
  reject: sign-on
  says: name a Secret
- name: SAML without its key
  engine: OpenSearch
  to: {security: {realms: [{name: okta, type: saml}], groups: *groups}}
  reject: sign-on
  says: exchange_key
- name: an OIDC realm without its secret
  engine: Elasticsearch
  to: {security: {realms: [{name: okta, type: oidc}], groups: *groups}}
  reject: sign-on
  says: rp.client_secret
- name: an OIDC realm that cannot redeem its code
  engine: Elasticsearch
  to: {security: {realms: [{name: okta, type: oidc, config: {rp.response_type: code}}], groups: *groups}}
  reject: sign-on
  says: op.token_endpoint
- name: realm of an unknown type
  to: {security: {realms: [{name: okta, type: samI}], groups: *groups}}
  reject: sign-on
- name: single sign-on without security
  to: {security: {enabled: false, oidc: *oidc}}
  reject: unused-security

- name: plain HTTP and an admin of one's own
  to: {security: {httpTLS: false, adminSecretName: mine}}
- name: plain HTTP that is open to the outside
  to: {security: {httpTLS: false}, services: [{name: search, type: LoadBalancer}]}
  warn: open-service
  field: spec.services[0].type
- name: plain HTTP with a certificate
  to: {security: {httpTLS: false, httpCertificate: {secretName: mine}}}
  reject: plain-http
- name: plain HTTP without the security API
  engine: OpenSearch
  to: {security: {httpTLS: false}, config: {plugins.security.restapi.roles_enabled: [other]}}
  reject: plain-http
- name: SAML on Elasticsearch over plain HTTP
  engine: Elasticsearch
  to: {security: {httpTLS: false, realms: [{name: okta, type: saml}], groups: *groups}}
  reject: sign-on
  says: needs TLS

- name: more Services
  to: {services: [{name: search, nodeSets: [data], port: 443}, {name: all, nodeSets: [data, masters]}]}
- name: Service of a node set that does not exist
  to: {services: [{name: search, nodeSets: [coordinating]}]}
  reject: extra-services
- name: Service with a name of the operator's
  to: {services: [{name: logs-nodes}]}
  reject: extra-services
- name: further Service with a field of another type
  to: {services: [{name: search, nodePort: 30920}]}
  reject: service-fields
  says: spec.services[0].type

- name: network policy
  to:
    networkPolicy:
      enabled: true
      clients: [{namespaceSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      egress: [{ports: [{port: 8000, endPort: 9000}, {port: dns, protocol: UDP}]}]
- name: network policy with an empty peer
  to: {networkPolicy: {enabled: true, clients: [{}]}}
  reject: network-policy
- name: network policy with an address for a network
  to: {networkPolicy: {enabled: true, clients: [{ipBlock: {cidr: 10.0.0.7}}]}}
  reject: network-policy
- name: network policy that admits nobody
  to: {networkPolicy: {enabled: true}}
  warn: network-clients
- name: LDAP beside tokens
  engine: OpenSearch
  to:
    security:
      oidc: {issuer: "https://login.example.com", clientID: logs}
      ldap: {urls: ["ldap://a"], userBase: "dc=example"}
      groups: *groups
  reject: one-directory
- name: realm without the settings that it needs
  engine: Elasticsearch
  to: {security: {realms: [{name: company, type: active_directory}], groups: *groups}}
  reject: sign-on
  says: lacks domain_name
- name: TLS and the admin's Secret changed together
  engine: OpenSearch
  from: {}
  to: {metadata: {annotations: {shardwarden.dev/allow: same-http-tls}}, security: {httpTLS: false, adminSecretName: mine}}
  reject: plain-http
  field: spec.security.adminSecretName
