package kube

import (
	"errors"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func resourceOf(object client.Object) schema.GroupResource {
	return schema.GroupResource{Resource: reflect.TypeOf(object).Elem().Name()}
}

func field(object client.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func shallowCopy(object client.Object) client.Object {
	copied := reflect.New(reflect.TypeOf(object).Elem())
	copied.Elem().Set(reflect.ValueOf(object).Elem())
	return copied.Interface().(client.Object)
}

// setDefaults stands for the API server's defaults, which make a stored object differ from the written one.
func setDefaults(object client.Object) {
	switch object := object.(type) {
	case *appsv1.StatefulSet:
		object.Spec.Template.Spec.DNSPolicy = corev1.DNSClusterFirst
		if object.Spec.PersistentVolumeClaimRetentionPolicy == nil {
			const retain = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
			object.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
				WhenDeleted: retain, WhenScaled: retain,
			}
		}
		for i := range object.Spec.VolumeClaimTemplates {
			object.Spec.VolumeClaimTemplates[i].Spec.VolumeMode = new(corev1.PersistentVolumeFilesystem)
		}
	case *corev1.Service:
		if object.Spec.Type == "" {
			object.Spec.Type = corev1.ServiceTypeClusterIP
		}
	}
}

// Update stores a changed object as the API server would, keeping its status.
func (s *Store) Update(object client.Object) error {
	stored := s.kind(reflect.TypeOf(object)).live.get(object.GetName())
	setDefaults(object)
	if err := s.checkUpdate(stored, object); err != nil {
		return apierrors.NewForbidden(resourceOf(object), object.GetName(), err)
	}
	if status := field(object, "Status"); status.IsValid() {
		status.Set(field(stored, "Status"))
	}
	if !same(SpecOf(object), SpecOf(stored)) {
		object.SetGeneration(stored.GetGeneration() + 1)
	}
	if !reflect.DeepEqual(stored, object) {
		s.Put(object)
	}
	return nil
}

func same(a, b any) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }

func (s *Store) checkUpdate(stored, object client.Object) error {
	switch after := object.(type) {
	case *appsv1.StatefulSet:
		before := stored.(*appsv1.StatefulSet)
		if !same(before.Spec.VolumeClaimTemplates, after.Spec.VolumeClaimTemplates) ||
			!same(before.Spec.Selector, after.Spec.Selector) {
			return errors.New("updates to statefulset spec for these fields are forbidden")
		}
	case *corev1.ConfigMap:
		if before := stored.(*corev1.ConfigMap); ptr.Deref(before.Immutable, false) && !same(before.Data, after.Data) {
			return errors.New("field is immutable when `immutable` is set")
		}
	case *corev1.PersistentVolumeClaim:
		before := stored.(*corev1.PersistentVolumeClaim)
		switch after.Spec.Resources.Requests.Storage().Cmp(*before.Spec.Resources.Requests.Storage()) {
		case -1:
			return errors.New("field can not be less than previous value")
		case 1:
			class := Get[*storagev1.StorageClass](s, ptr.Deref(after.Spec.StorageClassName, ""))
			if class == nil || !ptr.Deref(class.AllowVolumeExpansion, false) {
				return errors.New("the storageclass that provisions the pvc must support resize")
			}
		}
	}
	return nil
}

// Delete begins to delete an object. Pods and PVCs linger until their controllers let them go.
func (s *Store) Delete(object client.Object, orphan bool) {
	_, pod := object.(*corev1.Pod)
	_, pvc := object.(*corev1.PersistentVolumeClaim)
	switch {
	case object.GetDeletionTimestamp() != nil:
	case pod || pvc || orphan:
		marked := shallowCopy(object)
		marked.SetDeletionTimestamp(new(metav1.NewTime(s.Now())))
		if orphan {
			marked.SetFinalizers([]string{metav1.FinalizerOrphanDependents})
		} else if pvc {
			marked.SetFinalizers([]string{"kubernetes.io/pvc-protection"})
		}
		s.Put(marked)
	default:
		s.Remove(object)
	}
}

// CollectGarbage deletes what has lost its owner, and frees what an owner leaves as orphans.
func (s *Store) CollectGarbage(happens func() bool) {
	objects := s.Objects()
	owners := make(map[types.UID]client.Object, len(objects))
	for _, object := range objects {
		owners[object.GetUID()] = object
	}
	orphaning := func(object client.Object) bool {
		return slices.Contains(object.GetFinalizers(), metav1.FinalizerOrphanDependents)
	}
	needed := map[types.UID]bool{}
	for _, object := range objects {
		references := object.GetOwnerReferences()
		if len(references) == 0 {
			continue
		}
		switch owner := owners[references[0].UID]; {
		case owner == nil && object.GetDeletionTimestamp() == nil && happens():
			s.Delete(object, false)
		case owner != nil && orphaning(owner) && happens():
			freed := shallowCopy(object)
			freed.SetOwnerReferences(nil)
			s.Put(freed)
		default:
			needed[references[0].UID] = true
		}
	}
	for _, object := range objects {
		if orphaning(object) && !needed[object.GetUID()] && happens() {
			s.Remove(object)
		}
	}
}

// SpecOf is an object's spec, or nil if its kind has none.
func SpecOf(object client.Object) any {
	if spec := field(object, "Spec"); spec.IsValid() {
		return spec.Addr().Interface()
	}
	return nil
}
