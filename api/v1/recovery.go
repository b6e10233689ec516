package v1

import (
	"time"

	"k8s.io/utils/ptr"
)

// Recovery says what the operator does by itself about nodes that do not come back.
type Recovery struct {
	// Whether a node gets a new, empty volume when its own is bound to a Kubernetes node that has been deleted.
	// That takes proof that every shard has a copy elsewhere, and that the masters have a quorum. The default is true.
	// +optional
	ReplaceLostNodes *bool `json:"replaceLostNodes,omitempty"`

	// Whether a node that has stopped answering is restarted, at most once in six hours. The default is true.
	// +optional
	RestartHungNodes *bool `json:"restartHungNodes,omitempty"`

	// How long a Kubernetes node has to be gone before its node is replaced, and a hung node unready before it is
	// restarted, such as 90s or 1h. The default is 5m.
	// +optional
	After Duration `json:"after,omitempty"`
}

// ReplacesLostNodes applies the default.
func (r Recovery) ReplacesLostNodes() bool { return ptr.Deref(r.ReplaceLostNodes, true) }

// RestartsHungNodes applies the default.
func (r Recovery) RestartsHungNodes() bool { return ptr.Deref(r.RestartHungNodes, true) }

// Delay is After, or its default.
func (r Recovery) Delay() time.Duration {
	if delay, err := time.ParseDuration(string(r.After)); err == nil {
		return delay
	}
	return 5 * time.Minute
}

// PodDisruptionBudget is about the budgets that make evictions wait until the cluster can spare a node.
type PodDisruptionBudget struct {
	// Whether the operator creates PodDisruptionBudgets. Without them, draining Kubernetes nodes can take down every
	// copy of a shard, or a majority of the masters, at once. The default is true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
}

// IsEnabled applies the default.
func (b PodDisruptionBudget) IsEnabled() bool { return ptr.Deref(b.Enabled, true) }
