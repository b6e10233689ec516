package rollout

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/hostfit"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// podAdmitted deletes a healthy pod only if its replacement can be created, with its init containers in
// order. Admission has checked that, but policies and injectors change, and the record can be forged.
func podAdmitted(c *cluster, n *node) verdict {
	var ask input.Questions
	admission, answered := c.DryRunAnswer(&ask, n.Set())
	switch {
	case !answered:
		return decision.Wait("the pod that will replace %s is being dry-run", n.Name()).Asking(ask)
	case admission.Unknown != "":
		return decision.Wait("the pod that will replace %s cannot be dry-run: %s", n.Name(), admission.Unknown)
	case admission.Excess != nil && admission.Excess.FitsInPlaceOf(1, n.Pod()):
		return decision.Open()
	case admission.Refusal != "":
		return decision.Stall("the pod that would replace %s is refused: %s", n.Name(), admission.Refusal)
	}
	order, err := podtemplate.OrderOf(n.Set().Spec())
	if err != nil {
		return decision.On(step.Stalled(reason.InvalidSpec, "node set %s: %v", n.Set().Name(), err))
	}
	if violation, _ := order.Check(admission.Pod.Spec.InitContainers); violation != "" {
		return decision.Stall("in the pod that would replace %s, %s; fix the injector or initOrder", n.Name(), violation)
	}
	return decision.Open()
}

// someHostFits keeps a working pod from being stopped for one that no Kubernetes node could ever take.
func someHostFits(c *cluster, n *node) verdict {
	set := n.Set()
	// The dry run's pod has defaults and sidecars. A full quota leaves only the template's.
	next := c.Answers().Pods[set.Name()].Pod
	if next == nil {
		template, err := set.Next().Template()
		if err != nil {
			return decision.Open() // reported where the StatefulSet is written
		}
		next = &corev1.Pod{Spec: template.Clone().Spec}
	}
	switch obstacle, answered := c.Answers().Hosts[set.Name()]; {
	case !hostfit.AsksMore(next, n.Pod()):
	case !answered:
		return decision.Wait("the Kubernetes nodes have yet to be listed, to see that one can take the pod that will "+
			"replace %s", n.Name()).Asking(input.Questions{Hosts: map[string]*corev1.Pod{set.Name(): next}})
	case obstacle != "":
		return decision.Stall("no Kubernetes node could take the pod that would replace %s: %s; add such a node or "+
			"revert the edit, or if an autoscaler adds nodes on demand, set the annotation %s to %s",
			n.Name(), obstacle, v1.SkipGateAnnotation, reason.HostFits)
	}
	return decision.Open()
}

// imageProven allows planned downtime only for an image that is known to pull and run.
func imageProven(c *cluster, n *node) verdict {
	if !quorum.LostWithout(c, n) && len(n.SoleCopies()) == 0 {
		return decision.Open()
	}
	image := n.Set().Next().PulledImage()
	running := c.Nodes().Any(func(other *node) bool {
		if !other.Live() {
			return false
		}
		revision := other.Set().Revision(other.RevisionID())
		return revision.Exists() && revision.PulledImage() == image
	})
	if running {
		return decision.Open()
	}
	return imageChecked(c, n, image).Needing(decision.Needs{ImageCheck: true})
}

func imageChecked(c *cluster, n *node, image string) verdict {
	const message = "restarting %s means downtime, so image %s is tried first"
	const wayOut = "; to go on without the trial, set the annotation " + v1.SkipGateAnnotation + " to " +
		reason.ImageProven
	check, checked := c.ImageCheck()
	if dryRun := c.Answers().Pods[model.ImageCheckQuestion]; check == nil && dryRun.Excess != nil {
		return decision.Stall(message+", and a quota has no room for that pod: %s"+wayOut, n.Name(), image, dryRun.Refusal)
	}
	ended, trouble := podstate.Engine(check).State.Terminated, podstate.TroubleOf(check)
	switch {
	case check == nil || checked != image:
	case ended != nil && ended.ExitCode == 0:
		return decision.Open()
	case trouble != nil && trouble.Reason == podstate.Unschedulable:
		return decision.Wait(message+", and pod %s %s"+wayOut, n.Name(), image, check.Name, trouble.Message).
			StalledIf(c.Since(check.CreationTimestamp.Time) > model.JoinGrace)
	case trouble != nil:
		return decision.Stall(message+", and pod %s %s", n.Name(), image, check.Name, trouble.Message)
	}
	return decision.Wait(message, n.Name(), image)
}
