package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// awaitingImageCheck is a single node whose StatefulSet has been given a new image.
func awaitingImageCheck(t *testing.T) *input.Observation {
	t.Helper()
	s := observationOf(t, v1.NodeSet{Count: 1})
	s.Cluster.Spec.Image = "example.com/search:new"
	decided := planner.Make(s)
	for _, configMap := range written[*corev1.ConfigMap](decided) {
		if s.ConfigMap(configMap.Name) == nil {
			s.ConfigMaps = append(s.ConfigMaps, *configMap)
		}
	}
	set := written[*appsv1.StatefulSet](decided)[0]
	set.Generation, set.Status.ObservedGeneration = 2, 2
	s.StatefulSets[0] = *set
	return s
}

func TestTheImageCheckGrowsWhereSmallPodsAreRefused(t *testing.T) {
	for memory, answer := range map[string]podtemplate.Admission{
		"256Mi": {Pod: &corev1.Pod{}},
		"2Gi":   {Refusal: "minimum memory usage per Container is 1Gi, but request is 256Mi"},
	} {
		s := awaitingImageCheck(t)
		asked := planner.Make(s).Questions.Pods
		require.Len(t, asked, 1)
		s.Answers.Pods[asked[0].Set] = answer

		checks := written[*corev1.Pod](planner.Make(s))

		require.Len(t, checks, 1)
		assert.Equal(t, memory, checks[0].Spec.Containers[0].Resources.Requests.Memory().String())
	}
}

func TestAQuotaWithoutRoomForTheImageCheckIsNamed(t *testing.T) {
	s := awaitingImageCheck(t)
	s.Answers.Pods[model.ImageCheckQuestion] = podtemplate.Admission{
		Refusal: "exceeded quota: team", Excess: &podtemplate.QuotaExcess{},
	}

	decided := planner.Make(s)

	assert.Empty(t, written[*corev1.Pod](decided))
	assert.Empty(t, deletedPods(decided))
	require.NotNil(t, decided.Wait)
	assert.Contains(t, decided.Wait.Message, "exceeded quota: team")
	assert.Contains(t, decided.Wait.Message, v1.SkipGateAnnotation)
}
