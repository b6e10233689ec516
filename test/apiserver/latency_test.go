package apiserver

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/figure"
)

const (
	editTargetMilliseconds = 25
	// editGap outlasts the 100 ms in which an API server asks etcd only once whether its watch cache is current.
	editGap = 150 * time.Millisecond
)

// BenchmarkAdmission times both webhooks with their reads, in a namespace that holds 20 clusters of five nodes.
func BenchmarkAdmission(b *testing.B) {
	namespace := newNamespace(b)
	clusters := make([]*v1.SearchCluster, 20)
	for i := range clusters {
		clusters[i] = clusterWithNodes(b, namespace, fmt.Sprint("logs", i))
	}
	meanMilliseconds := func(gap time.Duration, patch string, options ...client.PatchOption) float64 {
		before := secondsInWebhooks(b)
		for _, cluster := range clusters {
			time.Sleep(gap)
			merge := client.RawPatch(types.MergePatchType, []byte(patch))
			require.NoError(b, api.Patch(b.Context(), cluster, merge, options...))
		}
		return 1000 * (secondsInWebhooks(b) - before) / float64(len(clusters))
	}

	edit := meanMilliseconds(editGap, `{"spec": {"changeBudget": {"maxSurge": 2}}}`)
	dryRun := meanMilliseconds(editGap, `{"spec": {"config": {"node.attr.rack": "a"}}}`, client.DryRunAll)
	inARow := meanMilliseconds(0, `{"spec": {"changeBudget": {"maxSurge": 3}}}`)
	figure.AtMost(b, "Admission: mean time in both webhooks, for an edit", edit, editTargetMilliseconds, "ms")
	figure.AtMost(b, "  with a pod dry run and a preview", dryRun, editTargetMilliseconds, "ms")
	figure.AtMost(b, "  for edits that follow each other at once", inARow, editTargetMilliseconds, "ms")
}

func clusterWithNodes(b *testing.B, namespace, name string) *v1.SearchCluster {
	cluster := newCluster(namespace)
	cluster.Name = name
	require.NoError(b, api.Create(b.Context(), cluster))
	for _, set := range cluster.Spec.NodeSets {
		for ordinal := range int(set.Count) {
			addPod(b, cluster, set.Name, ordinal, "", running)
			addPVC(b, cluster, set.Name, ordinal, "", ran(cluster.Spec.Version))
		}
	}
	return cluster
}

// secondsInWebhooks reads the webhooks' own latency metric.
func secondsInWebhooks(b *testing.B) (seconds float64) {
	families, err := metrics.Registry.Gather()
	require.NoError(b, err)
	for _, family := range families {
		if family.GetName() != "controller_runtime_webhook_latency_seconds" {
			continue
		}
		for _, series := range family.GetMetric() {
			seconds += series.GetHistogram().GetSampleSum()
		}
	}
	require.Positive(b, seconds)
	return seconds
}
