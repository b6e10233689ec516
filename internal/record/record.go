// Package record holds what cannot be observed again. Status can vanish, so these live on the
// PVCs and in a ConfigMap. Every later release has to read them.
package record

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	recordKey = "record.json"
	format    = 1
)

// Record is what the controller keeps for one cluster.
type Record struct {
	// LastGoodSpec is the latest spec that passed the rules. It is what the controller maintains.
	LastGoodSpec *v1.SearchClusterSpec `json:"lastGoodSpec,omitempty"`
	// ClusterUUID is set once the cluster has formed. PVCs have it too, but not every node has a PVC.
	ClusterUUID string `json:"clusterUUID,omitempty"`
	// Survived means that the cluster answered while v1.BootstrapAgainAnnotation gave it up, which disarms that.
	Survived bool `json:"survived,omitempty"`
	// Restart is the latest restart request, kept so that removing the annotation restarts nothing.
	Restart string `json:"restart,omitempty"`
	// Settings is the transient engine settings that we change, each written before its change.
	Settings map[string]SettingChange `json:"settings,omitempty"`
	// ClusterSettings is the persistent settings that are ours, each written before it is set. The value is a hash of
	// what the engine was last seen to have from us, if anything.
	ClusterSettings map[string]string `json:"clusterSettings,omitempty"`
	// Repositories is the snapshot repositories that are ours, each written before it is registered.
	// The value is a hash of the definition that every node has tried, if there is one.
	Repositories map[string]string `json:"repositories,omitempty"`
	// UpgradeSnapshot only informs: no gate rests on it.
	UpgradeSnapshot *v1.TakenSnapshot `json:"upgradeSnapshot,omitempty"`
	Restore         Restore           `json:"restore,omitzero"`
	// AllocationRetries is the retries of allocations that keep failing, each written before it is sent.
	AllocationRetries Retries `json:"allocationRetries,omitzero"`
	// RolloutFrom is, while a canary is in use, the revision that each node set had before the change.
	RolloutFrom map[string]string `json:"rolloutFrom,omitempty"`
	// HungRestarts is, by node, the latest restart for not answering. It is written before the pod is deleted.
	HungRestarts map[string]PodRestart `json:"hungRestarts,omitempty"`
	// HostAwarenessOff identifies the placement of data pods under which spreading over hosts left a copy no place.
	HostAwarenessOff string `json:"hostAwarenessOff,omitempty"`
	// Hibernated is set before the first pod is stopped, and until the engine answers again.
	Hibernated bool `json:"hibernated,omitempty"`
}

// PodRestart says which pod was deleted, and when.
type PodRestart struct {
	UID types.UID   `json:"uid"`
	At  metav1.Time `json:"at"`
}

// Retries is how often something has been tried again, and when last.
type Retries struct {
	Count int         `json:"count"`
	Last  metav1.Time `json:"last"`
}

// SettingChange is our hold on one engine setting.
type SettingChange struct {
	// Earlier is the value to put back; nil means unset.
	Earlier *string     `json:"earlier"`
	Since   metav1.Time `json:"since"`
	// Evicted means that the change is for a node that somebody else has stopped.
	Evicted bool `json:"evicted,omitempty"`
}

type document struct {
	Format int `json:"format"`
	Record
}

// Read decodes a record. No ConfigMap is an empty record.
func Read(configMap *corev1.ConfigMap) (Record, error) {
	if configMap == nil {
		return Record{}, nil
	}
	var stored document
	if err := json.Unmarshal([]byte(configMap.Data[recordKey]), &stored); err != nil {
		return Record{}, fmt.Errorf("the record in ConfigMap %s is damaged (%w); delete the ConfigMap, and it is rebuilt "+
			"from the spec and the PVCs", configMap.Name, err)
	}
	if stored.Format > format {
		return Record{}, fmt.Errorf("the record in ConfigMap %s was written by a newer operator; upgrade the operator",
			configMap.Name)
	}
	return stored.Record, nil
}

// Data encodes the record as a ConfigMap's data.
func (r Record) Data() (map[string]string, error) {
	data, err := json.Marshal(document{Format: format, Record: r})
	return map[string]string{recordKey: string(data)}, err
}

// Clone returns a record whose maps can be changed without changing r's.
func (r Record) Clone() Record {
	settings := map[string]SettingChange{}
	maps.Copy(settings, r.Settings)
	repositories := map[string]string{}
	maps.Copy(repositories, r.Repositories)
	r.Settings, r.Repositories = settings, repositories
	return r
}
