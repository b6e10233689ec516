package apiserver

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var secretWatches = regexp.MustCompile(
	`(?m)^apiserver_longrunning_requests\{.*resource="secrets".*verb="WATCH".*\} (\d+)$`)

func countSecretWatches(t *testing.T) (count int) {
	t.Helper()
	metrics, err := runKubectl(t.Context(), "", "get", "--raw", "/metrics")
	require.NoError(t, err)
	for _, match := range secretWatches.FindAllStringSubmatch(metrics, -1) {
		watches, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		count += watches
	}
	return count
}

// nameSecrets gives a cluster 32 more Secrets for each of a number of node sets.
func nameSecrets(cluster *v1.SearchCluster, sets int) {
	for i := range sets {
		set := v1.NodeSet{Name: fmt.Sprint("more", i), Count: 1, Roles: []string{"data"}}
		for j := range 32 {
			name := v1.SecretName(fmt.Sprint("s-", i, "-", j))
			set.SecureSettings = append(set.SecureSettings, v1.SecureSettings{SecretName: name})
		}
		cluster.Spec.NodeSets = append(cluster.Spec.NodeSets, set)
	}
}

func TestARefusedSpecOpensNoWatches(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	before := countSecretWatches(t)
	require.Positive(t, before, "the controller's cache has one")

	bypassAdmission(t)
	eventually(t, func(collect *assert.CollectT) {
		assert.NoError(collect, update(t, cluster, func(c *v1.SearchCluster) {
			nameSecrets(c, 1)
			c.Spec.Config = rawJSON(`{"cluster.name": "other"}`)
		}))
	})
	awaitCondition(t, cluster, v1.ConditionStalled, "InvalidSpec")
	assert.LessOrEqual(t, countSecretWatches(t), before)
}

func TestASpecThatNamesTooManySecretsIsRefused(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	nameSecrets(cluster, 7)
	output, err := kubectlApply(t, cluster)
	require.Error(t, err)
	assert.Contains(t, output, "spec.nodeSets[8].secureSettings")
	assert.Contains(t, output, "names 224 Secrets")
}
