package credentials

import (
	"bytes"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

const (
	// changedAnnotation holds the time at which we last changed a Secret's data.
	changedAnnotation = names.Prefix + "changed"
	// deleteWithAnnotation takes the place of an owner reference on Secrets that people copy, whose
	// copies the garbage collector would delete. It holds a deletionMark.
	deleteWithAnnotation = names.Prefix + "delete-with"
)

// retention is what happens to a Secret when its cluster is deleted.
type retention bool

const (
	// retained Secrets are kept as long as the PVCs, whose data they open.
	retained retention = true
	owned    retention = false
)

// stored is the data of one of our Secrets; nil if there is none.
func (p *preparer) stored(name string) map[string][]byte {
	if secret := p.Secret(name); secret != nil {
		return secret.Data
	}
	return nil
}

// unchangedFor is 0 for a Secret that is missing, or that has lost its record.
func (p *preparer) unchangedFor(name string) time.Duration {
	if secret := p.Secret(name); secret != nil {
		if changed, err := time.Parse(time.RFC3339, secret.Annotations[changedAnnotation]); err == nil {
			return p.Now.Sub(changed)
		}
	}
	return 0
}

// ensure returns the action, if any, that makes a Secret of ours hold exactly this data.
func (p *preparer) ensure(name string, kept retention, data map[string][]byte) []step.Action {
	live := p.Secret(name)
	desired := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: p.Cluster.Namespace, Name: name}}
	if live != nil {
		desired = live.DeepCopy()
	}
	desired.Labels = labels.Merge(desired.Labels, labels.Set{v1.ClusterLabel: p.Cluster.Name})
	changed := !maps.EqualFunc(desired.Data, data, bytes.Equal)
	// The admin's Secret is the user's to edit, so nothing is counted from its changes.
	if name != names.AdminSecret(p.Cluster.Name) && (changed || desired.Annotations[changedAnnotation] == "") {
		metav1.SetMetaDataAnnotation(&desired.ObjectMeta, changedAnnotation, p.Now.UTC().Format(time.RFC3339))
	}
	desired.Data = data
	delete(desired.Annotations, deleteWithAnnotation)
	if kept == owned {
		p.own(desired)
	} else if model.DeletesData(p.Spec, p.Cluster) {
		mark := deletionMark(desired, client.ObjectKeyFromObject(p.Cluster))
		metav1.SetMetaDataAnnotation(&desired.ObjectMeta, deleteWithAnnotation, mark)
	}
	switch {
	case live == nil:
		return []step.Action{step.Create{Object: desired}}
	case changed || !maps.Equal(live.Labels, desired.Labels) || !maps.Equal(live.Annotations, desired.Annotations) ||
		len(live.OwnerReferences) != len(desired.OwnerReferences):
		return []step.Action{step.Patch{From: live, To: desired}}
	}
	return nil
}

// own adds no controller's reference, since cert-manager may want that for itself.
func (p *preparer) own(object metav1.Object) {
	if !p.owns(object) {
		object.SetOwnerReferences(append(object.GetOwnerReferences(),
			metav1.OwnerReference{
				APIVersion: v1.GroupVersion.String(), Kind: v1.Kind, Name: p.Cluster.Name, UID: p.Cluster.UID,
			}))
	}
}

func (p *preparer) owns(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.UID == p.Cluster.UID
	})
}

// ours also holds for what a backup tool has restored: that has the label, and no owner or our predecessor.
func (p *preparer) ours(object metav1.Object) bool {
	anothers := slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind != v1.Kind || owner.Name != p.Cluster.Name
	})
	return p.owns(object) || object.GetLabels()[v1.ClusterLabel] == p.Cluster.Name && !anothers
}

// adopt makes a labelled Secret go with the cluster, and leaves its data as it is.
func (p *preparer) adopt(secret *corev1.Secret) {
	if !p.owns(secret) {
		adopted := secret.DeepCopy()
		p.own(adopted)
		p.add(step.Patch{From: secret, To: adopted})
	}
}

func (p *preparer) add(action step.Action) {
	p.result.Steps = append(p.result.Steps, step.Step{Actions: []step.Action{action}})
}

// removeUnused cleans up after a cluster that was unsecured before it ever ran. Retained Secrets may
// be an earlier cluster's, and stay.
func (p *preparer) removeUnused() {
	if secret := p.Secret(names.NodeSecret(p.Cluster.Name)); secret != nil && p.owns(secret) {
		p.add(step.Delete{Object: secret})
	}
	p.ensureIssuer(nil)
}

// deletionMark has the Secret's own UID, so it is void on one that a backup tool has made again, perhaps ahead of the
// PVCs and the cluster. The cluster's UID would not do: nothing is left to compare it with once the cluster has gone.
func deletionMark(secret *corev1.Secret, cluster types.NamespacedName) string {
	return cluster.String() + "/" + string(secret.UID)
}

// CompleteMark returns a Secret that has just been created with its UID in its mark, or nil if it needs none.
func CompleteMark(created *corev1.Secret, cluster types.NamespacedName) *corev1.Secret {
	if created.Annotations[deleteWithAnnotation] == "" {
		return nil
	}
	marked := created.DeepCopy()
	marked.Annotations[deleteWithAnnotation] = deletionMark(created, cluster)
	return marked
}

// DeletedWith reports whether a Secret is to go once the cluster has. A mark without a UID, as the first release
// wrote it, may be a restored one, and does not count.
func DeletedWith(secret *corev1.Secret, cluster types.NamespacedName) bool {
	return secret.Annotations[deleteWithAnnotation] == deletionMark(secret, cluster)
}
