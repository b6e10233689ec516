package record

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const borrowedAnnotation = names.Prefix + "borrowed"

// Borrowed reports whether somebody else made the PVC and did not hand it over by label. It is never ours to delete.
func Borrowed(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc.Annotations[borrowedAnnotation] == "true"
}

// ReplaceBorrowed is the command that hands a borrowed PVC over and asks for a new volume. Unlike deleting the PVC,
// that passes the gates.
func ReplaceBorrowed(namespace, pvc string) string {
	return fmt.Sprintf("kubectl -n %s annotate pvc %s --overwrite %s- %s=true",
		namespace, pvc, borrowedAnnotation, v1.ReplaceAnnotation)
}

// MarkBorrowed has to come in the same write as our label, which hides who made the PVC.
func MarkBorrowed(pvc *corev1.PersistentVolumeClaim) {
	metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, borrowedAnnotation, "true")
}
