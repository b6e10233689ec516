package sim

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// checkPodDeletion checks the deletion of a pod, by what really runs at that moment.
func (w *world) checkPodDeletion(name string) {
	w.checkPermitted("restart " + name)
	w.checkUnprotected(name)
	w.restarts[name]++
	all := w.seats()
	s := w.seat(name, w.specInForce())
	w.mostDown = max(w.mostDown, len(all.downBeside(s))+1)
	if s.set != nil && !w.wasSafe.Has(name) {
		w.checkRestart(s, all)
	}
	if s.frozen() && s.set != nil && !w.wasSafe.Has(name) && !w.dueForRestart(s) && w.formationKnown && !w.cluster().Zen {
		w.checkHungRestart(s, all)
	}
	w.notePacing(s, all)
	if s.dropout() || s.serving() {
		w.stoppedRunning[name] = true
	}
}

func (all seats) downBeside(s seat) seats {
	return all.where(func(other seat) bool {
		return other.name != s.name && other.spec != nil && other.set != nil && !other.serving()
	})
}

// dueForRestart reports whether a new pod would differ from the seat's.
func (w *world) dueForRestart(s seat) bool {
	seen := w.sets[s.set.Name]
	if seen == nil {
		return true
	}
	template, _ := w.templateFor(seen, s.name)
	return revisionOf(template) != revisionOf(s.pod) || awaitsRemount(w.pvc(s.name)) || w.staleCertificates(s) ||
		w.requested(s)
}

func (w *world) checkRestart(s seat, all seats) {
	if s.frozen() && !s.status.Ready {
		return // it serves nobody, whatever the others believe
	}
	if !s.serving() {
		w.checkOutsider(s, all)
		return
	}
	if w.longShutOut(s) {
		w.checkOneAtATime(s, all)
		return
	}
	name := s.name
	down := w.countedAsDown(s, all).where(func(other seat) bool { return !w.leftUnseen.Has(other.name) })
	others := all.where(func(other seat) bool { return other.name != name })
	if !w.dueForRestart(s) {
		w.violate(noNeedless, "%s is restarted, and would come back the same", name)
	}
	if s.spec == nil {
		w.violate(noNeedless, "%s is restarted although it is leaving", name)
	}
	if len(down) >= w.specInForce().ChangeBudget.Unavailable() {
		w.violate(budgetKept, "%s is restarted while %s is down", name, down[0].name)
	}
	if w.admit(&corev1.Pod{Spec: s.set.Spec.Template.Spec}) != nil {
		w.violate(availability, "%s is restarted although its replacement cannot be created", name)
	}
	if !w.fitsSomeHost(memoryOf(&s.set.Spec.Template.Spec)) {
		w.violate(availability, "%s is restarted although no host could take its replacement", name)
	}
	if s.losesData(w) {
		w.checkEmpty(s)
	}
	w.checkPacing(s)
	w.checkOrder(s, others)
	w.checkEngineReady(s)
	w.checkLowerLimit(s, all)
	w.checkIdle(s)
	quorumPauses, shardsPause := w.checkMasters(s, others), w.checkShards(s, others)
	_, published := releaseOf(engineContainer(&s.set.Spec.Template.Spec).Image)
	if (quorumPauses || shardsPause) && !published {
		w.violate(availability, "restarting %s means downtime, and its new image cannot be pulled", name)
	}
}

// checkOneAtATime is all that can be asked of a restart while the engine tells the controller nothing.
func (w *world) checkOneAtATime(s seat, all seats) {
	for _, other := range all {
		stopping := other.pod == nil || other.pod.DeletionTimestamp != nil && !w.hostOf(other.pod).down()
		if other.name != s.name && other.set != nil && w.stoppedRunning[other.name] && stopping {
			w.violate(budgetKept, "%s is restarted while %s is", s.name, other.name)
		}
	}
	if !w.dueForRestart(s) {
		w.violate(noNeedless, "%s is restarted, and would come back the same", s.name)
	}
}

// briefAbsence is how long a running node may be out of the cluster, and still be expected back.
const briefAbsence = time.Minute

// dropout reports whether the pod runs an engine that has been in the cluster, and is not now.
func (s seat) dropout() bool {
	return s.node != nil && !s.node.Joined() && !s.lastJoined.IsZero() && s.pod.DeletionTimestamp == nil
}

func (w *world) checkAbsence(s seat) {
	if absent := w.Since(s.lastJoined); s.dropout() && absent < briefAbsence && !w.strandedWithoutVoting() {
		w.violate(availability, "%s is stopped although it runs, and was in the cluster %s ago", s.name, absent)
	}
}

