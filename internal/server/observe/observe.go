// Package observe reads from Kubernetes what belongs to one cluster.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/server/parallel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// Source reads one cluster's objects.
type Source struct {
	reader  client.Reader
	cluster *v1.SearchCluster
	only    client.ListOption
}

// Live reads from the API server.
func Live(reader client.Reader, cluster *v1.SearchCluster) Source {
	return Source{reader, cluster, client.MatchingLabels{v1.ClusterLabel: cluster.Name}}
}

// Cached reads from a cache that has ClusterIndex. A label selector would scan the whole namespace.
func Cached(reader client.Reader, cluster *v1.SearchCluster) Source {
	return Source{reader, cluster, client.MatchingFields{ClusterIndex: cluster.Name}}
}

// Objects reads all that the cluster owns, one kind after the other.
func (s Source) Objects(ctx context.Context) (input.Objects, error) {
	var (
		statefulSets appsv1.StatefulSetList
		configMaps   corev1.ConfigMapList
		services     corev1.ServiceList
		pdbs         policyv1.PodDisruptionBudgetList
	)
	if err := s.list(ctx, &statefulSets, &configMaps, &services, &pdbs); err != nil {
		return input.Objects{}, err
	}
	objects, err := s.Nodes(ctx)
	objects.StatefulSets, objects.ConfigMaps = byName(statefulSets.Items), byName(configMaps.Items)
	objects.Services, objects.Budgets = byName(services.Items), byName(pdbs.Items)
	return objects, err
}

// Templates reads the StatefulSets and ConfigMaps, both at once. With Nodes, they decide what an edit restarts.
func (s Source) Templates(ctx context.Context) (input.Objects, error) {
	var (
		statefulSets                   appsv1.StatefulSetList
		configMaps                     corev1.ConfigMapList
		statefulSetsErr, configMapsErr error
	)
	parallel.Run(2, []func(){
		func() { statefulSetsErr = s.list(ctx, &statefulSets) },
		func() { configMapsErr = s.list(ctx, &configMaps) },
	})
	objects := input.Objects{StatefulSets: byName(statefulSets.Items), ConfigMaps: byName(configMaps.Items)}
	return objects, cmp.Or(statefulSetsErr, configMapsErr)
}

// Nodes reads the cluster's pods and PVCs.
func (s Source) Nodes(ctx context.Context) (input.Objects, error) {
	var (
		pods corev1.PodList
		pvcs corev1.PersistentVolumeClaimList
	)
	// Pods come first: what a pod ran is written to its PVC before the pod is deleted.
	err := s.list(ctx, &pods, &pvcs)
	return input.Objects{Pods: byName(pods.Items), Claims: byName(pvcs.Items)}, err
}

// Record reads the cluster's record. It is empty if there is none, or only that of a deleted namesake.
func (s Source) Record(ctx context.Context) (record.Record, error) {
	var configMap corev1.ConfigMap
	key := client.ObjectKey{Namespace: s.cluster.Namespace, Name: names.RecordConfigMap(s.cluster.Name)}
	if err := s.reader.Get(ctx, key, &configMap); err != nil || !metav1.IsControlledBy(&configMap, s.cluster) {
		return record.Record{}, client.IgnoreNotFound(err)
	}
	return record.Read(&configMap)
}

func (s Source) list(ctx context.Context, lists ...client.ObjectList) error {
	for _, list := range lists {
		if err := s.reader.List(ctx, list, client.InNamespace(s.cluster.Namespace), s.only); err != nil {
			return fmt.Errorf("reading the cluster's objects: %w", err)
		}
	}
	return nil
}

// byName gives a cache's items the order that the API server's have.
func byName[T any, P interface {
	*T
	GetName() string
}](items []T) []T {
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(P(&a).GetName(), P(&b).GetName()) })
	return items
}
