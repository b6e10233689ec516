resources:
  - rbac.yaml
  - deployment.yaml
  - configurations.yaml
