package apiserver

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func ran(version string) record.PVC {
	return record.PVC{Engine: v1.OpenSearch, HighestVersion: engine.VersionOf(version)}
}

func TestGoingBackNeedsProofThatTheVersionNeverRan(t *testing.T) {
	for name, test := range map[string]struct {
		arrange  func(*testing.T, *v1.SearchCluster)
		admitted bool
		phrase   string
	}{
		"no evidence at all": {func(*testing.T, *v1.SearchCluster) {}, refused, "nothing proves that 3.5.0 never ran"},
		"the image never pulled": {func(t *testing.T, c *v1.SearchCluster) {
			addPod(t, c, "data", 1, "3.5.0", cannotPull)
			addPVC(t, c, "data", 1, "", ran("2.19.1"))
			addPod(t, c, "data", 0, "2.19.1", running)
		}, admitted, "configured"},
		"a pod is missing": {func(t *testing.T, c *v1.SearchCluster) {
			addPVC(t, c, "data", 1, "", ran("2.19.1"))
			addPod(t, c, "data", 0, "2.19.1", running)
		}, refused, "nothing proves"},
		"it started and crashed before joining": {func(t *testing.T, c *v1.SearchCluster) {
			addPod(t, c, "data", 1, "3.5.0", crashed)
		}, refused, "pod logs-data-1 has already run 3.5.0"},
		"only the PVC remembers": {func(t *testing.T, c *v1.SearchCluster) {
			addPod(t, c, "data", 1, "3.5.0", cannotPull)
			addPVC(t, c, "data", 1, "", ran("3.5.0"))
		}, refused, "PVC data-logs-data-1 has already run 3.5.0"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := storedCluster(t, newNamespace(t), toVersion("3.5.0"))
			test.arrange(t, cluster)
			assertVerdict(t, cluster, toVersion("2.19.1"), test.admitted, test.phrase)
		})
	}
}

func TestAnUpgradeUnderWay(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	addPod(t, cluster, "masters", 0, "2.11.1", running)
	addPod(t, cluster, "data", 0, "2.19.1", running)

	assertVerdict(t, cluster, toVersion("3.5.0"), refused, "pod logs-masters-0 is on 2.11.1", "upgrade to 2.19 first")
	assertVerdict(t, cluster, toVersion("2.19.2"), admitted)
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Roles = []string{"cluster_manager"} },
		refused, "spec.nodeSets[0].roles", "under way")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Name = "managers" },
		refused, "spec.nodeSets: the master node sets cannot change")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Roles = []string{"data", "master"} },
		refused, "under way")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = 3 }, admitted)
}

func TestRetainedVolumesBindANewCluster(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	addPVC(t, cluster, "masters", 0, "", ran("2.11.1"))

	assertVerdict(t, cluster, toVersion("2.10.0"), refused, "PVC data-logs-masters-0 has already run 2.11.1")
	assertVerdict(t, cluster, toVersion("3.5.0"), refused, "upgrade to 2.19 first")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.Engine, c.Spec.Version = v1.Elasticsearch, "8.19.4" },
		refused, "spec.engine")
	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)
}

func TestMastersThatAreBeingReplaced(t *testing.T) {
	renamed := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Name = "managers" })
	old := newCluster(renamed.Namespace)
	addPod(t, old, "masters", 0, "2.18.0", running)

	assertVerdict(t, renamed, toVersion("2.19.2"),
		refused, "spec.version", "the masters of node set masters are being replaced")
	assertVerdict(t, renamed, func(c *v1.SearchCluster) {
		c.Spec.NodeSets = append(c.Spec.NodeSets, old.Spec.NodeSets[0])
	}, admitted)
}

func TestAVersionThatTheImageDidNotHoldCanBeTakenBack(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), toVersion("3.5.0"))
	addPod(t, cluster, "data", 1, "3.5.0", running)
	stored := get[v1.SearchCluster](t, cluster, cluster.Name)
	stored.Status.PendingNodes = []v1.PendingNode{
		{Name: "logs-data-1", Version: "2.19.1", Step: v1.StepJoin, BlockedBy: "VersionMismatch"},
	}
	require.NoError(t, api.Status().Update(t.Context(), stored))

	assertVerdict(t, cluster, toVersion("2.19.1"), admitted)
}

func TestALeftoverPVCIsNamedAsSuch(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), toVersion("3.5.0"))
	addPod(t, cluster, "data", 0, "", running)
	addPVC(t, cluster, "data", 2, "", ran("2.11.1"))

	assertVerdict(t, cluster, dataCount(3), refused, "PVC data-logs-data-2 is on 2.11.1", "delete it")
}
