//go:build e2e && long

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/figure"
)

// sickCluster has the helper on the engine's port. The rare probe spares the kubelet, whose load is not the matter.
const sickCluster = `---
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata: {name: %[1]s-%[2]d}
spec:
  engine: OpenSearch
  version: 2.19.1
  security: {enabled: false}
  nodeSets:
    - name: nodes
      resources: {limits: {memory: 1Gi}, requests: {memory: 16Mi}}
      storage: {size: 64Mi}
      podTemplate:
        spec:
          containers:
            - {name: engine, command: [sleep, "1800"], readinessProbe: {periodSeconds: 10}}
            - {name: sick, image: "shardwarden.test/e2e-helper:dev", imagePullPolicy: Never, args: [sick, %[1]s]}
`

// symptoms is what the status has to say of each illness. A pod that hangs fails its probe, and is examined.
var symptoms = map[string]string{
	"hang": "its JVM may be frozen", "trickle": "deadline exceeded", "garbage": "not the JSON",
	"flood": "longer than 64 MiB",
}

func BenchmarkIsolation(b *testing.B) {
	controller, _ := freshOperator(b)
	c := startCluster(b, nodeSet("nodes", 3))
	c.createIndex("events", 3, 1)
	c.awaitWhole()
	alone := timed(c.restartAll)

	ward := newNamespace(b)
	var manifests strings.Builder
	for illness := range symptoms {
		for i := range 5 {
			fmt.Fprintf(&manifests, sickCluster, illness, i)
		}
	}
	output, err := runKubectl(b.Context(), manifests.String(), "-n", ward, "apply", "-f", "-")
	require.NoError(b, err, output)
	// The restart begins as they fall ill, since their first hangs and floods cost the most.
	eventually(b, "all 20 run", func(t *assert.CollectT) {
		var pods corev1.PodList
		running := client.MatchingFields{"status.phase": "Running"}
		require.NoError(t, api.List(b.Context(), &pods, client.InNamespace(ward), running))
		require.Len(t, pods.Items, 20)
	})
	beside := timed(c.restartAll)
	eventually(b, "each status names its illness", func(t *assert.CollectT) {
		var sick v1.SearchClusterList
		require.NoError(t, api.List(b.Context(), &sick, client.InNamespace(ward)))
		require.Len(t, sick.Items, 20)
		for _, one := range sick.Items {
			illness, _, _ := strings.Cut(one.Name, "-")
			require.Contains(t, one.Status.WaitingFor, symptoms[illness], one.Name)
		}
	})

	// Two runs of the same restart differ by up to a tenth.
	title := fmt.Sprintf("Isolation: a restart beside 20 sick clusters against one alone (%.0f s, %.0f s)",
		beside.Seconds(), alone.Seconds())
	figure.AtMost(b, title, beside.Seconds()/alone.Seconds(), 1.1, "times")
	figure.AtMost(b, "Isolation: the controller's peak memory, against its limit", controller.peakMiB(), 512, "MiB")
}
