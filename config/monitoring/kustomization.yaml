resources:
  - dashboard.yaml
  - podmonitor.yaml
  - alerts.yaml
