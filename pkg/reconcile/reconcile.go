// Package reconcile is the controller's loop: observe, plan, act, report.
package reconcile

import (
	"context"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/hosts"
	"github.com/shardwarden/shardwarden/internal/controller/signon"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
)

// Controller reconciles SearchClusters. All that it keeps in memory may be lost at any time.
type Controller struct {
	// Client reads from the cache, and Live from the API server.
	Client  client.Client
	Live    client.Reader
	Secrets Secrets
	// Connect returns a client for the engine in a pod. secured is nil if that has no security.
	Connect func(pod *corev1.Pod, release engine.Release, secured http.RoundTripper) Engine
	// Logs returns the end of the log of a container's last failed run, or of its current one if the pod has no status.
	Logs   func(ctx context.Context, pod *corev1.Pod, container string) (string, error)
	Events events.EventRecorder
	// Broken says what is wrong with the operator's install, if anything.
	Broken func() *plan.Wait
	// AfterOutage reports whether the API server has been away lately. It may be nil.
	AfterOutage func() bool
	Clock       clock.PassiveClock

	memories sync.Map
	// answerCache is reached through answers, so that the zero Controller works.
	answerCache *cache.Expiring
	answersOnce sync.Once
	// warningsLock makes passes that ask at once share one read.
	warningsLock sync.Mutex
}

// Reconcile runs one pass over one cluster.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var cluster v1.SearchCluster
	err := c.Client.Get(ctx, request.NamespacedName, &cluster)
	if apierrors.IsNotFound(err) || cluster.DeletionTimestamp != nil {
		return reconcile.Result{}, c.forget(ctx, request.NamespacedName)
	} else if err != nil {
		return reconcile.Result{}, err
	}
	p := &pass{Controller: c, cluster: &cluster, memory: c.memoryOf(&cluster)}

	observed, err := p.gather(ctx)
	if err != nil {
		return p.report(ctx, unobserved(&cluster), err)
	}
	p.announceChanges(observed)
	decided := planner.Make(observed)
	// An answer may open one gate, and the next may have questions of its own.
	for round := 0; round < maxQuestionRounds && decided.Questions.Any(); round++ {
		p.answer(ctx, observed, decided.Questions)
		decided = planner.Make(observed)
	}
	return p.report(ctx, decided, p.act(ctx, observed, decided.Steps))
}

// gather collects the planner's input. What comes after validate works from the spec in force.
func (p *pass) gather(ctx context.Context) (*input.Observation, error) {
	observed, err := p.observe(ctx)
	if err != nil {
		return nil, err
	}
	usersSecrets, err := p.validate(ctx, observed)
	if err != nil {
		return nil, err
	}
	if observed.Security, err = p.prepareCredentials(ctx, observed, usersSecrets); err != nil {
		return nil, err
	}
	observed.Sites = p.memory.hosts.Observe(ctx, hosts.Reader{API: p.Live, Cache: p.answers()}, observed)
	p.observeBackups(ctx, observed)
	p.observeClusterSettings(ctx, observed)
	return observed, nil
}

// pass is one run of the loop.
type pass struct {
	*Controller
	cluster *v1.SearchCluster
	memory  *memory
	// engine is the node that answered in this pass, if one did.
	engine Engine
	// signOn can call that node if the cluster uses single sign-on.
	signOn signon.Store
	// contacted means that some engine was running, so its state may change without an event.
	contacted bool
}
