package validate

import (
	"strings"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func supportedVersion(e *edit) {
	if e.releaseErr != nil {
		e.refuse(versionPath, "%v", e.releaseErr)
	}
}

func sameEngine(e *edit) {
	if holder, name := e.otherEngine(); holder != "" {
		e.refuse(specPath.Child("engine"), "%s %s, whose data %s cannot open; "+
			"create a second cluster under another name, and move the data by snapshot or reindex",
			holder, name, e.spec.Engine)
	}
}

// otherEngine says what ties the cluster to another engine than the new spec's, if anything does.
func (e *edit) otherEngine() (holder, name string) {
	if e.before != nil && e.before.Engine != e.spec.Engine {
		return "the cluster runs", string(e.before.Engine)
	}
	for i := range e.facts.Objects.Claims {
		pvc := &e.facts.Objects.Claims[i]
		if ran := record.OfPVC(pvc).Engine; ran != "" && ran != e.spec.Engine {
			return "PVC " + pvc.Name + " was used by", string(ran)
		}
	}
	return "", ""
}

// versionsComparable is false where another rule already refuses the version or the engine.
func (e *edit) versionsComparable() bool {
	holder, _ := e.otherEngine()
	return e.releaseErr == nil && holder == ""
}

// versionBefore is the version of the spec in force; unknown for a new cluster.
func (e *edit) versionBefore() engine.Version {
	if e.before == nil {
		return engine.Version{}
	}
	return engine.VersionOf(e.before.Version)
}

func noDowngrade(e *edit) {
	if !e.versionsComparable() {
		return
	}
	target, history := e.release.Version(), e.history()
	const wayOut = "keep %s or later, or restore a snapshot into a new cluster"
	switch started := history.highest; {
	case target.Before(started.version):
		e.refuse(versionPath,
			"cannot downgrade to %s: %s has already run %s, and a node cannot open data from a newer version; "+wayOut,
			target, started.where, started.version, started.version)
	case target.Before(e.versionBefore()) && !history.complete:
		e.refuse(versionPath, "cannot downgrade to %s: "+
			"nothing proves that %s never ran, and a node cannot open data from a newer version; "+wayOut,
			target, e.versionBefore(), e.versionBefore())
	}
}

// upgradePath goes by the oldest node, so that two quick edits cannot skip a step.
func upgradePath(e *edit) {
	if !e.versionsComparable() {
		return
	}
	history := e.history()
	origins := []start{history.lowest, history.highest}
	for i := range e.facts.Objects.Pods {
		// A pod that has its image may start at any moment, before the edit can reach it.
		pod := &e.facts.Objects.Pods[i]
		trouble := podstate.TroubleOf(pod)
		if !podstate.HasRun(pod) && (trouble == nil || trouble.Reason != podstate.ImagePull) {
			origins = append(origins, start{podtemplate.VersionOf(pod), "pod " + pod.Name})
		}
	}
	if !history.complete {
		origins = append(origins, start{e.versionBefore(), "the cluster"})
	}
	for _, from := range origins {
		if from.version.Known() && from.version.Before(e.release.Version()) && !e.release.Reaches(from.version) {
			wayOut := e.release.Route(from.version)
			if strings.HasPrefix(from.where, "PVC ") && e.release.Reaches(history.highest.version) {
				wayOut = "the other nodes are past that, so if it is left over from a removed node, delete it"
			}
			e.refuse(versionPath, "%s is on %s, which cannot be upgraded straight to %s; %s",
				from.where, from.version, e.release.Version(), wayOut).
				about(e.spec.Version, from.where)
			return
		}
	}
	if from := e.versionBefore(); e.release.Predates(from) {
		e.warn(versionPath, "%s came out before %s, and the vendor does not support such an upgrade; choose a later release",
			e.release.Version(), from)
	}
}

// upgradeUnderWay reports whether some node has yet to reach the version in force.
func (e *edit) upgradeUnderWay() bool {
	lowest := e.history().lowest.version
	if !lowest.Known() {
		lowest = engine.VersionOf(e.cluster.Status.Version)
	}
	return lowest.Known() && lowest.Before(e.versionBefore())
}
