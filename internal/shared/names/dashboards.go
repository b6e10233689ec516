package names

// The pods of a cluster's UI.
const (
	// DashboardsLabel holds the cluster's name on the pods of its dashboards, as ExporterLabel does on the exporter's.
	DashboardsLabel     = Prefix + "dashboards"
	DashboardsContainer = "dashboards"
	DashboardsPort      = 5601
)

// Dashboards names the Deployment and the Service of OpenSearch Dashboards or Kibana, and the Secret with its keys.
func Dashboards(cluster string) string { return cluster + "-dashboards" }
