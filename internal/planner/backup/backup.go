// Package backup registers snapshot repositories, takes a snapshot before an upgrade, and restores a new cluster.
// It has the gates that keep a disruption from spoiling a snapshot.
package backup

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// observation answers what can be told before there is a model, since it says what the controller has to read.
type observation input.Observation

func observedBy(c *cluster) *observation { return new(observation(c.Observed())) }

func (o *observation) spec() *v1.SearchClusterSpec { return (*input.Observation)(o).SpecInForce() }

func snapshotsOf(spec *v1.SearchClusterSpec) *v1.Snapshots {
	if spec == nil || spec.Snapshots == nil {
		return &v1.Snapshots{}
	}
	return spec.Snapshots
}

// InUse reports whether the repositories have to be read.
func InUse(o *input.Observation) bool {
	return len(snapshotsOf(o.SpecInForce()).Repositories)+len(o.Record.Repositories) > 0
}

// Restoring reports whether a restore is pending, which needs a fresh inventory.
func Restoring(o *input.Observation) bool {
	return snapshotsOf(o.SpecInForce()).Restore != nil && !o.Record.Restore.Done
}

// Reads lists what else has to be read, once the repositories are known.
func Reads(observed *input.Observation) (reads []step.BackupCall) {
	o := (*observation)(observed)
	inSpec := snapshotsOf(o.spec())
	for i := range inSpec.Repositories {
		if repository := &inSpec.Repositories[i]; o.registered(repository) && !o.verified(repository) {
			reads = append(reads, repositoryCall(step.VerifyRepository, repository.Name))
		}
	}
	read := func(ref engine.SnapshotRef) {
		if repository := inSpec.Repository(ref.Repository); repository != nil && o.registered(repository) {
			reads = append(reads, snapshotCall(step.ReadSnapshot, ref))
		}
	}
	if o.awaitsUpgradeSnapshot() {
		read(o.upgradeSnapshot())
	}
	if Restoring(observed) && o.restoreSource().Name != "" {
		read(o.restoreSource())
	}
	return reads
}

// Searches lists the calls that find out which snapshots there are to read. They come before Reads.
func Searches(observed *input.Observation) []step.BackupCall {
	o := (*observation)(observed)
	if !Restoring(observed) {
		return nil
	}
	source := o.restoreSource()
	repository := snapshotsOf(o.spec()).Repository(source.Repository)
	if source.Name != "" || repository == nil || !o.registered(repository) {
		return nil
	}
	return []step.BackupCall{repositoryCall(step.FindLatestSnapshot, source.Repository)}
}

// Result is what Plan comes to. All but the output is for the cluster's record.
type Result struct {
	*step.Output
	Repositories    map[string]string
	UpgradeSnapshot *v1.TakenSnapshot
	Restore         record.Restore
}

// Status is nil if there is nothing to report.
func (r Result) Status() *v1.SnapshotsStatus {
	reported := v1.SnapshotsStatus{BeforeUpgrade: r.UpgradeSnapshot}
	if r.Restore.Done {
		reported.RestoredFrom = r.Restore.Source
	}
	if reported == (v1.SnapshotsStatus{}) {
		return nil
	}
	return reported.DeepCopy()
}

// writer collects a Result.
type writer struct {
	c *cluster
	o *observation
	Result
}

// Plan keeps the repositories, the snapshot before an upgrade, and the restore.
func Plan(c *cluster, ask *input.Questions) Result {
	stored := c.Record()
	w := &writer{c, observedBy(c), Result{
		Output:       step.NewOutput(decision.ForBackups),
		Repositories: stored.Repositories, UpgradeSnapshot: stored.UpgradeSnapshot, Restore: recallRestore(c, stored.Restore),
	}}
	if c.OurEngineAnswers() {
		w.ensureRepositories()
		w.expireUpgradeSnapshot()
		w.ensureUpgradeSnapshot()
		w.ensureRestore(ask)
	}
	return w.Result
}

// attempt adds a write, unless it is resting after its failures.
func (w *writer) attempt(write step.BackupWrite, event, format string, arguments ...any) {
	if w.o.Backups.Failures[write.BackupCall].Due(w.o.Now) {
		w.Announce(step.Confirmed(write), event, format, arguments...)
	}
}

// failed returns a wait if a call has failed. The format's last verb takes the cause.
func (o *observation) failed(call step.BackupCall, name, format string, arguments ...any) *step.Wait {
	failure, failed := o.Backups.Failures[call]
	if !failed {
		return nil
	}
	return step.StalledIf(input.Persists(failure), step.Waiting(name, format, append(arguments, failure.Message)...))
}

func snapshotCall(verb step.BackupVerb, ref engine.SnapshotRef) step.BackupCall {
	return step.BackupCall{Verb: verb, SnapshotRef: ref}
}

func repositoryCall(verb step.BackupVerb, name string) step.BackupCall {
	return snapshotCall(verb, engine.SnapshotRef{Repository: name})
}
