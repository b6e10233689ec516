package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// repositoryRoot is every node's path.repo.
const repositoryRoot = "/snapshots"

// Stores is where snapshots are kept.
type Stores struct {
	// Snapshots lists all, the latest last.
	Snapshots []*Snapshot
	// Unusable stores fail their verification and every shard, and Slow ones end no snapshot.
	Unusable, Slow bool
	// Registrations and Restores count the requests that succeeded.
	Registrations, Restores int
}

// Snapshot is a snapshot in a store.
type Snapshot struct {
	Store, Name, State string
	// Version is the newest that a member ran while it was taken.
	Version        Version
	Started, Ended time.Time
	// NotBefore keeps the snapshot running until then.
	NotBefore time.Time
	// InterruptedBy names the first node that left with a primary that was being copied. The snapshot then
	// ends as PARTIAL.
	InterruptedBy string
	indices       []Index
	taker         *Cluster
	// sources is the nodes of the primaries.
	sources []*Node
}

func (s *Snapshot) interrupt(node *Node) { s.InterruptedBy = cmp.Or(s.InterruptedBy, node.Name) }

// running lists the cluster's snapshots that have not ended.
func (c *Cluster) running() (snapshots []*Snapshot) {
	for _, snapshot := range c.network.Stores.Snapshots {
		if snapshot.taker == c && snapshot.State == inProgress {
			snapshots = append(snapshots, snapshot)
		}
	}
	return snapshots
}

// RunningSnapshots names the snapshots that have not ended, in order. A store that no repository is
// registered for stands for its repository.
func (c *Cluster) RunningSnapshots() (refs []engine.SnapshotRef) {
	for _, snapshot := range c.running() {
		ref := engine.SnapshotRef{Repository: snapshot.Store, Name: snapshot.Name}
		for _, name := range slices.Sorted(maps.Keys(c.backups.repositories)) {
			if c.backups.repositories[name].store() == snapshot.Store {
				ref.Repository = name
			}
		}
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b engine.SnapshotRef) int { return cmp.Compare(a.String(), b.String()) })
	return refs
}

// snapshotting reports whether a snapshot is copying the shard, whose primary does not move meanwhile.
func (c *Cluster) snapshotting(shard *Shard) bool {
	return slices.ContainsFunc(c.running(), func(snapshot *Snapshot) bool {
		return slices.ContainsFunc(snapshot.indices, func(index Index) bool { return index.Name == shard.Index.Name })
	})
}

// Repository is a registration.
type Repository struct {
	Type     string            `json:"type"`
	Settings map[string]string `json:"settings"`
}

func (r Repository) store() string { return cmp.Or(r.Settings["location"], r.Settings["bucket"]) }

type backups struct{ repositories map[string]Repository }

// Repositories is the cluster's registrations, by name.
func (c *Cluster) Repositories() map[string]Repository {
	if c.backups.repositories == nil {
		c.backups.repositories = map[string]Repository{}
	}
	return c.backups.repositories
}

var snapshotRoutes = map[string]func(call) (any, error){
	"GET /_snapshot":                                   call.repositories,
	"PUT /_snapshot/{repository}":                      writing(call.putRepository),
	"DELETE /_snapshot/{repository}":                   writing(inRepository(call.deleteRepository)),
	"POST /_snapshot/{repository}/_verify":             inRepository(call.verifyRepository),
	"GET /_snapshot/{repository}/{snapshot}":           inRepository(call.snapshot),
	"PUT /_snapshot/{repository}/{snapshot}":           inRepository(call.takeSnapshot),
	"POST /_snapshot/{repository}/{snapshot}/_restore": writing(inRepository(call.restore)),
}

func inRepository(route func(c call, store string) (any, error)) func(call) (any, error) {
	return func(c call) (any, error) {
		repository, registered := c.cluster.Repositories()[c.PathValue("repository")]
		if !registered {
			return nil, fmt.Errorf("[%s] missing", c.PathValue("repository"))
		}
		return route(c, repository.store())
	}
}

func (c call) stores() *Stores { return &c.cluster.network.Stores }

func (c call) repositories() (any, error) { return c.cluster.Repositories(), nil }

func (c call) putRepository() (any, error) {
	var repository Repository
	switch err := json.NewDecoder(c.Body).Decode(&repository); {
	case err != nil:
		return nil, err
	case repository.Type != "fs" && repository.Type != "s3":
		return nil, fmt.Errorf("repository type [%s] does not exist", repository.Type)
	case repository.Type == "fs" && !strings.HasPrefix(repository.store(), repositoryRoot):
		return nil, errors.New("the location doesn't match any of the locations specified by path.repo")
	}
	c.cluster.Repositories()[c.PathValue("repository")] = repository
	c.stores().Registrations++
	return acknowledged, nil
}

