package configs

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
)

const (
	recordKey    = "objects.json"
	recordFormat = 1
	// maxOwned keeps the record within a ConfigMap.
	maxOwned = 4000
)

// ownership says which objects in the engine are ours. It outlasts a SearchConfig, which therefore needs no finalizer.
type ownership struct {
	entries map[id]entry
	// deletes has the SearchConfigs whose whenRemoved was last Delete.
	deletes map[string]bool
	// stored is nil if there is no ConfigMap.
	stored *corev1.ConfigMap
}

// entry is written before its object is created.
type entry struct {
	Config string `json:"-"`
	// Secret is that of a user, who stays while the Secret cannot be read.
	Secret string `json:"secret,omitempty"`
	// Sent and Seen are digests of the body that was last applied, and of what the engine made of it.
	Sent string `json:"sent,omitempty"`
	Seen string `json:"seen,omitempty"`
}

// document is the stored form. Every later release has to read it.
type document struct {
	Format      int                     `json:"format"`
	ClusterUUID string                  `json:"clusterUUID"`
	Configs     map[string]storedConfig `json:"configs"`
}

type storedConfig struct {
	Delete  bool                                   `json:"delete,omitempty"`
	Objects map[searchconfig.Kind]map[string]entry `json:"objects"`
}

func (p *pass) recordKey() client.ObjectKey {
	return client.ObjectKey{Namespace: p.name.Namespace, Name: names.ConfigRecord(p.name.Name)}
}

func (p *pass) hasRecord(ctx context.Context) bool {
	return p.Client.Get(ctx, p.recordKey(), &corev1.ConfigMap{}) == nil
}

// readRecord asks the API server: with an outdated record, our own write would pass for somebody else's.
func (p *pass) readRecord(ctx context.Context) (*ownership, error) {
	read := &ownership{entries: map[id]entry{}, deletes: map[string]bool{}}
	if p.cluster.Record.ClusterUUID == "" {
		return read, nil // nothing can be applied, and the stored record stays as it is
	}
	var live corev1.ConfigMap
	if err := p.Live.Get(ctx, p.recordKey(), &live); err != nil {
		return read, client.IgnoreNotFound(err)
	}
	var stored document
	damaged := json.Unmarshal([]byte(live.Data[recordKey]), &stored) != nil
	switch {
	case live.Labels[v1.ClusterLabel] != p.name.Name && !metav1.IsControlledBy(&live, p.cluster):
		return nil, &executor.WaitError{Reason: executor.ReasonNameTaken, Stalled: true,
			Message: "ConfigMap " + live.Name + " is not this cluster's; delete it"}
	case damaged || stored.Format > recordFormat:
		return nil, &executor.WaitError{Reason: reasonDamagedRecord, Stalled: true, Message: "ConfigMap " + live.Name +
			" is damaged, or a newer operator's; upgrade the operator, or delete it, after which only objects that are " +
			"as declared count as ours"}
	}
	read.stored = &live
	// One that a backup tool has restored may be ahead of its SearchConfigs, and must not delete their objects.
	if stored.ClusterUUID == p.cluster.Record.ClusterUUID && metav1.IsControlledBy(&live, p.cluster) {
		read.take(stored)
	}
	return read, nil
}

func (o *ownership) take(stored document) {
	for name, config := range stored.Configs {
		o.deletes[name] = config.Delete
		for kind, objects := range config.Objects {
			for object, kept := range objects {
				kept.Config = name
				o.entries[id{Kind: kind, Name: object}] = kept
			}
		}
	}
}

func (o *ownership) notePolicies(configs []v1.SearchConfig) {
	for i := range configs {
		o.deletes[configs[i].Name] = configs[i].Spec.WhenRemoved == v1.DeleteObjects
	}
}

func (o *ownership) encode(uuid string) string {
	stored := document{Format: recordFormat, ClusterUUID: uuid, Configs: map[string]storedConfig{}}
	for object, kept := range o.entries {
		if _, listed := stored.Configs[kept.Config]; !listed {
			stored.Configs[kept.Config] = storedConfig{o.deletes[kept.Config], map[searchconfig.Kind]map[string]entry{}}
		}
		objects := stored.Configs[kept.Config].Objects
		if objects[object.Kind] == nil {
			objects[object.Kind] = map[string]entry{}
		}
		objects[object.Kind][object.Name] = kept
	}
	data, _ := json.Marshal(stored) // it holds only text
	return string(data)
}

// save writes the record if it has changed, and deletes one that has become empty.
func (p *pass) save(ctx context.Context) error {
	stored := p.record.stored
	if len(p.record.entries) == 0 {
		if p.record.stored = nil; stored == nil {
			return nil
		}
		return executor.Describe("delete", stored,
			p.Client.Delete(ctx, stored, client.Preconditions{UID: &stored.UID, ResourceVersion: &stored.ResourceVersion}))
	}
	desired := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: p.recordKey().Name}}
	if stored != nil {
		desired = stored.DeepCopy()
	}
	desired.Data = map[string]string{recordKey: p.record.encode(p.cluster.Record.ClusterUUID)}
	model.OwnerOf(p.cluster.SearchCluster).Own(desired)
	var err error
	if stored == nil {
		err = executor.Describe("create", desired, p.Client.Create(ctx, desired))
	} else if !equality.Semantic.DeepEqual(stored, desired) {
		err = executor.Describe("update", desired, p.Executor(p.cluster).Patch(ctx, stored, desired))
	}
	if err == nil {
		p.record.stored = desired
	}
	return err
}
