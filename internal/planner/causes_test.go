package planner_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// dropOut takes the last node out of the cluster some time ago, while its pod stays as it is.
func dropOut(s *input.Observation, ago time.Duration, symptom podstate.Symptom) {
	s.Engine.Nodes = s.Engine.Nodes[:2]
	s.Pods[2].Spec.NodeName = "host-c"
	s.Absences = membership.Absences{s.Pods[2].UID: {Since: s.Now.Add(-ago), Left: true}}
	s.Answers.Absentees = map[string]podstate.Symptom{s.Pods[2].Name: symptom}
}

func loseHost(s *input.Observation) {
	s.Pods[2].Status.Conditions[0] = corev1.PodCondition{
		Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(s.Now),
	}
}

func noticeOf(decided planner.Plan, reason string) string {
	for _, notice := range decided.Status.Notices {
		if notice.Reason == reason {
			return notice.Message
		}
	}
	return ""
}

func TestANodeThatLeftIsNamedWithWhatWasObserved(t *testing.T) {
	const left = "node logs-nodes-2 left the cluster at 2030-01-01T00:59:00Z"
	for symptom, cause := range map[podstate.Symptom]string{
		podstate.Frozen:       "its JVM may be frozen",
		podstate.Unreachable:  "check its host, host-c, and the network",
		podstate.LookupFails:  "cannot resolve logs-discovery; check DNS",
		podstate.OtherCluster: "the data of another cluster",
		podstate.Answers:      "reach each other on port 9300",
	} {
		s := fixture.ThreeNodes(t)
		dropOut(s, time.Minute, symptom)

		wait := planner.Make(s).Wait

		assert.Equal(t, "NodeLeft", wait.Reason)
		assert.Contains(t, wait.Message, left)
		assert.Contains(t, wait.Message, cause)
		assert.False(t, wait.Stalled, "its container is an hour old, but its absence is not")
	}

	s := fixture.ThreeNodes(t)
	dropOut(s, time.Minute, podstate.Unreachable)
	loseHost(s)
	assert.Equal(t, left+": its host, host-c, is not ready; "+
		"the node comes back with that Kubernetes node. If it is off for good, run kubectl delete node host-c, "+
		"and the pod starts on another host", planner.Make(s).Wait.Message)
}

func TestANodeThatIsStillAMemberIsNotSaidToBeJoining(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Engine.Nodes[2].Version = engine.Version{}
	assert.Equal(t, "NodeNotAnswering", planner.Make(s).Wait.Reason)

	loseHost(s)
	wait := planner.Make(s).Wait
	assert.Equal(t, "HostNotReady", wait.Reason)
	assert.False(t, wait.Stalled)
}

// GitOps tools take ClusterRed for a failure, and every restart of a node with an only copy ends in a red moment.
func TestAPrimaryOnItsWayIsToldFromOneThatIsLost(t *testing.T) {
	id := engine.ShardID{Index: "events"}
	unassigned := engine.Copy{Primary: true, State: engine.Unassigned}
	for name, test := range map[string]struct {
		primary     engine.Copy
		explanation engine.Explanation
		reason      string
	}{
		"starting":      {engine.Copy{Primary: true, State: engine.Initializing}, engine.Explanation{}, "PrimariesStarting"},
		"next in turn":  {unassigned, engine.Explanation{}, "PrimariesStarting"},
		"no valid copy": {unassigned, engine.Explanation{NoValidCopy: true}, "ClusterRed"},
		"refused":       {unassigned, engine.Explanation{Refused: true, Refusals: [][]string{{"filter"}}}, "ClusterRed"},
	} {
		s := fixture.ThreeNodes(t)
		s.Engine.Health, s.Engine.Shards = v1.HealthRed, []engine.Shard{{ShardID: id, Copies: []engine.Copy{test.primary}}}
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{{ShardID: id, Primary: true}: test.explanation}

		wait := planner.Make(s).Wait

		assert.Equal(t, test.reason, wait.Reason, name)
		assert.Contains(t, wait.Message, "[events][0]", name)
	}
}

func TestTheTimeOfLeavingOutlastsTheController(t *testing.T) {
	s := fixture.ThreeNodes(t)
	dropOut(s, 10*time.Minute, podstate.Frozen)
	before := planner.Make(s)
	require.True(t, before.Wait.Stalled)

	s.Cluster.Status, s.Absences = before.Status, membership.Absences{s.Pods[2].UID: {Since: s.Now}}
	assert.Equal(t, before.Wait, planner.Make(s).Wait)

	s.Cluster.Status = v1.SearchClusterStatus{}
	assert.Equal(t, "NodeJoining", planner.Make(s).Wait.Reason, "nothing shows that it was ever a member")

	s.Cluster.Status.Conditions = []metav1.Condition{
		{Type: v1.ConditionReady, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(s.Now.Add(-time.Minute))},
	}
	assert.Equal(t, "NodeLeft", planner.Make(s).Wait.Reason, "it ran when the cluster became Ready")
}

