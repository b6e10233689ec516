package v1

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Autoscaling lets a data node set follow its data. The set's count and storage.size are the lower bounds.
type Autoscaling struct {
	// The size up to which volumes grow. Without it they keep storage.size.
	// +optional
	MaxSize *resource.Quantity `json:"maxSize,omitempty"`

	// The number up to which nodes are added, once volumes cannot grow. Without it the set keeps its count.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	MaxCount int32 `json:"maxCount,omitempty"`

	// How full disks may get, in percent, before the set grows; 75 by default. The engine's low watermark wins if it
	// is lower.
	// +optional
	// +kubebuilder:default=75
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=90
	DiskThreshold int32 `json:"diskThreshold,omitempty"`

	// The stabilization window: how long the data has to fit well on one node fewer before that node is removed. The
	// default is 24h.
	// +optional
	// +kubebuilder:default="24h"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=18
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,5}[hms]){1,3}$')`,message="must be a time in hours, minutes and seconds, such as 24h or 1h30m"
	ScaleDownAfter *metav1.Duration `json:"scaleDownAfter,omitempty"`
}

// AutoscalingState is what autoscaling makes of a node set.
type AutoscalingState string

// The states.
const (
	AutoscalingSteady   AutoscalingState = "Steady"
	AutoscalingHeld     AutoscalingState = "Held"
	AutoscalingFilling  AutoscalingState = "Filling"
	AutoscalingGrowing  AutoscalingState = "Growing"
	AutoscalingAtLimit  AutoscalingState = "AtLimit"
	AutoscalingCalm     AutoscalingState = "Calm"
	AutoscalingRemoving AutoscalingState = "Removing"
)

// AutoscalingStatus is the decision for one node set.
type AutoscalingStatus struct {
	// The set's name.
	Name string `json:"name"`
	// The generation of the spec that the decision was made for. One for another is not acted on.
	ObservedGeneration int64 `json:"observedGeneration"`
	// The number of nodes.
	Count int32 `json:"count"`
	// The size of each volume.
	Size resource.Quantity `json:"size"`
	// One of Steady, Held, Filling, Growing, AtLimit, Calm and Removing. Calm is the stabilization window: the data
	// fits on one node fewer, and has to for scaleDownAfter before that node is removed.
	State AutoscalingState `json:"state"`
	// When the state began.
	Since metav1.Time `json:"since"`
	// The state in plain words.
	Message string `json:"message"`
	// Since when the disk metrics have been missing, during a stabilization window or a removal.
	// +optional
	NoFiguresSince *metav1.Time `json:"noFiguresSince,omitempty"`
	// Until when the volumes keep their size, after Kubernetes has refused a larger one.
	// +optional
	NoGrowthUntil *metav1.Time `json:"noGrowthUntil,omitempty"`
	// How many removals in a row could not be drained. Each makes the next stabilization window longer.
	// +optional
	FailedRemovals int32 `json:"failedRemovals,omitempty"`
}

// Threshold is the share of a disk past which the set grows.
func (a *Autoscaling) Threshold() float64 { return float64(cmp.Or(a.DiskThreshold, 75)) / 100 }

// CalmPeriod is the length of the stabilization window, which has to pass before a node is removed.
func (a *Autoscaling) CalmPeriod() time.Duration {
	if a.ScaleDownAfter == nil {
		return 24 * time.Hour
	}
	return a.ScaleDownAfter.Duration
}

// BoundCount brings a number of nodes within the set's bounds. Without autoscaling that is its count.
func (n *NodeSet) BoundCount(count int32) int32 {
	if n.Autoscaling == nil {
		return n.Count
	}
	return max(n.Count, min(count, n.Autoscaling.MaxCount))
}

// BoundSize likewise brings a volume's size within the set's bounds.
func (n *NodeSet) BoundSize(size resource.Quantity) resource.Quantity {
	least := n.Storage.ClaimSize()
	if n.Autoscaling == nil || n.Autoscaling.MaxSize == nil {
		return least
	}
	if most := n.Autoscaling.MaxSize.DeepCopy(); size.Cmp(most) > 0 {
		size = most
	}
	if size.Cmp(least) <= 0 {
		return least
	}
	return size.DeepCopy()
}
