package autoscale

import (
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
)

const (
	// fillingGrace outlasts a merge's spike, and the age of the metrics from before the last growth.
	fillingGrace = 30 * time.Second
	// growthFactor makes large steps, since some drivers grow a volume only once in several hours.
	growthFactor = 1.5
	// growthRest is how long volumes keep their size after a refusal, until which a quota may have been raised.
	growthRest = 6 * time.Hour
	mebibyte   = 1 << 20
)

// grow sizes volumes by the fullest disk. It counts nodes by all disks together: the engine moves
// shards off a full node in its own time, and that node would otherwise ask for more and more.
func (s *scaler) grow(use diskUse) {
	name, bounds := s.set.Name(), s.set.Bounds()
	filling := s.next.State == v1.AutoscalingFilling && s.c.Since(s.next.Since.Time) >= fillingGrace
	size := bounds.BoundSize(s.grownSize())
	expands, known := s.expands()
	growsVolumes := size.Cmp(s.next.Size) > 0 && (expands || !known)
	count := s.next.Count
	for count < bounds.Autoscaling.MaxCount && use.shareOn(int(count)) >= use.threshold {
		count++
	}
	switch full := percent(use.threshold); {
	case !growsVolumes && use.shareOn(s.set.Desired()) < use.threshold:
		s.enter(v1.AutoscalingSteady, "a disk is above %s, but the others have room for its shards", full)
	case !growsVolumes && count <= s.next.Count:
		s.enter(v1.AutoscalingAtLimit, "the disks of node set %s are above %s, and it cannot grow past %d nodes of %s; "+
			"raise the bounds in its autoscaling, or delete data", name, full, s.next.Count, &s.next.Size)
	case !filling:
		s.enter(v1.AutoscalingFilling, "a disk is above %s; the set grows if that lasts", full)
	case growsVolumes && !known:
		s.enter(v1.AutoscalingFilling, "a disk is above %s, but the storage classes cannot be read", full)
	case growsVolumes:
		s.next.Size = size
		s.announce(v1.AutoscalingGrowing, "the volumes of node set %s grow to %s, since a disk is above %s", name, &size,
			full)
	default:
		s.next.Count = count
		s.announce(v1.AutoscalingGrowing,
			"node set %s grows to %d nodes, since its disks are above %s and its volumes cannot grow", name, count, full)
	}
}

// grownSize starts from what the volumes have, which a provisioner may have rounded up.
func (s *scaler) grownSize() resource.Quantity {
	smallest := int64(math.MaxInt64)
	for _, n := range s.set.Nodes()[:s.set.Desired()] {
		smallest = min(smallest, n.PVC().Status.Capacity.Storage().Value())
	}
	bytes, unit := growthFactor*float64(max(smallest, s.next.Size.Value())), float64(mebibyte)
	if bytes > 1024*mebibyte {
		unit *= 1024
	}
	return *resource.NewQuantity(int64(math.Ceil(bytes/unit)*unit), resource.BinarySI)
}

// growthRefused goes by time, since a refused write leaves no trace on the PVC. The status shows
// that an earlier pass has tried, and that the controller was not merely down.
func (s *scaler) growthRefused(n *node) bool {
	overdue := s.next.State != "" && s.c.Since(s.next.Since.Time) > model.StallGrace
	return n.AwaitsAutoscaledRequest() && overdue && s.c.Reported(n.Name()).BlockedBy == reason.VolumeGrowing
}

// takeGrowthBack returns to a size that was admitted, since a new node's PVC would be refused too.
func (s *scaler) takeGrowthBack(n *node) {
	s.next.Size = n.PVC().Spec.Resources.Requests.Storage().DeepCopy()
	s.next.NoGrowthUntil = new(metav1.NewTime(s.c.Now().Add(growthRest)))
	s.announce(v1.AutoscalingSteady, "the volumes of node set %s stay at %s, since PVC %s may not grow",
		s.set.Name(), &s.next.Size, n.PVC().Name)
}
