package planner_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// founding is a new cluster of which one master has just started, and which has been given a newer version.
func founding(t *testing.T) *input.Observation {
	s := fixture.ThreeNodes(t)
	s.Engine, s.Record.ClusterUUID, s.Masterless = nil, "", time.Second
	s.Now = s.Pods[0].CreationTimestamp.Add(10 * time.Second)
	s.Pods[1].Status, s.Pods[2].Status = corev1.PodStatus{}, corev1.PodStatus{}
	s.Cluster.Spec.Version = "2.19.1"
	return s
}

func TestTheInitialMastersElectOnOneVersion(t *testing.T) {
	s := founding(t)
	assert.Empty(t, written[*appsv1.StatefulSet](planner.Make(s)))
	assert.Empty(t, deletedPods(planner.Make(s)))

	s.Now = s.Now.Add(10 * time.Minute)
	assert.Len(t, written[*appsv1.StatefulSet](planner.Make(s)), 1, "masters that take too long get the new version")

	s = founding(t)
	s.Pods[0].Status = corev1.PodStatus{}
	assert.Len(t, written[*appsv1.StatefulSet](planner.Make(s)), 1, "and so do those of which none has started")
}

func TestMastersThatNeverElectedNameTheWayOut(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Engine, s.Masterless = nil, time.Hour
	assert.NotContains(t, planner.Make(s).Wait.Message, "delete", "a cluster that has formed may hold data")

	s.Record.ClusterUUID = ""
	m, _ := model.Build(s)
	assert.Contains(t, m.Unreachable().Message, "delete the SearchCluster and its PVCs")
}
