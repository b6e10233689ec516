package reconcile

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/shardwarden/shardwarden/internal/planner/input"
)

// reporting is the part of a cluster's memory that only the status and the events rest on.
type reporting struct {
	stall   stallTimer
	crashes map[input.Crash]crashCause
	// paused is nil until the first pass.
	paused *bool
	// usedPVCs has the PVCs that hold a node's data, by name.
	usedPVCs map[string]types.UID
}
