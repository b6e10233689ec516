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
	DataFits          = "DataFits"
	Drained           = "Drained"
	FirstElection     = "FirstElection"
	GrowFirst         = "GrowFirst"
	HostFits          = "HostFits"
	ImageProven       = "ImageProven"
	LastCopy          = "LastCopy"
	MasterQuorum      = "MasterQuorum"
	MastersLast       = "MastersLast"
	NoDowngrade       = "NoDowngrade"
	NodeShutdown      = "NodeShutdown"
	OneMasterAtATime  = "OneMasterAtATime"
	PodAdmitted       = "PodAdmitted"
	PrimariesAssigned = "PrimariesAssigned"
	RemovalOrder      = "RemovalOrder"
	RestartOrder      = "RestartOrder"
	ShardsRecovered   = "ShardsRecovered"
	SnapshotRunning   = "SnapshotRunning"
	SnapshotTaken     = "SnapshotTaken"
	VotesHandedOver   = "VotesHandedOver"
)

// Notices.
const (
	EvictionsHeld       = "EvictionsHeld"
	VolumeGrowthRefused = "VolumeGrowthRefused"
)
