//go:build e2e && long

package e2e

import (
	"context"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// operatorPods has a component's pods by name, also those that are terminating.
func operatorPods(ctx context.Context, t require.TestingT, component string) map[string]*corev1.Pod {
	var list corev1.PodList
	selector := client.MatchingLabels{"app.kubernetes.io/component": component}
	require.NoError(t, api.List(ctx, &list, client.InNamespace(operatorNamespace), selector))
	pods := map[string]*corev1.Pod{}
	for i := range list.Items {
		pods[list.Items[i].Name] = &list.Items[i]
	}
	return pods
}