// strandedWithoutVoting reports whether masters that predate voting elect nobody although they all reach each other.
// They go by the numbers and lists that they started with, so only a restart helps.
func (w *world) strandedWithoutVoting() bool {
	return w.cluster().Zen && w.cluster().Elected == nil && !slices.ContainsFunc(w.engine.Nodes, (*search.Node).CutOff)
}

// returnsAsMissingMaster reports whether the pod's replacement counts towards a majority that Zen1 masters,
// or the initial ones, lack. From outside, a lasting partition and a cluster that formed unseen look the same.
func (w *world) returnsAsMissingMaster(s seat) bool {
	counted := w.cluster().Zen || !w.formationKnown
	return counted && w.cluster().Elected == nil && !s.node.Master && s.set != nil && isMaster(&s.set.Spec.Template)
}

// checkOutsider checks the restart of a pod that is out of the cluster. If it still runs, the network may be at fault.
func (w *world) checkOutsider(s seat, all seats) {
	w.checkAbsence(s)
	if s.dropout() && !s.node.Master && w.cluster().Elected == nil && !w.membersChanged && !w.returnsAsMissingMaster(s) {
		w.violate(availability, "%s still runs, and restarting it does nothing for the missing master", s.name)
	}
	// A replacement that cannot start is as much at risk as the rest, and may be waiting for a fix that they get first.
	stopping := all.where(func(other seat) bool {
		return w.stoppedRunning[other.name] && other.spec != nil && other.set != nil && !other.trouble &&
			other.fatal == nil && !w.writtenOff(other)
	})
	if s.dropout() && len(stopping) >= w.specInForce().ChangeBudget.Unavailable() {
		w.violate(budgetKept, "%s still runs, and is restarted while %s is", s.name, stopping[0].name)
	}
	stumbled := !s.started.IsZero() && s.fatal == nil && s.status.RestartCount == 0 && !s.evicted
	// Kubernetes deletes the pods of a deleted Node by itself.
	if !stumbled || w.hostOf(s.pod).removed() {
		return
	}
	for _, other := range all {
		failing := other.set == s.set && other.fatal != nil && revisionOf(other.pod) == revisionOf(&s.set.Spec.Template)
		if failing && other.trouble && w.Since(other.status.LastTerminationState.Terminated.FinishedAt.Time) > briefAbsence {
			w.violate(availability, "%s could recover as it is, and is given the template that %s fails with",
				s.name, other.name)
		}
	}
}

// checkMasters reports whether stopping the node means planned downtime.
func (w *world) checkMasters(s seat, others seats) (downtime bool) {
	if !s.node.Master {
		return false
	}
	masters := others.where(seat.master)
	for _, other := range masters {
		if !other.serving() && (other.spec != nil && other.set != nil || other.node.Joined()) {
			w.violate(oneMaster, "master %s is stopped while master %s is away", s.name, other.name)
		}
	}
	heirs := masters.where(func(other seat) bool {
		// A master that is itself to give up the role is no heir to one that stays.
		return other.serving() && !other.node.VotingOnly && (other.masterInSpec() || !s.masterInSpec())
	})
	if w.cluster().Quorum(others.serves) {
		return false
	}
	// Without voting, one of two masters that both stay cannot hand its part to the other.
	if len(heirs) > 0 && (!w.cluster().Zen || len(masters) > 1 || !s.masterInSpec()) {
		w.violate(quorumKept, "stopping %s costs the quorum of %v, though %s could have taken over",
			s.name, w.cluster().Voters, heirs[0].name)
	}
	return true
}

// checkShards reports whether restarting the node means planned downtime.
func (w *world) checkShards(s seat, others seats) (downtime bool) {
	for shard := range w.cluster().Shards {
		w.checkShardSettled(s, shard)
		if holdsLastActiveCopy(s, others, shard) {
			downtime = true
			if w.specInForce().Rollout.MoveSoleCopies && len(shard.Copies) == 1 {
				w.violate(availability, "%s is restarted before the only copy of %s has moved", s.name, shard.Index.Name)
			}
			w.checkNoReplicaHasPlace(s, others, shard)
		}
	}
	return downtime
}

// checkShardSettled finds a missing primary or a recovering replica, during which no node may restart.
func (w *world) checkShardSettled(s seat, shard *search.Shard) {
	if !shard.Copies[0].Active && shard.Used {
		w.violate(availability, "%s is restarted while %s has no primary", s.name, shard.Index.Name)
	}
	for _, replica := range shard.Copies[1:] {
		if replica.Node != nil && !replica.Active {
			w.violate(availability, "%s is restarted while a copy of %s recovers", s.name, shard.Index.Name)
		}
	}
}

