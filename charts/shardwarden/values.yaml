# The namespaces whose SearchClusters are run. They must exist. Empty means all of them.
namespaces: []

image:
  registry: ghcr.io/shardwarden
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # For the operator's own pods, as [{name: ...}].
  pullSecrets: []

# Takes the place of the registry's host in the operator's images and the engines' default images,
# such as registry.example.com/mirror. Changing it restarts no engine pod.
registryMirror: ""

# debug, info, warn or error
logLevel: info

controller:
  # One acts; the others stand by.
  replicas: 1
  # How many clusters are worked on at once.
  workers: 32
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  # Empty prefers different zones.
  affinity: {}
  # Empty prefers different hosts.
  topologySpreadConstraints: []

webhook:
  replicas: 2
  # The pods' port, which the API server must be able to reach. A private GKE cluster lets 10250 through.
  port: 9443
  # For an API server that cannot reach pod addresses, as on EKS with an overlay network.
  # All three ports must then be free on the hosts.
  hostNetwork: false
  metricsPort: 8080
  healthPort: 8081
  # For the two webhook configurations, such as admissions.enforcer/disabled: "true" on AKS.
  annotations: {}
  # selfSigned: the webhook issues its own. certManager: cert-manager, installed first, issues it.
  # provided: you make the Secret shardwarden-webhook-tls, and give or inject its CA.
  certificate: selfSigned
  # The CA of a provided certificate, as PEM.
  caBundle: ""
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  # Empty prefers different zones.
  affinity: {}
  # Empty prefers different hosts.
  topologySpreadConstraints: []

# Limits both servers, in both directions, to the flows that they need.
networkPolicy:
  enabled: false
  # The API server's endpoints, and the addresses that its calls come from. No peer means any address.
  apiServer:
    ports: [443, 6443]
    peers: []
  # Who may read the metrics, as NetworkPolicy peers.
  monitoringClients: []

# Both objects need the Prometheus Operator's CRDs.
monitoring:
  # The labels by which your Prometheus selects them.
  labels: {}
  podMonitor:
    enabled: false
    interval: 30s
  alerts:
    enabled: false
    # The names of alerts to leave out.
    disabled: []
  # A ConfigMap with a Grafana dashboard, and the labels by which Grafana's sidecar finds it.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
