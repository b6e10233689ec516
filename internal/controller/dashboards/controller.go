// Package dashboards runs OpenSearch Dashboards or Kibana beside a cluster. Its Secret comes from credentials.
package dashboards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// AddTo adds the controller of the Deployment and the Service <cluster>-dashboards to a manager.
func AddTo(mgr manager.Manager, env feature.Env, workers int) error {
	return keeper(env).AddTo(mgr, "dashboards", workers, func(cluster, name string) bool {
		return name == names.Dashboards(cluster) || name == names.CASecret(cluster)
	})
}

func keeper(env feature.Env) feature.Keeper[v1.DashboardsStatus] {
	companion := func(cluster *feature.Cluster) feature.Companion {
		return feature.Companion{Env: env, Cluster: cluster, Name: names.Dashboards(cluster.Name)}
	}
	return feature.Keeper[v1.DashboardsStatus]{
		Env: env,
		Part: func(spec *v1.SearchClusterSpec) any {
			if spec.Dashboards == nil {
				return nil
			}
			return []any{spec.Dashboards, spec.Security}
		},
		Status: func(status *v1.SearchClusterStatus) **v1.DashboardsStatus { return &status.Dashboards },
		Ensure: func(ctx context.Context, cluster *feature.Cluster) (*v1.DashboardsStatus, bool) {
			status := ensure(ctx, companion(cluster))
			return status, status.Message == ""
		},
		Remove: func(ctx context.Context, cluster *feature.Cluster) error { return companion(cluster).Remove(ctx) },
	}
}

func ensure(ctx context.Context, ui feature.Companion) *v1.DashboardsStatus {
	status := &v1.DashboardsStatus{Version: cmp.Or(ui.Cluster.Status.Dashboards, &v1.DashboardsStatus{}).Version}
	status.DeploymentStatus = *feature.StatusOf(ui.Ensure(ctx, func(live *appsv1.Deployment) (feature.Shape, error) {
		nodes, err := observe.Cached(ui.Client, ui.Cluster.SearchCluster).Nodes(ctx)
		if err != nil {
			return feature.Shape{}, err
		}
		var running engine.Version
		if live != nil {
			running = podtemplate.VersionOf(&live.Spec.Template)
		}
		version := follow(running, &ui.Cluster.Status, nodes.Pods)
		if !version.Known() {
			return feature.Shape{}, errors.New("it starts once the cluster has formed")
		}
		shape, err := shapeOf(ctx, ui, version)
		if err == nil {
			status.Version = version.String()
		}
		// Saved objects are migrated by the first pod of a new version, and an old pod that still writes loses data.
		shape.Recreate = live != nil && (running != version ||
			live.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType && !feature.RolledOut(live))
		return shape, err
	}))
	if wanted := ui.Cluster.InForce.Version; status.Version != "" && status.Version != wanted {
		behind := "it stays on " + status.Version + " until every node runs " + wanted + " and is back"
		status.Message = strings.TrimPrefix(status.Message+"; "+behind, "; ")
	}
	return status
}

// follow is the version that the UI gets. It may never be newer than a node, and its migration cannot be undone.
// running is not known if there is no Deployment.
func follow(running engine.Version, status *v1.SearchClusterStatus, pods []corev1.Pod) engine.Version {
	lowest := engine.VersionOf(status.Version)
	if !lowest.Known() {
		return running
	}
	// The status knows only the nodes that are in the cluster.
	for i := range pods {
		if version := podtemplate.VersionOf(&pods[i]); pods[i].Labels[names.NodeSetLabel] != "" && version.Before(lowest) {
			lowest = version
		}
	}
	away := slices.ContainsFunc(status.NodeSets, func(set v1.NodeSetStatus) bool { return set.Available < set.Desired })
	if away && running != lowest {
		return running
	}
	return lowest
}
