package v1

// ClusterLabel holds the cluster's name on everything that a SearchCluster owns.
const ClusterLabel = "shardwarden.dev/cluster"

// Annotations on a SearchCluster.
const (
	// PodOrderAnnotation is the ordering record, which the webhook writes.
	PodOrderAnnotation = "shardwarden.dev/pod-order"
	// AllowAnnotation names rules, with commas between them, whose refusals become warnings.
	AllowAnnotation = "shardwarden.dev/allow"
	// AcceptUUIDAnnotation accepts a changed cluster UUID. Its value is the new UUID.
	AcceptUUIDAnnotation = "shardwarden.dev/accept-cluster-uuid"
	// RestartAnnotation restarts every node, safely, whenever it gets a new value. On a pod it restarts that node.
	RestartAnnotation = "shardwarden.dev/restart"
	// RotateCAAnnotation replaces the cluster's CA, safely, whenever it gets a new value.
	RotateCAAnnotation = "shardwarden.dev/rotate-ca"
	// SkipGateAnnotation overrides one named gate: "Gate" for every pod, or "Gate/pod" for one.
	// Commas separate several.
	SkipGateAnnotation = "shardwarden.dev/skip-gate"
	// BootstrapAgainAnnotation gives up a cluster whose masters have lost their data, and forms
	// a new one. Its value is the UUID of the lost cluster.
	BootstrapAgainAnnotation = "shardwarden.dev/bootstrap-again"
)

// ReplaceAnnotation on a node's PVC or pod gives the node a new, empty volume. With the value "true" that never
// costs the last copy of a shard. With "lose-data" it may, if the node is out of the cluster.
const ReplaceAnnotation = "shardwarden.dev/replace"
