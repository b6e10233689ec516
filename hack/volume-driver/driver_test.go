package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const gibibyte = int64(1) << 30

// fakeDisks records each disk's size, and refuses every change while failure is set.
type fakeDisks struct {
	sizes   map[string]int64
	failure error
}

func (d *fakeDisks) Path(name string) string { return "/disks/" + name }

func (d *fakeDisks) Ensure(name string, bytes int64) error {
	if d.failure == nil {
		d.sizes[name] = bytes
	}
	return d.failure
}

func (d *fakeDisks) Remove(name string) error {
	if d.failure == nil {
		delete(d.sizes, name)
	}
	return d.failure
}

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

func standardClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "standard"}, Provisioner: driverName}
}

func pendingPVC() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: "data", UID: "1",
			Annotations: map[string]string{provisionerAnnotation: driverName},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: new("standard"),
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:        corev1.VolumeResourceRequirements{Requests: storage("1Gi")},
		},
	}
}

func clusterWith(objects ...client.Object) client.Client {
	return fake.NewClientBuilder().WithObjects(objects...).Build()
}

func pass(t *testing.T, reconciler reconcile.Reconciler, object client.Object) error {
	_, err := reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
	return err
}

func volumesIn(t *testing.T, cluster client.Client) []corev1.PersistentVolume {
	t.Helper()
	var list corev1.PersistentVolumeList
	require.NoError(t, cluster.List(t.Context(), &list))
	return list.Items
}
