package doctor

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/test/repo"
)

func TestWhyACertificateIsDistrusted(t *testing.T) {
	issued, _, err := cert.GenerateSelfSignedCertKey("hook.operators.svc", nil, nil)
	require.NoError(t, err)
	chain, err := cert.ParseCertsPEM(issued)
	require.NoError(t, err)

	for _, test := range []struct {
		namespace string
		later     time.Duration
		want      string
	}{
		{"operators", 0, ""},
		{"moved", 0, "CertificateUntrusted"},
		{"operators", 2 * 365 * 24 * time.Hour, "CertificateExpired"},
	} {
		target := admissionv1.WebhookClientConfig{
			CABundle: issued, Service: &admissionv1.ServiceReference{Name: "hook", Namespace: test.namespace},
		}
		reason, _ := hook{WebhookClientConfig: target}.distrust(chain, time.Now().Add(test.later))
		assert.Equal(t, test.want, reason)
	}
}

func TestTheOperatorIsFoundWhereItsWebhookIs(t *testing.T) {
	controllerIn := func(namespace string) *appsv1.Deployment {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "renamed"}}
		deployment.Spec.Template.Labels = map[string]string{nameLabel: "shardwarden", componentLabel: "controller"}
		return deployment
	}
	webhookIn := func(name, namespace string) admissionv1.ValidatingWebhook {
		return admissionv1.ValidatingWebhook{
			Name:         name,
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: namespace}},
			Rules:        []admissionv1.RuleWithOperations{{Rule: admissionv1.Rule{APIGroups: []string{"shardwarden.dev"}}}},
		}
	}
	configuration := &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "any"},
		Webhooks: []admissionv1.ValidatingWebhook{
			webhookIn("rules.shardwarden.dev", "operators"), webhookIn("policy.example.com", "policies"),
		},
	}
	api := fake.NewClientBuilder().
		WithObjects(controllerIn("abandoned"), controllerIn("operators"), configuration).Build()

	found := findOperator(t.Context(), api)

	require.NotNil(t, found.controller)
	assert.Equal(t, "operators", found.controller.Namespace)
	assert.Len(t, found.hooks, 1)
}

func documentsIn[T any](t *testing.T, file string) (all []T) {
	t.Helper()
	text, err := os.ReadFile(repo.Path(file))
	require.NoError(t, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		var object T
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		all = append(all, object)
	}
	return all
}

func operatorFrom(t *testing.T, deploymentFile string) *operator {
	t.Helper()
	target := admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Name: "hook", Namespace: "operators"}}
	return &operator{
		namespace: "shardwarden-system", webhook: &documentsIn[appsv1.Deployment](t, deploymentFile)[0],
		hooks: []hook{{validating, "shardwarden", false, target}, {mutating, "shardwarden", false, target}},
	}
}

func grantedBy(t *testing.T, file string) (all []authorizationv1.ResourceAttributes) {
	t.Helper()
	for _, role := range documentsIn[rbacv1.Role](t, file) {
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				verbs, name := strings.Join(rule.Verbs, " "), strings.Join(rule.ResourceNames, "")
				all = append(all, rights(role.Namespace, verbs, resource+"."+rule.APIGroups[0], name)...)
			}
		}
	}
	return all
}

func TestEveryRightOfTheWebhookIsChecked(t *testing.T) {
	issued := operatorFrom(t, "config/webhook/deployment.yaml")
	selfSigned := operatorFrom(t, "config/install/self-signed/deployment.yaml")

	assert.ElementsMatch(t, grantedBy(t, "config/webhook/rbac.yaml"), issued.validationRights())
	assert.Empty(t, issued.signingRights())
	assert.ElementsMatch(t, grantedBy(t, "config/install/self-signed/certificate.yaml"), selfSigned.signingRights())
}

func TestAFixFitsTheInstall(t *testing.T) {
	assert.Contains(t, operatorFrom(t, "config/install/self-signed/deployment.yaml").certificateFix(),
		"makes its own certificate")

	found := operatorFrom(t, "config/webhook/deployment.yaml")
	assert.Contains(t, found.certificateFix(),
		"put a valid one for hook.operators.svc in the Secret shardwarden-webhook-tls")

	injected := documentsIn[admissionv1.ValidatingWebhookConfiguration](t,
		"config/install/cert-manager/configurations.yaml")[1]
	var err error
	found.hooks, err = findHooks(t.Context(), fake.NewClientBuilder().WithObjects(&injected).Build())
	require.NoError(t, err)
	assert.Contains(t, found.certificateFix(), "cert-manager issues")

	found.webhook.Spec.Template.Spec.Containers[0].Ports[0].ContainerPort = 10250
	assert.Equal(t, "port 10250", found.webhookPort())
}
