# kubeadm's probes are for a newer etcd.
- {op: remove, path: /spec/containers/0/livenessProbe}
- {op: replace, path: /spec/containers/0/readinessProbe/httpGet/path, value: /health}
- {op: replace, path: /spec/containers/0/startupProbe/httpGet/path, value: /health}
