package record

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	uuidAnnotation     = names.Prefix + "cluster-uuid"
	engineAnnotation   = names.Prefix + "engine"
	versionAnnotation  = names.Prefix + "highest-version"
	drainedAnnotation  = names.Prefix + "drained"
	removedAnnotation  = names.Prefix + "removed"
	zenAnnotation      = names.Prefix + "no-voting"
	checkedAnnotation  = names.Prefix + "indices-checked-on"
	oldIndexAnnotation = names.Prefix + "old-index"
)

// PVC is what is known about the data on one volume.
type PVC struct {
	// ClusterUUID is set once the volume's node has been seen in the cluster.
	ClusterUUID string
	Engine      v1.Engine
	// HighestVersion is the highest that an engine container has run with on the volume. Joining
	// is not needed: a node rewrites its data before it joins.
	HighestVersion engine.Version
	// Drained means that the node was seen empty as it left.
	Drained bool
	// Removed means that the node left on purpose, drained or not.
	Removed bool
	// Zen means that the cluster has yet to be seen with a voting configuration.
	Zen bool
	// IndicesCheckedOn is the version that the cluster ran when its indices were last looked at, and
	// OldIndex one that the next major version cannot open. They speak for a cluster that was deleted.
	IndicesCheckedOn engine.Version
	OldIndex         string
}

// OfPVC reads a PVC's record. A nil PVC has an empty one.
func OfPVC(pvc *corev1.PersistentVolumeClaim) PVC {
	if pvc == nil {
		return PVC{}
	}
	return PVC{
		ClusterUUID:    pvc.Annotations[uuidAnnotation],
		Engine:         v1.Engine(pvc.Annotations[engineAnnotation]),
		HighestVersion: engine.VersionOf(pvc.Annotations[versionAnnotation]),
		Drained:        pvc.Annotations[drainedAnnotation] == "true",
		Removed:        pvc.Annotations[removedAnnotation] == "true",
		Zen:            pvc.Annotations[zenAnnotation] == "true",

		IndicesCheckedOn: engine.VersionOf(pvc.Annotations[checkedAnnotation]),
		OldIndex:         pvc.Annotations[oldIndexAnnotation],
	}
}

// WriteTo stores the record in a PVC's annotations.
func (c PVC) WriteTo(pvc *corev1.PersistentVolumeClaim) {
	flag := map[bool]string{true: "true"}
	if pvc.Annotations == nil {
		pvc.Annotations = map[string]string{}
	}
	for key, value := range map[string]string{
		uuidAnnotation: c.ClusterUUID, engineAnnotation: string(c.Engine),
		versionAnnotation: c.HighestVersion.String(), drainedAnnotation: flag[c.Drained], removedAnnotation: flag[c.Removed],
		checkedAnnotation: c.IndicesCheckedOn.String(), oldIndexAnnotation: c.OldIndex, zenAnnotation: flag[c.Zen],
	} {
		if value == "" {
			delete(pvc.Annotations, key)
		} else {
			pvc.Annotations[key] = value
		}
	}
}