func TestBrokenDNSIsToldFromAClosedPort(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Engine, s.Masterless = nil, time.Minute
	require.Equal(t, []string{"logs-nodes-0"}, planner.Make(s).Questions.Absentees)

	s.Answers.Absentees = map[string]podstate.Symptom{"logs-nodes-0": podstate.Answers}
	assert.Contains(t, planner.Make(s).Wait.Message, "port 9300")

	s.Answers.Absentees["logs-nodes-0"] = podstate.LookupFails
	wait := planner.Make(s).Wait
	assert.Equal(t, "NoMaster", wait.Reason)
	assert.Contains(t, wait.Message, "cannot resolve logs-discovery")
	assert.NotContains(t, wait.Message, "9300")
}

func TestAKilledEngineIsNotExplainedByItsLog(t *testing.T) {
	for _, test := range []struct {
		reason       string
		code         int32
		cause        string
		heapDumpOnly bool
	}{
		{"Error", 137, "killed with SIGKILL", true},
		{"Error", 143, "stopped with SIGTERM", true},
		{"OOMKilled", 137, "ran out of memory", true},
		{"Error", 1, "exit code 1", false},
	} {
		s := fixture.ThreeNodes(t)
		s.Engine.Nodes = s.Engine.Nodes[:2]
		s.Pods[2].Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			Name: "engine", State: corev1.ContainerState{
				Terminated: &corev1.ContainerStateTerminated{Reason: test.reason, ExitCode: test.code},
			},
		}}}

		decided := planner.Make(s)

		assert.Contains(t, decided.Wait.Message, test.cause)
		require.Len(t, decided.Questions.Crashes, 1)
		assert.Equal(t, test.heapDumpOnly, decided.Questions.Crashes[0].HeapDumpOnly)
	}
}

func TestANodeThatRanOutOfMemoryAndIsBackLeavesANotice(t *testing.T) {
	for name, test := range map[string]struct {
		reason, logged, expected string
		ago                      time.Duration
	}{
		"an OOM kill":   {"OOMKilled", "", "the kernel killed it", time.Minute},
		"a heap dump":   {"Error", "the heap dump data/a.hprof", "data/a.hprof", time.Minute},
		"another crash": {"Error", "", "", time.Minute},
		"an old one":    {"OOMKilled", "", "", 25 * time.Hour},
	} {
		s := fixture.ThreeNodes(t)
		s.Pods[1].Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
			Reason: test.reason, ExitCode: 137, FinishedAt: metav1.NewTime(s.Now.Add(-test.ago)),
		}
		s.Answers.Crashes = map[input.Crash]string{}
		for _, crash := range planner.Make(s).Questions.Crashes {
			s.Answers.Crashes[crash] = test.logged
		}

		notice := noticeOf(planner.Make(s), "OutOfMemory")

		assert.Contains(t, notice, test.expected, name)
		assert.Equal(t, test.expected == "", notice == "", name)
	}
}

var ordersShard = engine.ShardID{Index: "orders"}

func withUnassignedReplica(s *input.Observation) {
	s.Engine.Health = v1.HealthYellow
	s.Engine.Shards = []engine.Shard{{ShardID: ordersShard, Copies: []engine.Copy{
		{Primary: true, State: engine.Started, NodeID: "logs-nodes-0"}, {State: engine.Unassigned},
	}}}
}

func TestAReadyClusterSaysWhatItCannotPlaceOrWrite(t *testing.T) {
	s := fixture.ThreeNodes(t)
	withUnassignedReplica(s)
	replica := engine.CopyRef{ShardID: ordersShard}
	s.Answers.Copies = map[engine.CopyRef]engine.Explanation{replica: {}}
	assert.Empty(t, noticeOf(planner.Make(s), "ReplicasUnassigned"), "it is about to be placed")

	s.Answers.Copies[replica] = engine.Explanation{Refused: true, Refusals: [][]string{{engine.DiskDecider}}}
	s.Engine.Flooded = []string{"orders"}
	decided := planner.Make(s)

	assert.Nil(t, decided.Wait)
	assert.Contains(t, noticeOf(decided, "ReplicasUnassigned"),
		"[orders][0] has no place: the allocation decider disk_threshold")
	assert.Regexp(t, "index orders.*flood stage", noticeOf(decided, "WritesBlocked"))

	s.Engine.ReadOnly = "cluster.blocks.read_only"
	assert.Contains(t, noticeOf(planner.Make(s), "WritesBlocked"), "cluster.blocks.read_only")
}

