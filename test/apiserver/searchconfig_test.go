package apiserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func applyConfig(t *testing.T, namespace, name, spec string, flags ...string) (string, error) {
	manifest := fmt.Sprintf("{apiVersion: shardwarden.dev/v1, kind: SearchConfig, metadata: {name: %s}, spec: %s}",
		name, spec)
	return runKubectl(t.Context(), "---\n"+manifest, append([]string{"apply", "-n", namespace, "-f", "-"}, flags...)...)
}

func TestASearchConfigIsCheckedAgainstItsClusterAndItsNeighbours(t *testing.T) {
	const pipeline = `{cluster: logs, ingestPipelines: {stamp: {processors: []}}}`
	cluster := newCluster(newNamespace(t))
	output, err := applyConfig(t, cluster.Namespace, "first", pipeline)
	require.NoError(t, err, output)
	assert.Contains(t, output, "[cluster-exists]")
	require.NoError(t, api.Create(t.Context(), cluster))

	output, err = applyConfig(t, cluster.Namespace, "second", pipeline)
	require.Error(t, err)
	assert.Contains(t, output, "(Forbidden)", "or --force would delete it")
	assert.Contains(t, output, `SearchConfig "second" is refused:`)
	assert.Contains(t, output, "spec.ingestPipelines[stamp]: SearchConfig first already declares")

	output, err = applyConfig(t, cluster.Namespace, "second", `{cluster: logs, roles: {a: {}}}`)
	require.Error(t, err)
	assert.Contains(t, output, "needs security")

	output, err = applyConfig(t, cluster.Namespace, "first", `{cluster: logs, lifecyclePolicies: {p: {policy:
  {default_state: a, states: [{name: a, actions: [{delete: {}}]}]}}}}`, "--dry-run=server")
	require.NoError(t, err, output)
	assert.Contains(t, output, "newly deletes data: an index goes at once")
	assert.Contains(t, output, "preview: leaves ingest pipeline stamp in the engine")

	startController(t, cluster.Namespace)
	eventually(t, func(collect *assert.CollectT) {
		status := get[v1.SearchConfig](collect, cluster, "first").Status
		waiting := meta.FindStatusCondition(status.Conditions, v1.ConditionReconciling)
		require.NotNil(collect, waiting)
		assert.Equal(collect, "ClusterUnavailable the cluster has yet to form", waiting.Reason+" "+waiting.Message)
	})
}

func TestASearchConfigReadsNoSecretThatItsAuthorMayNot(t *testing.T) {
	namespace := newNamespace(t)
	for _, command := range []string{
		"create role author --verb=get,create --resource=searchconfigs",
		"create rolebinding author --role=author --user=author",
	} {
		output, err := runKubectl(t.Context(), "", append(strings.Fields(command), "-n", namespace)...)
		require.NoError(t, err, output)
	}
	eventually(t, func(collect *assert.CollectT) {
		output, _ := applyConfig(t, namespace, "team", `{cluster: logs, users: [{secretName: theirs}]}`, "--as=author")
		assert.Contains(collect, output, `spec.users[0]: reads Secret "theirs"`)
	})
}
