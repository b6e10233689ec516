resources:
  - rbac.yaml
  - policy.yaml
  - deployment.yaml
  - configurations.yaml
