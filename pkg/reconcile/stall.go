package reconcile

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/internal/step"
)

// Flux and Helm take Stalled for final failure, so a cause has to last before it is reported as that.
const (
	// defaultGrace outlasts several of the kubelet's attempts to pull an image or to start a container.
	defaultGrace = 2 * time.Minute
	// refusalGrace lets a quota, a policy or a role catch up with an object that has just changed.
	refusalGrace = 30 * time.Second
	// relapseWindow is for how long a cause that was Stalled may be out of sight, and still count as the same.
	relapseWindow = time.Minute
	// relearning is how long a new controller takes to repeat a call, and see it fail again.
	relearning = 15 * time.Second
)

// rememberedFailures are the reasons that rest on a failed call, which a new controller has yet to make.
var rememberedFailures = []string{
	reasonAccountRefused, "RepositoryFailed", "RestoreFailed", "SnapshotTaken", "ClusterSettingsRefused",
}

// graces has the reasons that do not get defaultGrace. Those with none cannot pass by themselves.
var graces = map[string]time.Duration{
	reason.InvalidSpec:               0,
	reason.VersionMismatch:           0,
	"ClusterUUIDChanged":             0,
	"NoDowngrade":                    0,
	"VolumeDeleted":                  0,
	"DamagedRevision":                0,
	"RepositoryNameTaken":            0,
	reasonDamagedRecord:              0,
	executor.ReasonNameTaken:         0,
	reasonInternalError:              0,
	install.StatusSubresourceMissing: 0,

	executor.ReasonWriteRefused: refusalGrace,
	reasonAccountRefused:        refusalGrace,
	"CertificateIssuing":        refusalGrace,
	"PodRefused":                refusalGrace,
	"HostFits":                  refusalGrace,
	"PodAdmitted":               refusalGrace,
	"VolumeGrowing":             refusalGrace,
	"RestoreBlocked":            refusalGrace,
	"RestoreFailed":             refusalGrace,
	"ClusterSettingsRefused":    refusalGrace,
	install.CRDOutdated:         refusalGrace,
	install.PermissionMissing:   refusalGrace,
}

func graceOf(reason string) time.Duration {
	if grace, listed := graces[reason]; listed {
		return grace
	}
	return defaultGrace
}

// stallTimer decides when a wait that needs a person has lasted long enough to be reported as Stalled.
type stallTimer struct {
	// generation is the spec that the rest is about. An edit may be the cure, so it starts the count again.
	generation int64
	startedAt  time.Time
	// latest is the last pass's wait, which has read the same since latestSince.
	latest      cause
	latestSince time.Time
	// needyFrom is since when every pass's wait has needed a person; zero if the last one did not.
	needyFrom time.Time
	// reported is the wait that was last found Stalled, at reportedAt.
	reported   cause
	reportedAt time.Time
}

type cause struct{ reason, message string }

// classify returns the wait as it is to be reported, and how soon it will be Stalled if it is on its way to that.
func (t *stallTimer) classify(now time.Time, cluster *v1.SearchCluster, wait *step.Wait) (*step.Wait, time.Duration) {
	if t.startedAt.IsZero() || t.generation != cluster.Generation || wait == nil {
		*t = stallTimer{generation: cluster.Generation, startedAt: now}
	}
	if wait == nil {
		return nil, 0
	}
	// The condition outlives the controller, so a restart takes no Stalled back.
	if stored := stalledCondition(cluster); stored != nil {
		t.reported, t.reportedAt = cause{stored.Reason, stored.Message}, now
		if t.hides(now, wait, stored.Reason) {
			return &step.Wait{Reason: stored.Reason, Message: stored.Message, Stalled: true}, 0
		}
	}
	current := cause{wait.Reason, step.Clip(wait.Message, step.MaxMessageBytes)}
	if current != t.latest {
		t.latest, t.latestSince = current, now
	}
	switch {
	case !wait.Stalled:
		t.needyFrom = time.Time{}
	case t.needyFrom.IsZero():
		// A wait with a timer of its own has read the same for a while, and that time counts.
		t.needyFrom = t.latestSince
	}

	reported := *wait
	recent := now.Sub(t.reportedAt) <= relapseWindow
	left := graceOf(wait.Reason) - now.Sub(t.needyFrom)
	// A wait's own timer starts again with the controller, so the same words are enough.
	relapse := recent && (current == t.reported || wait.Stalled && current.reason == t.reported.reason)
	reported.Stalled = relapse || wait.Stalled && left <= 0
	if reported.Stalled || !wait.Stalled {
		return &reported, 0
	}
	return &reported, left
}

// hides reports whether a wait says only that the controller cannot tell yet whether the stalled cause is still there.
func (t *stallTimer) hides(now time.Time, wait *step.Wait, stalledReason string) bool {
	relearns := slices.Contains(rememberedFailures, stalledReason) && now.Sub(t.startedAt) < relearning
	return !wait.Stalled && (relearns || wait.Reason == "AfterOutage")
}

// stalledCondition is nil unless the stored status says that the current spec is Stalled.
func stalledCondition(cluster *v1.SearchCluster) *metav1.Condition {
	stalled := meta.FindStatusCondition(cluster.Status.Conditions, v1.ConditionStalled)
	if stalled == nil || stalled.Status != metav1.ConditionTrue || stalled.ObservedGeneration != cluster.Generation {
		return nil
	}
	return stalled
}
