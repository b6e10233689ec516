resources:
  - rbac.yaml
  - deployment.yaml
