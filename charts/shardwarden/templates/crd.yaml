{{- /* Not in crds/, which Helm never upgrades. Their annotations keep them when the release is uninstalled. */ -}}
{{ .Files.Get "files/crd.yaml" }}
{{ .Files.Get "files/config-crd.yaml" }}
