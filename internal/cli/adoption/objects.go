package adoption

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func (l *look) selectsOldPod(selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && slices.ContainsFunc(l.groups,
		func(g *group) bool { return parsed.Matches(labels.Set(g.members[0].pod.Labels)) })
}

func ownSecrets(cluster string) []string {
	return []string{
		names.AdminSecret(cluster), names.CASecret(cluster), names.AuthoritySecret(cluster), names.NodeSecret(cluster),
		elasticSecret(cluster),
	}
}

// findOldObjects saves those that are going to be changed or deleted.
func (l *look) findOldObjects(ctx context.Context) error {
	for _, g := range l.groups {
		saved := g.statefulSet.DeepCopy()
		forget(saved)
		saved.Status, saved.Spec.PersistentVolumeClaimRetentionPolicy = appsv1.StatefulSetStatus{}, nil
		l.StatefulSets = append(l.StatefulSets, *saved)
	}
	var services corev1.ServiceList
	var budgets policyv1.PodDisruptionBudgetList
	err := cmp.Or(l.API.List(ctx, &services), l.API.List(ctx, &budgets))
	for i := range services.Items {
		l.sortService(&services.Items[i])
	}
	for i := range budgets.Items {
		// The API server evicts no pod that has two. One that selects every pod is the namespace's, and stays.
		if budget := &budgets.Items[i]; l.selectsOldPod(budget.Spec.Selector) && budget.Spec.Selector.Size() > 0 {
			l.putAside(budget)
		}
	}
	security := l.Cluster.Spec.Security
	for _, name := range ownSecrets(l.name) {
		secret, failure := find[corev1.Secret](ctx, l.API, name)
		if err = cmp.Or(err, failure); secret != nil && security.IsEnabled() && name != string(security.AdminSecretName) {
			l.putAside(secret)
			owned := func(owner metav1.OwnerReference) bool { return owner.UID == l.Owner.UID }
			if !slices.ContainsFunc(secret.OwnerReferences, owned) {
				err = cmp.Or(err, refuse("the Secret %s has a name that the new cluster needs, and may be another program's; "+
					"rename it, or choose another name with --name", name))
			}
		}
	}
	for _, name := range []string{names.RecordConfigMap(l.name), names.BootstrapConfigMap(l.name),
		names.QuorumConfigMap(l.name)} {
		configMap, failure := find[corev1.ConfigMap](ctx, l.API, name)
		if err = cmp.Or(err, failure); configMap != nil {
			err = cmp.Or(err, refuse("the ConfigMap %s has a name that the new cluster needs; rename it first", name))
		}
	}
	return err
}

// sortService leaves one that does not lead to the old pods to admission, which refuses its name.
func (l *look) sortService(service *corev1.Service) {
	if len(service.Spec.Selector) == 0 || !l.selectsOldPod(&metav1.LabelSelector{MatchLabels: service.Spec.Selector}) {
		return
	}
	forClients := service.Name == names.HTTPService(l.name) ||
		slices.ContainsFunc(l.Cluster.Spec.Services, func(extra v1.ExtraService) bool { return extra.Name == service.Name })
	switch {
	case forClients && service.Spec.ClusterIP != corev1.ClusterIPNone:
		forget(service)
		l.Services = append(l.Services, *service)
	case forClients, service.Name == names.NodesService(l.name), service.Name == names.DiscoveryService(l.name):
		l.putAside(service)
	}
}

func (l *look) putAside(object client.Object) {
	forget(object)
	saved := l.asManifest(object).Unstructured
	delete(saved.Object, "status")
	l.Aside = append(l.Aside, saved)
}

func (a *Adoption) describeStatefulSets() string {
	var all []string
	for i := range a.StatefulSets {
		all = append(all, a.StatefulSets[i].Name)
	}
	return "these StatefulSets and their pods: " + strings.Join(all, ", ")
}

