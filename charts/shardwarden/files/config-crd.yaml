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
  name: searchconfigs.shardwarden.dev
spec:
  group: shardwarden.dev
  names:
    kind: SearchConfig
    listKind: SearchConfigList
    plural: searchconfigs
    singular: searchconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.applied
      name: Applied
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: SearchConfig is one team's templates, pipelines, policies and
          accounts in a SearchCluster.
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
            description: The objects that you want in the engine. The operator never
              writes it.
            properties:
              cluster:
                description: The SearchCluster, in the same namespace.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              componentTemplates:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Component templates by name, each as the engine's API
                  takes it.
                type: object
              indexTemplates:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  Index templates by name, each as the engine's API takes it. One with settings, mappings, aliases or order at its
                  top is a legacy template, as all are before Elasticsearch 7.8.
                type: object
              ingestPipelines:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Ingest pipelines by name, each as the engine's API takes
                  it.
                type: object
              lifecyclePolicies:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: 'Lifecycle policies by name, each as the engine''s API
                  takes it: ILM''s on Elasticsearch, and ISM''s on OpenSearch.'
                type: object
              roleMappings:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Role mappings by name, each as the engine's API takes
                  it. On OpenSearch a mapping has the name of its role.
                type: object
              roles:
                additionalProperties:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Roles by name, each as the engine's API takes it.
                type: object
              users:
                description: Users. Each Secret has the keys username, password and,
                  optionally, roles, with commas between them.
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
              whenRemoved:
                default: Retain
                description: |-
                  What happens to a template, pipeline or policy that leaves the spec, or whose SearchConfig is deleted; Retain by
                  default. Users, roles and role mappings are always deleted, and an index never is.
                enum:
                - Retain
                - Delete
                type: string
            required:
            - cluster
            type: object
          status:
            default: {}
            description: What of it the engine has.
            properties:
              applied:
                description: The objects that the engine has as they are declared,
                  out of all, such as 4/5.
                type: string
              conditions:
                description: |-
                  Ready: the engine has every object as it is declared. Reconciling: the operator is working towards that.
                  Stalled: it cannot go on until somebody acts.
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
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes;
                  -1 until the controller has seen it.
                format: int64
                type: integer
              problems:
                description: The first 50 objects that are not as they are declared.
                items:
                  description: ObjectProblem says why the engine does not have an
                    object as it is declared.
                  properties:
                    field:
                      description: The object's place in the spec, such as spec.roles[orders].
                      type: string
                    message:
                      description: The cause, in the engine's words if it has refused,
                        and the way out.
                      type: string
                    reason:
                      description: The problem's stable name.
                      type: string
                  required:
                  - field
                  - message
                  - reason
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
