package reconcile

import (
	"context"
	"slices"
	"strings"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/status"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// cachedInventory is an inventory with the facts that were made of it. Both are nil if the engine gave none.
type cachedInventory struct {
	inventory *engine.Inventory
	facts     *v1.Facts
}

// observeInventory reuses a recent inventory, except to validate an edit or a restore. With atRest, that
// keeps the status within 30 s.
func (p *pass) observeInventory(ctx context.Context, observed *input.Observation) {
	product, err := runningProduct(observed)
	if err != nil || observed.Engine == nil {
		return
	}
	if unvalidated(observed) || backup.Restoring(observed) {
		p.answers().Delete(inventoryOf(p.cluster.UID))
		p.memory.unlisted = unlisted{}
	}
	found := reuse(p.Controller, inventoryOf(p.cluster.UID), func() cachedInventory {
		inventory, err := p.engine.Inventory(ctx)
		if err == nil {
			err = p.addUnlisted(ctx, observed, inventory)
		}
		if err != nil {
			log.FromContext(ctx).V(1).Info("No inventory", "error", err.Error())
			return cachedInventory{}
		}
		return cachedInventory{inventory, status.FactsOf(observed, product, inventory)}
	})
	observed.Inventory, observed.Facts = found.inventory, found.facts.DeepCopy()
}

// unlistedFor is long, since reading them is costly and an index keeps the version that it was made with.
const unlistedFor = 10 * time.Minute

// unlisted is the indices that have shards, and that the engine leaves out of an inventory.
type unlisted struct {
	names   []string
	indices []engine.Index
	at      time.Time
}

func (p *pass) addUnlisted(ctx context.Context, observed *input.Observation, inventory *engine.Inventory) error {
	listed := make(map[string]bool, len(inventory.Indices))
	for _, index := range inventory.Indices {
		listed[index.Name] = true
	}
	var names []string
	for _, shard := range observed.Engine.Shards {
		// Only system indices can be missing for longer than a race, and their names start with a dot.
		if !listed[shard.Index] && strings.HasPrefix(shard.Index, ".") {
			names, listed[shard.Index] = append(names, shard.Index), true
		}
	}
	if len(names) == 0 {
		return nil
	}
	if known := p.memory.unlisted; !slices.Equal(known.names, names) || observed.Now.Sub(known.at) > unlistedFor {
		indices, err := p.engine.Unlisted(ctx, names)
		if err != nil {
			return err
		}
		p.memory.unlisted = unlisted{names, indices, observed.Now}
	}
	inventory.Indices = append(inventory.Indices, p.memory.unlisted.indices...)
	return nil
}

// observeStorageClasses reads them only for autoscaling, which has to know whether a volume can grow.
func (p *pass) observeStorageClasses(ctx context.Context, observed *input.Observation) {
	if observed.Inventory == nil || len(p.cluster.Status.Autoscaling) == 0 {
		return
	}
	observed.StorageClasses = reuse(p.Controller, storageClassesOf(p.cluster.UID), func() []storagev1.StorageClass {
		var classes storagev1.StorageClassList
		if err := p.Live.List(ctx, &classes); err != nil {
			log.FromContext(ctx).V(1).Info("No storage classes", "error", err.Error())
			return nil
		}
		return append([]storagev1.StorageClass{}, classes.Items...)
	})
}
