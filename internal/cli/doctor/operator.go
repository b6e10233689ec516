package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/install"
)

const (
	nameLabel, componentLabel = "app.kubernetes.io/name", "app.kubernetes.io/component"
	validating, mutating      = "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"
	injectAnnotation          = "cert-manager.io/inject-ca-from"
)

// operator is the install's parts, wherever they were put and whatever they were called.
type operator struct {
	hooks    []hook
	hooksErr error

	namespace           string
	controller, webhook *appsv1.Deployment
	deploymentsErr      error
}

// hook is one of our webhooks, as the API server is told to call it.
type hook struct {
	kind, configuration string
	// injected means that cert-manager fills the caBundle.
	injected bool
	admissionv1.WebhookClientConfig
}

func findOperator(ctx context.Context, api client.Client) operator {
	var found operator
	found.hooks, found.hooksErr = findHooks(ctx, api)
	for _, hook := range found.hooks {
		if hook.Service != nil {
			found.namespace = hook.Service.Namespace
		}
	}
	// The labels are sure to be on the pods alone, so no selector can find the Deployments.
	var deployments appsv1.DeploymentList
	found.deploymentsErr = api.List(ctx, &deployments, client.InNamespace(found.namespace))
	for i := range deployments.Items {
		deployment := &deployments.Items[i]
		if labels := deployment.Spec.Template.Labels; labels[nameLabel] == "shardwarden" {
			found.namespace = cmp.Or(found.namespace, deployment.Namespace)
			switch {
			case deployment.Namespace != found.namespace:
			case labels[componentLabel] == checkController:
				found.controller = deployment
			case labels[componentLabel] == checkWebhook:
				found.webhook = deployment
			}
		}
	}
	return found
}

func findHooks(ctx context.Context, api client.Client) ([]hook, error) {
	var validators admissionv1.ValidatingWebhookConfigurationList
	var mutators admissionv1.MutatingWebhookConfigurationList
	if err := cmp.Or(api.List(ctx, &validators), api.List(ctx, &mutators)); err != nil {
		return nil, err
	}
	var hooks []hook
	// A policy engine may match our group too, but under a name of its own.
	add := func(
		kind string, configuration *metav1.ObjectMeta, name string,
		rules []admissionv1.RuleWithOperations, target admissionv1.WebhookClientConfig,
	) {
		group := v1.GroupVersion.Group
		matchesGroup := func(rule admissionv1.RuleWithOperations) bool { return slices.Contains(rule.APIGroups, group) }
		if strings.HasSuffix(name, "."+group) && slices.ContainsFunc(rules, matchesGroup) {
			hooks = append(hooks, hook{kind, configuration.Name, configuration.Annotations[injectAnnotation] != "", target})
		}
	}
	for _, configuration := range validators.Items {
		for _, webhook := range configuration.Webhooks {
			add(validating, &configuration.ObjectMeta, webhook.Name, webhook.Rules, webhook.ClientConfig)
		}
	}
	for _, configuration := range mutators.Items {
		for _, webhook := range configuration.Webhooks {
			add(mutating, &configuration.ObjectMeta, webhook.Name, webhook.Rules, webhook.ClientConfig)
		}
	}
	return hooks, nil
}

// served is the namespaces that the operator is limited to, if it is.
func (o *operator) served() []string {
	if deployment := cmp.Or(o.controller, o.webhook); deployment != nil {
		return install.NamespacesOf(deployment)
	}
	return nil
}

var errNotFound = errors.New("the operator was not found")

func (o *operator) registryMirror() string {
	if o.controller == nil {
		return ""
	}
	for _, argument := range o.controller.Spec.Template.Spec.Containers[0].Args {
		if mirror, found := strings.CutPrefix(argument, "--registry-mirror="); found {
			return mirror
		}
	}
	return ""
}
