package names

// The pods of a cluster's exporter.
const (
	// ExporterLabel holds the cluster's name on the exporter's pods. They lack v1.ClusterLabel, by which Services,
	// budgets and users select the nodes.
	ExporterLabel     = Prefix + "exporter"
	ExporterContainer = "exporter"
	ExporterPort      = 9114
	// ExporterAccount names the exporter's user in the engine, and that user's role.
	ExporterAccount = "shardwarden-exporter"
)

// Exporter names the exporter's Deployment and Service, and the Secret with its password.
func Exporter(cluster string) string { return cluster + "-exporter" }
