package main

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// binding is a PVC bound to a volume of 1Gi, and that volume's disk.
type binding struct {
	pvc    *corev1.PersistentVolumeClaim
	volume *corev1.PersistentVolume
	disks  *fakeDisks
}

func newBinding() binding {
	pvc, disks := pendingPVC(), &fakeDisks{sizes: map[string]int64{"pvc-1": gibibyte}}
	volume := provisioner{disks: disks}.volumeFor(pvc, standardClass())
	volume.Status.Phase = corev1.VolumeBound
	pvc.Spec.VolumeName = volume.Name
	pvc.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: storage("1Gi")}
	return binding{pvc: pvc, volume: volume, disks: disks}
}

// sizes are in GiB, and 0 for what is gone.
type sizes struct{ disk, volume, pvc int64 }

func (b binding) sizesIn(t *testing.T, cluster client.Client) sizes {
	t.Helper()
	var pvc corev1.PersistentVolumeClaim
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(b.pvc), &pvc))
	found := sizes{disk: b.disks.sizes["pvc-1"] / gibibyte, pvc: pvc.Status.Capacity.Storage().Value() / gibibyte}
	for _, volume := range volumesIn(t, cluster) {
		found.volume = volume.Spec.Capacity.Storage().Value() / gibibyte
	}
	return found
}

func TestKeeper(t *testing.T) {
	tests := map[string]struct {
		change func(binding)
		want   sizes
	}{
		"creates a missing disk": {func(b binding) { clear(b.disks.sizes) }, sizes{1, 1, 1}},
		"grows to the request":   {func(b binding) { b.pvc.Spec.Resources.Requests = storage("2Gi") }, sizes{2, 2, 2}},
		"never shrinks":          {func(b binding) { b.pvc.Spec.Resources.Requests = storage("1Mi") }, sizes{1, 1, 1}},
		"finishes an interrupted growth": {func(b binding) {
			b.pvc.Spec.Resources.Requests, b.volume.Spec.Capacity = storage("2Gi"), storage("2Gi")
		}, sizes{2, 2, 2}},
		"ignores a new PVC of the same name": {func(b binding) {
			b.pvc.UID, b.pvc.Spec.Resources.Requests = "2", storage("2Gi")
		}, sizes{1, 1, 1}},
		"removes a released volume": {func(b binding) { b.volume.Status.Phase = corev1.VolumeReleased }, sizes{0, 0, 1}},
		"keeps a retained volume": {func(b binding) {
			b.volume.Status.Phase = corev1.VolumeReleased
			b.volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
		}, sizes{1, 1, 1}},
		"keeps a deleted volume while it is bound": {func(b binding) {
			b.volume.DeletionTimestamp = new(metav1.Now())
		}, sizes{1, 1, 1}},
		"leaves another driver's volume alone": {func(b binding) {
			b.volume.Status.Phase = corev1.VolumeReleased
			b.volume.Annotations[provisionedByAnnotation] = "other"
		}, sizes{1, 1, 1}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			b := newBinding()
			test.change(b)
			cluster := clusterWith(b.pvc, b.volume)

			for range 3 {
				require.NoError(t, pass(t, keeper{client: cluster, disks: b.disks}, b.volume))
			}

			assert.Equal(t, test.want, b.sizesIn(t, cluster))
		})
	}
}

func TestKeeperReportsNothingThatTheDiskRefused(t *testing.T) {
	tests := map[string]func(binding){
		"growth": func(b binding) { b.pvc.Spec.Resources.Requests = storage("2Gi") },
		"removal": func(b binding) {
			b.volume.Status.Phase, b.volume.DeletionTimestamp = corev1.VolumeReleased, new(metav1.Now())
		},
	}
	for name, change := range tests {
		t.Run(name, func(t *testing.T) {
			b := newBinding()
			change(b)
			b.disks.failure = errors.New("refused")
			cluster := clusterWith(b.pvc, b.volume)

			require.ErrorIs(t, pass(t, keeper{client: cluster, disks: b.disks}, b.volume), b.disks.failure)

			assert.Equal(t, sizes{1, 1, 1}, b.sizesIn(t, cluster))
		})
	}
}

func TestAPVCWakesOnlyItsOwnVolume(t *testing.T) {
	assert.Empty(t, volumeOfPVC(t.Context(), pendingPVC()))
	assert.Equal(t, []reconcile.Request{{NamespacedName: client.ObjectKey{Name: "pvc-1"}}},
		volumeOfPVC(t.Context(), newBinding().pvc))
}
