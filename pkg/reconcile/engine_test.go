package reconcile

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// stubEngine has a fixed answer for the calls that a test makes.
type stubEngine struct {
	Engine
	state *engine.State
}

func (e stubEngine) State(context.Context) (*engine.State, error) { return e.state, nil }

func TestTheMasterIsAskedWhereOtherNodesAnswerFromTheirOwnCopy(t *testing.T) {
	for version, expected := range map[string][]string{"8.19.4": {"a", "a"}, "9.2.0": {"a", "b", "b"}} {
		cluster := &v1.SearchCluster{Spec: v1.SearchClusterSpec{Engine: v1.Elasticsearch, Version: version}}
		observed := &input.Observation{Cluster: cluster}
		for _, name := range []string{"a", "b"} {
			observed.Pods = append(observed.Pods, corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: map[string]string{
					names.NodeSetLabel: "nodes", names.VersionLabel: version,
				}},
				Status: corev1.PodStatus{PodIP: "127.0.0.1", ContainerStatuses: []corev1.ContainerStatus{{
					Name: names.EngineContainer, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
				}}},
			})
		}
		var asked []string
		p := &pass{cluster: cluster, memory: &memory{},
			Controller: &Controller{Connect: func(pod *corev1.Pod, _ engine.Release, _ http.RoundTripper) Engine {
				asked = append(asked, pod.Name)
				return stubEngine{state: &engine.State{
					ClusterUUID: "as " + pod.Name + " has it", MasterID: "B", Nodes: []engine.Node{{ID: "B", Name: "b", PodUID: "b"}},
				}}
			}}}

		for range 2 {
			p.observeEngine(t.Context(), observed)
			assert.Equal(t, "as "+asked[len(asked)-1]+" has it", observed.Engine.ClusterUUID)
		}
		assert.Equal(t, expected, asked, version)
	}
}
