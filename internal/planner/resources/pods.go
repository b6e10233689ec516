package resources

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

func restartPods(c *cluster) *step.Output {
	out := step.NewOutput(decision.ForRestarts)
	for _, n := range c.Restarts() {
		deletion, version := step.Disruptive(step.Delete{Object: n.Pod()}), n.Version()
		if n.TakesChange() {
			version = n.Set().Next().Version()
		}
		switch {
		case n.PVCAction() == decision.DiscardPVC && n.PVC().DeletionTimestamp == nil:
			// The PVC goes first, or the next pod would mount it.
			out.Announce(step.Disruptive(step.Delete{Object: n.PVC()}, step.Delete{Object: n.Pod()}),
				"Replacing", "Replacing node %s: deleting its pod and PVC %s", n.Name(), n.PVC().Name)
		case n.Hung():
			out.Announce(deletion, "RestartingHungNode", "Restarting pod %s, whose engine does not answer", n.Name())
		case n.Step() == v1.StepUpgrade && n.TakesChange():
			out.Announce(deletion, "Upgrading", "Restarting pod %s on %s", n.Name(), c.Release().At(version))
		default:
			out.Announce(deletion, "Restarting", "Restarting pod %s on %s", n.Name(), c.Release().At(version))
		}
	}
	return out
}

// annotatePods lets the Cluster Autoscaler evict the pods of an earlier template too, without restarting them.
func annotatePods(c *cluster) *step.Output {
	out := step.NewOutput(decision.ForRestarts)
	for _, n := range c.Nodes() {
		pod := n.Pod()
		if pod == nil || n.Departing() || pod.Annotations[names.EvictableVolumesAnnotation] != "" {
			continue
		}
		if volumes := names.EvictableVolumes("", pod.Labels, pod.Spec.Volumes); volumes != "" {
			annotated := pod.DeepCopy()
			metav1.SetMetaDataAnnotation(&annotated.ObjectMeta, names.EvictableVolumesAnnotation, volumes)
			out.Add(step.Optional("PodNotAnnotated", step.Patch{From: pod, To: annotated}))
		}
	}
	return out
}

// lapseConsents turns "lose-data" into a plain request once the node is back with its data. The consent must not
// cover a later failure, with other indices at stake.
func lapseConsents(c *cluster) *step.Output {
	out := step.NewOutput(decision.ForRestarts)
	for _, n := range c.Nodes().All((*node).Replacing) {
		for _, object := range []client.Object{n.PVC(), n.Pod()} {
			if object.GetAnnotations()[v1.ReplaceAnnotation] != annotations.ReplaceLosingData || n.Departing() {
				continue
			}
			plain := object.DeepCopyObject().(client.Object)
			plain.GetAnnotations()[v1.ReplaceAnnotation] = annotations.Replace
			out.Add(step.Upkeep(step.Patch{From: object, To: plain}))
		}
	}
	return out
}
