package credentials

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// world is a cluster's Secrets, its nodes and a security index, with no Kubernetes around them.
type world struct {
	t        *testing.T
	now      time.Time
	cluster  *v1.SearchCluster
	own      map[string]*corev1.Secret
	named    map[string]*corev1.Secret
	nodes    []*node
	objects  input.Objects
	accounts map[engine.AccountID]string
	changes  []engine.AccountChange
	versions int
}

type node struct {
	name    string
	created time.Time
	// files is the nodes' Secret as this node last loaded it.
	files       map[string][]byte
	unreachable bool
}

func newWorld(t *testing.T, product v1.Engine, version string) *world {
	now := time.Now().Truncate(time.Second)
	return &world{
		t: t, now: now, own: map[string]*corev1.Secret{}, named: map[string]*corev1.Secret{},
		accounts: map[engine.AccountID]string{},
		cluster: &v1.SearchCluster{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "team", Name: "logs", UID: "uid", CreationTimestamp: metav1.NewTime(now),
				Annotations: map[string]string{},
			},
			Spec: v1.SearchClusterSpec{
				Engine: product, Version: version, NodeSets: []v1.NodeSet{{Name: "hot"}, {Name: "cold"}},
			},
		},
	}
}

// runningWorld has three nodes that have loaded their first certificates.
func runningWorld(t *testing.T, product v1.Engine, version string) *world {
	w := newWorld(t, product, version)
	w.settle()
	for i := range 3 {
		w.nodes = append(w.nodes, &node{name: "logs-hot-" + strconv.Itoa(i), created: w.now, files: w.data("logs-security")})
	}
	w.now = w.now.Add(time.Minute)
	return w
}

func (w *world) data(name string) map[string][]byte {
	if w.own[name] == nil {
		return nil
	}
	return w.own[name].Data
}

// put stores a Secret of the user's.
func (w *world) put(name string, keysAndValues ...string) {
	w.versions++
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(w.versions)},
		Data:       map[string][]byte{},
	}
	for pair := range slices.Chunk(keysAndValues, 2) {
		secret.Data[pair[0]] = []byte(pair[1])
	}
	w.named[name] = secret
}

func (w *world) input() Input {
	release, err := engine.Lookup(w.cluster.Spec.Engine, w.cluster.Spec.Version)
	require.NoError(w.t, err)
	objects, seen := w.objects, map[string]Seen{}
	for _, name := range slices.Sorted(maps.Keys(w.own)) {
		objects.Secrets = append(objects.Secrets, *w.own[name].DeepCopy())
	}
	for _, n := range w.nodes {
		objects.Pods = append(objects.Pods, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: n.name, CreationTimestamp: metav1.NewTime(n.created),
				Labels: map[string]string{names.NodeSetLabel: "hot", names.VersionLabel: w.cluster.Spec.Version},
			},
			Spec: corev1.PodSpec{Volumes: []corev1.Volume{{Name: "shardwarden-security"}}},
			Status: corev1.PodStatus{
				Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
				ContainerStatuses: []corev1.ContainerStatus{
					{Name: "engine", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
				},
			},
		})
		seen[n.name] = n.shows()
	}
	return Input{
		Now: w.now, Cluster: w.cluster, Spec: &w.cluster.Spec, Release: release, Objects: &objects, Named: w.named,
		Seen: seen, Accounts: maps.Clone(w.accounts),
	}
}

func (n *node) shows() Seen {
	if n.unreachable {
		return Seen{Problem: "no handshake"}
	}
	seen := Seen{Transport: readCertificates(n.files["transport.crt"])[0], HTTP: readCertificates(n.files["http.crt"])[0]}
	for _, ca := range readCertificates(n.files["ca.crt"]) {
		seen.Trusted = append(seen.Trusted, ca.RawSubject)
	}
	return seen
}

// pass makes at most limit writes, as a controller that then crashes, and says how many there were to make.
func (w *world) pass(limit int) (result input.Security, writes int) {
	result = Prepare(w.input())
	for _, planned := range result.Steps {
		for _, action := range planned.Actions {
			if writes++; writes > limit {
				continue
			}
			switch action := action.(type) {
			case step.Create:
				require.Nil(w.t, w.own[action.Object.GetName()])
				w.own[action.Object.GetName()] = action.Object.(*corev1.Secret)
			case step.Patch:
				w.own[action.To.GetName()] = action.To.(*corev1.Secret)
			case step.Delete:
				delete(w.own, action.Object.GetName())
			case step.AccountChange:
				w.changes = append(w.changes, engine.AccountChange(action))
				if w.accounts[action.AccountID] = action.Mark; action.Definition == nil {
					delete(w.accounts, action.AccountID)
				}
			}
		}
	}
	return result, writes
}

// settle runs passes until one writes nothing, and returns that one's result.
func (w *world) settle() input.Security {
	w.t.Helper()
	for range 10 {
		if result, writes := w.pass(100); writes == 0 {
			return result
		}
	}
	require.FailNow(w.t, "the writes do not end")
	return input.Security{}
}

func (w *world) reloadAll() {
	for _, n := range w.nodes {
		n.files = w.data("logs-security")
	}
}
