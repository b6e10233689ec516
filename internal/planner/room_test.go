package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/status"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// smallEphemeral is three nodes of 32Mi, each with the only copy of a shard, of which the last has to restart.
func smallEphemeral(t *testing.T, megabytesEach int64) *input.Observation {
	s := fixture.WithPVCs(fixture.ThreeNodes(t, func(set *v1.NodeSet) {
		set.Storage = v1.Storage{Ephemeral: true, Size: new(resource.MustParse("32Mi"))}
	}))
	s.Claims, s.Security.Stale = nil, []string{"logs-nodes-2"}
	s.Answers.DataSizes = map[string]int64{}
	for _, pod := range s.Pods {
		s.Answers.DataSizes[pod.Name] = megabytesEach * 1e6
	}
	return s
}

// exclusionAfter is the nodes that are excluded from allocation once the plan has run.
func exclusionAfter(s *input.Observation) string {
	excluded := s.Engine.Transient[engine.DrainSetting]
	for _, planned := range planner.Make(s).Steps {
		for _, action := range planned.Actions {
			if change, ok := action.(step.SetSetting); ok && change.Key == engine.DrainSetting {
				if excluded = ""; change.Value != nil {
					excluded = *change.Value
				}
			}
		}
	}
	return excluded
}

func TestADrainBeginsOnlyIfTheDataFitsThePeersLimits(t *testing.T) {
	assert.Equal(t, "logs-nodes-2", exclusionAfter(smallEphemeral(t, 10)))

	s := smallEphemeral(t, 20)
	assert.Empty(t, exclusionAfter(s))
	assert.Equal(t, "DataFits", planner.Make(s).Wait.Reason)
	assert.Contains(t, planner.Make(s).Wait.Message, "logs-nodes-0 past the 32Mi")

	s.Security.Stale, s.Cluster.Spec.NodeSets[0].Count = nil, 2
	assert.Empty(t, exclusionAfter(s), "nor does that of a scale-down")
}

func TestADrainWaitsForTheSizes(t *testing.T) {
	s := smallEphemeral(t, 10)
	s.Answers.DataSizes = nil
	assert.Empty(t, exclusionAfter(s))
	assert.True(t, planner.Make(s).Questions.DataSizes)
}

func TestADrainUnderWayStopsAtAFullPeer(t *testing.T) {
	s := smallEphemeral(t, 20)
	s.Engine.Transient = map[string]string{engine.DrainSetting: "logs-nodes-2"}
	assert.Equal(t, "logs-nodes-2", exclusionAfter(s))

	s.Answers.DataSizes["logs-nodes-1"] = 31e6
	assert.Empty(t, exclusionAfter(s))

	s.AfterOutage = true
	assert.Empty(t, exclusionAfter(s), "also while an earlier gate is closed")
}

func TestTheLastNodeOfATierNeedsRoomInTheOthers(t *testing.T) {
	s := smallEphemeral(t, 20)
	s.Security.Stale, s.Cluster.Spec.NodeSets[0].Count = nil, 2
	for i, roles := range []string{"data_hot,master", "data_hot,master", "data_warm"} {
		s.Pods[i].Annotations["shardwarden.dev/roles"] = roles
	}
	assert.Empty(t, exclusionAfter(s))

	s.Pods[1].Annotations["shardwarden.dev/roles"] = "data_warm,master"
	s.Answers.DataSizes["logs-nodes-1"] = 0
	assert.Equal(t, "logs-nodes-2", exclusionAfter(s), "the full hot node gets nothing while a warm one stays")
}

func TestNoPodIsReplacedByOneThatIsTooSmallForItsShare(t *testing.T) {
	s := smallEphemeral(t, 40)
	for i := range s.Pods {
		for _, volume := range s.Pods[i].Spec.Volumes {
			if volume.Name == "data" {
				volume.EmptyDir.SizeLimit = nil
			}
		}
	}
	assert.Empty(t, exclusionAfter(s))
	assert.Contains(t, planner.Make(s).Wait.Message, "raise storage.size of node set nodes")
}

func TestAWorkingPodStaysIfNoHostCouldTakeTheNext(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Security.Stale = []string{"logs-nodes-2"}
	assert.Empty(t, planner.Make(s).Questions.Hosts, "a pod that asks for no more needs no list of nodes")

	larger := s.Pods[2].DeepCopy()
	larger.Spec.Containers[0].Resources.Requests[corev1.ResourceMemory] = resource.MustParse("900Gi")
	s.Answers.Pods["nodes"] = podtemplate.Admission{Pod: larger}
	require.Equal(t, larger, planner.Make(s).Questions.Hosts["nodes"])
	assert.Empty(t, deletedPods(planner.Make(s)))

	s.Answers.Hosts = map[string]string{"nodes": "none has 900Gi"}
	assert.Empty(t, deletedPods(planner.Make(s)))
	assert.Equal(t, "HostFits", planner.Make(s).Wait.Reason)

	s.Answers.Hosts["nodes"] = ""
	assert.Len(t, deletedPods(planner.Make(s)), 1)
}

func TestTheFactsOfEphemeralNodesGoByTheirLimitAndNotTheHostsDisk(t *testing.T) {
	s := smallEphemeral(t, 0)
	inventory := &engine.Inventory{Disks: map[string]engine.Disk{}}
	for _, pod := range s.Pods {
		inventory.Disks[pod.Name] = engine.Disk{Shards: 20 << 20, Total: 500 << 30}
	}
	release, err := engine.Lookup(v1.OpenSearch, "2.11.0")
	require.NoError(t, err)

	facts := status.FactsOf(s, release, inventory)
	assert.InEpsilon(t, 60<<20, facts.DataSize.Value(), 0.1)
	assert.Equal(t, "32Mi", new(facts.DiskSizes["nodes"]).String())
}