func (a *Adoption) describeClearing() string {
	var parts []string
	for i := range a.Aside {
		parts = append(parts, fmt.Sprintf("delete the %s %s, which is in the way", a.Aside[i].GetKind(),
			a.Aside[i].GetName()))
	}
	for i := range a.Services {
		parts = append(parts, "hand over the Service "+a.Services[i].Name)
	}
	if secret := a.loginSecret(); secret != nil {
		parts = append(parts, fmt.Sprintf("copy the password of %s into the Secret %s", a.Door.User, secret.Name))
	}
	for _, n := range a.Nodes {
		if n.NewPVC != n.PVC {
			parts = append(parts, fmt.Sprintf("move the volume of PVC %s to a new PVC %s", n.PVC, n.NewPVC))
		}
	}
	return strings.Join(parts, "; ")
}

// clear makes way for the new cluster.
func (a *Adoption) clear(ctx context.Context) error {
	cluster, err := find[v1.SearchCluster](ctx, a.API, a.Name())
	if cluster == nil && err == nil { // once it exists, the operator looks after the PVCs
		err = a.eachVolume(func(n node) error { return a.ensureNewPVC(ctx, n) })
	}
	if err != nil {
		return err
	}
	return a.clearWith(ctx, a.API)
}

func (a *Adoption) clearWith(ctx context.Context, api client.Client) (err error) {
	for i := range a.Aside {
		live := a.Aside[i].DeepCopy()
		live.SetLabels(nil)
		failure := api.Get(ctx, client.ObjectKeyFromObject(live), live)
		if failure == nil && live.GetLabels()[v1.ClusterLabel] != a.Name() {
			failure = api.Delete(ctx, live)
		}
		err = cmp.Or(err, client.IgnoreNotFound(failure))
	}
	for i := range a.Services {
		err = cmp.Or(err, change(ctx, api, a.Services[i].Name, func(service *corev1.Service) {
			metav1.SetMetaDataLabel(&service.ObjectMeta, v1.ClusterLabel, a.Name())
			// With a second owner it outlasts the SearchCluster in an undo, and so keeps its address.
			service.OwnerReferences = []metav1.OwnerReference{a.journalOwns()}
		}))
	}
	if secret := a.loginSecret(); secret != nil && err == nil {
		err = client.IgnoreAlreadyExists(api.Create(ctx, secret))
	}
	return cmp.Or(err, a.eachVolume(func(n node) error { return bind(ctx, api, n, n.NewPVC) }))
}

// restoreObjects is the way back from clear, once the new cluster is gone.
func (a *Adoption) restoreObjects(ctx context.Context) (err error) {
	for _, name := range ownSecrets(a.Name()) {
		secret, failure := find[corev1.Secret](ctx, a.API, name)
		if secret != nil && secret.Labels[v1.ClusterLabel] == a.Name() &&
			name != string(a.Cluster.Spec.Security.AdminSecretName) {
			failure = client.IgnoreNotFound(a.API.Delete(ctx, secret))
		}
		err = cmp.Or(err, failure)
	}
	for i := range a.Services {
		saved := a.Services[i].DeepCopy()
		err = cmp.Or(err, change(ctx, a.API, saved.Name, func(service *corev1.Service) {
			service.Labels, service.Annotations, service.OwnerReferences = saved.Labels, saved.Annotations, saved.OwnerReferences
			service.Spec = saved.Spec
		}), a.createUnlessThere(ctx, saved))
	}
	for i := range a.Aside {
		err = cmp.Or(err, a.createUnlessThere(ctx, a.Aside[i].DeepCopy()))
	}
	return err
}

// createUnlessThere waits for a namesake that is on its way out, or is still the new cluster's.
func (a *Adoption) createUnlessThere(ctx context.Context, saved client.Object) error {
	live := saved.DeepCopyObject().(client.Object)
	live.SetLabels(nil)
	switch err := a.API.Get(ctx, client.ObjectKeyFromObject(saved), live); {
	case apierrors.IsNotFound(err):
		return a.API.Create(ctx, saved)
	case err == nil && (live.GetDeletionTimestamp() != nil ||
		live.GetLabels()[v1.ClusterLabel] != saved.GetLabels()[v1.ClusterLabel]):
		return fmt.Errorf("%s has yet to go", saved.GetName())
	default:
		return err
	}
}
