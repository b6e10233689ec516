package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/parallel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// LookUp finds out what the rules want to know beyond the cluster's own objects, with at most atOnce
// requests under way. It returns what it found, also beside an error.
func LookUp(
	ctx context.Context, reader client.Reader, creator podtemplate.Creator, cluster *v1.SearchCluster,
	needed validate.Lookups, atOnce int,
) (validate.Found, error) {
	found := validate.Found{Admissions: map[string]podtemplate.Admission{}, TakenNames: map[string]string{}}
	var (
		jobs    []func()
		mutex   sync.Mutex
		failure error
	)
	// Each job asks on its own, and notes its answer in turn.
	add := func(what string, ask func() (note func(), err error)) {
		jobs = append(jobs, func() {
			note, err := ask()
			mutex.Lock()
			defer mutex.Unlock()
			if err == nil {
				note()
			} else if failure == nil {
				failure = fmt.Errorf("%s: %w", what, err)
			}
		})
	}
	if needed.StorageClasses {
		add("reading the storage classes", func() (func(), error) {
			var classes storagev1.StorageClassList
			return func() {
				found.StorageClasses = append([]storagev1.StorageClass{}, classes.Items...)
			}, reader.List(ctx, &classes)
		})
	}
	byKey := map[string][]search{}
	for _, set := range needed.NewSets {
		byKey[set] = lookup{reader, cluster}.searchesFor(set)
	}
	for _, name := range needed.NewServices {
		byKey["service/"+name] = []search{lookup{reader, cluster}.foreign("Service", name, &corev1.Service{})}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		searches := byKey[key]
		holders := make([]string, len(searches))
		for i, search := range searches {
			add("looking for other users of the names", func() (func(), error) {
				holder, err := search(ctx)
				return func() {
					holders[i] = holder
					found.TakenNames[key] = cmp.Or(holders...)
				}, err
			})
		}
	}
	for _, pod := range needed.Pods {
		add("trying a pod", func() (func(), error) {
			admission := pod.Template.Admit(ctx, creator, cluster.Namespace, names.StatefulSet(cluster.Name, pod.Set))
			return func() { found.Admissions[pod.Set] = admission }, nil
		})
	}
	parallel.Run(atOnce, jobs)
	return found, failure
}

type lookup struct {
	reader  client.Reader
	cluster *v1.SearchCluster
}

// search says what else already has one name, in one request.
type search func(context.Context) (holder string, err error)

// searchesFor covers the names of a node set or, for the empty set name, of the cluster.
func (l lookup) searchesFor(set string) (searches []search) {
	if set == "" {
		cluster := l.cluster.Name
		services := []string{names.HTTPService(cluster), names.NodesService(cluster), names.DiscoveryService(cluster)}
		for _, name := range services {
			searches = append(searches, l.foreign("Service", name, &corev1.Service{}))
		}
		return searches
	}
	statefulSet := names.StatefulSet(l.cluster.Name, set)
	// Cluster a-b with set c, and cluster a with set b-c, both make a-b-c.
	for i, letter := range statefulSet {
		if letter == '-' && i != len(l.cluster.Name) {
			searches = append(searches, l.namesake(statefulSet[:i], statefulSet[i+1:]))
		}
	}
	firstPVC := names.PVC(cmp.Or(l.cluster.Spec.NodeSet(set), &v1.NodeSet{}), names.Pod(l.cluster.Name, set, 0))
	return append(searches, l.foreign("StatefulSet", statefulSet, &appsv1.StatefulSet{}),
		l.foreign("PVC", firstPVC, &corev1.PersistentVolumeClaim{}))
}

func (l lookup) namesake(cluster, set string) search {
	return func(ctx context.Context) (string, error) {
		var other v1.SearchCluster
		err := l.reader.Get(ctx, client.ObjectKey{Namespace: l.cluster.Namespace, Name: cluster}, &other)
		if err != nil || other.Spec.NodeSet(set) == nil {
			return "", client.IgnoreNotFound(err)
		}
		return fmt.Sprintf("node set %s of SearchCluster %s, which also makes StatefulSet %s", set, cluster,
			names.StatefulSet(cluster, set)), nil
	}
}

func (l lookup) foreign(kind, name string, object client.Object) search {
	return func(ctx context.Context) (string, error) {
		if err := l.reader.Get(ctx, client.ObjectKey{Namespace: l.cluster.Namespace, Name: name}, object); err != nil {
			return "", client.IgnoreNotFound(err)
		}
		_, isPVC := object.(*corev1.PersistentVolumeClaim)
		switch owner := object.GetLabels()[v1.ClusterLabel]; {
		case owner == l.cluster.Name:
		case owner != "":
			return fmt.Sprintf("%s %s of SearchCluster %s", kind, name, owner), nil
		case !isPVC: // a PVC may be made ahead of its pod
			return kind + " " + name, nil
		}
		return "", nil
	}
}
