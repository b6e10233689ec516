package adoption

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func (a *Adoption) eachVolume(visit func(node) error) (err error) {
	for _, n := range a.Nodes {
		if n.PVC != "" && err == nil {
			err = visit(n)
		}
	}
	return err
}

// checkVolumes keeps a cluster from being stopped once a PVC has gone. After the stop, a refusal would keep it down.
func (a *Adoption) checkVolumes(ctx context.Context) error {
	if !a.StillServes() {
		return nil
	}
	return a.eachVolume(func(n node) error {
		for _, name := range []string{n.PVC, n.NewPVC} {
			pvc, err := find[corev1.PersistentVolumeClaim](ctx, a.API, name)
			yetToBeMade := pvc == nil && name != n.PVC && !slices.Contains(a.Done, "protect")
			if err != nil {
				return err
			} else if !yetToBeMade && (pvc == nil || pvc.DeletionTimestamp != nil || pvc.Spec.VolumeName != n.Volume) {
				return refuse("PVC %s has been deleted or replaced since this began, and its data was in the volume %s; "+
					"delete no pod, run --undo, and begin again", name, n.Volume)
			}
		}
		return nil
	})
}

// protect leaves nobody who could delete a PVC by accident, and nothing that would delete its volume if somebody did.
func (a *Adoption) protect(ctx context.Context) error {
	if err := a.checkVolumes(ctx); err != nil {
		return err
	}
	// A StatefulSet keeps making itself the owner for as long as its policy says so.
	for i := range a.StatefulSets {
		settled := true
		if err := change(ctx, a.API, a.StatefulSets[i].Name, func(set *appsv1.StatefulSet) {
			const retain = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
			if policy := set.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
				settled = policy.WhenDeleted == retain && policy.WhenScaled == retain &&
					set.Status.ObservedGeneration >= set.Generation
				policy.WhenDeleted, policy.WhenScaled = retain, retain
			}
		}); err != nil || !settled {
			return cmp.Or(err, fmt.Errorf("StatefulSet %s is letting go of its PVCs", a.StatefulSets[i].Name))
		}
	}
	disown := func(pvc *corev1.PersistentVolumeClaim) {
		pvc.OwnerReferences, pvc.Annotations = nil, names.KeptFromArgo(pvc.Annotations)
	}
	var err error
	for _, n := range a.Nodes {
		for _, other := range n.OtherPVCs {
			err = cmp.Or(err, change(ctx, a.API, other, disown))
		}
	}
	return cmp.Or(err, a.eachVolume(func(n node) error {
		return cmp.Or(a.retain(ctx, n), change(ctx, a.API, n.PVC, func(pvc *corev1.PersistentVolumeClaim) {
			if disown(pvc); n.NewPVC == n.PVC && pvc.Spec.VolumeName == n.Volume {
				a.record(pvc, n)
			}
		}), a.makeNewPVC(ctx, n))
	}))
}

func (a *Adoption) retain(ctx context.Context, n node) error {
	return change(ctx, a.API, n.Volume, func(volume *corev1.PersistentVolume) {
		volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
	})
}

// record makes a PVC the new cluster's. With the UUID nothing bootstraps, and with the version no downgrade is
// admitted.
func (a *Adoption) record(pvc *corev1.PersistentVolumeClaim, n node) {
	spec := &a.Cluster.Spec
	pvc.Labels = labels.Merge(pvc.Labels, labels.Set{v1.ClusterLabel: a.Name(), names.NodeSetLabel: n.Set})
	record.PVC{ClusterUUID: a.UUID, Engine: spec.Engine, HighestVersion: a.release().Version(), Zen: a.Zen}.WriteTo(pvc)
	record.MarkRoles(pvc, engine.RolesOf(spec.Engine, spec.NodeSet(n.Set)))
	record.MarkBorrowed(pvc)
	names.MarkClaimTemplate(&pvc.ObjectMeta, names.ClaimTemplate(spec.NodeSet(n.Set)))
}

// makeNewPVC is for a volume whose PVC has another name than the new pod needs. It stays Pending until clear. It is
// made while the old nodes run, since a quota may refuse it.
func (a *Adoption) makeNewPVC(ctx context.Context, n node) error {
	old, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.PVC)
	if old == nil || n.NewPVC == n.PVC || old.Spec.VolumeName != n.Volume {
		return err
	}
	next := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: n.NewPVC}}
	next.Spec = corev1.PersistentVolumeClaimSpec{
		AccessModes: old.Spec.AccessModes, Resources: old.Spec.Resources, VolumeMode: old.Spec.VolumeMode,
		StorageClassName: new(ptr.Deref(old.Spec.StorageClassName, "")), VolumeName: n.Volume,
		VolumeAttributesClassName: old.Spec.VolumeAttributesClassName,
	}
	a.record(next, n)
	if made, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.NewPVC); made != nil || err != nil {
		return err // a quota would refuse it before its name is found to be taken
	}
	return a.API.Create(ctx, next)
}

// ensureNewPVC sees that a PVC that was made again, by us or by hand, has its record too.
func (a *Adoption) ensureNewPVC(ctx context.Context, n node) error {
	if err := a.ensurePVC(ctx, n, n.NewPVC); err != nil {
		return err
	}
	return change(ctx, a.API, n.NewPVC, func(pvc *corev1.PersistentVolumeClaim) {
		if record.OfPVC(pvc).ClusterUUID == "" {
			a.record(pvc, n)
		}
	})
}

// mayHave is false for a volume that has gone to somebody else since, as a local one does once it is released.
func (n node) mayHave(volume *corev1.PersistentVolume, pvc *corev1.PersistentVolumeClaim) bool {
	held := volume.Spec.ClaimRef
	return held == nil || held.Namespace == pvc.Namespace && n.hasPVC(held.Name)
}

// bind gives a node's volume to one of its PVCs, if that asks for it. The other one stays, as Lost.
func bind(ctx context.Context, api client.Client, n node, name string) error {
	pvc, err := find[corev1.PersistentVolumeClaim](ctx, api, name)
	if pvc == nil || pvc.Spec.VolumeName != n.Volume {
		return err
	}
	return cmp.Or(change(ctx, api, n.Volume, func(volume *corev1.PersistentVolume) {
		if held := volume.Spec.ClaimRef; n.mayHave(volume, pvc) && (held == nil || held.UID != pvc.UID) {
			volume.Spec.ClaimRef = &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: pvc.Namespace, Name: pvc.Name, UID: pvc.UID,
			}
		}
	}), change(ctx, api, pvc.Name, func(pvc *corev1.PersistentVolumeClaim) {
		// Any write makes Kubernetes look at the PVC now, and not in fifteen seconds.
		if pvc.Status.Phase != corev1.ClaimBound {
			metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, journalLabel, pvc.ResourceVersion)
		}
	}))
}

// giveVolumeBack leaves the PVC without an owner and its volume retained, which can only do good.
func (a *Adoption) giveVolumeBack(ctx context.Context, n node) error {
	if err := bind(ctx, a.API, n, n.PVC); err != nil {
		return err
	}
	if n.NewPVC != n.PVC {
		next, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.NewPVC)
		if next != nil && next.Spec.VolumeName == n.Volume {
			err = client.IgnoreNotFound(a.API.Delete(ctx, next))
		}
		if err != nil {
			return err
		}
	}
	return change(ctx, a.API, n.PVC, func(pvc *corev1.PersistentVolumeClaim) {
		ours := func(key, _ string) bool { return strings.HasPrefix(key, names.Prefix) }
		maps.DeleteFunc(pvc.Labels, ours)
		maps.DeleteFunc(pvc.Annotations, ours)
	})
}
