package chart

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

// sample is the value of one series, which is given as /metrics prints it.
func sample(t require.TestingT, metrics, series string) float64 {
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(metrics)
	require.NotNil(t, match, "there is no series %s", series)
	value, err := strconv.ParseFloat(match[1], 64)
	require.NoError(t, err)
	return value
}

func scheduledCluster() string {
	const scheduled = `plugins: [repository-s3], snapshots: {repositories: [{name: b, type: s3, settings: {bucket: b}}],
  schedules: [{name: yearly, schedule: "0 0 1 1 *", repository: b}]}, nodeSets`
	return strings.Replace(cluster("default", "master, data"), "nodeSets", scheduled, 1)
}

func TestARunningInstall(t *testing.T) {
	s := newSite(t, "shardwarden-system")
	s.helm("helm", "install", "release", chart, "--create-namespace", "--set", "registryMirror=first.example.com")
	webhook := s.startWebhook()
	s.awaitAdmission("default")
	controller := s.start("controller")
	s.feed(scheduledCluster(), "apply", "-f", "-")
	s.kubectl("-n", "default", "annotate", "searchcluster", "logs", "shardwarden.dev/misspelt=for-a-notice")
	s.awaitReason("default", "PodCreating")
	in := func(t *testing.T) *site {
		own := *s
		own.t = t
		return &own
	}

	t.Run("counts and logs verdicts", func(t *testing.T) { assertVerdictsShow(in(t), webhook) })
	t.Run("exports what the alerts read", func(t *testing.T) { assertMetrics(t, webhook, controller) })
	t.Run("logs nothing while nothing happens", func(t *testing.T) { assertQuiet(in(t), webhook, controller) })
	t.Run("dry-runs the mirror's image", func(t *testing.T) { assertAdmissionSeesTheMirror(in(t)) })

	t.Log("another mirror waits for the next real edit")
	images := func() string {
		return s.kubectl("-n", "default", "get", "statefulset/logs-nodes",
			"-o", "jsonpath={.spec.replicas} {.spec.template.spec['initContainers','containers'][*].image}")
	}
	controller.stop()
	s.helm("helm", "upgrade", "release", chart, "--set", "registryMirror=second.example.com")
	controller = s.start("controller")
	s.kubectl("-n", "default", "patch", "searchcluster/logs", "--type=merge",
		"-p", `{"spec": {"changeBudget": {"maxUnavailable": 2}}}`)
	s.awaitReason("default", "PodCreating")
	assert.Equal(t, "3"+strings.Repeat(" first.example.com/opensearchproject/opensearch:2.19.1", 2), images())
	s.kubectl("-n", "default", "annotate", "searchcluster/logs", "shardwarden.dev/restart=now")
	eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, "3"+strings.Repeat(" second.example.com/opensearchproject/opensearch:2.19.1", 2), images())
	})

	t.Log("a deleted cluster's series go")
	require.Contains(t, controller.metrics(t), `searchcluster="logs"`)
	s.kubectl("-n", "default", "delete", "searchcluster/logs")
	eventually(t, func(collect *assert.CollectT) {
		assert.NotContains(collect, controller.metrics(collect), `searchcluster="logs"`)
	})
}

