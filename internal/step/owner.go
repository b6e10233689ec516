package step

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Owner is a resource that owns objects in its namespace.
type Owner struct {
	Namespace string
	// Labels go on all that it owns.
	Labels    map[string]string
	Reference metav1.OwnerReference
}

// Owns reports whether Own would leave an object as it is.
func (o Owner) Owns(object client.Object) bool {
	for key, value := range o.Labels {
		if object.GetLabels()[key] != value {
			return false
		}
	}
	return metav1.GetControllerOfNoCopy(object) != nil
}

// Own marks an object as the owner's. It also adopts one that a deletion orphaned.
func (o Owner) Own(object client.Object) {
	object.SetNamespace(o.Namespace)
	object.SetLabels(With(object.GetLabels(), o.Labels))
	if metav1.GetControllerOfNoCopy(object) == nil {
		object.SetOwnerReferences(append(object.GetOwnerReferences(), *o.Reference.DeepCopy()))
	}
}

// Ensure returns the action, if any, that makes an owned object exist as shape leaves it. live is nil if it does not
// exist. shape sets only our own fields, so what the API server or others have added is no difference.
func Ensure[T any, P objectPointer[T]](owner Owner, live P, name string, shape func(P)) []Action {
	desired := P(new(T))
	if live != nil {
		desired = live.DeepCopyObject().(P)
	}
	desired.SetName(name)
	shape(desired)
	owner.Own(desired)
	switch {
	case live == nil:
		return []Action{Create{desired}}
	case same(live, desired):
		return nil
	}
	return []Action{Patch{From: live, To: desired}}
}

type objectPointer[T any] interface {
	*T
	client.Object
}

func same(a, b client.Object) bool {
	// The first comparison is several times cheaper, and nearly always enough.
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}

// With adds entries to a map, which may be nil.
func With(base, entries map[string]string) map[string]string {
	if base == nil {
		base = make(map[string]string, len(entries))
	}
	maps.Copy(base, entries)
	return base
}

// Find returns the object with a name, or nil.
func Find[T any, P interface {
	*T
	GetName() string
}](objects []T, name string) *T {
	for i := range objects {
		if P(&objects[i]).GetName() == name {
			return &objects[i]
		}
	}
	return nil
}
