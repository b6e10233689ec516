package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

func (e *examination) examineController(ctx context.Context) {
	switch {
	case e.deploymentsErr != nil:
		e.unknown(checkController, e.deploymentsErr)
	case e.controller == nil:
		e.fail(checkController, "ControllerMissing",
			"there is no Deployment of the controller, so no edit takes effect", reinstall)
	case e.controller.Status.ReadyReplicas == 0:
		cause, fix := e.whyDown(ctx, e.controller)
		e.fail(checkController, "ControllerDown", "no controller runs, so no edit takes effect: "+cause, fix)
	case len(e.served()) == 0:
		e.ok(checkController, "%s/%s runs, for all namespaces", e.namespace, e.controller.Name)
	default:
		e.ok(checkController, "%s/%s runs, for the namespaces %s",
			e.namespace, e.controller.Name, strings.Join(e.served(), ", "))
		e.examineUnserved(ctx)
	}
}

func (e *examination) examineUnserved(ctx context.Context) {
	var clusters v1.SearchClusterList
	if e.api.List(ctx, &clusters) != nil {
		return // whoever is confined to the served namespaces has no cluster elsewhere
	}
	for i := range clusters.Items {
		if cluster := &clusters.Items[i]; !slices.Contains(e.served(), cluster.Namespace) {
			e.warn(checkController, "NamespaceNotServed",
				fmt.Sprintf("nothing runs the SearchCluster %s/%s", cluster.Namespace, cluster.Name),
				"add "+cluster.Namespace+" to the chart's list `namespaces`")
		}
	}
}

// whyDown explains a Deployment that has no ready pod.
func (e *examination) whyDown(ctx context.Context, deployment *appsv1.Deployment) (cause, fix string) {
	kubectl := "kubectl -n " + deployment.Namespace
	if deployment.Spec.Replicas != nil && *deployment.Spec.Replicas == 0 {
		return "the Deployment " + deployment.Name + " is scaled to 0",
			kubectl + " scale deployment/" + deployment.Name + " --replicas=1"
	}
	var pods corev1.PodList
	// The pods only make for a better message.
	_ = e.api.List(ctx, &pods,
		client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Spec.Template.Labels))
	for i := range pods.Items {
		if trouble := podstate.TroubleOf(&pods.Items[i]); trouble != nil {
			look := " describe pod "
			if trouble.Reason == podstate.Crashing {
				look = " logs --previous "
			}
			name := pods.Items[i].Name
			return "the pod " + name + " " + trouble.Message, "fix what this shows: " + kubectl + look + name
		}
	}
	return "the Deployment " + deployment.Name + " has no ready pod",
		"fix what this shows: " + kubectl + " events --types=Warning"
}
