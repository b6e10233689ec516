package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/planner/rollout"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// noise is the faults that strike by chance.
type noise struct {
	crashes, lostReplies, staleCaches, engineErrors, races, slow, latePasses bool

	lags [24]time.Duration
	// lastState is the engine's latest answer.
	lastState *engine.State
}

type crash struct{}

var quietContext = log.IntoContext(context.Background(), logr.Discard())

// startController starts a controller with no memory. Its cache is as fresh as a new one's.
func (w *world) startController() {
	w.controller = &reconcile.Controller{
		Client:  &kube.Client{Store: w.store, Cached: true, Admit: w.admit, Intercept: w.intercept},
		Live:    &kube.Client{Store: w.store},
		Secrets: cachedSecrets{w.store}, Connect: w.connect, Logs: w.logs, Events: w, Clock: w,
		Broken:      func() *plan.Wait { return nil },
		AfterOutage: func() bool { return w.staleServices > 0 },
	}
	if w.chance(50) {
		w.store.Sync(func(int) time.Duration { return 0 })
	}
}

// omit takes one check of a gate, as Gate/function.
func (w *world) omit(a words) {
	checks := rollout.Checks()
	w.omitted = checks[slices.IndexFunc(checks, func(check gatecheck.Check) bool { return check.String() == a[0] })]
}

// reconcile runs one pass. It reports whether that saw the engine as it is, and met no fault.
func (w *world) reconcile() (undisturbed bool) {
	if w.on[controllerDown] {
		return false
	}
	// Other clusters keep the workers busy, so the world takes several steps between two passes.
	if w.latePasses && w.busy && w.midPass == nil && w.midRead == nil && w.chance(60) {
		return false
	}
	defer func() {
		if failure := recover(); failure == (crash{}) {
			w.logf("the controller crashes")
			w.startController()
		} else if failure != nil {
			panic(failure)
		}
	}()
	clear(w.wasSafe)
	clear(w.leftUnseen)
	w.recordBefore = kube.Get[*corev1.ConfigMap](w.store, names.RecordConfigMap(clusterName))
	w.membersChanged, w.disturbed, w.answered, w.afterOutage = false, false, false, w.staleServices > 0
	request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: clusterName}}
	result, err := w.controller.Reconcile(gatecheck.Omit(quietContext, w.omitted), request)
	// A pass that met a stale view asks for the next one at once.
	if err != nil || result.RequeueAfter > 0 && result.RequeueAfter < 200*time.Millisecond {
		w.busy = true
		return false
	}
	return !w.disturbed
}

func (w *world) cacheLag(kind int) time.Duration {
	lag := &w.lags[kind]
	switch {
	case !w.staleCaches:
		return 0
	case w.chance(8):
		*lag = tickLength * time.Duration(1+w.random.IntN(8))
	case w.chance(25):
		*lag = 0
	}
	return *lag
}

// write makes one write of the controller's, to Kubernetes or the engine, with what may befall it.
func (w *world) write(apply func() error) error {
	if w.lostReplies && w.idle == 0 && w.chance(4) {
		w.busy, w.disturbed = true, true
		w.logf("  the request is lost")
		return apierrors.NewTimeoutError("the request was lost", 0)
	}
	if err := apply(); err != nil {
		return err
	}
	w.writes++
	w.busy = true
	switch {
	case w.crashes && w.chance(6):
		panic(crash{})
	case w.lostReplies && w.chance(6):
		w.logf("  the reply is lost")
		return apierrors.NewTimeoutError("the reply was lost", 0)
	}
	return nil
}

func (w *world) intercept(write kube.Write, apply func() error) error {
	if w.trace != nil {
		w.logf("controller: %s", describeWrite(write))
	}
	return w.write(func() error { return w.checkWrite(write, apply) })
}

func describeWrite(write kube.Write) string {
	switch after := write.After.(type) {
	case nil:
		return fmt.Sprintf("delete %T %s", write.Before, write.Before.GetName())
	case *v1.SearchCluster:
		return fmt.Sprintf("status %s %s: %s", after.Status.Phase, after.Status.Conditions[0].Reason, after.Status.WaitingFor)
	case *appsv1.StatefulSet:
		return fmt.Sprintf("write StatefulSet %s: %d pods of %s, %s from %d", after.Name, *after.Spec.Replicas,
			revisionOf(&after.Spec.Template), after.Spec.UpdateStrategy.Type, partitionOf(after))
	case *corev1.PersistentVolumeClaim:
		return fmt.Sprintf("write PVC %s: %v", after.Name, after.Annotations)
	}
	return fmt.Sprintf("write %T %s", write.After, write.After.GetName())
}

