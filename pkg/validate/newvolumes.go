package validate

import "k8s.io/apimachinery/pkg/util/validation"

const minVolume = 32 * mebibyte

func storageClassName(e *edit) {
	for _, set := range e.sets {
		// The empty name asks for a volume without a class.
		if name := set.Storage.StorageClassName; name != nil && *name != "" && len(validation.IsDNS1123Subdomain(*name)) > 0 {
			e.refuse(set.path.Child("storage", "storageClassName"), "cannot name a storage class, so no PVC could be made; "+
				"use lower-case letters, digits, '-' and '.', as `kubectl get storageclass` shows them")
		}
	}
}

func enoughStorage(e *edit) {
	for _, set := range e.sets {
		if size := set.Storage.Size; size != nil && byteSlip(*size) == "" && size.CmpInt64(minVolume) < 0 {
			e.refuse(set.path.Child("storage", "size"),
				"%s is too little for a node's data; check the unit, and give it 1Gi or more", size).
				about(set.Name).weighing(-size.AsApproximateFloat64())
		}
	}
}
