package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestProvisionerCreatesOneVolumeReservedForThePVC(t *testing.T) {
	pvc, class := pendingPVC(), standardClass()
	class.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain)
	cluster := clusterWith(pvc, class)
	subject := provisioner{client: cluster, disks: &fakeDisks{}}

	require.NoError(t, pass(t, subject, pvc))
	require.NoError(t, pass(t, subject, pvc))

	volumes := volumesIn(t, cluster)
	require.Len(t, volumes, 1)
	spec := volumes[0].Spec
	assert.Equal(t, &corev1.ObjectReference{Namespace: "default", Name: "data", UID: "1"}, spec.ClaimRef)
	assert.Equal(t, gibibyte, spec.Capacity.Storage().Value())
	assert.Equal(t, "standard", spec.StorageClassName)
	assert.Equal(t, corev1.PersistentVolumeReclaimRetain, spec.PersistentVolumeReclaimPolicy)
	assert.Equal(t, "/disks/pvc-1", spec.Local.Path)
	assert.Equal(t, corev1.NodeSelectorOpExists,
		spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Operator)
}

func TestAVolumeIsBoundToTheNodeThatTheSchedulerSelected(t *testing.T) {
	pvc := pendingPVC()
	pvc.Annotations[selectedNodeAnnotation] = "worker"
	cluster := clusterWith(pvc, standardClass())

	require.NoError(t, pass(t, provisioner{client: cluster, disks: &fakeDisks{}}, pvc))

	hosts := volumesIn(t, cluster)[0].Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0]
	assert.Equal(t, []string{"worker"}, hosts.Values)
}

func TestProvisionerCreatesNoVolume(t *testing.T) {
	type pvc = corev1.PersistentVolumeClaim
	tests := map[string]struct {
		change    func(*pvc)
		wantError string
	}{
		"for another driver's PVC": {change: func(c *pvc) { c.Annotations[provisionerAnnotation] = "other" }},
		"for a PVC that has one":   {change: func(c *pvc) { c.Spec.VolumeName = "existing" }},
		"for a deleted PVC": {change: func(c *pvc) {
			c.DeletionTimestamp, c.Finalizers = new(metav1.Now()), []string{"kubernetes.io/pvc-protection"}
		}},
		"for a block device": {
			change:    func(c *pvc) { c.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
			wantError: "only empty file system volumes",
		},
		"for a clone": {
			change:    func(c *pvc) { c.Spec.DataSourceRef = &corev1.TypedObjectReference{Name: "original"} },
			wantError: "only empty file system volumes",
		},
		"without its class": {
			change:    func(c *pvc) { c.Spec.StorageClassName = new("missing") },
			wantError: "read the storage class",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			pvc := pendingPVC()
			test.change(pvc)
			cluster := clusterWith(pvc, standardClass())

			err := pass(t, provisioner{client: cluster, disks: &fakeDisks{}}, pvc)

			if test.wantError == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, test.wantError)
			}
			assert.Empty(t, volumesIn(t, cluster))
		})
	}
}
