// Package pvctemplate makes a StatefulSet's volume claim template, and tells when the stored one is out of date.
package pvctemplate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// What a StatefulSet's annotations record.
const (
	hashAnnotation = names.Prefix + "claim-hash"
	// ownerAnnotation holds the UID of the SearchCluster that owns the PVCs which it makes, if one does.
	ownerAnnotation = names.Prefix + "pvc-owner"
)

// For is what a new StatefulSet gets, with the annotations that record it. Under whenDeleted: Delete, PVCs
// are born with their owner, so that one made just before the cluster is deleted goes too. The StatefulSet's own
// retention policy would delete them with the StatefulSet, which anybody may delete.
func For(m *model.Model, set *model.NodeSet) (template corev1.PersistentVolumeClaim, annotations map[string]string) {
	template = fromSpec(set)
	annotations = map[string]string{hashAnnotation: hash(&template)}
	if owner := ownerUID(m); owner != "" {
		reference := m.Owner().Reference
		template.OwnerReferences = []metav1.OwnerReference{*reference.DeepCopy()}
		annotations[ownerAnnotation] = owner
	}
	return template, annotations
}

// Outdated looks only at what the user chose, so that new defaults re-create nothing.
func Outdated(m *model.Model, set *model.NodeSet) bool {
	persistent := set.Spec() != nil && !set.Ephemeral() && !set.Spec().Storage.Ephemeral
	if !persistent || m.UUIDChanged() != nil || m.Frozen() != nil {
		return false
	}
	// A policy that rewrites PVC templates would make the stored one differ for ever.
	written := set.StatefulSet().Annotations
	return written[hashAnnotation] != hash(new(fromSpec(set))) || written[ownerAnnotation] != ownerUID(m)
}

func ownerUID(m *model.Model) string {
	if model.DeletesData(m.Spec(), m.Stored()) {
		return string(m.Stored().UID)
	}
	return ""
}

func fromSpec(set *model.NodeSet) corev1.PersistentVolumeClaim {
	template := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: names.DataVolume}}
	template.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	if set.Spec() != nil {
		storage := set.Spec().Storage.DeepCopy()
		// A provisioner may need them from the start.
		template.Labels, template.Annotations = storage.Labels, storage.Annotations
		template.Name, template.Spec.StorageClassName = names.ClaimTemplate(set.Spec()), storage.StorageClassName
		template.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: storage.ClaimSize()}
	} else if left := set.Nodes()[0].PVC(); left != nil {
		template.Spec.StorageClassName, template.Spec.Resources = left.Spec.StorageClassName, *left.Spec.Resources.DeepCopy()
		template.Name = names.ClaimTemplateOf(left)
	} else if pod := set.Nodes()[0].Pod(); pod != nil {
		template.Name = names.ClaimTemplateOf(pod)
	}
	names.MarkClaimTemplate(&template.ObjectMeta, template.Name)
	return template
}

// hash covers what the user has said about a set's PVCs. It must stay the same in every release.
func hash(template *corev1.PersistentVolumeClaim) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q", template.Spec.Resources.Requests.Storage().Value(),
		ptr.Deref(template.Spec.StorageClassName, "-"), template.Labels, template.Annotations))
	return hex.EncodeToString(sum[:5])
}