func (c call) deleteRepository(store string) (any, error) {
	running := func(s *Snapshot) bool { return s.Store == store && s.taker == c.cluster && s.State == inProgress }
	if slices.ContainsFunc(c.stores().Snapshots, running) {
		return nil, errors.New("trying to modify or unregister a repository that is currently used")
	}
	delete(c.cluster.Repositories(), c.PathValue("repository"))
	return acknowledged, nil
}

func (c call) verifyRepository(string) (any, error) {
	if c.stores().Unusable {
		return nil, errors.New("the store is not accessible")
	}
	return object{}, nil
}

func (c call) find(store string) *Snapshot {
	for _, snapshot := range c.stores().Snapshots {
		if snapshot.Store == store && snapshot.Name == c.PathValue("snapshot") {
			return snapshot
		}
	}
	return nil
}

const inProgress = "IN_PROGRESS"

// snapshot lists by name, so that nothing rests on the order.
func (c call) snapshot(store string) (any, error) {
	listed := []object{}
	byName := func(a, b *Snapshot) int { return cmp.Compare(a.Name, b.Name) }
	for _, snapshot := range slices.SortedFunc(slices.Values(c.stores().Snapshots), byName) {
		if name := c.PathValue("snapshot"); snapshot.Store == store && (name == "_all" || name == snapshot.Name) {
			listed = append(listed, describeSnapshot(snapshot))
		}
	}
	return object{"snapshots": listed}, nil
}

func describeSnapshot(found *Snapshot) object {
	var indices []string
	for _, index := range found.indices {
		indices = append(indices, index.Name)
	}
	reply := object{
		"snapshot": found.Name, "state": found.State, "version": found.Version.String(), "indices": indices,
		"start_time_in_millis": found.Started.UnixMilli(),
	}
	if found.State != inProgress {
		reply["end_time_in_millis"] = found.Ended.UnixMilli()
	}
	if found.State == "PARTIAL" && len(indices) > 0 {
		reply["failures"] = []object{{"index": indices[0], "shard_id": 0, "reason": "the shard could not be copied"}}
	}
	return reply
}

func (c call) takeSnapshot(store string) (any, error) {
	if c.find(store) != nil {
		return nil, errors.New("snapshot with the same name already exists")
	}
	if len(c.cluster.running()) > 0 && !c.cluster.Elected.knows(concurrentSnapshots) {
		return nil, errors.New("a snapshot is already running")
	}
	snapshot := c.cluster.TakeSnapshot(store, c.PathValue("snapshot"))
	if c.cluster.Repositories()[c.PathValue("repository")].Settings["max_snapshot_bytes_per_sec"] != "" {
		snapshot.NotBefore = c.cluster.network.Now().Add(10 * time.Second)
	}
	return object{"accepted": true}, nil
}

// TakeSnapshot starts a snapshot of every index.
func (c *Cluster) TakeSnapshot(store, name string) *Snapshot {
	snapshot := &Snapshot{Store: store, Name: name, State: inProgress, Started: c.network.Now(), taker: c}
	for _, index := range c.Indices {
		snapshot.indices = append(snapshot.indices, *index)
	}
	for shard := range c.Shards {
		if primary := shard.Copies[0]; primary.Active {
			snapshot.sources = append(snapshot.sources, cmp.Or(primary.Target, primary.Node))
		}
	}
	c.network.Stores.Snapshots = append(c.network.Stores.Snapshots, snapshot)
	return snapshot
}

func (c *Cluster) stepBackups() {
	stores := &c.network.Stores
	for _, snapshot := range c.running() {
		for _, member := range c.Members {
			snapshot.Version = max(snapshot.Version, member.Version)
		}
		if stores.Slow || c.network.Now().Before(snapshot.NotBefore) || !c.network.Happens() {
			continue
		}
		snapshot.State, snapshot.Ended = "SUCCESS", c.network.Now()
		if stores.Unusable || snapshot.InterruptedBy != "" || c.Health() == "red" {
			snapshot.State = "PARTIAL"
		}
	}
}

func (c call) restore(store string) (any, error) {
	var body struct{ Indices []string }
	if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
		return nil, err
	}
	found := c.find(store)
	switch {
	case found == nil:
		return nil, errors.New("snapshot does not exist")
	case found.Version > c.cluster.Elected.Version:
		return nil, fmt.Errorf("the snapshot was created with version [%s] which is higher than the version of this node",
			found.Version)
	}
	chosen := slices.DeleteFunc(slices.Clone(found.indices), func(index Index) bool {
		return !slices.Contains(body.Indices, index.Name)
	})
	for _, index := range chosen {
		if c.cluster.Index(index.Name) != nil {
			return nil, fmt.Errorf("cannot restore index [%s] because an open index with same name already exists", index.Name)
		}
	}
	for _, index := range chosen {
		shards := index.Shards
		index.Shards = nil
		c.cluster.CreateIndex(&index, len(shards), len(shards[0].Copies)-1)
	}
	c.stores().Restores++
	return object{"accepted": true}, nil
}