func holdsLastActiveCopy(s seat, others seats, shard *search.Shard) bool {
	here := func(held search.Copy) bool { return held.Active && held.Node == s.node }
	elsewhere := func(held search.Copy) bool { return held.Active && others.serves(held.Node) }
	return slices.ContainsFunc(shard.Copies, here) && !slices.ContainsFunc(shard.Copies, elsewhere)
}

// checkNoReplicaHasPlace finds downtime that waiting for a replica would have avoided.
func (w *world) checkNoReplicaHasPlace(s seat, others seats, shard *search.Shard) {
	for i, replica := range shard.Copies[1:] {
		couldTake := func(other seat) bool {
			return other.serving() && other.node.Data && len(w.cluster().Refusals(shard, i+1, other.node)) == 0
		}
		if replica.Node != nil || slices.ContainsFunc(others, couldTake) {
			w.violate(availability, "%s is restarted with the last active copy of %s, whose replica has a place",
				s.name, shard.Index.Name)
		}
	}
}

// upgradeRank is the vendors' order: tiers from cold to hot, other nodes, masters.
func upgradeRank(node *search.Node) int {
	const others, masters = 4, 5
	if node.Master {
		return masters
	}
	tiers := []string{"data_cold", "data_warm", "data_hot", "data"}
	rank := -1
	for _, role := range node.Roles {
		rank = max(rank, slices.Index(tiers, strings.Replace(role, "data_content", "data", 1)))
	}
	if rank < 0 {
		return others
	}
	return rank
}

func (w *world) checkOrder(s seat, others seats) {
	next := search.ParseVersion(s.set.Spec.Template.Labels[names.VersionLabel])
	if next < s.node.Version && !s.losesData(w) {
		w.violate(noDowngrade, "%s runs %s, and is restarted on %s", s.name, s.node.Version, next)
	}
	if next <= s.node.Version || !s.status.Ready {
		return
	}
	for _, other := range others {
		awaitsUpgrade := other.spec != nil && !other.masterInSpec() && other.serving() && other.node.Version < next
		if awaitsUpgrade && upgradeRank(other.node) < upgradeRank(s.node) {
			w.violate(orderKept, "%s is upgraded before %s", s.name, other.name)
		}
	}
}

// checkEngineReady finds what makes it a bad time to restart a node that has shards.
func (w *world) checkEngineReady(s seat) {
	cluster := w.cluster()
	for shard := range cluster.Shards {
		if cluster.ReadOnly() != "" && shard.On(s.node) {
			w.violate(availability, "%s is restarted under %s, so its shards cannot recover", s.name, cluster.ReadOnly())
		}
		for _, snapshot := range w.backups.users {
			if snapshot.State == "IN_PROGRESS" && snapshot.InterruptedBy == "" && shard.Copies[0].Node == s.node {
				w.violate(dataKept, "%s is restarted with a primary of %s while snapshot %s runs",
					s.name, shard.Index.Name, snapshot.Name)
			}
		}
	}
}

func (w *world) checkEmpty(s seat) {
	for shard := range w.cluster().Shards {
		if shard.On(s.node) {
			w.violate(dataKept, "%s leaves with a copy of %s", s.name, shard.Index.Name)
		}
	}
}

func (w *world) checkRemovalPermitted(s seat, all seats) {
	if s.spec != nil && w.tampered {
		return
	}
	if !w.tampered {
		w.checkPermitted("remove " + s.name)
	}
	if s.spec != nil {
		w.violate(availability, "%s is removed although the spec asks for it", s.name)
	}
	if !w.wasSafe.Has(s.name) {
		w.checkRemoval(s, all)
	}
}

func (w *world) checkRemoval(s seat, all seats) {
	if !s.serving() {
		w.checkAbsence(s)
		return
	}
	w.checkEmpty(s)
	w.checkIdle(s)
	others := all.where(func(other seat) bool { return other.name != s.name })
	if staying := others.where(func(other seat) bool {
		return other.set != nil && (other.master() || isMaster(&other.set.Spec.Template))
	}); s.node.Master && w.cluster().Zen && len(staying) < w.publishedMinimum() {
		w.violate(quorumKept, "without %s, masters that start would wait for %d of %d",
			s.name, w.publishedMinimum(), len(staying))
	}
	if w.checkMasters(s, others) {
		w.violate(quorumKept, "%s is removed, and no master can take over", s.name)
	}
	inSpec := all.where(func(other seat) bool { return other.spec != nil && !w.writtenOff(other) })
	serving := others.where(seat.serving)
	if s.status.Ready && len(serving) < len(inSpec)-w.specInForce().ChangeBudget.Unavailable() {
		w.violate(budgetKept, "without %s only %d of %d nodes serve", s.name, len(serving), len(inSpec))
	}
	for _, other := range inSpec {
		if other.set != nil && w.neverJoined(other) && !other.ephemeral {
			w.violate(availability, "%s is removed before the new node %s has joined", s.name, other.name)
		}
	}
}