func (w *world) logs(_ context.Context, pod *corev1.Pod, _ string) (string, error) {
	text := "starting ...\n"
	if p := w.processes[pod.UID]; p != nil && p.fatal != nil {
		text += fmt.Sprintf("java.lang.IllegalStateException: %v\n", p.fatal)
	}
	if p := w.processes[pod.UID]; p != nil && p.node != nil && !p.node.Joined() && w.foreign(p.disk) {
		text += "join validation on cluster state with a different cluster uuid than local cluster uuid, rejecting\n"
	}
	return text, nil
}

// Eventf drops the controller's events.
func (*world) Eventf(_, _ runtime.Object, _, _, _, _ string, _ ...any) {}

// connection is the controller's road to one pod. All but State and Inventory goes over the real REST client.
type connection struct {
	*searchapi.Client
	world *world
	pod   *corev1.Pod
	// beforeRequest is set while the world changes between the requests of one observation.
	beforeRequest func()
}

func (w *world) connect(pod *corev1.Pod, release engine.Release, _ http.RoundTripper) reconcile.Engine {
	c := &connection{world: w, pod: pod}
	c.Client = searchapi.New(c, "http://pod", release)
	return c
}

func (c *connection) dial() (*search.Node, error) {
	w := c.world
	switch process := w.processes[c.pod.UID]; {
	case w.on[unreachable] || w.hostOf(c.pod).down() || process != nil && process.frozen():
		return nil, context.DeadlineExceeded
	case process == nil || process.node == nil || !process.listening:
		return nil, errors.New("connection refused")
	case refusesLogins(c.pod, process):
		return nil, &searchapi.Refusal{Status: http.StatusServiceUnavailable}
	case w.engineErrors && c.beforeRequest == nil && w.idle == 0 && w.chance(8):
		w.busy = true
		return nil, errors.New("connection reset by peer")
	default:
		return process.node, nil
	}
}

func (c *connection) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if c.beforeRequest != nil {
		c.beforeRequest()
	}
	node, err := c.dial()
	if err != nil {
		return nil, err
	}
	w := c.world
	if request.Method == http.MethodGet || request.URL.Path == "/_cluster/allocation/explain" {
		return w.serve(node, request)
	}
	if w.on[desiredRefused] && strings.HasPrefix(request.URL.Path, "/_internal/desired_nodes") {
		return nil, context.DeadlineExceeded
	}
	err = w.write(func() (err error) {
		cluster := cmp.Or(node.Disk.Cluster, &search.Cluster{})
		before, drained := *cluster, w.drained(cluster)
		response, err = w.serve(node, request) //nolint:bodyclose // the caller closes it
		w.logf("controller: %s %s, leaving %v %v %v",
			request.Method, request.URL.Path, cluster.Transient, cluster.Exclusions, cluster.Shutdowns)
		w.checkOrchestration(request, &before, cluster)
		w.checkDrains(cluster, drained)
		if err == nil && response.StatusCode < http.StatusBadRequest {
			w.checkUserSettings()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (w *world) serve(node *search.Node, request *http.Request) (*http.Response, error) {
	if strings.HasPrefix(request.URL.Path, accountsPath) {
		return w.serveAccounts(node, request)
	}
	return node.RoundTrip(request)
}

func (c *connection) State(ctx context.Context) (*engine.State, error) {
	w := c.world
	node, err := c.dial()
	if err != nil && w.on[hideUnreachable] {
		return w.lastState, nil
	} else if err != nil {
		return nil, err
	}
	state, err := c.read(ctx, node)
	if err != nil {
		return nil, err
	}
	w.answered = true
	if w.on[shutdownsHidden] {
		state.Shutdowns, state.ShutdownsProblem, state.ShutdownsRefused = nil, "HTTP 403", true
	}
	w.lastState = state
	return state, nil
}

func (c *connection) Inventory(context.Context) (*engine.Inventory, error) {
	node, err := c.dial()
	if err != nil {
		return nil, err
	}
	return node.Inventory()
}
