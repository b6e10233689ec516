package configs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
)

const (
	// atRest bounds how long drift lasts.
	atRest       = time.Minute
	whileWaiting = 10 * time.Second
	// callsFor is for how long a pass begins new writes and logins. The next pass goes on at once.
	callsFor = 45 * time.Second
)

// Secrets follows the Secrets that specs name.
type Secrets interface {
	Get(ctx context.Context, cluster client.ObjectKey, names []string) (map[string]*corev1.Secret, error)
}

// Controller applies SearchConfigs. All that it keeps in memory may be lost at any time.
type Controller struct {
	feature.Env
	Secrets  Secrets
	memories sync.Map
}

// pass is one run over one cluster.
type pass struct {
	*Controller
	name    client.ObjectKey
	configs []v1.SearchConfig
	memory  *memory
	began   time.Time

	cluster *feature.Cluster
	record  *ownership
	items   []*item
	// claimed has the item that may write each name, or that keeps its object from being removed.
	claimed map[id]*item
	// reserved is the accounts of the cluster itself.
	reserved sets.Set[id]

	engine *engineAPI
	// unfinished means that the time ran out.
	unfinished bool
}

// Reconcile runs one pass over the SearchConfigs of the cluster that the request names.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p := &pass{Controller: c, name: request.NamespacedName, began: c.Clock.Now()}
	var err error
	if p.configs, err = p.list(ctx, c.Client, client.MatchingFields{clusterIndex: request.Name}); err != nil {
		return reconcile.Result{}, err
	}
	if p.cluster, err = c.Cluster(ctx, p.name); err != nil {
		return reconcile.Result{}, err
	}
	p.memory = p.recall()
	if len(p.configs) == 0 && (p.cluster == nil || !p.hasRecord(ctx) && !p.memory.logins.Owed(p.began)) {
		c.memories.Delete(p.name)
		_, err := c.Secrets.Get(ctx, p.name, nil)
		return reconcile.Result{}, err
	}
	obstacle := p.apply(ctx)
	if obstacle != nil && executor.WaitFor(obstacle) == nil {
		return feature.Outcome(0, obstacle)
	}
	return feature.Outcome(p.nextPass(obstacle), p.report(ctx, obstacle))
}

// list gives the oldest first, which wins a name that nobody has yet.
func (p *pass) list(ctx context.Context, from client.Reader, options ...client.ListOption) ([]v1.SearchConfig, error) {
	var all v1.SearchConfigList
	err := from.List(ctx, &all, append(options, client.InNamespace(p.name.Namespace))...)
	configs := slices.DeleteFunc(all.Items, func(config v1.SearchConfig) bool {
		return config.Spec.Cluster != p.name.Name || config.DeletionTimestamp != nil
	})
	slices.SortFunc(configs, func(a, b v1.SearchConfig) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return configs, err
}

// apply returns what keeps it from all objects. What is wrong with one goes into its item.
func (p *pass) apply(ctx context.Context) (err error) {
	if p.cluster == nil {
		return &executor.WaitError{Reason: reasonClusterMissing, Stalled: true, Message: "this namespace has no " +
			"SearchCluster " + p.name.Name + "; create it, or correct spec.cluster"}
	}
	if p.record, err = p.readRecord(ctx); err != nil {
		return err
	}
	// A change of whenRemoved has to count for a deletion that follows it, even if the engine is away.
	p.record.notePolicies(p.configs)
	if err := p.save(ctx); err != nil {
		return err
	}
	// A policy or a user's first write would make an index, and so keep the snapshot's copy of it out.
	if snapshots := p.cluster.InForce.Snapshots; snapshots != nil && snapshots.Restore != nil &&
		!p.cluster.Record.Restore.Done {
		return &executor.WaitError{Reason: reasonClusterUnavailable, Message: "the cluster is yet to be restored"}
	}
	connection, err := p.Open(ctx, p.cluster)
	if err != nil {
		return &executor.WaitError{Reason: reasonClusterUnavailable, Message: err.Error()}
	}
	defer connection.Close()
	p.engine = newEngineAPI(connection)
	p.memory.logins.RunIfDue(ctx, p.began, connection.Call)
	if err := p.declare(ctx); err != nil {
		return err
	}
	for _, kind := range searchconfig.Kinds {
		if err := p.applyKind(ctx, kind); err != nil {
			return err
		}
	}
	return errors.Join(p.removeUndeclared(ctx), p.save(ctx))
}

func (p *pass) outOfTime() bool {
	p.unfinished = p.unfinished || p.Clock.Since(p.began) > callsFor
	return p.unfinished
}

func (p *pass) nextPass(obstacle error) time.Duration {
	switch {
	case p.unfinished:
		return time.Second
	case obstacle != nil || p.memory.logins.Owed(p.Clock.Now()),
		slices.ContainsFunc(p.items, func(i *item) bool { return i.problem != nil }):
		return whileWaiting
	}
	return atRest
}
