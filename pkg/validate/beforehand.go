package validate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func madeBeforehand(e *edit) {
	unlabelled, unrecorded := sets.New(e.facts.UnlabelledClaims...), sets.New[string]()
	for _, pvc := range e.lastingPVCs() {
		if recorded := record.OfPVC(pvc); pvc.Spec.VolumeName != "" && recorded == (record.PVC{}) {
			unrecorded.Insert(pvc.Name)
		}
	}
	const unchecked = "a node will start on whatever it holds, and its engine, version and roles cannot be checked"
	for _, set := range e.sets {
		if pvcs := e.newNodesPVCs(set, unlabelled); pvcs != "" {
			e.warn(set.path.Child("storage"), "%s exists, and this cluster did not make it: "+unchecked+
				". The operator never deletes it. If it is another program's, give the node set another name", pvcs)
		}
		if pvcs := e.newNodesPVCs(set, unrecorded); pvcs != "" {
			e.warn(set.path.Child("storage"), "%s has this cluster's label, but no record of a node: "+unchecked+
				". For an empty volume, delete it first", pvcs)
		}
	}
	e.warnOfSecrets()
}

// newNodesPVCs names the PVCs, among the given ones, that a set's new nodes will use.
func (e *edit) newNodesPVCs(set *nodeSet, among sets.Set[string]) string {
	if set.Storage.Ephemeral || among.Len() == 0 {
		return ""
	}
	first := 0
	if set.before != nil {
		first = int(set.before.Count)
	}
	var pvcs []string
	for ordinal := first; ordinal < int(set.Count); ordinal++ {
		if pvc := names.PVC(set.NodeSet, names.Pod(e.cluster.Name, set.Name, ordinal)); among.Has(pvc) {
			pvcs = append(pvcs, pvc)
		}
	}
	switch len(pvcs) {
	case 0:
		return ""
	case 1:
		return "PVC " + pvcs[0]
	}
	return fmt.Sprintf("PVC %s (like %d more)", pvcs[0], len(pvcs)-1)
}

// warnOfSecrets knows only that a Secret exists, since the webhook may not read one.
func (e *edit) warnOfSecrets() {
	// With its CA there, the cluster has been here before, and the others were retained along with that.
	if slices.Contains(e.facts.ExistingSecrets, names.AuthoritySecret(e.cluster.Name)) {
		return
	}
	ownerLabel := v1.ClusterLabel + "=" + e.cluster.Name
	for _, secret := range e.facts.ExistingSecrets {
		if secret == names.AdminSecret(e.cluster.Name) {
			e.warn(field.NewPath("metadata", "name"),
				"Secret %s exists, and its key password becomes the superuser's. Unless it has "+
					"the label %s it is never changed or deleted, and the cluster waits for that key. If it is another "+
					"program's, give the cluster another name", secret, ownerLabel)
			continue
		}
		e.warn(field.NewPath("metadata", "name"),
			"Secret %s exists, and the cluster waits for its name; delete it, give the "+
				"cluster another name, or label it %s to have it overwritten", secret, ownerLabel)
	}
}