func (w *world) neverJoined(s seat) bool {
	disk := w.volumes[w.pvcName(s.name)]
	return len(s.set.Spec.VolumeClaimTemplates) > 0 && (disk == nil || disk.Cluster == nil)
}

func (w *world) checkGrowth(after *appsv1.StatefulSet, added int, all seats) {
	spec := w.specInForce()
	inSpec := all.where(func(s seat) bool { return s.spec != nil })
	if surge := spec.ChangeBudget.MaxSurge; surge != nil && !w.tampered && !w.decidedBeforeEdit(after) &&
		len(all.where(func(s seat) bool { return s.set != nil }))+added > len(inSpec)+int(*surge) {
		w.violate(budgetKept, "%s grows past maxSurge", after.Name)
	}
	cluster := w.cluster()
	if cluster == nil || cluster.Elected == nil || !isMaster(&after.Spec.Template) || !w.formationKnown {
		return
	}
	joining := inSpec.where(func(s seat) bool {
		set, ordinal := splitOrdinal(s.name)
		if set == after.Name && ordinal < int(*after.Spec.Replicas) {
			s.set = after
		}
		// A master whose volume the user has destroyed looks new, but the controller did not add it.
		wiped := w.isCondemned(s.name) || slices.Contains(w.replaced, s.name)
		return s.set != nil && isMaster(&s.set.Spec.Template) && s.masterInSpec() && w.neverJoined(s) && !wiped
	})
	if len(joining) > 1 && slices.ContainsFunc(joining, func(s seat) bool { return s.set == nil }) {
		w.violate(oneMaster, "masters %s and %s are added together", joining[0].name, joining[1].name)
	}
}

// checkFirstElection runs when masters are given a newer version. Founders of two versions may never elect one of them.
func (w *world) checkFirstElection(from search.Version, all seats) {
	masters := all.where(func(s seat) bool { return s.set != nil && s.master() })
	hindered := slices.ContainsFunc(masters, func(s seat) bool {
		return s.pod == nil || s.pod.DeletionTimestamp != nil || s.trouble || s.fatal != nil ||
			s.node == nil && !s.started.IsZero() || w.Since(s.pod.CreationTimestamp.Time) > briefAbsence
	})
	// A master may start at any moment, so only one that the controller has seen running counts.
	cached := slices.Collect(kube.Cached[*corev1.Pod](w.store))
	for _, s := range masters {
		if w.cluster() == nil && !hindered && s.node != nil && s.node.Version == from && slices.Contains(cached, s.pod) {
			w.violate(orderKept, "masters may start on a newer version while %s waits for the first election", s.name)
		}
	}
}

// checkTemplate checks a new template, from which any pod may come back at any time.
func (w *world) checkTemplate(before, after *appsv1.StatefulSet, all seats) {
	from, to := before.Spec.Template.Labels[names.VersionLabel], after.Spec.Template.Labels[names.VersionLabel]
	older, newer := search.ParseVersion(from), search.ParseVersion(to)
	w.checkSnapshotFirst(older, newer)
	w.checkTemplateInWindow(after, all)
	w.everRan.Insert([2]string{before.Name, revisionOf(&before.Spec.Template)})
	upgradesMasters := isMaster(&before.Spec.Template) && newer > older
	if upgradesMasters {
		w.checkFirstElection(older, all)
	}
	if !w.formationKnown || !upgradesMasters || !isMaster(&after.Spec.Template) {
		return
	}
	reachedOlder := func(n *search.Node) bool { return n.Version >= older }
	for _, s := range all {
		servingNonMaster := s.spec != nil && s.serving() && !s.masterInSpec()
		if servingNonMaster && s.node.Version <= older && slices.ContainsFunc(w.cluster().Members, reachedOlder) {
			w.violate(orderKept, "an evicted master of %s would run %s before %s does", after.Name, to, s.name)
		}
	}
}
