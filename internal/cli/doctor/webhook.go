package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const reasonUnreachable = "WebhookUnreachable"

func (e *examination) examineWebhook(ctx context.Context, crdExists bool) {
	for _, kind := range []string{validating, mutating} {
		if e.hooksErr == nil && !slices.ContainsFunc(e.hooks, func(h hook) bool { return h.kind == kind }) {
			e.fail(checkWebhook, "WebhookMissing",
				"there is no "+kind+" for SearchClusters, so the API server does not ask the webhook", reinstall)
			return
		}
	}
	if !crdExists {
		e.unknown(checkWebhook, errors.New("without the CRD nothing can be sent to it"))
		return
	}
	namespace := e.userNamespace
	if served := e.served(); len(served) > 0 && !slices.Contains(served, namespace) {
		namespace = served[0]
	}
	bypassed := "a SearchCluster without a master passed a dry run in namespace " + namespace
	switch err := e.probe(ctx, namespace); {
	case err == nil && e.hooksErr == nil:
		e.fail(checkWebhook, "WebhookBypassed", bypassed+", so harmful edits are not refused there",
			"restore the release's failurePolicy and selectors in the "+validating+": "+reinstall)
	case err == nil:
		e.fail(checkWebhook, "WebhookBypassed", bypassed, "have the operator serve that namespace, or "+reinstall)
	case strings.Contains(err.Error(), "[electable-master]"):
		e.ok(checkWebhook, "the API server reaches it: it refused a harmful dry run in namespace %s", namespace)
	case strings.Contains(err.Error(), "failed calling webhook") &&
		strings.Contains(err.Error(), "."+v1.GroupVersion.Group+`"`):
		cause, fix := e.whyUnreachable(ctx, err)
		e.fail(checkWebhook, reasonUnreachable,
			"the webhook is unreachable, so no SearchCluster can be created or edited: "+cause, fix)
	default:
		e.unknown(checkWebhook, err)
	}
}

// probe dry-runs what only the webhook refuses. An admitted probe would prove nothing, since failurePolicy may be
// Ignore.
func (e *examination) probe(ctx context.Context, namespace string) error {
	return e.api.Create(ctx, &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shardwarden-doctor"},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.19.1",
			NodeSets: []v1.NodeSet{{Name: "data", Count: 1, Roles: []string{"data"}}},
		},
	}, client.DryRunAll)
}

func (e *examination) whyUnreachable(ctx context.Context, failure error) (cause, fix string) {
	text := failure.Error()
	if _, detail, found := strings.Cut(text, "failed to call webhook: "); found {
		text = detail
	}
	for _, hook := range e.hooks {
		if hook.Service == nil {
			continue
		}
		key := client.ObjectKey{Namespace: hook.Service.Namespace, Name: hook.Service.Name}
		if apierrors.IsNotFound(e.api.Get(ctx, key, &corev1.Service{})) {
			return fmt.Sprintf("the Service %s does not exist", key), reinstall
		}
	}
	switch {
	case e.deploymentsErr == nil && e.webhook == nil:
		return "it has no Deployment", reinstall
	case e.webhook != nil && e.webhook.Status.ReadyReplicas == 0:
		return e.whyDown(ctx, e.webhook)
	case strings.Contains(text, "x509") || strings.Contains(text, "root certificates"):
		return text, e.certificateFix()
	}
	return text, "check that the webhook's Service selects its pods, " +
		"and that no firewall or NetworkPolicy keeps the API server from their " + e.webhookPort()
}

func (o *operator) webhookPort() string {
	if o.webhook != nil {
		for _, container := range o.webhook.Spec.Template.Spec.Containers {
			for _, port := range container.Ports {
				if port.Name == "https" {
					return fmt.Sprintf("port %d", port.ContainerPort)
				}
			}
		}
	}
	return "port named https"
}
