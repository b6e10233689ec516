// Package netpolicy keeps a cluster's NetworkPolicies.
package netpolicy

import (
	"context"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

const workers = 2

// AddTo adds its controller to a manager. namespace is the operator's own.
func AddTo(mgr manager.Manager, namespace string) error {
	return keeper(feature.NewEnv(mgr, nil), namespace).AddTo(mgr, "network-policy", workers, nil)
}

func keeper(env feature.Env, namespace string) feature.Keeper[v1.NetworkPolicyStatus] {
	return feature.Keeper[v1.NetworkPolicyStatus]{
		Env: env,
		Part: func(spec *v1.SearchClusterSpec) any {
			if !spec.NetworkPolicy.Enabled {
				return nil
			}
			return policiesOf("", spec, namespace)
		},
		Status: func(status *v1.SearchClusterStatus) **v1.NetworkPolicyStatus { return &status.NetworkPolicy },
		Ensure: func(ctx context.Context, cluster *feature.Cluster) (*v1.NetworkPolicyStatus, bool) {
			// The status comes first and goes last, so that it shows whether there is anything to remove.
			if cluster.Status.NetworkPolicy == nil {
				return &v1.NetworkPolicyStatus{Message: "they are yet to be written"}, false
			}
			if err := write(ctx, env, cluster, policiesOf(cluster.Name, cluster.InForce, namespace)); err != nil {
				return &v1.NetworkPolicyStatus{Message: step.Clip(executor.WithoutAddresses(err), step.MaxMessageBytes)}, false
			}
			return &v1.NetworkPolicyStatus{Applied: true}, true
		},
		Remove: func(ctx context.Context, cluster *feature.Cluster) error {
			if cluster.Status.NetworkPolicy == nil {
				return nil
			}
			return write(ctx, env, cluster, nil)
		},
	}
}

// write also deletes those of ours that are not desired.
func write(
	ctx context.Context, env feature.Env, cluster *feature.Cluster, desired map[string]networkingv1.NetworkPolicySpec,
) error {
	var live networkingv1.NetworkPolicyList
	labelled := client.MatchingLabels{v1.ClusterLabel: cluster.Name}
	if err := env.Live.List(ctx, &live, client.InNamespace(cluster.Namespace), labelled); err != nil {
		return err
	}
	var steps []step.Step
	for _, name := range []string{nodesPolicy(cluster.Name), names.Dashboards(cluster.Name),
		names.Exporter(cluster.Name)} {
		stored := step.Find(live.Items, name)
		if spec, wanted := desired[name]; wanted {
			shape := func(policy *networkingv1.NetworkPolicy) {
				if policy.Spec = spec; name == nodesPolicy(cluster.Name) {
					keepEarlierPorts(policy, cluster)
				}
			}
			steps = append(steps, step.Upkeep(step.Ensure(model.OwnerOf(cluster.SearchCluster), stored, name, shape)...))
		} else if stored != nil {
			steps = append(steps, step.Upkeep(step.Delete{Object: stored}))
		}
	}
	return env.Executor(cluster).Run(ctx, steps)
}
