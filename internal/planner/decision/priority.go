package decision

import "github.com/shardwarden/shardwarden/internal/step"

// The priorities of the writers' outputs. Within a phase, steps run in this order, and of two waits the earlier shows.
const (
	// ForLoweredQuorum comes first among the disruptions, so that it is skipped whenever they are.
	ForLoweredQuorum step.Priority = iota
	ForRestarts
	ForLostVolumes
	ForSecurity
	ForBackups
	ForPVCs
	ForServices
	ForDisruptionBudgets
	ForBootstrap
	ForQuorum
	ForRouting
	ForVoting
	ForReadOnly
	ForStatefulSets
	ForAutoscaling
	ForImageCheck
	ForRevisions
	ForHibernation
	ForClusterSettings
	ForRecord
)
