package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// CheckUndo refuses where the old nodes could not start on the volumes, or would lack data.
func (a *Adoption) CheckUndo(ctx context.Context) error {
	if a.Owner.Kind != "" && a.Stopping {
		if resource, err := a.Owner.read(ctx, a.API); resource == nil {
			return cmp.Or(err, refuse("the %s %s is gone, with the Secrets that its nodes need, so there is no way back",
				a.Owner.Kind, a.Owner.Name))
		}
	}
	cluster, err := find[v1.SearchCluster](ctx, a.API, a.Name())
	if err != nil || !a.Stopping {
		return err
	}
	if cluster != nil {
		if err := a.checkSameNodes(cluster); err != nil {
			return err
		}
		if err := a.API.Delete(ctx, cluster, client.DryRunAll); err != nil {
			return Refusal{err}
		}
	}
	if err := a.checkOldPodsNeeds(ctx); err != nil {
		return err
	}
	if err := a.followReplacements(ctx); err != nil {
		return err
	}
	return a.eachVolume(func(n node) error { return a.checkVolumeGoesBack(ctx, n, cluster != nil) })
}

// checkVolumeGoesBack lets a PVC be missing, since restore makes it again.
func (a *Adoption) checkVolumeGoesBack(ctx context.Context, n node, clusterExists bool) error {
	pvc, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.NewPVC)
	switch recorded := record.OfPVC(pvc); {
	case err != nil:
		return err
	case a.release().Version().Before(recorded.HighestVersion):
		return refuse("%s has run on PVC %s, and no engine goes back to an older version", recorded.HighestVersion, n.NewPVC)
	case recorded.Removed:
		return refuse("the node of PVC %s has been removed; give its node set the count that it had first", n.NewPVC)
	case clusterExists && n.NewPVC == n.PVC:
		return nil // restore checks it, once the new StatefulSet cannot make it again
	}
	if back, err := a.isBack(ctx, n); back || err != nil {
		return err
	}
	old, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.PVC)
	return cmp.Or(err, a.checkSameVolume(ctx, n, old))
}

// isBack reports whether an old node has its StatefulSet or its pod, which then use whatever PVC there is.
func (a *Adoption) isBack(ctx context.Context, n node) (bool, error) {
	stays := func(object client.Object) bool {
		return object.GetDeletionTimestamp() == nil && object.GetLabels()[v1.ClusterLabel] == ""
	}
	set, setErr := find[appsv1.StatefulSet](ctx, a.API, n.StatefulSet)
	pod, podErr := find[corev1.Pod](ctx, a.API, n.Pod)
	return set != nil && stays(set) || pod != nil && stays(pod), cmp.Or(setErr, podErr)
}

// checkOldPodsNeeds finds a Secret or a ConfigMap that has gone with the old owner.
func (a *Adoption) checkOldPodsNeeds(ctx context.Context) (err error) {
	needs := func(object client.Object, name string, optional *bool) {
		saved := slices.ContainsFunc(a.Aside, func(aside unstructured.Unstructured) bool { return aside.GetName() == name })
		if failure := a.API.Get(ctx, client.ObjectKey{Name: name}, object); !apierrors.IsNotFound(failure) {
			err = cmp.Or(err, failure)
		} else if !saved && !ptr.Deref(optional, false) {
			err = cmp.Or(err, refuse("the old nodes could not start: %w; make it again first", failure))
		}
	}
	for i := range a.StatefulSets {
		pod := &a.StatefulSets[i].Spec.Template.Spec
		for _, volume := range pod.Volumes {
			if from := volume.Secret; from != nil {
				needs(&corev1.Secret{}, from.SecretName, from.Optional)
			} else if from := volume.ConfigMap; from != nil {
				needs(&corev1.ConfigMap{}, from.Name, from.Optional)
			}
		}
		for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
			for _, variable := range container.Env {
				if from := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{}).SecretKeyRef; from != nil {
					needs(&corev1.Secret{}, from.Name, from.Optional)
				}
			}
		}
	}
	return err
}

func (a *Adoption) checkSameNodes(cluster *v1.SearchCluster) error {
	adopted := &a.Cluster.Spec
	if cluster.Spec.Version != adopted.Version {
		return refuse("spec.version is %s, and the old nodes run %s; there is a way back only if admission lets you set "+
			"it back",
			cluster.Spec.Version, adopted.Version)
	}
	same := len(cluster.Spec.NodeSets) == len(adopted.NodeSets)
	for i := range adopted.NodeSets {
		was := &adopted.NodeSets[i]
		is := cluster.Spec.NodeSet(was.Name)
		same = same && is != nil && is.Count == was.Count && is.Autoscaling == nil &&
			slices.Equal(engine.RolesOf(adopted.Engine, is), engine.RolesOf(adopted.Engine, was))
	}
	leaving := func(pending v1.PendingNode) bool { return pending.Step == v1.StepRemove }
	if !same || slices.ContainsFunc(cluster.Status.PendingNodes, leaving) {
		return refuse("the node sets have changed, so data may be on nodes that the old cluster lacks; give them the " +
			"counts and roles that they were adopted with, and wait until the cluster is Ready")
	}
	return nil
}

