package overview

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func clusterWith(t *testing.T, status string) *v1.SearchCluster {
	t.Helper()
	cluster := &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "search", Name: "logs"},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "3.5.0", NodeSets: []v1.NodeSet{{Name: "all", Count: 3}},
		},
	}
	require.NoError(t, yaml.UnmarshalStrict([]byte(status), &cluster.Status))
	return cluster
}

func pod(name, version string, ready corev1.ConditionStatus) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{names.NodeSetLabel: "all", names.VersionLabel: version},
		},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	}
}

func text(cluster *Cluster, width int) string {
	page := &screen.Page{Width: width}
	cluster.Render(page, now)
	return page.String()
}

const upgrading = `
phase: Upgrading
health: yellow
version: 2.19.1
availableNodes: 2/3
waitingFor: logs-all-2 is starting
conditions: [{type: Ready, status: "False", reason: PodStarting}]
nodeSets: [{name: all, desired: 3, available: 2, updated: 2}]
pendingNodes:
  - {name: logs-all-2, step: Join, message: logs-all-2 is starting}
  - {name: logs-all-0, step: Upgrade, version: 2.19.1, message: "logs-all-2 is down, and maxUnavailable is 1"}
facts: {electedMaster: logs-all-0}
certificates: [{name: ca, notAfter: "2026-03-02T00:00:00Z"}, {name: http, notAfter: "2025-12-31T00:00:00Z"}]
snapshots:
  restoredFrom: old/last
  beforeUpgrade: {repository: s3, snapshot: before, version: 2.19.1, time: "2025-12-31T23:55:00Z"}
autoscaling: [{name: all, count: 3, size: 20Gi, state: Held, message: an upgrade is under way}]
notices: [{reason: GateSkipped, message: remove the annotation}]
`

func TestAnUpgrade(t *testing.T) {
	pods := &corev1.PodList{Items: []corev1.Pod{
		pod("logs-all-10", "3.5.0", "True"), pod("logs-all-2", "3.5.0", "False"), pod("logs-all-0", "2.19.1", "True"),
		{ObjectMeta: metav1.ObjectMeta{Name: "logs-image-check"}},
	}}
	summary := Of(clusterWith(t, upgrading), pods, nil)

	assert.Equal(t, `search/logs: OpenSearch 2.19.1 -> 3.5.0
Upgrading, health yellow, 2/3 nodes available

Upgrade  [##########--------------------] 1 of 3 nodes
Waiting  logs-all-2 is starting [PodStarting]

NODE SET  AVAILABLE  UPDATED  ROLES
all       2/3        2/3      master, data, ingest

NODE         VERSION  POD       NEXT     WAITS FOR
logs-all-0*  2.19.1   Ready     Upgrade  logs-all-2 is down, and maxUnavailable is 1
logs-all-2   3.5.0    Starting  Join     logs-all-2 is starting
logs-all-10  3.5.0    Ready     -
* elected master

Certificates  ca 60d left, http EXPIRED
Snapshot      s3/before, of version 2.19.1, taken 5m ago
Restored      old/last
Autoscaling   all, 3 x 20Gi: an upgrade is under way [Held]
Notice        remove the annotation [GateSkipped]
`, text(summary, 0))
	for width := 40; width <= 100; width++ {
		for line := range strings.Lines(text(summary, width)) {
			assert.LessOrEqual(t, len(line)-1, width, line)
		}
	}
}

func TestAStatusOfAnEarlierSpecIsNotReady(t *testing.T) {
	cluster := clusterWith(t, `{observedGeneration: 1, phase: Running, conditions: [{type: Ready, status: "True"}]}`)
	cluster.Generation = 1
	assert.True(t, Of(cluster, nil, nil).Ready)

	cluster.Generation = 2
	assert.False(t, Of(cluster, nil, nil).Ready)
	assert.Contains(t, text(Of(cluster, nil, nil), 0), "has not yet reported on the latest spec")
}

func TestAStatusThatThePodsContradictIsNotReady(t *testing.T) {
	cluster := clusterWith(t, `{phase: Running, health: green, availableNodes: 2/2,
		conditions: [{type: Ready, status: "True"}]}`)
	pods := &corev1.PodList{Items: []corev1.Pod{pod("logs-all-0", "3.5.0", "True"), pod("logs-all-1", "3.5.0", "True")}}
	assert.True(t, Of(cluster, pods, nil).Ready)
	assert.True(t, Of(cluster, nil, nil).Ready, "pods that cannot be read say nothing")

	pods.Items[1] = pod("logs-all-1", "3.5.0", "False")
	assert.False(t, Of(cluster, pods, nil).Ready)
	assert.Contains(t, text(Of(cluster, pods, nil), 0), "Behind   fewer pods are ready")
}

func TestProgress(t *testing.T) {
	const settled = "nodeSets: [{name: all, desired: 3, available: 3, updated: 3}]"
	for _, test := range []struct {
		status string
		want   []Progress
	}{
		{"{phase: Running, " + settled + "}", []Progress{}},
		{"{phase: Creating, nodeSets: [{name: all, desired: 3, available: 1, updated: 3}]}",
			[]Progress{{"Create", "", "nodes", 2, 3}}},
		{"{phase: Restarting, nodeSets: [{name: all, desired: 300, available: 300, updated: 10}]}",
			[]Progress{{"Restart", "", "nodes", 290, 300}}},
		{`{phase: Stalled, pendingNodes: [{name: a, step: Upgrade}],
			nodeSets: [{name: all, desired: 3, available: 3, updated: 2}]}`,
			[]Progress{{"Upgrade", "", "nodes", 1, 3}}},
		{`{waitingFor: "snapshot a/b is being restored; shards left: 7, among them c/0"}`,
			[]Progress{{"Restore", "", "shards", 7, 7}}},
		{"{phase: Resizing, pendingNodes: [{name: a, step: Resize}], omittedPendingNodes: 200}",
			[]Progress{{"Resize", "", "volumes", 201, 201}}},
		{"{phase: Resizing, pendingNodes: [{name: a, step: Resize}], " + settled + "}",
			[]Progress{{"Resize", "", "volumes", 1, 1}}},
	} {
		assert.Equal(t, test.want, Of(clusterWith(t, test.status), nil, nil).Progress, test.status)
	}
}

func TestADrainIsMeasuredFromTheMostThatWasSeen(t *testing.T) {
	var summary *Cluster
	for _, left := range []string{"8", "12", "3"} {
		summary = Of(clusterWith(t, `{phase: Scaling, pendingNodes: [{name: logs-all-3, step: Remove,
			message: "logs-all-3 is being drained; shards left: `+left+`, among them a/0"}]}`), nil, summary)
	}

	assert.Contains(t, text(summary, 0), "Drain    [######################--------] shards left on logs-all-3: 3\n")
}
