package chart

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shardwarden/shardwarden/test/repo"
)

// webhooks lists the mutating one too, for the fields that both kinds have.
func (o objects) webhooks(t *testing.T) (all []admissionregistrationv1.ValidatingWebhook) {
	t.Helper()
	for _, kind := range []string{"Mutating", "Validating"} {
		var configuration admissionregistrationv1.ValidatingWebhookConfiguration
		fields := o[kind+"WebhookConfiguration/shardwarden"]
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &configuration))
		all = append(all, configuration.Webhooks...)
	}
	require.Len(t, all, 2)
	return all
}

func TestWebhooksSeeEveryVersionAndFailClosedAndSoon(t *testing.T) {
	for _, webhook := range render(t, chart, "").webhooks(t) {
		assert.Equal(t, admissionregistrationv1.Fail, *webhook.FailurePolicy)
		assert.LessOrEqual(t, *webhook.TimeoutSeconds, int32(5))
		assert.Nil(t, webhook.ObjectSelector, "a label would get round it")
		require.Len(t, webhook.Rules, 1)
		assert.Equal(t, []string{"*"}, webhook.Rules[0].APIVersions)
		assert.Equal(t, []admissionregistrationv1.OperationType{"CREATE", "UPDATE"}, webhook.Rules[0].Operations)
	}
}

func TestTheChartLeavesTheCABundleToWhoeverIssuesTheCertificate(t *testing.T) {
	for _, issuer := range []string{"selfSigned", "certManager"} {
		stream, err := tryRender(t, chart, "webhook: {certificate: "+issuer+"}")
		require.NoError(t, err)
		configurations := slices.DeleteFunc(strings.Split(stream, "\n---"), func(document string) bool {
			return !strings.Contains(document, "clientConfig:")
		})
		require.Len(t, configurations, 2)
		// Even an empty one would be applied over the issuer's.
		assert.NotContains(t, strings.Join(configurations, ""), "caBundle:", issuer)
	}
}

func TestTheWebhooksPortIsDocumentedAndCanBeChanged(t *testing.T) {
	manual, err := os.ReadFile(repo.Path("docs", "tasks", "networking.md"))
	require.NoError(t, err)
	assert.Contains(t, string(manual), "| API server | Webhook pods | 9443, or `webhook.port` |")
	assert.Contains(t, render(t, chart, "").pod(t, "webhook").Spec.Containers[0].Args, "--port=9443")

	rendered := render(t, chart, "webhook: {port: 10250}")
	container := rendered.pod(t, "webhook").Spec.Containers[0]
	assert.Contains(t, container.Args, "--port=10250")
	assert.Contains(t, container.Ports, corev1.ContainerPort{Name: "https", ContainerPort: 10250})
	var service corev1.Service
	fields := rendered["Service/shardwarden-webhook"]
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &service))
	assert.Equal(t, intstr.FromString("https"), service.Spec.Ports[0].TargetPort)
}