// Undo brings the old cluster back, after CheckUndo. Like Run, it can be repeated.
func (a *Adoption) Undo(ctx context.Context) error {
	begun := a.Undoing
	a.Undoing = true
	if a.Stopping && !begun {
		if err := a.try(ctx, "pull", a.pullOld); err != nil {
			return err
		}
	}
	for _, s := range []step{
		{name: "save", run: a.beginUndo},
		{name: "stop", run: a.stopNew},
		{name: "restore", run: a.restore},
		{name: "start", run: a.awaitOld},
		{name: "order", run: a.restoreOrder},
		{name: "forget", run: func(ctx context.Context) error { return client.IgnoreNotFound(a.API.Delete(ctx, a.secret)) }},
	} {
		if err := a.try(ctx, s.name, s.run); err != nil {
			return err
		}
		a.Say("Undone: " + s.name)
	}
	return nil
}

// beginUndo protects the volumes of nodes that have been replaced, as protect did the others.
func (a *Adoption) beginUndo(ctx context.Context) error {
	if a.Stopping {
		if err := a.eachVolume(func(n node) error { return a.retain(ctx, n) }); err != nil {
			return err
		}
	}
	return a.save(ctx)
}

func (a *Adoption) stopNew(ctx context.Context) error {
	cluster, err := find[v1.SearchCluster](ctx, a.API, a.Name())
	if err != nil || !a.Stopping {
		return err
	}
	if cluster != nil && cluster.DeletionTimestamp == nil {
		// An undo is most needed when the new nodes do not answer.
		_ = a.withNew(ctx, func(api *searchapi.Client) error {
			if a.release().Has(engine.DesiredNodes) {
				_ = api.DeleteDesiredNodes(ctx)
			}
			return a.holdReplicas(ctx, api)
		})
		if err := a.API.Delete(ctx, cluster); apierrors.IsForbidden(err) {
			return Refusal{err}
		} else if err != nil {
			return err
		}
	}
	var statefulSets appsv1.StatefulSetList
	pods, err := a.newPods(ctx)
	if err := cmp.Or(err, a.API.List(ctx, &statefulSets, client.MatchingLabels{v1.ClusterLabel: a.Name()})); err != nil {
		return err
	}
	if cluster != nil || len(pods)+len(statefulSets.Items) > 0 {
		return errors.New("the new nodes are stopping")
	}
	// A node may have been replaced since CheckUndo.
	if err := a.followReplacements(ctx); err != nil {
		return err
	}
	return a.beginUndo(ctx)
}

func (a *Adoption) restore(ctx context.Context) error {
	err := a.eachVolume(func(n node) error {
		back, err := a.isBack(ctx, n)
		if err == nil && a.Stopping && !back {
			err = a.ensurePVC(ctx, n, n.PVC)
		}
		if err != nil {
			return err
		}
		return a.giveVolumeBack(ctx, n)
	})
	if err == nil && a.Stopping {
		err = a.restoreObjects(ctx)
	}
	for i := range a.StatefulSets {
		if err == nil && a.Stopping {
			// One pod at a time, the first would wait for a master that needs the others.
			atOnce := a.StatefulSets[i].DeepCopy()
			atOnce.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
			err = a.createUnlessThere(ctx, atOnce)
		}
	}
	if err == nil && a.Owner.isECK() {
		err = a.setManaged(ctx, a.Owner.Managed)
	}
	return err
}

func (a *Adoption) awaitOld(ctx context.Context) error {
	// A run that ended between holding the replicas and saying so has still done the step before.
	if !a.Stopping && !slices.Contains(a.Done, "flush") {
		return nil
	}
	if err := a.withOld(ctx, func(api *searchapi.Client) error { return a.releaseReplicas(ctx, api) }); err != nil {
		return fmt.Errorf("the old cluster: %w", err)
	}
	return nil
}

// restoreOrder makes a StatefulSet again around its pods, since its policy cannot be changed.
func (a *Adoption) restoreOrder(ctx context.Context) error {
	for i := range a.StatefulSets {
		saved := a.StatefulSets[i].DeepCopy()
		live, err := find[appsv1.StatefulSet](ctx, a.API, saved.Name)
		if live != nil && live.Spec.PodManagementPolicy != saved.Spec.PodManagementPolicy {
			err = a.API.Delete(ctx, live, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		}
		if err = client.IgnoreNotFound(err); err == nil && a.Stopping {
			err = a.createUnlessThere(ctx, saved)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
