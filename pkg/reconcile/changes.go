package reconcile

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
)

// announceChanges gives an event to what others have done to the cluster, and no step of ours would tell of.
func (p *pass) announceChanges(observed *input.Observation) {
	p.announcePause(observed)
	p.announceReplacedVolumes(observed.Claims)
}

func (p *pass) announcePause(observed *input.Observation) {
	pausedOnRecord := observed.Record.LastGoodSpec != nil && observed.Record.LastGoodSpec.Paused
	if p.memory.paused == nil {
		// A canary that holds has that phase too.
		ready := meta.FindStatusCondition(p.cluster.Status.Conditions, v1.ConditionReady)
		reported := p.cluster.Status.Phase == v1.PhasePaused && (ready == nil || ready.Reason != reason.PauseAfter)
		p.memory.paused = new(pausedOnRecord || reported)
	}
	// A spec that is refused can pause a cluster, but not resume it.
	paused := p.cluster.Spec.Paused || pausedOnRecord && observed.Refusal != nil
	switch {
	case paused == *p.memory.paused:
	case paused:
		p.event(nil, corev1.EventTypeNormal, "Paused", "spec.paused is true, so no node is restarted or removed")
	default:
		p.event(nil, corev1.EventTypeNormal, "Resumed", "spec.paused is false again, so pending work goes on")
	}
	*p.memory.paused = paused
}

func (p *pass) announceReplacedVolumes(pvcs []corev1.PersistentVolumeClaim) {
	if p.memory.usedPVCs == nil {
		p.memory.usedPVCs = map[string]types.UID{}
	}
	for i := range pvcs {
		pvc := &pvcs[i]
		if earlier, used := p.memory.usedPVCs[pvc.Name]; used && earlier != pvc.UID {
			p.event(pvc, corev1.EventTypeWarning, "VolumeReplaced", fmt.Sprintf(
				"PVC %s was deleted and made again; unless it has the old volume, its node starts empty", pvc.Name))
		}
		delete(p.memory.usedPVCs, pvc.Name)
		// A node that left on purpose is expected to come back with a new one.
		if volume := record.OfPVC(pvc); volume.ClusterUUID != "" && !volume.Removed && !volume.Drained {
			p.memory.usedPVCs[pvc.Name] = pvc.UID
		}
	}
}
