package feature

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/resources"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const templateHashAnnotation = names.Prefix + "rendered-hash"

// Companion is a Deployment beside a cluster, and the Service of the same name.
type Companion struct {
	Env
	Cluster *Cluster
	Name    string
}

// StatusOf turns what Ensure returns into a status.
func StatusOf(awaited error) *v1.DeploymentStatus {
	if awaited == nil {
		return &v1.DeploymentStatus{Ready: true}
	}
	return &v1.DeploymentStatus{Message: step.Clip(awaited.Error(), step.MaxMessageBytes)}
}

func (c Companion) key() client.ObjectKey {
	return client.ObjectKey{Namespace: c.Cluster.Namespace, Name: c.Name}
}

// service is nil if there is none of ours.
func (c Companion) service(ctx context.Context) *corev1.Service {
	var service corev1.Service
	if c.Client.Get(ctx, c.key(), &service) != nil || service.Labels[v1.ClusterLabel] != c.Cluster.Name {
		return nil
	}
	return &service
}

// deployment is nil if there is none.
func (c Companion) deployment(ctx context.Context) (live *appsv1.Deployment, ours bool, err error) {
	live = &appsv1.Deployment{}
	if err := c.Live.Get(ctx, c.key(), live); err != nil {
		return nil, false, client.IgnoreNotFound(err)
	}
	return live, live.Labels[v1.ClusterLabel] == c.Cluster.Name || metav1.IsControlledBy(live, c.Cluster), nil
}

// Shape is what a companion is to be.
type Shape struct {
	Template podtemplate.Template
	Count    int32
	// Label has the cluster's name on its pods.
	Label   string
	Port    corev1.ServicePort
	Service v1.Service
	// Recreate stops all old pods before a new one starts.
	Recreate bool
}

// Ensure returns nil once every pod runs the template and is ready, and until then what it waits for. shapeFor gets
// the live Deployment, or nil.
func (c Companion) Ensure(ctx context.Context, shapeFor func(*appsv1.Deployment) (Shape, error)) error {
	live, ours, err := c.deployment(ctx)
	if err != nil {
		return err
	}
	if live != nil && !ours {
		return fmt.Errorf("the Deployment %s is not this cluster's; delete it", c.Name)
	}
	shape, err := shapeFor(live)
	if err != nil {
		return err
	}
	if c.Cluster.Asleep() {
		shape.Count = 0
	}
	owner, selector := model.OwnerOf(c.Cluster.SearchCluster), map[string]string{shape.Label: c.Cluster.Name}
	// The Service comes first and goes last, so that the cache shows whether there is anything to remove.
	writes := resources.ClientService(owner, c.service(ctx), c.Name, shape.Service, selector, shape.Port)
	changes := step.Ensure(owner, live, c.Name, func(deployment *appsv1.Deployment) { shape.apply(deployment, selector) })
	err = c.Executor(c.Cluster).Run(ctx, []step.Step{step.Upkeep(append(writes, changes...)...)})
	switch {
	case err != nil && executor.WaitFor(err) != nil:
		return err
	case c.Cluster.Asleep():
		return errors.New("it has no pod while the cluster is hibernated")
	case err != nil || len(changes) > 0:
		return fmt.Errorf("the Deployment %s is being written", c.Name)
	}
	return c.progress(ctx, live)
}

// apply goes by a hash and by the generation of our last write. Comparing templates could not tell a manual edit
// from a default or an injection.
func (s Shape) apply(deployment *appsv1.Deployment, selector map[string]string) {
	rendered := s.Template.Clone()
	stamp := map[string]string{
		templateHashAnnotation:     digestOf(rendered, s.Count),
		model.GenerationAnnotation: strconv.FormatInt(deployment.Generation, 10),
	}
	if labels.SelectorFromSet(stamp).Matches(labels.Set(deployment.Annotations)) {
		return
	}
	// A Deployment's generation also rises with its annotations.
	stamp[model.GenerationAnnotation] = strconv.FormatInt(deployment.Generation+1, 10)
	deployment.Annotations = step.With(deployment.Annotations, stamp)
	deployment.Spec.Replicas, deployment.Spec.Template = &s.Count, rendered
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType}
	if s.Recreate {
		deployment.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	}
}

// RolledOut reports whether all pods of a Deployment have its template, and are available.
func RolledOut(live *appsv1.Deployment) bool {
	status, count := live.Status, *live.Spec.Replicas
	return status.ObservedGeneration == live.Generation && status.Replicas == count && status.UpdatedReplicas == count &&
		status.AvailableReplicas == count
}

func (c Companion) progress(ctx context.Context, live *appsv1.Deployment) error {
	if RolledOut(live) {
		return nil
	}
	for _, condition := range live.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return fmt.Errorf("the Deployment %s cannot make a pod: %s", c.Name, condition.Message)
		}
	}
	var pods corev1.PodList
	selector := client.MatchingLabels(live.Spec.Selector.MatchLabels)
	_ = c.Live.List(ctx, &pods, client.InNamespace(live.Namespace), selector) // they would only say more
	for i := range pods.Items {
		if trouble := podstate.TroubleOf(&pods.Items[i]); trouble != nil {
			return fmt.Errorf("pod %s %s", pods.Items[i].Name, trouble.Message)
		}
	}
	return fmt.Errorf("the pods of Deployment %s are starting", c.Name)
}

// Remove makes no request for a cluster that has no such companion.
func (c Companion) Remove(ctx context.Context) error {
	service := c.service(ctx)
	if service == nil {
		return nil
	}
	live, ours, err := c.deployment(ctx)
	if err != nil {
		return err
	}
	deletions := []step.Action{step.Delete{Object: service}}
	if ours {
		deletions = slices.Insert(deletions, 0, step.Action(step.Delete{Object: live}))
	}
	return c.Executor(c.Cluster).Run(ctx, []step.Step{step.Upkeep(deletions...)})
}
