package step

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// AppliedHashAnnotation is the hash of the fields that were last applied. It shows that a field is no longer wanted,
// which nothing else in the cache does: that holds no managedFields.
const AppliedHashAnnotation = names.Prefix + "applied-hash"

// Apply is a server-side apply, unless Live has changed since it was seen.
type Apply struct {
	Live client.Object
	// Intent has our fields and no others. Those that we set earlier, and that it lacks, are removed.
	Intent client.Object
	// Merged is Live with our fields set.
	Merged client.Object
	// Exclusive names fields of the spec that are ours whole: what others have put there is removed too.
	Exclusive []string
}

func (Apply) isAction() {}

// ApplyOwned is Ensure by server-side apply.
func ApplyOwned[T any, P objectPointer[T]](
	owner Owner, live P, name string, shape func(P), exclusive ...string,
) []Action {
	// An object can have only one controller. That of a deleted namesake stays, for the garbage collector.
	if live != nil && metav1.GetControllerOfNoCopy(live) != nil {
		owner.Reference = *metav1.GetControllerOfNoCopy(live)
	}
	return ApplyShape(live, func(object P) {
		object.SetName(name)
		shape(object)
		owner.Own(object)
	}, exclusive...)
}

// ApplyShape returns the action, if any, that gives an object the fields that shape sets. live is nil if it does not
// exist. shape runs on an empty object, and on a copy of live to find drift. What it overwrites in the spec beyond
// its own values has to be in exclusive, or the apply would leave it and be planned again.
func ApplyShape[T any, P objectPointer[T]](live P, shape func(P), exclusive ...string) []Action {
	intent := P(new(T))
	shape(intent)
	hash := map[string]string{AppliedHashAnnotation: hashOf(intent)}
	intent.SetAnnotations(With(intent.GetAnnotations(), hash))
	if live == nil {
		// An apply would overwrite somebody else's object of this name, which the cache does not show.
		return []Action{Create{intent}}
	}
	merged := live.DeepCopyObject().(P)
	shape(merged)
	merged.SetAnnotations(With(merged.GetAnnotations(), hash))
	if same(live, merged) {
		return nil
	}
	return []Action{Apply{Live: live, Intent: intent, Merged: merged, Exclusive: exclusive}}
}

func hashOf(object client.Object) string {
	encoded, err := json.Marshal(object)
	utilruntime.Must(err) // API types always encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}
