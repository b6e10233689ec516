package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/plan"
)

// repeatEvery says a problem again before its event expires.
const repeatEvery = 30 * time.Minute

var installProblems = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
	Name: "shardwarden_install_problem",
	Help: "1 while the operator's own install has this problem. The controller's log gives the fix.",
}, []string{"reason"})

// installMonitor tells of a broken install by every road but the status, which may be what is broken.
type installMonitor struct {
	checker *install.Checker
	api     client.Reader
	events  events.EventRecorder
	log     logr.Logger
	// namespaces is empty for all of them.
	namespaces []string

	said   []install.Problem
	saidAt time.Time
	told   sets.Set[types.UID]
}

// monitorInstall runs outside the manager, which starts nothing until its caches have synced. With
// a permission missing, they never do.
func monitorInstall(ctx context.Context, mgr manager.Manager, namespaces []string) (*installMonitor, error) {
	api, err := client.New(mgr.GetConfig(), client.Options{
		Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient(),
	})
	if err != nil {
		return nil, err
	}
	m := &installMonitor{
		checker: install.NewChecker(api, install.Subject{}.Watching(namespaces...)), api: api,
		events: mgr.GetEventRecorder(names.Controller), log: mgr.GetLogger(), namespaces: namespaces,
	}
	// The first check comes before the first pass.
	m.check(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(2 * install.Interval):
				m.check(ctx)
			}
		}
	}()
	return m, nil
}

func (m *installMonitor) broken() *plan.Wait {
	if problems := m.checker.Known(); len(problems) > 0 {
		return &plan.Wait{Reason: problems[0].Reason, Message: problems[0].Message, Stalled: true}
	}
	return nil
}

func (m *installMonitor) check(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	problems := m.checker.Problems(ctx)
	for _, reason := range []string{install.StatusSubresourceMissing, install.CRDOutdated, install.PermissionMissing} {
		value := 0.0
		if slices.ContainsFunc(problems, func(problem install.Problem) bool { return problem.Reason == reason }) {
			value = 1
		}
		installProblems.WithLabelValues(reason).Set(value)
	}
	if len(problems) == 0 && len(m.said) > 0 {
		m.log.Info("The install is fixed")
	}
	if !slices.Equal(problems, m.said) || time.Since(m.saidAt) > repeatEvery {
		m.said, m.saidAt, m.told = problems, time.Now(), sets.New[types.UID]()
		for _, problem := range problems {
			m.log.Error(nil, problem.Message, "reason", problem.Reason)
		}
	}
	if len(problems) > 0 {
		for _, namespace := range install.Scopes(m.namespaces) {
			m.tellClusters(ctx, namespace, problems)
		}
	}
}

func (m *installMonitor) tellClusters(ctx context.Context, namespace string, problems []install.Problem) {
	var clusters v1.SearchClusterList
	if err := m.api.List(ctx, &clusters, client.InNamespace(namespace)); err != nil {
		return // the log has said what is missing
	}
	for i := range clusters.Items {
		if cluster := &clusters.Items[i]; !m.told.Has(cluster.UID) {
			m.told.Insert(cluster.UID)
			for _, problem := range problems {
				m.events.Eventf(cluster, nil, corev1.EventTypeWarning, problem.Reason, "CheckInstall", "%s", problem.Message)
			}
		}
	}
}
