package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestTheWebhookCanUseItsHostsNetwork(t *testing.T) {
	rendered := render(t, chart, "webhook: {hostNetwork: true, port: 9543, metricsPort: 9580, healthPort: 9581}")
	pod := rendered.pod(t, "webhook").Spec

	assert.True(t, pod.HostNetwork)
	assert.Equal(t, corev1.DNSClusterFirstWithHostNet, pod.DNSPolicy)
	assert.Subset(t, pod.Containers[0].Args, []string{"--port=9543", "--metrics-address=:9580", "--health-address=:9581"})
	assert.Equal(t, []corev1.ContainerPort{
		{Name: "https", ContainerPort: 9543}, {Name: "metrics", ContainerPort: 9580}, {Name: "health", ContainerPort: 9581},
	}, pod.Containers[0].Ports)
	surge, found, err := unstructured.NestedFieldNoCopy(rendered["Deployment/shardwarden-webhook"],
		"spec", "strategy", "rollingUpdate", "maxSurge")
	require.NoError(t, err)
	require.True(t, found)
	assert.Zero(t, surge)
	assert.False(t, rendered.pod(t, "controller").Spec.HostNetwork)
}

func TestTheWebhooksPortsMustBeUsable(t *testing.T) {
	moved := render(t, chart, "webhook: {port: 10250}").pod(t, "webhook")
	assert.Contains(t, moved.Spec.Containers[0].Args, "--port=10250")
	assert.Equal(t, render(t, chart, ""),
		render(t, chart, "webhook: {metricsPort: null, healthPort: null, hostNetwork: null, annotations: null}"),
		"the values of an earlier chart lack these")
	for values, complaint := range map[string]string{
		"webhook: {port: 10250, hostNetwork: true}": "is the kubelet's",
		"webhook: {metricsPort: 9443}":              "must differ",
		"webhook: {healthPort: 80}":                 "/webhook/healthPort",
	} {
		_, err := tryRender(t, chart, values)
		assert.ErrorContains(t, err, complaint, values)
	}
}

func TestAnnotationsReachBothWebhookConfigurations(t *testing.T) {
	rendered := render(t, chart,
		`webhook: {certificate: certManager, annotations: {admissions.enforcer/disabled: "true"}}`)
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		assert.Equal(t, map[string]string{
			"admissions.enforcer/disabled": "true", "cert-manager.io/inject-ca-from": "shardwarden-system/shardwarden-webhook",
		}, (&unstructured.Unstructured{Object: rendered[kind+"/shardwarden"]}).GetAnnotations())
	}
}

// AKS adds to the namespaceSelector of every webhook, and so takes the field over.
func TestAnUpgradeLeavesTheNamespaceSelectorToThePlatform(t *testing.T) {
	s := newSite(t, "search-operator")
	for _, namespace := range []string{"red", "blue"} {
		s.kubectl("create", "namespace", namespace)
	}
	s.helm("helm", "install", "release", chart, "--create-namespace", "--set", "namespaces={red}")
	s.kubectl("patch", "validatingwebhookconfiguration/shardwarden", "mutatingwebhookconfiguration/shardwarden",
		"--field-manager=admissionsenforcer", "--type=json", "-p", `[{"op": "add", "path": "/webhooks/0/namespaceSelector",
			"value": {"matchExpressions": [
				{"key": "kubernetes.azure.com/managedby", "operator": "NotIn", "values": ["aks"]}]}}]`)

	s.helm("helm", "upgrade", "release", chart, "--set", "namespaces={red,blue}")

	s.startWebhook()
	s.awaitAdmission("blue")
}
