package validate

import (
	"cmp"
	"fmt"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// retainedIndices checks a new major version against what the PVCs of a deleted cluster say of its indices.
// A failed start leaves no way back, since it counts as having run.
func retainedIndices(e *edit) {
	var latest record.PVC
	for i := range e.facts.Objects.Claims {
		pvc := &e.facts.Objects.Claims[i]
		volume := record.OfPVC(pvc)
		order := volume.IndicesCheckedOn.Compare(latest.IndicesCheckedOn)
		if asksFor(e.spec, pvc) && (order > 0 || order == 0 && volume.OldIndex != "") {
			latest = volume
		}
	}
	ran := e.history().highest.version
	switch {
	case !latest.IndicesCheckedOn.Known() || !e.release.NewMajor(ran):
		e.warn(versionPath, "the indices on the retained volumes cannot be checked, "+
			"and one that is two majors older keeps %s from starting; it is safer to start on the earlier version", e.release)
	case e.release.At(ran).NewMajor(latest.IndicesCheckedOn):
		e.refuse(versionPath, "the indices on the retained volumes were never checked for ones that are too old for %s; "+
			"start on %s, and upgrade once the cluster is Ready", e.release, ran).alwaysNew()
	case latest.OldIndex != "":
		e.refuse(versionPath,
			"%s would not start on the retained volumes, whose index %s was created two major versions earlier; "+
				"start on %s, and reindex or delete it first", e.release, latest.OldIndex, ran).alwaysNew()
	}
}

const oldIndicesRule = "old-indices"

// entersNewMajor reports whether the edit starts an upgrade to the next major version of a cluster that has data.
func (e *edit) entersNewMajor() bool {
	if !e.versionsComparable() || e.before != nil && !e.release.NewMajor(e.versionBefore()) {
		return false
	}
	// The status comes last: it can still show a version that every pod has left.
	running := cmp.Or(e.history().lowest.version, engine.VersionOf(e.cluster.Status.Version))
	if e.facts.Engine != nil && !running.Known() {
		running = e.versionBefore()
	}
	return e.release.NewMajor(running) && e.release.Reaches(running)
}

func oldIndices(e *edit) {
	switch facts := e.facts.Engine; {
	case !e.facts.Live || !e.entersNewMajor():
	case facts == nil && e.before == nil:
		retainedIndices(e)
	case facts == nil:
		e.warn(versionPath, "the indices could not be checked for ones that are too old for %s; "+
			"the controller checks them before it restarts a node", e.release)
	case facts.OldIndexCount > 0:
		list := strings.Join(facts.OldIndices, ", ")
		if more := int(facts.OldIndexCount) - len(facts.OldIndices); more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		e.refuse(versionPath, "%s cannot open indices that were created two major versions earlier, and would not start: "+
			"%s; reindex or delete them first; %s",
			e.release, list, e.release.OldSystemIndexAdvice()).alwaysNew()
	}
}

// Unchecked says what has yet to be checked before the controller may take an admitted spec up, if anything.
// The other live rules are backed by the planner's gates.
func Unchecked(proposed *v1.SearchCluster, facts Facts) string {
	e := proposedEdit(nil, proposed, facts)
	if facts.Engine != nil || e.before == nil || allowedRules(proposed).Has(oldIndicesRule) || !e.entersNewMajor() {
		return ""
	}
	return fmt.Sprintf(
		"spec.version: the upgrade to %s waits until the engine answers, so that its indices can be checked; "+
			"to fix the cluster first, set the version back; to go on unchecked, add %s to the annotation %s",
		e.release.Version(), oldIndicesRule, v1.AllowAnnotation)
}
