package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/step"
)

func TestPodsAreKeptFromArgoBeforeTheyAreOrphaned(t *testing.T) {
	const key = "argocd.argoproj.io/sync-options"
	s := observationOf(t, setWithCustomStorage())
	// These two come from an older template.
	delete(s.Pods[0].Annotations, key)
	s.Pods[1].Annotations[key] = "Validate=false"
	require.Empty(t, written[*corev1.Pod](planner.Make(s)), "a settled cluster gets no writes")

	s.Cluster.Spec.NodeSets[0].Storage.Size = new(resource.MustParse("60Gi"))

	var orphaning []step.Action
	for _, planned := range planner.Make(s).Steps {
		if planned.Reason == "Recreating" {
			orphaning = planned.Actions
		}
	}
	require.NotEmpty(t, orphaning)
	assert.IsType(t, step.Delete{}, orphaning[len(orphaning)-1], "a patch that fails must hold the deletion back")
	options := map[string]string{}
	for _, pod := range written[*corev1.Pod](planner.Plan{Steps: []step.Step{{Actions: orphaning}}}) {
		options[pod.Name] = pod.Annotations[key]
	}
	assert.Equal(t, map[string]string{
		"logs-nodes-0": "Prune=false,Delete=false", "logs-nodes-1": "Validate=false,Prune=false,Delete=false",
	}, options)
}
