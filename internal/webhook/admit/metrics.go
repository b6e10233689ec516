package admit

import (
	"context"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

const admitted, refused, warned, unreadable = "admitted", "refused", "warned", "unreadable"

// Neither names a cluster: a refused one may never exist, so nothing would end its series.
var (
	requests = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "shardwarden_admission_requests_total",
		Help: "Creates and edits of a spec that were validated, by verdict: admitted, refused or unreadable.",
	}, []string{"verdict", "dry_run"})
	ruleVerdicts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "shardwarden_admission_rule_verdicts_total",
		Help: "Requests in which a rule refused or warned.",
	}, []string{"rule", "verdict", "dry_run"})
)

// startCounters exports zeros, since a rate misses the step with which a series begins.
func startCounters() {
	for _, dryRun := range []string{"false", "true"} {
		for _, verdict := range []string{admitted, refused, unreadable} {
			requests.WithLabelValues(verdict, dryRun)
		}
		ruleVerdicts.WithLabelValues(rightsRule, refused, dryRun)
		for _, rule := range validate.Rules() {
			ruleVerdicts.WithLabelValues(rule.Name, refused, dryRun)
			ruleVerdicts.WithLabelValues(rule.Name, warned, dryRun)
		}
		for _, rule := range searchconfig.Rules {
			ruleVerdicts.WithLabelValues(rule.Name, refused, dryRun)
			ruleVerdicts.WithLabelValues(rule.Name, warned, dryRun)
		}
	}
}

func isDryRun(request admission.Request) bool { return ptr.Deref(request.DryRun, false) }

func countUnreadable(request admission.Request) {
	requests.WithLabelValues(unreadable, strconv.FormatBool(isDryRun(request))).Inc()
}

// recordVerdict counts a verdict, and logs a refusal. It logs no message, since that may quote the spec.
func recordVerdict(ctx context.Context, request admission.Request, verdict validate.Verdict) {
	dryRun := strconv.FormatBool(isDryRun(request))
	refusing := rulesOf(verdict.Errors)
	for _, rule := range refusing {
		ruleVerdicts.WithLabelValues(rule, refused, dryRun).Inc()
	}
	for _, rule := range rulesOf(verdict.Warnings) {
		ruleVerdicts.WithLabelValues(rule, warned, dryRun).Inc()
	}
	if len(refusing) == 0 {
		requests.WithLabelValues(admitted, dryRun).Inc()
		return
	}
	requests.WithLabelValues(refused, dryRun).Inc()
	// GitOps tools repeat their dry runs every few minutes.
	if !isDryRun(request) {
		log.FromContext(ctx).Info("Refused an edit", "rules", refusing)
	}
}

func rulesOf(findings []validate.Finding) []string {
	rules := sets.New[string]()
	for _, finding := range findings {
		rules.Insert(finding.Rule)
	}
	return sets.List(rules)
}