func TestAnExplanationThatFailsIsANamedWait(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Cluster.Annotations = map[string]string{v1.RestartAnnotation: "now"}
	for range 3 {
		decided := planner.Make(s)
		for _, revision := range written[*corev1.ConfigMap](decided) {
			if s.ConfigMap(revision.Name) == nil {
				s.ConfigMaps = append(s.ConfigMaps, *revision)
			}
		}
		for _, set := range written[*appsv1.StatefulSet](decided) {
			s.StatefulSets[0] = *set
			s.StatefulSets[0].Generation++
			s.StatefulSets[0].Status.ObservedGeneration = s.StatefulSets[0].Generation
		}
	}
	withUnassignedReplica(s)
	s.Answers.Unexplained = map[engine.CopyRef]string{{ShardID: ordersShard}: "HTTP 500"}

	decided := planner.Make(s)

	assert.Empty(t, deletedPods(decided))
	assert.Equal(t, "ExplanationFailed", decided.Wait.Reason)
	assert.Regexp(t, `gate ShardsRecovered.*\[orders\]\[0\].*HTTP 500`, decided.Wait.Message)
	assert.True(t, decided.Wait.Stalled)
}

func TestAPodThatLostOurLabelIsNotBeingCreated(t *testing.T) {
	s := fixture.ThreeNodes(t)
	pod := s.Pods[2].DeepCopy()
	s.Pods = slices.Delete(s.Pods, 2, 3)
	s.Cluster.Status = planner.Make(s).Status
	require.Equal(t, []string{pod.Name}, planner.Make(s).Questions.Namesakes)

	s.Answers.Namesakes = map[string]*corev1.Pod{pod.Name: pod}
	assert.Equal(t, reason.PodCreating, planner.Make(s).Wait.Reason, "the cache is only behind")

	delete(pod.Labels, v1.ClusterLabel)
	for range 2 {
		decided := planner.Make(s)
		assert.Equal(t, "PodLabelMissing", decided.Wait.Reason)
		assert.Contains(t, decided.Wait.Message, "shardwarden.dev/cluster=logs")
		s.Cluster.Status = decided.Status
	}
}

func TestAnAnnotationThatDoesNothingIsNamed(t *testing.T) {
	for _, test := range []struct{ key, value, ignored, skipped string }{
		{"shardwarden.dev/restrat", "1", "did you mean shardwarden.dev/restart?", ""},
		{"shardwarden.io/pause", "true", "shardwarden.io/pause is unknown", ""},
		{"shardwardn.dev/allow", "a", "did you mean shardwarden.dev/allow?", ""},
		{"example.com/restart", "1", "", ""},
		{v1.SkipGateAnnotation, "shardsrecovered", "did you mean ShardsRecovered?", ""},
		{v1.SkipGateAnnotation, "Paused", "cannot be overridden", ""},
		{v1.SkipGateAnnotation, "LastCopy/logs-node-1", `"logs-node-1" is not a pod`, ""},
		{v1.SkipGateAnnotation, "LastCopy/logs-nodes-1, Nothing", `"Nothing" is not a gate`, `"LastCopy/logs-nodes-1"`},
		{v1.SkipGateAnnotation, "LastCopy", "", `"LastCopy"`},
	} {
		s := fixture.ThreeNodes(t)
		s.Cluster.Annotations = map[string]string{test.key: test.value}
		decided := planner.Make(s)

		for reason, expected := range map[string]string{"AnnotationIgnored": test.ignored, "GateSkipped": test.skipped} {
			assert.Contains(t, noticeOf(decided, reason), expected, test)
			assert.Equal(t, expected == "", noticeOf(decided, reason) == "", test)
		}
	}
}

func TestANodeThatTheClusterTurnsAwayIsNotBlamedOnTheNetwork(t *testing.T) {
	s := fixture.ThreeNodes(t)
	dropOut(s, time.Minute, podstate.Answers)
	s.Claims = []corev1.PersistentVolumeClaim{
		{ObjectMeta: metav1.ObjectMeta{Name: "data-logs-nodes-2", Labels: s.Pods[2].Labels}},
	}
	record.PVC{ClusterUUID: "earlier"}.WriteTo(&s.Claims[0])
	assert.Contains(t, planner.Make(s).Wait.Message, "PVC data-logs-nodes-2 holds the data of another cluster, earlier")

	s.Claims = nil
	for i := range s.Engine.Nodes {
		s.Engine.Nodes[i].Version = engine.VersionOf("2.19.1")
	}
	pending := planner.Make(s).Status.PendingNodes
	require.NotEmpty(t, pending)
	assert.Contains(t, pending[len(pending)-1].Message,
		"it runs 2.11.0, and every member at least 2.19.1; raise spec.version")
}

func TestAPodThatWaitsForTheSecurityIndexSaysSo(t *testing.T) {
	for index, named := range map[string]bool{".opendistro_security": true, "orders": false} {
		s := fixture.ThreeNodes(t)
		s.Pods[2].Status.Conditions, s.Pods[2].Status.ContainerStatuses[0].Ready = nil, false
		s.Engine.Health = v1.HealthRed
		s.Engine.Shards = []engine.Shard{
			{ShardID: engine.ShardID{Index: index}, Copies: []engine.Copy{{Primary: true, State: engine.Unassigned}}},
		}

		expected := "pod logs-nodes-2 is not ready yet"
		if named {
			expected += ": it has to read the security index first, and shard [.opendistro_security][0] has no active primary"
		}
		assert.Equal(t, expected, planner.Make(s).Wait.Message)
	}
}
