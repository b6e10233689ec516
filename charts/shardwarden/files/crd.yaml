---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    # Deleting the CRD deletes every object of its kind, so no tool may uninstall or prune it.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels: {app.kubernetes.io/name: shardwarden, app.kubernetes.io/component: crd}
  name: searchclusters.shardwarden.dev
spec:
  group: shardwarden.dev
  names:
    kind: SearchCluster
    listKind: SearchClusterList
    plural: searchclusters
    shortNames:
    - search
    singular: searchcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.health
      name: Health
      type: string
    - jsonPath: .status.availableNodes
      name: Nodes
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.waitingFor
      name: Waiting for
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          SearchCluster is an Elasticsearch or OpenSearch cluster. An edit that would harm it is refused;
          an admitted edit finishes by itself, or the status says what it waits for.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: The cluster that you want. The operator never writes it.
            properties:
              changeBudget:
                default: {}
                description: How many pods a change may take down or add at one time,
                  across all node sets.
                properties:
                  maxSurge:
                    description: |-
                      How many pods may exist above the desired total while node sets are replaced.
                      Unlimited by default.
                    format: int32
                    maximum: 100000
                    minimum: 0
                    type: integer
                  maxUnavailable:
                    default: 1
                    description: |-
                      How many nodes may be down at once; 1 by default. Master-eligible nodes always go one at a time. With
                      rollout.byZone, a zone's data nodes may exceed it.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                type: object
              clusterSettings:
                description: |-
                  Dynamic settings, dotted or nested, which are stored as persistent cluster settings. Changing them restarts
                  nothing. One that is changed in the engine is put back, and one that is removed here is reset.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              config:
                description: |-
                  Engine settings for every node's config file, dotted or nested. A node set's own settings win. Changing them
                  restarts the nodes; for a dynamic setting, clusterSettings spares that.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dashboards:
                description: |-
                  Runs OpenSearch Dashboards or Kibana, as the engine requires, in the Deployment <cluster>-dashboards; none by
                  default. It has no version of its own, and follows the nodes once all of them have been upgraded.
                properties:
                  certificateSecretName:
                    description: A Secret of your own with tls.crt and tls.key. By
                      default the cluster's CA issues the certificate.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  config:
                    description: |-
                      Settings of OpenSearch Dashboards or Kibana, dotted or nested. For a secret, write ${VARIABLE}, and set that in
                      podTemplate.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  count:
                    default: 1
                    description: The number of pods; 1 by default.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  image:
                    description: The image, without a tag or with {version} in its
                      tag. The default is the vendor's.
                    maxLength: 512
                    type: string
                  podTemplate:
                    description: A partial pod template (metadata and spec), merged
                      by name over the operator's, whose container is `dashboards`.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  resources:
                    description: CPU and memory. With no memory request or limit,
                      the limit is 1536Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  service:
                    description: The type, labels and annotations of its Service,
                      <cluster>-dashboards, on port 5601.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the Service. One that is removed
                          here is removed there; those of others stay.
                        maxProperties: 64
                        type: object
                      externalTrafficPolicy:
                        description: |-
                          For NodePort and LoadBalancer: Cluster, which is the default, or Local, which keeps clients'
                          addresses and serves only from Kubernetes nodes that run one of its pods.
                        enum:
                        - Cluster
                        - Local
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the Service. One that is removed here
                          is removed there; those of others stay.
                        maxProperties: 64
                        type: object
                      loadBalancerClass:
                        description: |-
                          The implementation of the load balancer; the cloud's by default. Changing it replaces the load balancer, and so
                          its address.
                        maxLength: 317
                        type: string
                      loadBalancerSourceRanges:
                        description: The clients that the load balancer admits, such
                          as 10.0.0.0/8. By default it admits all.
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 256
                        type: array
                        x-kubernetes-list-type: atomic
                      nodePort:
                        description: |-
                          The port on each Kubernetes node, for NodePort and LoadBalancer. Without it, the port that the Service has
                          stays, or Kubernetes chooses one.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type:
                        description: ClusterIP, which is the default, NodePort or
                          LoadBalancer.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  tls:
                    description: Whether port 5601 has TLS. By default it has if port
                      9200 has. With security.enabled false it never has.
                    type: boolean
                  url:
                    description: |-
                      Where browsers reach it, such as https://logs.example.com. Single sign-on needs it. A path becomes the base
                      path.
                    maxLength: 512
                    type: string
                type: object
              deletionProtection:
                description: |-
                  While true, the API server refuses to delete the SearchCluster or its namespace, also for a tool that replaces
                  objects by force. Changing it restarts nothing. The default is false.
                type: boolean
              engine:
                description: The engine to run. It cannot be changed later.
                enum:
                - OpenSearch
                - Elasticsearch
                type: string
              hibernate:
                description: |-
                  While true, the cluster has no pods. Its volumes and credentials stay, and it wakes as the same cluster. The
                  default is false.
                type: boolean
              image:
                description: |-
                  The container image, which must hold the engine at spec.version in the vendor's layout.
                  The default is the vendor's image of that version.
                maxLength: 512
                type: string
              monitoring:
                description: Runs a Prometheus exporter of the engine's metrics, in
                  the Deployment <cluster>-exporter. Off by default.
                properties:
                  enabled:
                    description: Whether the exporter runs; false by default. Changing
                      it restarts no node.
                    type: boolean
                  image:
                    description: |-
                      The exporter's image. The default is quay.io/prometheuscommunity/elasticsearch-exporter, in the release that
                      this operator was tested with.
                    maxLength: 512
                    type: string
                  podTemplate:
                    description: A partial pod template (metadata and spec), merged
                      by name over the operator's, whose container is `exporter`.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              networkPolicy:
                description: |-
                  NetworkPolicies that limit the cluster's pods, in both directions, to the connections that they need. Off by
                  default.
                properties:
                  clients:
                    description: |-
                      Who may connect to port 9200 of the nodes, beside the operator, dashboards and the exporter. Nobody by default,
                      so list your applications.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  dashboardsClients:
                    description: Who may connect to dashboards, on port 5601; nobody
                      by default.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  egress:
                    description: |-
                      Where the nodes, dashboards and the exporter may connect to, beside the nodes, DNS, and the ports of the spec's
                      repositories, plugins and identity providers. Nowhere else by default.
                    items:
                      description: |-
                        NetworkPolicyEgressRule describes a particular set of traffic that is allowed out of pods
                        matched by a NetworkPolicySpec's podSelector. The traffic must match both ports and to.
                        This type is beta-level in 1.8
                      properties:
                        ports:
                          description: |-
                            ports is a list of destination ports for outgoing traffic.
                            Each item in this list is combined using a logical OR. If this field is
                            empty or missing, this rule matches all ports (traffic not restricted by port).
                            If this field is present and contains at least one item, then this rule allows
                            traffic only if the traffic matches at least one port in the list.
                          items:
                            description: NetworkPolicyPort describes a port to allow
                              traffic on
                            properties:
                              endPort:
                                description: |-
                                  endPort indicates that the range of ports from port to endPort if set, inclusive,
                                  should be allowed by the policy. This field cannot be defined if the port field
                                  is not defined or if the port field is defined as a named (string) port.
                                  The endPort must be equal or greater than port.
                                format: int32
                                type: integer
                              port:
                                anyOf:
                                - type: integer
                                - type: string
                                description: |-
                                  port represents the port on the given protocol. This can either be a numerical or named
                                  port on a pod. If this field is not provided, this matches all port names and
                                  numbers.
                                  If present, only traffic on the specified protocol AND port will be matched.
                                x-kubernetes-int-or-string: true
                              protocol:
                                description: |-
                                  protocol represents the protocol (TCP, UDP, or SCTP) which traffic must match.
                                  If not specified, this field defaults to TCP.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        to:
                          description: |-
                            to is a list of destinations for outgoing traffic of pods selected for this rule.
                            Items in this list are combined using a logical OR operation. If this field is
                            empty or missing, this rule matches all destinations (traffic not restricted by
                            destination). If this field is present and contains at least one item, this rule
                            allows traffic only if the traffic matches at least one item in the to list.
                          items:
                            description: |-
                              NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                              fields are allowed
                            properties:
                              ipBlock:
                                description: |-
                                  ipBlock defines policy on a particular IPBlock. If this field is set then
                                  neither of the other fields can be.
                                properties:
                                  cidr:
                                    description: |-
                                      cidr is a string representing the IPBlock
                                      Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    type: string
                                  except:
                                    description: |-
                                      except is a slice of CIDRs that should not be included within an IPBlock
                                      Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                      Except values will be rejected if they are outside the cidr range
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - cidr
                                type: object
                              namespaceSelector:
                                description: |-
                                  namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                  standard label selector semantics; if present but empty, it selects all namespaces.

                                  If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                  the pods matching podSelector in the namespaces selected by namespaceSelector.
                                  Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              podSelector:
                                description: |-
                                  podSelector is a label selector which selects pods. This field follows standard label
                                  selector semantics; if present but empty, it selects all pods.

                                  If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                  the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                  Otherwise it selects the pods matching podSelector in the policy's own namespace.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  enabled:
                    description: |-
                      Whether the operator creates the NetworkPolicies; false by default. Changing this, or any of the lists, restarts
                      nothing.
                    type: boolean
                  monitoringClients:
                    description: Who may connect to the exporter, on port 9114; nobody
                      by default.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              nodeSets:
                description: Groups of identical nodes. Each becomes the StatefulSet
                  <cluster>-<name>.
                items:
                  description: NodeSet is a group of identical nodes.
                  properties:
                    autoscaling:
                      description: |-
                        Lets the operator grow this data node set's volumes, and add and remove nodes, by disk use. The set's count and
                        storage.size are the minimum. Off by default.
                      properties:
                        diskThreshold:
                          default: 75
                          description: |-
                            How full disks may get, in percent, before the set grows; 75 by default. The engine's low watermark wins if it
                            is lower.
                          format: int32
                          maximum: 90
                          minimum: 10
                          type: integer
                        maxCount:
                          description: The number up to which nodes are added, once
                            volumes cannot grow. Without it the set keeps its count.
                          format: int32
                          maximum: 1000
                          minimum: 1
                          type: integer
                        maxSize:
                          anyOf:
                          - type: integer
                          - type: string
                          description: The size up to which volumes grow. Without
                            it they keep storage.size.
                          pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        scaleDownAfter:
                          default: 24h
                          description: |-
                            The stabilization window: how long the data has to fit well on one node fewer before that node is removed. The
                            default is 24h.
                          maxLength: 18
                          type: string
                          x-kubernetes-validations:
                          - message: must be a time in hours, minutes and seconds,
                              such as 24h or 1h30m
                            rule: self.matches('^([0-9]{1,5}[hms]){1,3}$')
                      type: object
                    config:
                      description: Engine settings for this set, dotted or nested.
                        They win over spec.config, and null unsets one.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    count:
                      default: 1
                      description: The number of nodes; 1 by default. With autoscaling
                        it is the minimum.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    heap:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        The size of the Java heap, such as 1Gi. The default is half the memory limit, or half the request
                        if there is no limit, and at most 31Gi. An -Xmx in the engine's Java options wins.
                      pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    initOrder:
                      description: |-
                        Init containers in the order in which they must run, including any that an injector adds.
                        It reorders nothing, and changing it restarts nothing.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: The set's name. Its pods are called <cluster>-<name>-<n>.
                      maxLength: 50
                      type: string
                      x-kubernetes-validations:
                      - message: must be lower-case letters, digits and '-', with
                          no '-' at either end, because it becomes part of pod names
                        rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    plugins:
                      description: More plugins for this set, beside those of spec.plugins.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: set
                    podTemplate:
                      description: |-
                        A partial pod template (metadata and spec), merged by name over the operator's, whose
                        container is `engine` and whose init container is `prepare`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    resources:
                      default:
                        limits:
                          memory: 2Gi
                      description: |-
                        CPU and memory of the engine container. With no memory request or limit, the limit is 2Gi. The memory request is
                        the limit by default.
                      properties:
                        claims:
                          description: |-
                            Claims lists the names of resources, defined in spec.resourceClaims,
                            that are used by this container.

                            This field depends on the
                            DynamicResourceAllocation feature gate.

                            This field is immutable. It can only be set for containers.
                          items:
                            description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                            properties:
                              name:
                                description: |-
                                  Name must match the name of one entry in pod.spec.resourceClaims of
                                  the Pod where this field is used. It makes that resource available
                                  inside a container.
                                type: string
                              request:
                                description: |-
                                  Request is the name chosen for a request in the referenced claim.
                                  If empty, everything from the claim is made available, otherwise
                                  only the result of this request.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        limits:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: |-
                            Limits describes the maximum amount of compute resources allowed.
                            More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                          type: object
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: |-
                            Requests describes the minimum amount of compute resources required.
                            If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                            otherwise to an implementation-defined value. Requests cannot exceed Limits.
                            More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                          type: object
                      type: object
                    roles:
                      default:
                      - master
                      - data
                      - ingest
                      description: |-
                        The nodes' roles; master, data and ingest by default. An empty list makes coordinating-only nodes. On
                        OpenSearch, master and cluster_manager are the same role, and each version is given the name that it wants.
                      items:
                        maxLength: 64
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    secureSettings:
                      description: More keystore entries for this set. They win over
                        those of spec.secureSettings.
                      items:
                        description: SecureSettings is a Secret whose entries go into
                          the keystore.
                        properties:
                          entries:
                            description: The keys to take. By default every key is
                              taken, as the setting of the same name.
                            items:
                              description: SecureSetting is one key of a Secret.
                              properties:
                                key:
                                  description: The Secret's key.
                                  maxLength: 253
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  type: string
                                setting:
                                  description: The setting that gets the key's value.
                                    The default is the key's name.
                                  maxLength: 253
                                  type: string
                              required:
                              - key
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          secretName:
                            description: The Secret, in the cluster's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - secretName
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    storage:
                      default:
                        size: 10Gi
                      description: 'Where each node keeps its data: by default, on
                        a PVC of 10Gi.'
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: Annotations for the PVCs. Changing them restarts
                            nothing.
                          maxProperties: 64
                          type: object
                        claimTemplateName:
                          description: |-
                            The name of the volume claim template: each PVC is called <claimTemplateName>-<pod>. It is `data` by default,
                            and cannot change. Set it to keep the PVCs of StatefulSets that another tool made.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        ephemeral:
                          description: |-
                            Keeps the data in an emptyDir, where it is lost with the pod. A data node is then drained before every restart.
                            It is false by default, and cannot change.
                          type: boolean
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels for the PVCs. Changing them restarts
                            nothing.
                          maxProperties: 64
                          type: object
                        size:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            The size of each volume, 10Gi by default. It can grow if the storage class allows that, and cannot shrink. For
                            ephemeral storage it is a limit past which the pod is evicted, and there is none by default.
                          pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        storageClassName:
                          description: |-
                            The volumes' storage class. The default is the Kubernetes cluster's default class. It cannot change once the
                            PVCs are bound.
                          maxLength: 253
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: ephemeral storage has no storage class; remove storageClassName
                          or ephemeral
                        rule: '!(has(self.ephemeral) && self.ephemeral && has(self.storageClassName))'
                      - message: ephemeral storage has no PVCs to label or annotate;
                          remove labels and annotations, or ephemeral
                        rule: '!(has(self.ephemeral) && self.ephemeral && (has(self.labels)
                          || has(self.annotations)))'
                      - message: ephemeral storage has no PVCs to name; remove claimTemplateName
                          or ephemeral
                        rule: '!(has(self.ephemeral) && self.ephemeral && has(self.claimTemplateName))'
                    zone:
                      description: |-
                        The zone to run in, as in the Kubernetes nodes' label topology.kubernetes.io/zone; any by default. Once a set of
                        data nodes has one, the copies of each shard are spread over the zones.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              orchestration:
                description: |-
                  Whether Elasticsearch's node shutdown and desired nodes APIs are used. Each is used only while every node has
                  it, so never on OpenSearch. Changing this restarts nothing.
                properties:
                  desiredNodes:
                    description: Whether the engine is told which nodes the spec asks
                      for, through the desired nodes API. The default is true.
                    type: boolean
                  nodeShutdown:
                    description: |-
                      Whether restarts and removals go through the node shutdown API. If not, allocation settings do
                      the work. The default is true.
                    type: boolean
                type: object
              paused:
                default: false
                description: |-
                  While true, no pod is restarted, drained or removed, and pods keep their template. Nodes are still added, and
                  the status stays current. The default is false.
                type: boolean
              platformAssignsUser:
                description: |-
                  Leaves the pods' user, group and fsGroup unset, for a platform that assigns them, such as OpenShift. The default
                  is false.
                type: boolean
              plugins:
                description: |-
                  Plugins that every node installs before it starts: an official plugin's name, Maven
                  coordinates, or the URL of a zip file.
                items:
                  maxLength: 512
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
              podDisruptionBudget:
                description: The PodDisruptionBudgets that make evictions wait until
                  the cluster can spare a node. On by default.
                properties:
                  enabled:
                    description: |-
                      Whether the operator creates PodDisruptionBudgets. Without them, draining Kubernetes nodes can take down every
                      copy of a shard, or a majority of the masters, at once. The default is true.
                    type: boolean
                type: object
              recovery:
                description: What happens to nodes that are lost or hung.
                properties:
                  after:
                    description: |-
                      How long a Kubernetes node has to be gone before its node is replaced, and a hung node unready before it is
                      restarted, such as 90s or 1h. The default is 5m.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be hours, minutes or seconds, such as 4h, 1h30m
                        or 90s
                      rule: self.matches('^([0-9]{1,5}[hms]){1,3}$')
                  replaceLostNodes:
                    description: |-
                      Whether a node gets a new, empty volume when its own is bound to a Kubernetes node that has been deleted.
                      That takes proof that every shard has a copy elsewhere, and that the masters have a quorum. The default is true.
                    type: boolean
                  restartHungNodes:
                    description: Whether a node that has stopped answering is restarted,
                      at most once in six hours. The default is true.
                    type: boolean
                type: object
              rollout:
                description: |-
                  When and how nodes are restarted: a canary, maintenance windows, or a zone at a time. Changing it restarts
                  nothing.
                properties:
                  byZone:
                    description: |-
                      Restarts a zone's data nodes together, whatever the change budget, as far as every shard keeps a copy elsewhere.
                      Master-eligible nodes and those with ephemeral storage still go one at a time. The default is false.
                    type: boolean
                  moveSoleCopies:
                    description: |-
                      Before a node restarts, moves the shards that have no replica to other nodes, so that no index turns red. The
                      default is false.
                    type: boolean
                  pauseAfter:
                    description: |-
                      Makes a canary: this many nodes take a change, and the rest keep their earlier spec, also when they are evicted,
                      unless the status has the notice HoldNotPinned. Raise or remove it to go on. By default there is no canary.
                    format: int32
                    maximum: 100000
                    minimum: 1
                    type: integer
                  windows:
                    description: |-
                      When restarts may begin; at any time by default. A broken pod, a certificate that is about to expire and a
                      request for one node do not wait.
                    items:
                      description: MaintenanceWindow is a recurring span of time.
                      properties:
                        duration:
                          description: How long the window stays open, such as 4h
                            or 1h30m; at least 5m.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: must be hours, minutes or seconds, such as 4h,
                              1h30m or 90s
                            rule: self.matches('^([0-9]{1,5}[hms]){1,3}$')
                        schedule:
                          description: 'When the window opens, as the five fields
                            of cron: minute, hour, day of month, month and day of
                            week.'
                          maxLength: 128
                          type: string
                        timeZone:
                          description: The schedule's time zone, such as Europe/Berlin.
                            The default is UTC.
                          maxLength: 64
                          type: string
                      required:
                      - duration
                      - schedule
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              secureSettings:
                description: Secrets whose entries go into every node's keystore.
                  A change to such an entry restarts the nodes.
                items:
                  description: SecureSettings is a Secret whose entries go into the
                    keystore.
                  properties:
                    entries:
                      description: The keys to take. By default every key is taken,
                        as the setting of the same name.
                      items:
                        description: SecureSetting is one key of a Secret.
                        properties:
                          key:
                            description: The Secret's key.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          setting:
                            description: The setting that gets the key's value. The
                              default is the key's name.
                            maxLength: 253
                            type: string
                        required:
                        - key
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    secretName:
                      description: The Secret, in the cluster's namespace.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - secretName
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              security:
                default: {}
                description: TLS and authentication, which are on by default.
                properties:
                  adminSecretName:
                    description: |-
                      A Secret of your own with the admin's password and, optionally, username, under those keys. It is only read. By
                      default the operator makes <cluster>-admin, with a random password.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  caLifetime:
                    description: |-
                      How long the cluster's CA is valid; 3650d by default. It is replaced when a third of that is left,
                      and whenever this field changes.
                    maxLength: 6
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number of days, hours or minutes, such as
                        90d, 12h or 30m
                      rule: self.matches('^[1-9][0-9]{0,4}[dhm]$')
                  certificateLifetime:
                    description: |-
                      How long the certificates that the cluster's CA issues are valid; 365d by default.
                      They are renewed when a third of that is left, and none outlasts the CA.
                    maxLength: 6
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number of days, hours or minutes, such as
                        90d, 12h or 30m
                      rule: self.matches('^[1-9][0-9]{0,4}[dhm]$')
                  enabled:
                    default: true
                    description: Whether nodes require TLS and authentication; true
                      by default. It cannot be changed once a node has run.
                    type: boolean
                  groups:
                    description: The roles that the members of a group get, whichever
                      of oidc, ldap and realms they come from.
                    items:
                      description: Group gives roles to a group of an identity provider
                        or a directory.
                      properties:
                        name:
                          description: The group, as a token has it. For LDAP it is
                            the group's cn.
                          maxLength: 256
                          minLength: 1
                          type: string
                        roles:
                          description: Roles of the engine.
                          items:
                            pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.@]{0,127}$
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                      required:
                      - name
                      - roles
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  httpCertificate:
                    description: The certificate that clients see. By default the
                      cluster's own CA issues it.
                    properties:
                      extraNames:
                        description: DNS names and IP addresses that the certificate
                          has beside those of the client Services.
                        items:
                          maxLength: 253
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      issuerRef:
                        description: A cert-manager issuer to get the certificate
                          from.
                        properties:
                          group:
                            description: The API group of an external issuer; cert-manager.io
                              by default.
                            maxLength: 253
                            type: string
                          kind:
                            description: Issuer, which is the default, ClusterIssuer,
                              or an external issuer's kind.
                            maxLength: 63
                            type: string
                          name:
                            description: The issuer's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      secretName:
                        description: A Secret of your own, with tls.crt, tls.key and,
                          unless tls.crt ends with its CA, ca.crt.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a certificate has one source; remove issuerRef or secretName
                      rule: '!(has(self.issuerRef) && has(self.secretName))'
                    - message: names cannot be added to a certificate of your own;
                        remove extraNames or secretName
                      rule: '!(has(self.extraNames) && has(self.secretName))'
                  httpTLS:
                    description: |-
                      Whether port 9200 has TLS; true by default. Without it logins stay, and so does TLS between the nodes. Turn it
                      off only behind an ingress or a mesh that encrypts.
                    type: boolean
                  ldap:
                    description: Logins with the passwords of an LDAP directory.
                    properties:
                      bindDN:
                        description: The account that searches for users and groups.
                          By default the search is anonymous.
                        maxLength: 512
                        type: string
                      bindPassword:
                        description: The password of bindDN.
                        properties:
                          key:
                            description: The Secret's key.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          secretName:
                            description: The Secret, in the cluster's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - key
                        - secretName
                        type: object
                      caBundle:
                        description: |-
                          The CAs of the servers' certificates, as PEM. OpenSearch needs them for TLS, since it does not use the image's
                          own.
                        maxLength: 32768
                        type: string
                      config:
                        description: |-
                          More settings of the realm or of both backends, as the engine names them. They win over the other fields of
                          ldap.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      groupBase:
                        description: Where the groups are. Without it, a user's groups
                          are those in the attribute memberOf.
                        maxLength: 512
                        type: string
                      urls:
                        description: The servers, such as ldaps://ldap.example.com:636.
                        items:
                          maxLength: 300
                          type: string
                        maxItems: 8
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      userBase:
                        description: Where the users are, such as ou=people,dc=example,dc=com.
                        maxLength: 512
                        minLength: 1
                        type: string
                      usernameAttribute:
                        description: The attribute with the name that a user logs
                          in with; uid by default. Active Directory has sAMAccountName.
                        maxLength: 64
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        type: string
                    required:
                    - urls
                    - userBase
                    type: object
                    x-kubernetes-validations:
                    - message: bindDN and bindPassword go together; give both, or
                        neither for an anonymous search
                      rule: has(self.bindDN) == has(self.bindPassword)
                  oidc:
                    description: Logins through an OpenID Connect provider, for the
                      engine and for dashboards.
                    properties:
                      caBundle:
                        description: The CAs of the provider's certificate, as PEM.
                          By default the image's own are trusted.
                        maxLength: 32768
                        type: string
                      clientID:
                        description: The client's ID. A token has to have it as its
                          audience.
                        maxLength: 256
                        minLength: 1
                        type: string
                      clientSecret:
                        description: |-
                          The client's secret. Elasticsearch needs it, and so does OpenSearch Dashboards unless the client is a public
                          one.
                        properties:
                          key:
                            description: The Secret's key.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          secretName:
                            description: The Secret, in the cluster's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - key
                        - secretName
                        type: object
                      config:
                        description: |-
                          More settings of the realm or the authenticator, as the engine names them. They win over the other fields of
                          oidc.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      endpoints:
                        description: The provider's endpoints, for Elasticsearch,
                          which does not discover them.
                        properties:
                          authorization:
                            description: Its authorization_endpoint.
                            maxLength: 512
                            type: string
                          jwks:
                            description: Its jwks_uri.
                            maxLength: 512
                            type: string
                          token:
                            description: Its token_endpoint.
                            maxLength: 512
                            type: string
                        required:
                        - authorization
                        - jwks
                        - token
                        type: object
                      groupsClaim:
                        description: The claim with the user's groups; groups by default.
                        maxLength: 256
                        type: string
                      issuer:
                        description: The provider's issuer, exactly as its tokens
                          have it, such as https://login.example.com/realms/staff.
                        maxLength: 512
                        type: string
                      scopes:
                        description: |-
                          The scopes that a login in a browser asks for; openid, profile and email by default. The scope openid is always
                          added.
                        items:
                          maxLength: 256
                          pattern: ^[!#%-~]+$
                          type: string
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      usernameClaim:
                        description: The claim with the user's name; preferred_username
                          by default.
                        maxLength: 256
                        type: string
                    required:
                    - clientID
                    - issuer
                    type: object
                  realms:
                    description: 'More ways to log in, such as SAML: realms on Elasticsearch,
                      and authentication domains on OpenSearch.'
                    items:
                      description: Realm is a way to log in that is described in the
                        engine's own terms.
                      properties:
                        config:
                          description: Its settings, without the realm's prefix.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        name:
                          description: Its name. The engine knows it as shardwarden_<name>.
                          maxLength: 32
                          pattern: ^[a-z][a-z0-9_]*$
                          type: string
                        secrets:
                          description: Its settings that are secret.
                          items:
                            description: RealmSecret is a setting whose value is in
                              a Secret.
                            properties:
                              key:
                                description: The Secret's key.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              secretName:
                                description: The Secret, in the cluster's namespace.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              setting:
                                description: The setting, such as exchange_key.
                                maxLength: 128
                                pattern: ^[a-z][a-z0-9_]*([.][a-z0-9_]+)*$
                                type: string
                            required:
                            - key
                            - secretName
                            - setting
                            type: object
                          maxItems: 4
                          type: array
                          x-kubernetes-list-map-keys:
                          - setting
                          x-kubernetes-list-type: map
                        type:
                          description: The type of the realm or the authenticator,
                            such as saml or jwt.
                          maxLength: 32
                          type: string
                      required:
                      - name
                      - type
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  roles:
                    description: Roles beside the engine's own. Each Secret has the
                      key roles.yml, in the engine's format.
                    items:
                      description: SecretSource is a Secret to read.
                      properties:
                        secretName:
                          description: The Secret, in the cluster's namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - secretName
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - secretName
                    x-kubernetes-list-type: map
                  users:
                    description: |-
                      Users beside the admin. Each Secret has the keys username, password and, optionally, roles,
                      with commas between them.
                    items:
                      description: SecretSource is a Secret to read.
                      properties:
                        secretName:
                          description: The Secret, in the cluster's namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - secretName
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-map-keys:
                    - secretName
                    x-kubernetes-list-type: map
                type: object
              service:
                description: The type, labels and annotations of the client Service,
                  <cluster>-http. Changing them restarts nothing.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the Service. One that is removed
                      here is removed there; those of others stay.
                    maxProperties: 64
                    type: object
                  externalTrafficPolicy:
                    description: |-
                      For NodePort and LoadBalancer: Cluster, which is the default, or Local, which keeps clients'
                      addresses and serves only from Kubernetes nodes that run one of its pods.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the Service. One that is removed here
                      is removed there; those of others stay.
                    maxProperties: 64
                    type: object
                  loadBalancerClass:
                    description: |-
                      The implementation of the load balancer; the cloud's by default. Changing it replaces the load balancer, and so
                      its address.
                    maxLength: 317
                    type: string
                  loadBalancerSourceRanges:
                    description: The clients that the load balancer admits, such as
                      10.0.0.0/8. By default it admits all.
                    items:
                      maxLength: 64
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  nodePort:
                    description: |-
                      The port on each Kubernetes node, for NodePort and LoadBalancer. Without it, the port that the Service has
                      stays, or Kubernetes chooses one.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  type:
                    description: ClusterIP, which is the default, NodePort or LoadBalancer.
                    enum:
                    - ClusterIP
                    - NodePort
                    - LoadBalancer
                    type: string
                type: object
              services:
                description: More Services for clients, under any name. Their names
                  go into the HTTP certificate, unless that is your own.
                items:
                  description: ExtraService is one more Service for clients. Its names
                    go into the HTTP certificate, unless that is your own.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations for the Service. One that is removed
                        here is removed there; those of others stay.
                      maxProperties: 64
                      type: object
                    externalTrafficPolicy:
                      description: |-
                        For NodePort and LoadBalancer: Cluster, which is the default, or Local, which keeps clients'
                        addresses and serves only from Kubernetes nodes that run one of its pods.
                      enum:
                      - Cluster
                      - Local
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels for the Service. One that is removed here
                        is removed there; those of others stay.
                      maxProperties: 64
                      type: object
                    loadBalancerClass:
                      description: |-
                        The implementation of the load balancer; the cloud's by default. Changing it replaces the load balancer, and so
                        its address.
                      maxLength: 317
                      type: string
                    loadBalancerSourceRanges:
                      description: The clients that the load balancer admits, such
                        as 10.0.0.0/8. By default it admits all.
                      items:
                        maxLength: 64
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: The Service's whole name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    nodePort:
                      description: |-
                        The port on each Kubernetes node, for NodePort and LoadBalancer. Without it, the port that the Service has
                        stays, or Kubernetes chooses one.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    nodeSets:
                      description: |-
                        The node sets that it leads to. By default these are all but dedicated masters. Naming more than one gives
                        their pods a label, for which they restart once.
                      items:
                        maxLength: 50
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: set
                    port:
                      description: The Service's port; 9200 by default.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    type:
                      description: ClusterIP, which is the default, NodePort or LoadBalancer.
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              snapshots:
                description: Snapshot repositories, schedules, a snapshot before each
                  upgrade, and a snapshot to start from.
                properties:
                  beforeUpgrade:
                    description: |-
                      Takes a snapshot before each version upgrade, which waits until it has succeeded. By default there is none, and
                      so no way back.
                    properties:
                      repository:
                        description: The name of one of spec.snapshots.repositories.
                        maxLength: 100
                        type: string
                    required:
                    - repository
                    type: object
                  repositories:
                    description: Repositories to keep registered. One that leaves
                      the list is unregistered, and its snapshots stay.
                    items:
                      description: Repository is a place for snapshots.
                      properties:
                        name:
                          description: The repository's name in the engine.
                          maxLength: 100
                          type: string
                          x-kubernetes-validations:
                          - message: must be letters, digits, '-', '_' and '.', and
                              start with a letter or a digit
                            rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
                        settings:
                          description: The type's settings, dotted or nested. Credentials
                            belong in spec.secureSettings.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type:
                          description: The engine's repository type, such as fs, s3,
                            gcs or azure. Some types need a plugin.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: must be a repository type in lower case, such
                              as fs or s3
                            rule: self.matches('^[a-z][-a-z0-9_]*$')
                      required:
                      - name
                      - type
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  restore:
                    description: Fills a new cluster from a snapshot, once. It never
                      restores over existing data.
                    properties:
                      globalState:
                        description: |-
                          Also restores templates, pipelines, persistent settings and the plugins' own indices. Users and roles are never
                          restored. The default is false.
                        type: boolean
                      latest:
                        description: |-
                          In place of a name: the newest successful snapshot when the restore starts. Those with a name that a schedule,
                          an upgrade or the kubectl plugin has made up come first, since they have every index; any other is taken only if
                          there is none of those. The default is false.
                        type: boolean
                      repository:
                        description: The name of one of spec.snapshots.repositories.
                        maxLength: 100
                        type: string
                      snapshot:
                        description: The snapshot's name. Give either this or latest.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: must be one snapshot's name, in lower case and
                            without a wildcard
                          rule: self.matches('^[a-z0-9][^A-Z\\\\/*?"<>|,#[:space:][:cntrl:]]*$')
                    required:
                    - repository
                    type: object
                    x-kubernetes-validations:
                    - message: 'needs one snapshot; give either its name as snapshot,
                        or latest: true'
                      rule: has(self.snapshot) != (has(self.latest) && self.latest)
                  schedules:
                    description: Snapshots that the operator takes at set times. One
                      that leaves the list leaves its snapshots in the repository.
                    items:
                      description: SnapshotSchedule has the operator take snapshots
                        of the whole cluster, and delete old ones.
                      properties:
                        name:
                          description: The schedule's name, which becomes part of
                            its snapshots' names.
                          maxLength: 50
                          type: string
                          x-kubernetes-validations:
                          - message: must be lower-case letters, digits and '-', with
                              no '-' at either end, because it becomes part of snapshot
                              names
                            rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                        repository:
                          description: The name of one of spec.snapshots.repositories.
                          maxLength: 100
                          type: string
                        retention:
                          description: |-
                            Which of the schedule's snapshots are deleted; none by default. The newest that has succeeded always stays, and
                            all do while new ones fail.
                          properties:
                            maxAge:
                              description: The age past which a snapshot is deleted,
                                such as 30d or 12h, counted from when it was due.
                                No limit by default.
                              maxLength: 6
                              type: string
                              x-kubernetes-validations:
                              - message: must be a number of days, hours or minutes,
                                  such as 90d, 12h or 30m
                                rule: self.matches('^[1-9][0-9]{0,4}[dhm]$')
                            maxCount:
                              description: No more than this many successful snapshots
                                stay, however new they are. No limit by default.
                              format: int32
                              maximum: 10000
                              minimum: 1
                              type: integer
                            minCount:
                              description: This many successful snapshots stay, however
                                old they are; 1 by default.
                              format: int32
                              maximum: 10000
                              minimum: 1
                              type: integer
                          type: object
                        schedule:
                          description: 'When a snapshot is due, as the five fields
                            of cron: minute, hour, day of month, month and day of
                            week.'
                          maxLength: 128
                          type: string
                        timeZone:
                          description: The schedule's time zone, such as Europe/Berlin.
                            The default is UTC.
                          maxLength: 64
                          type: string
                      required:
                      - name
                      - repository
                      - schedule
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              version:
                description: |-
                  The engine's version, such as 2.19.1. Raising it starts a rolling upgrade, which cannot be
                  undone once a node has started on the new version.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a release's three numbers, such as 2.19.1; a tag
                    such as latest belongs in spec.image
                  rule: self.matches('^(0|[1-9][0-9]{0,3})([.](0|[1-9][0-9]{0,3})){2}$')
              volumeClaimPolicy:
                default: {}
                description: What happens to the PVCs of the data volumes.
                properties:
                  whenDeleted:
                    default: Retain
                    description: |-
                      For all PVCs, when the SearchCluster is deleted; Retain by default. Delete destroys the data, and the Secrets
                      with the CA and the admin's password. After a change to Retain, wait until the cluster is Ready before you
                      delete it.
                    enum:
                    - Retain
                    - Delete
                    type: string
                  whenScaled:
                    default: Delete
                    description: |-
                      For the PVC of a node that is removed. Delete, which is the default, applies only to a PVC that was seen
                      drained.
                    enum:
                    - Retain
                    - Delete
                    type: string
                type: object
            required:
            - engine
            - nodeSets
            - version
            type: object
          status:
            default: {}
            description: What runs now, and what is left to do.
            properties:
              autoscaling:
                description: The number of nodes and the volume size that the operator
                  has chosen for each node set with autoscaling.
                items:
                  description: AutoscalingStatus is the decision for one node set.
                  properties:
                    count:
                      description: The number of nodes.
                      format: int32
                      type: integer
                    failedRemovals:
                      description: How many removals in a row could not be drained.
                        Each makes the next stabilization window longer.
                      format: int32
                      type: integer
                    message:
                      description: The state in plain words.
                      type: string
                    name:
                      description: The set's name.
                      type: string
                    noFiguresSince:
                      description: Since when the disk metrics have been missing,
                        during a stabilization window or a removal.
                      format: date-time
                      type: string
                    noGrowthUntil:
                      description: Until when the volumes keep their size, after Kubernetes
                        has refused a larger one.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the decision was
                        made for. One for another is not acted on.
                      format: int64
                      type: integer
                    since:
                      description: When the state began.
                      format: date-time
                      type: string
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      description: The size of each volume.
                      pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    state:
                      description: |-
                        One of Steady, Held, Filling, Growing, AtLimit, Calm and Removing. Calm is the stabilization window: the data
                        fits on one node fewer, and has to for scaleDownAfter before that node is removed.
                      type: string
                  required:
                  - count
                  - message
                  - name
                  - observedGeneration
                  - since
                  - size
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              availableNodes:
                description: Nodes that are ready and in the cluster, out of the desired
                  total, such as 4/5.
                type: string
              capabilities:
                description: Which of NodeShutdown, DesiredNodes and ServiceAccounts
                  every node has, for other controllers to read.
                items:
                  description: Capability is something that a node can do.
                  type: string
                type: array
                x-kubernetes-list-type: set
              certificates:
                description: When each certificate of a secured cluster expires.
                items:
                  description: CertificateStatus says when a certificate expires.
                  properties:
                    name:
                      description: One of ca, transport, controller and http.
                      type: string
                    notAfter:
                      description: When it expires. While nodes still use an older
                        certificate, the earlier of the two times.
                      format: date-time
                      type: string
                  required:
                  - name
                  - notAfter
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              clusterUUID:
                description: |-
                  The engine's cluster UUID, recorded when the cluster formed. If the nodes report another, none is restarted or
                  removed until you accept it.
                type: string
              conditions:
                description: |-
                  Ready: the current generation fully runs and the cluster is not red. Reconciling: the operator
                  is working towards the spec. Stalled: it cannot go on until somebody acts. While a pause or a canary
                  holds work back, and while the cluster is hibernated, none of them is true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dashboards:
                description: OpenSearch Dashboards or Kibana, if the spec has it.
                  It does not count towards Ready.
                properties:
                  message:
                    description: What it waits for, if it is not ready.
                    type: string
                  ready:
                    description: Whether all of its pods run the current spec, and
                      are ready.
                    type: boolean
                  version:
                    description: The version that its Deployment has. In an upgrade
                      that stays the old one until every node has the new one.
                    type: string
                required:
                - ready
                type: object
              facts:
                description: 'What admission needs to know from the engine: at most
                  30 s old, and absent while it does not answer.'
                properties:
                  dataSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The size of all shard copies, to within a twentieth
                      of the disks' size.
                    pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  diskSizes:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^[+-]?([0-9]{1,24}([.][0-9]{0,24})?|[.][0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    description: By node set, the size of its smallest disk, which
                      can exceed what the PVC requests.
                    type: object
                  electedMaster:
                    description: The name of the elected master.
                    type: string
                  mostCopies:
                    description: The largest number of copies of each shard, primary
                      included, that an index requires.
                    format: int32
                    type: integer
                  mostCopiesIndex:
                    description: An index that requires mostCopies copies.
                    type: string
                  oldIndexCount:
                    description: How many indices are too old for the next major version.
                    format: int32
                    type: integer
                  oldIndices:
                    description: The first 20 indices that are too old for the next
                      major version.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  unavailableIndices:
                    description: The first 20 indices with a primary shard that has
                      held data and is on no node.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  unreplicatedIndex:
                    description: An index that has no replicas, if there is one.
                    type: string
                type: object
              health:
                description: 'The engine''s health: green, yellow or red, or unknown
                  when it does not answer.'
                type: string
              monitoring:
                description: The exporter. It does not count towards Ready.
                properties:
                  message:
                    description: What it waits for, if it is not ready.
                    type: string
                  ready:
                    description: Whether all of its pods run the current spec, and
                      are ready.
                    type: boolean
                required:
                - ready
                type: object
              networkPolicy:
                description: The NetworkPolicies, if the spec enables them. They do
                  not count towards Ready.
                properties:
                  applied:
                    description: Whether they are stored as the spec says. Only a
                      network plugin that knows NetworkPolicies enforces them.
                    type: boolean
                  message:
                    description: What is in the way, if they are not applied.
                    type: string
                required:
                - applied
                type: object
              nodeSets:
                description: Progress by node set, including sets that are being removed.
                items:
                  description: NodeSetStatus counts the nodes of one set.
                  properties:
                    available:
                      description: The number of nodes that are ready and in the cluster.
                      format: int32
                      type: integer
                    desired:
                      description: The number of nodes that the spec asks for, or
                        that autoscaling has chosen.
                      format: int32
                      type: integer
                    name:
                      description: The set's name.
                      type: string
                    updated:
                      description: The number of pods that were made from the current
                        spec.
                      format: int32
                      type: integer
                  required:
                  - available
                  - desired
                  - name
                  - updated
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              notices:
                description: Things worth knowing that hold nothing up.
                items:
                  description: Notice is something worth knowing about a cluster.
                  properties:
                    message:
                      description: What was noticed and what to do about it.
                      type: string
                    reason:
                      description: The notice's stable name.
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - reason
                x-kubernetes-list-type: map
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes;
                  -1 until the controller has seen it.
                format: int64
                type: integer
              omittedPendingNodes:
                description: How many more nodes have a pending step than pendingNodes
                  lists.
                format: int32
                type: integer
              pendingNodes:
                description: |-
                  Nodes with a pending step; at most 100. Those that hold the cluster up come first,
                  and those that only wait their turn last.
                items:
                  description: PendingNode is a node that something has yet to happen
                    to.
                  properties:
                    blockedBy:
                      description: The name of the gate or wait that holds the step
                        back.
                      type: string
                    leftAt:
                      description: When the node was found to have left the cluster,
                        if its engine still runs.
                      format: date-time
                      type: string
                    message:
                      description: The pod, shard or object that the step waits for,
                        in plain words.
                      type: string
                    name:
                      description: The name of the node, and of its pod.
                      type: string
                    step:
                      description: 'The next step: Create, Join, Restart, Upgrade,
                        Resize, Replace or Remove.'
                      type: string
                    version:
                      description: The version that the node says it runs. Empty while
                        it is out of the cluster.
                      type: string
                  required:
                  - name
                  - step
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              phase:
                description: |-
                  One of Creating, Running, Scaling, Restarting, Upgrading, Resizing, Recovering, Paused, Hibernating, Hibernated
                  and Stalled. Recovering means not Ready, with no change under way, or that a node is getting a new volume.
                type: string
              snapshotSchedules:
                description: The snapshot schedules. They do not count towards Ready.
                items:
                  description: SnapshotScheduleStatus reports on one schedule.
                  properties:
                    lastScheduleTime:
                      description: When the latest run that has begun was due.
                      format: date-time
                      type: string
                    lastSuccess:
                      description: The newest snapshot that has succeeded, as repository/snapshot.
                      type: string
                    lastSuccessTime:
                      description: When the snapshot in lastSuccess ended.
                      format: date-time
                      type: string
                    message:
                      description: What the schedule is doing or waiting for, or why
                        its latest run has failed. Empty if all is well.
                      type: string
                    name:
                      description: The schedule's name.
                      type: string
                    nextScheduleTime:
                      description: When the next run is due. It is in the past while
                        that run waits.
                      format: date-time
                      type: string
                    since:
                      description: When the operator took the schedule up. No earlier
                        run is made up.
                      format: date-time
                      type: string
                  required:
                  - name
                  - since
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              snapshots:
                description: The snapshot before the latest upgrade, and the restore.
                properties:
                  beforeUpgrade:
                    description: 'The snapshot that was taken before the latest upgrade:
                      the way back.'
                    properties:
                      repository:
                        description: The repository that holds it.
                        type: string
                      snapshot:
                        description: The snapshot's name.
                        type: string
                      time:
                        description: When it ended. It may lack what was written after
                          it began.
                        format: date-time
                        type: string
                      upgradeTo:
                        description: The version whose upgrade it was taken for. It
                          is left out once that edit is reverted.
                        type: string
                      version:
                        description: The version that the cluster ran, to restore
                          it on.
                        type: string
                    required:
                    - repository
                    - snapshot
                    - time
                    - version
                    type: object
                  restoredFrom:
                    description: The snapshot that the cluster started from, as repository/snapshot,
                      once all of it is restored.
                    type: string
                type: object
              version:
                description: The lowest version that a node runs. While none runs,
                  the last that was seen.
                type: string
              waitingFor:
                description: What the cluster waits for, in plain words. The conditions'
                  reason is its name. Empty when it waits for nothing.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
