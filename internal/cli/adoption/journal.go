package adoption

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	journalLabel  = names.Prefix + "adoption"
	journalKey    = "journal.json.gz"
	journalFormat = 1
)

func journalName(cluster string) string { return cluster + "-adoption" }

// journal is all that a later run needs, to go on or to go back. A later release has to read it, so its JSON stays.
type journal struct {
	Format int `json:"format"`
	// Cluster is what is created.
	Cluster *v1.SearchCluster `json:"cluster"`
	UUID    string            `json:"uuid"`
	Zen     bool              `json:"zen,omitempty"`
	Door    door              `json:"door"`
	Owner   owner             `json:"owner,omitzero"`
	Nodes   []node            `json:"nodes"`

	// StatefulSets, Services and Aside are the old objects as they were. The Services are handed over, and the
	// objects in Aside are deleted, since they have names that the new cluster needs or would block its evictions.
	StatefulSets []appsv1.StatefulSet        `json:"statefulSets"`
	Services     []corev1.Service            `json:"services,omitempty"`
	Aside        []unstructured.Unstructured `json:"aside,omitempty"`
	// Allocation is the persistent value of engine.AllocationSetting.
	Allocation *string `json:"allocation,omitempty"`

	Snapshot        engine.SnapshotRef `json:"snapshot,omitzero"`
	DemoUsers       []string           `json:"demoUsers,omitempty"`
	RemoveDemoUsers bool               `json:"removeDemoUsers,omitempty"`

	Done []string `json:"done,omitempty"`
	// Stopping is written before the first old node is stopped, and Undoing before the first step back.
	Stopping bool `json:"stopping,omitempty"`
	Undoing  bool `json:"undoing,omitempty"`
	// Indices is as they were just before the stop.
	Indices map[string]indexState `json:"indices,omitempty"`
	Proof   Proof                 `json:"proof,omitzero"`
}

// node is an old pod, and what becomes of it.
type node struct {
	Pod  string `json:"pod"`
	Host string `json:"host"`
	// StatefulSet is the old one, and Set the node set.
	StatefulSet string `json:"statefulSet"`
	Set         string `json:"set"`
	// PVC and Volume hold its data, and are empty for a node that has none. NewPVC is another name if the
	// volume has to be bound again.
	PVC    string `json:"pvc,omitempty"`
	NewPVC string `json:"newPVC,omitempty"`
	Volume string `json:"volume,omitempty"`
	// OtherPVCs are kept safe too.
	OtherPVCs []string `json:"otherPVCs,omitempty"`
	Plugins   []string `json:"plugins,omitempty"`
}

func (n node) hasPVC(name string) bool { return name == n.PVC || name == n.NewPVC }

func (j *journal) release() engine.Release {
	release, _ := engine.Lookup(j.Cluster.Spec.Engine, j.Cluster.Spec.Version) // it was found when this was written
	return release
}

// Name is the new SearchCluster's.
func (j *journal) Name() string { return j.Cluster.Name }

func (j *journal) concerns(target Target) bool {
	if target.isStatefulSet() {
		return slices.ContainsFunc(j.StatefulSets, func(set appsv1.StatefulSet) bool { return set.Name == target.Name })
	}
	return strings.EqualFold(j.Owner.Kind, target.Kind) && j.Owner.Name == target.Name
}

// Resume finds the adoption of a target that has begun. It returns nil if there is none.
func Resume(ctx context.Context, world World, target Target) (*Adoption, error) {
	var secrets corev1.SecretList
	if err := world.API.List(ctx, &secrets, client.HasLabels{journalLabel}); err != nil {
		return nil, err
	}
	for i := range secrets.Items {
		secret, read := &secrets.Items[i], &journal{}
		unpacked, err := gzip.NewReader(bytes.NewReader(secret.Data[journalKey]))
		if err == nil {
			err = json.NewDecoder(unpacked).Decode(read)
		}
		if err != nil || read.Format != journalFormat || read.Cluster == nil {
			return nil, refuse("the Secret %s is damaged, or was written by a newer plugin; use that plugin, or delete "+
				"the Secret if its adoption has ended", secret.Name)
		}
		if read.concerns(target) {
			return &Adoption{World: world, journal: read, secret: secret}, nil
		}
	}
	return nil, nil
}

// save fails if somebody else has written the journal, so that two runs cannot work against each other.
func (a *Adoption) save(ctx context.Context) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if err := cmp.Or(json.NewEncoder(writer).Encode(a.journal), writer.Close()); err != nil {
		return Refusal{err}
	}
	if packed.Len() > corev1.MaxSecretSize {
		return refuse("the old objects and the list of indices do not fit into one Secret")
	}
	next := cmp.Or(a.secret, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Name: journalName(a.Name()), Labels: map[string]string{journalLabel: a.Name()},
	}}).DeepCopy()
	next.Data = map[string][]byte{journalKey: packed.Bytes()}
	var err error
	if a.secret == nil {
		err = a.API.Create(ctx, next)
	} else {
		err = a.API.Update(ctx, next)
	}
	switch {
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		return Refusal{fmt.Errorf("the Secret %s was changed, perhaps by another run; once that has ended, "+
			"run this again: %w", next.Name, err)}
	case err == nil:
		a.secret = next
	}
	return err
}

// journalOwns is a reference by which an object lasts for as long as there is a way back.
func (a *Adoption) journalOwns() metav1.OwnerReference {
	uid := types.UID("dry-run")
	if a.secret != nil {
		uid = a.secret.UID
	}
	return metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Name: journalName(a.Name()), UID: uid}
}

// forget strips what the API server gave an object, so that it can be created again.
func forget(object client.Object) {
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetCreationTimestamp(metav1.Time{})
	object.SetManagedFields(nil)
}