const onlyTheMirror = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: only-the-mirror}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  validations:
    - expression: (object.spec.containers + object.spec.initContainers).all(c, c.image.startsWith('first.example.com/'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: only-the-mirror}
spec: {policyName: only-the-mirror, validationActions: [Deny]}
`

func assertAdmissionSeesTheMirror(s *site) {
	s.feed(onlyTheMirror, "create", "-f", "-")
	defer s.feed(onlyTheMirror, "delete", "-f", "-")
	tryEdit := func(spec string) error {
		_, err := s.tryKubectl("", "-n", "default", "patch", "searchcluster/logs", "--dry-run=server",
			"--type=merge", "-p", `{"spec": `+spec+`}`)
		return err
	}
	eventually(s.t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, tryEdit(`{"image": "example.com/search:2.19.1"}`), "only-the-mirror")
	})
	assert.NoError(s.t, tryEdit(`{"version": "3.5.0"}`))
}

func assertVerdictsShow(s *site, webhook *server) {
	t := s.t
	_, err := s.tryKubectl(cluster("default", "data"), "apply", "-f", "-")
	require.Error(t, err)
	pair := strings.NewReplacer("name: logs", "name: pair", "count: 3", "count: 2")
	s.feed(pair.Replace(cluster("default", "master, data")), "apply", "--dry-run=server", "-f", "-")

	metrics := webhook.metrics(t)
	for series, count := range map[string]float64{
		`requests_total{dry_run="false",verdict="admitted"}`:                             1,
		`requests_total{dry_run="false",verdict="refused"}`:                              1,
		`rule_verdicts_total{dry_run="false",rule="electable-master",verdict="refused"}`: 1,
		`rule_verdicts_total{dry_run="true",rule="two-masters",verdict="warned"}`:        1,
		`rule_verdicts_total{dry_run="false",rule="no-downgrade",verdict="refused"}`:     0,
	} {
		assert.InDelta(t, count, sample(t, metrics, "shardwarden_admission_"+series), 0, series)
	}
	log := strings.Join(webhook.log(), "\n")
	assert.Equal(t, 1, strings.Count(log, "Refused an edit"), "dry runs are not logged")
	assert.Regexp(t, `"msg":"Refused an edit".*"name":"logs".*"user":"admin".*"electable-master"`, log)
}

func assertMetrics(t *testing.T, webhook, controller *server) {
	var both string
	eventually(t, func(collect *assert.CollectT) {
		both = webhook.metrics(collect) + controller.metrics(collect)
		assert.Positive(collect, sample(collect, both,
			`shardwarden_cluster_blocked_seconds_total{namespace="default",reason="PodCreating",searchcluster="logs"}`))
		assert.Positive(collect, sample(collect, both,
			`shardwarden_cluster_notice{namespace="default",reason="AnnotationIgnored",searchcluster="logs"}`))
		assert.Contains(collect, both, "shardwarden_cluster_snapshot_overdue_seconds{")
	})
	assert.Greater(t, sample(t, both, "shardwarden_webhook_certificate_expiry_timestamp_seconds"),
		float64(time.Now().AddDate(0, 1, 0).Unix()))
	assert.InDelta(t, 1, sample(t, both, `leader_election_master_status{name="shardwarden-controller"}`), 0)
	alerts := renderedAlerts(t, "SearchClusterCertificateExpiring")
	for _, name := range regexp.MustCompile(`shardwarden_\w+`).FindAllString(alerts, -1) {
		assert.Contains(t, both, "# TYPE "+name+" ")
	}
	for _, server := range []*server{webhook, controller} {
		ours := regexp.MustCompile(`(?m)^(# \w+ )?shardwarden_.*\n`).FindAllString(server.metrics(t), -1)
		run(t, strings.Join(ours, ""), repo.Tool(t, "promtool", "promtool"), "check", "metrics")
	}
}

// assertQuiet waits for passes that find nothing to do, which take longer than a check of the install.
func assertQuiet(s *site, webhook, controller *server) {
	const series = `controller_runtime_reconcile_total{controller="searchcluster",result="requeue_after"}`
	t := s.t
	before, passes := [][]string{webhook.log(), controller.log()}, sample(t, controller.metrics(t), series)

	s.feed(scheduledCluster(), "diff", "-f", "-")
	s.feed(scheduledCluster(), "apply", "-f", "-")
	eventually(t, func(collect *assert.CollectT) {
		assert.GreaterOrEqual(collect, sample(collect, controller.metrics(collect), series), passes+2)
	})

	after := [][]string{webhook.log(), controller.log()}
	assert.Equal(t, before, after)
}
