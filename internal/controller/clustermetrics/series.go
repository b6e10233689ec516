package clustermetrics

import (
	"cmp"
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
)

// family is a metric that each cluster has. No label holds a pod, a shard or a message.
type family struct {
	description *prometheus.Desc
	kind        prometheus.ValueType
	samples     func(scrape, emit)
}

// scrape is one cluster at one moment.
type scrape struct {
	*tracked
	status *v1.SearchClusterStatus
	now    time.Time
}

type emit func(value float64, labels ...string)

var families = []family{
	gauge("info", "Always 1. The version is the lowest that a node runs.", info, "engine", "version", "desired_version",
		"phase"),
	gauge("health", "1 for the engine's health, and 0 for the other three.", health, "health"),
	gauge("condition", "1 if the condition is true.", conditions, "condition"),
	gauge("notice", "1 for each notice in the status.", notices, "reason"),
	gauge("nodes", "Nodes of a node set that are desired, available, and updated to the current spec.", nodes, "node_set",
		"state"),
	gauge("upgrade_progress_ratio", "The share of the desired nodes that an upgrade has brought back into the cluster; "+
		"1 if none is under way.", upgradeProgress),
	gauge("certificate_expiry_timestamp_seconds", "When a certificate of the cluster expires.", certificates,
		"certificate"),
	gauge("snapshot_last_success_timestamp_seconds", "When a schedule's newest successful snapshot ended.", lastSuccess,
		"schedule"),
	gauge("snapshot_overdue_seconds", "For how long a schedule has owed a successful snapshot; 0 if it owes none.",
		overdue, "schedule"),
	gauge("waiting_seconds", "For how long the present gate or wait has held the cluster back.", waiting, "reason"),
	{describe("blocked_seconds_total", "Time for which each gate or wait has held the cluster back.",
		"reason"), prometheus.CounterValue, blocked},
}

// describe avoids the label "cluster", which many installs of Prometheus give the Kubernetes cluster.
func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("shardwarden_cluster_"+name, help, append([]string{"namespace", "searchcluster"}, labels...),
		nil)
}

func gauge(name, help string, samples func(scrape, emit), labels ...string) family {
	return family{describe(name, help, labels...), prometheus.GaugeValue, samples}
}

func (c *collector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, family := range families {
		descriptions <- family.description
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := c.clock.Now()
	for name, cluster := range c.clusters {
		for _, family := range families {
			family.samples(scrape{cluster, &cluster.cluster.Status, now}, func(value float64, labels ...string) {
				metrics <- prometheus.MustNewConstMetric(family.description, family.kind, value,
					append([]string{name.Namespace, name.Name}, labels...)...)
			})
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func info(s scrape, emit emit) {
	emit(1, string(s.cluster.Spec.Engine), s.status.Version, s.cluster.Spec.Version, string(s.status.Phase))
}

func health(s scrape, emit emit) {
	for _, health := range []v1.Health{v1.HealthGreen, v1.HealthYellow, v1.HealthRed, v1.HealthUnknown} {
		emit(oneIf(health == cmp.Or(s.status.Health, v1.HealthUnknown)), string(health))
	}
}

func conditions(s scrape, emit emit) {
	for _, kind := range []string{v1.ConditionReady, v1.ConditionReconciling, v1.ConditionStalled} {
		emit(oneIf(meta.IsStatusConditionTrue(s.status.Conditions, kind)), kind)
	}
}

func notices(s scrape, emit emit) {
	for _, notice := range s.status.Notices {
		emit(1, notice.Reason)
	}
}

func nodes(s scrape, emit emit) {
	for _, set := range s.status.NodeSets {
		emit(float64(set.Desired), set.Name, "desired")
		emit(float64(set.Available), set.Name, "available")
		emit(float64(set.Updated), set.Name, "updated")
	}
}

func upgradeProgress(s scrape, emit emit) {
	var desired, updated int32
	for _, set := range s.status.NodeSets {
		desired, updated = desired+set.Desired, updated+set.Updated
	}
	for _, node := range s.status.PendingNodes {
		// Its pod counts as updated, even if it cannot start.
		if node.Step == v1.StepJoin {
			updated = max(updated-1, 0)
		}
	}
	switch {
	case !s.upgrading || desired == 0:
		emit(1)
	case s.status.ObservedGeneration != s.cluster.Generation:
		// The counts are still those of the spec before.
	default:
		emit(float64(updated) / float64(desired))
	}
}

func certificates(s scrape, emit emit) {
	for _, certificate := range s.status.Certificates {
		emit(float64(certificate.NotAfter.Unix()), certificate.Name)
	}
}

func lastSuccess(s scrape, emit emit) {
	for _, reported := range s.status.SnapshotSchedules {
		if reported.LastSuccessTime != nil {
			emit(float64(reported.LastSuccessTime.Unix()), reported.Name)
		}
	}
}

// overdue goes by the clock, so it also rises while nothing looks after the schedule.
func overdue(s scrape, emit emit) {
	for _, declared := range schedule.Of(&s.cluster.Spec) {
		for _, reported := range s.status.SnapshotSchedules {
			if runs := schedule.Runs(declared); runs != nil && reported.Name == declared.Name {
				owed := runs.Next(cmp.Or(reported.LastSuccessTime, &reported.Since).Time)
				emit(max(0, s.now.Sub(owed).Seconds()), reported.Name)
			}
		}
	}
}

func waiting(s scrape, emit emit) {
	if s.reason != "" {
		emit(s.now.Sub(s.since).Seconds(), s.reason)
	}
}

func blocked(s scrape, emit emit) {
	totals := maps.Clone(s.ended)
	if s.reason != "" {
		totals[s.reason] += s.now.Sub(s.since)
	}
	for reason, total := range totals {
		emit(total.Seconds(), reason)
	}
}
