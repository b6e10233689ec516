package record

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	restoringAnnotation = names.Prefix + "restoring-from"
	restoredAnnotation  = names.Prefix + "restored-from"
)

// Restore is how far the restore of a new cluster has come. PVCs have it too, since they outlive the record.
type Restore struct {
	// Source is repository/snapshot. It is set once the cluster was seen empty, before the engine is asked.
	Source string `json:"source"`
	// Done means that every shard was seen restored.
	Done bool `json:"done,omitempty"`
}

// RestoreOf reads a PVC's mark. A nil PVC has none.
func RestoreOf(pvc *corev1.PersistentVolumeClaim) Restore {
	switch {
	case pvc == nil:
		return Restore{}
	case pvc.Annotations[restoredAnnotation] != "":
		return Restore{Source: pvc.Annotations[restoredAnnotation], Done: true}
	}
	return Restore{Source: pvc.Annotations[restoringAnnotation]}
}

// WriteTo marks a PVC that has annotations.
func (r Restore) WriteTo(pvc *corev1.PersistentVolumeClaim) {
	switch {
	case r.Done:
		delete(pvc.Annotations, restoringAnnotation)
		pvc.Annotations[restoredAnnotation] = r.Source
	case r.Source != "":
		pvc.Annotations[restoringAnnotation] = r.Source
	}
}
