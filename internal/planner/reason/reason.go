// Package reason has the names of the waits and gates that more than one package knows. Users see them in the
// status, and name gates in overrides, so none may change.
package reason

// Waits of the whole cluster.
const (
	InvalidSpec        = "InvalidSpec"
	Paused             = "Paused"
	AfterOutage        = "AfterOutage"
	UUIDChanged        = "ClusterUUIDChanged"
	EngineUnreachable  = "EngineUnreachable"
	NoMaster           = "NoMaster"
	ClusterRed         = "ClusterRed"
	PrimariesStarting  = "PrimariesStarting"
	DamagedRevision    = "DamagedRevision"
	CleaningUp         = "CleaningUp"
	StatefulSetUpdates = "StatefulSetUpdating"
	VolumeDeleted      = "VolumeDeleted"
	Hibernating        = "Hibernating"
	Hibernated         = "Hibernated"
)

// Waits for a node's own pod or volume.
const (
	MaxSurge         = "MaxSurge"
	PodCreating      = "PodCreating"
	PodRefused       = "PodRefused"
	PodLabelMissing  = "PodLabelMissing"
	PodStarting      = "PodStarting"
	PodStopping      = "PodStopping"
	NodeJoining      = "NodeJoining"
	NodeLeft         = "NodeLeft"
	NodeNotAnswering = "NodeNotAnswering"
	HostNotReady     = "HostNotReady"
	VersionMismatch  = "VersionMismatch"
	VolumeGrowing    = "VolumeGrowing"
)

// Gates.
const (
	ChangeBudget      = "ChangeBudget"
	ClaimGone         = "ClaimGone"
	ClusterWritable   = "ClusterWritable"
	DataElsewhere     = "DataElsewhere"
	DataFits          = "DataFits"
	DataPersists      = "DataPersists"
	Drained           = "Drained"
	FirstElection     = "FirstElection"
	GrowFirst         = "GrowFirst"
	HostFits          = "HostFits"
	HostGone          = "HostGone"
	HungAgain         = "HungAgain"
	ImageProven       = "ImageProven"
	LastCopy          = "LastCopy"
	MaintenanceWindow = "MaintenanceWindow"
	MasterQuorum      = "MasterQuorum"
	MastersLast       = "MastersLast"
	NoDowngrade       = "NoDowngrade"
	NodeShutdown      = "NodeShutdown"
	NodeStopped       = "NodeStopped"
	OneMasterAtATime  = "OneMasterAtATime"
	PauseAfter        = "PauseAfter"
	PodAdmitted       = "PodAdmitted"
	PrimariesAssigned = "PrimariesAssigned"
	RemovalOrder      = "RemovalOrder"
	RestartOrder      = "RestartOrder"
	ShardsRecovered   = "ShardsRecovered"
	SnapshotRunning   = "SnapshotRunning"
	SnapshotTaken     = "SnapshotTaken"
	SoleCopiesMoved   = "SoleCopiesMoved"
	VotesHandedOver   = "VotesHandedOver"
	WorkFinished      = "WorkFinished"
)

// Notices.
const (
	EvictionsHeld       = "EvictionsHeld"
	VolumeGrowthRefused = "VolumeGrowthRefused"
)

// HeldBySpec reports whether a wait lasts for as long as the spec says, which may be days.
func HeldBySpec(name string) bool {
	return name == Paused || name == PauseAfter || name == MaintenanceWindow || name == Hibernated
}
