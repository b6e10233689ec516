package growth

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

const (
	clusterName = "logs"
	namespace   = "search"
	masters     = 3
)

var (
	// zones names the data node sets.
	zones    = []string{"data-a", "data-b", "data-c"}
	versions = map[v1.Engine]struct{ old, next string }{
		v1.OpenSearch: {"2.19.1", "3.1.0"}, v1.Elasticsearch: {"8.19.1", "8.19.2"},
	}
	quiet = log.IntoContext(context.Background(), logr.Discard())
)

// size has nodes in a multiple of 30, and shard copies in a multiple of 10.
type size struct{ nodes, copies int }

// cluster is a SearchCluster with all that it owns. No pod that the controller deletes goes, and the
// engine ignores every write, so the same pass can be run again and again.
type cluster struct {
	tb testing.TB
	size
	clock   *clocktesting.FakePassiveClock
	store   *kube.Store
	api     *kube.Client
	search  search
	replies replies
}

// newCluster has no pods yet.
func newCluster(tb testing.TB, product v1.Engine, of size, secured bool) *cluster {
	c := &cluster{tb: tb, size: of, clock: clocktesting.NewFakePassiveClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	c.store = &kube.Store{Now: c.clock.Now}
	c.api = &kube.Client{Store: c.store, Admit: func(client.Object) error { return nil }, Intercept: ignorePodWrites}
	spec := v1.SearchClusterSpec{
		Engine: product, Version: versions[product].old, Security: v1.Security{Enabled: &secured},
		NodeSets: []v1.NodeSet{{Name: "master", Count: masters, Roles: []string{"master"}}},
	}
	for _, zone := range zones {
		spec.NodeSets = append(spec.NodeSets, v1.NodeSet{
			Name: zone, Count: int32((of.nodes - masters) / len(zones)), Roles: []string{"data", "ingest"},
		})
	}
	c.store.Put(&v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: clusterName}, Spec: spec})
	c.pass()
	return c
}

// runningCluster has been Ready for an hour. It is unsecured, since the controller would dial secured pods.
func runningCluster(tb testing.TB, product v1.Engine, of size) *cluster {
	c := newCluster(tb, product, of, false)
	c.settle()
	require.Equal(tb, v1.PhaseRunning, c.stored().Status.Phase, c.stored().Status.WaitingFor)
	c.search.shards = spread(of.copies, c.dataNodes())
	c.wait()
	return c
}

// copying hands out deep copies, as a cache does, so that their cost is measured.
type copying struct{ *kube.Client }

func (c copying) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	defer detach(into)
	return c.Client.Get(ctx, key, into, options...)
}

func (c copying) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	defer detach(into)
	return c.Client.List(ctx, into, options...)
}

func detach(object runtime.Object) {
	reflect.ValueOf(object).Elem().Set(reflect.ValueOf(object.DeepCopyObject()).Elem())
}

func ignorePodWrites(write kube.Write, apply func() error) error {
	if _, pod := write.Before.(*corev1.Pod); pod {
		return nil
	}
	return apply()
}

func (c *cluster) stored() *v1.SearchCluster {
	return kube.Get[*v1.SearchCluster](c.store, clusterName)
}

func (c *cluster) edit(change func(*v1.SearchClusterSpec)) {
	edited := c.stored().DeepCopy()
	change(&edited.Spec)
	require.NoError(c.tb, c.store.Update(edited))
}

// wait outlasts every grace period.
func (c *cluster) wait() { c.clock.SetTime(c.clock.Now().Add(time.Hour)) }

// pass runs a controller that remembers nothing, and so reads all that a pass ever does.
// pass is the first of a new controller, which has to read everything.
func (c *cluster) pass() { c.passOf(c.newController()) }

func (c *cluster) newController() *reconcile.Controller {
	return &reconcile.Controller{
		Client: copying{c.api}, Live: copying{c.api}, Secrets: c, Clock: c.clock, Events: &events.FakeRecorder{},
		Broken: func() *plan.Wait { return nil },
		Logs:   func(context.Context, *corev1.Pod, string) (string, error) { return crashLog, nil },
		Connect: func(_ *corev1.Pod, release engine.Release, _ http.RoundTripper) reconcile.Engine {
			return searchapi.New(c.replies, "http://pod", release)
		},
	}
}

func (c *cluster) passOf(controller *reconcile.Controller) {
	request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: clusterName}}
	_, err := controller.Reconcile(quiet, request)
	require.NoError(c.tb, err)
}

const fatalLine = "IllegalArgumentException: unknown setting"

var crashLog = "java.lang." + fatalLine + strings.Repeat(" [a.b.c]", 100)

// settle runs passes until one writes nothing.
func (c *cluster) settle() {
	for range 10 {
		if c.runStatefulSets() || c.replies == nil {
			c.replies = c.record()
		}
		before := c.store.Revision
		if c.pass(); c.store.Revision == before {
			return
		}
	}
	require.Fail(c.tb, "the controller keeps writing", c.stored().Status.WaitingFor)
}

// settleAnew follows a change to the pods or the engine.
func (c *cluster) settleAnew() {
	c.replies = nil
	c.settle()
}

func (c *cluster) Own(ctx context.Context, _ types.NamespacedName) ([]corev1.Secret, error) {
	var list corev1.SecretList
	err := c.api.List(ctx, &list)
	return list.Items, err
}

func (*cluster) Get(context.Context, types.NamespacedName, []string) (map[string]*corev1.Secret, error) {
	return nil, nil
}
