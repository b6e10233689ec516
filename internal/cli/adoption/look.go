package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// Options is what the user has chosen.
type Options struct {
	// LoginSecret has the keys username and password of an admin of the old cluster.
	LoginSecret string
	// Name is the new cluster's, in place of the one that keeps the StatefulSets' names.
	Name string
	// Manifest is an edited copy of the one that was printed.
	Manifest *v1.SearchCluster
}

// Findings is what the user should know before anything changes.
type Findings struct {
	Manifest map[string]any `json:"manifest"`
	// Changes is for clients, and Dropped is what cannot be carried over.
	Changes  []string `json:"changes"`
	Dropped  []string `json:"dropped"`
	Warnings []string `json:"warnings"`
	// Repositories can take a snapshot.
	Repositories []string `json:"repositories"`
	DemoUsers    []string `json:"demoUsers"`
}

// look is the part of an adoption that only reads.
type look struct {
	*Adoption
	Findings
	options Options

	// resource is the other operator's, if there is one.
	resource *unstructured.Unstructured
	// name is the new cluster's.
	name    string
	product v1.Engine
	running engine.Release
	state   *engine.State
	groups  []*group
}

// group is a StatefulSet, with its members in the order of their ordinals.
type group struct {
	statefulSet *appsv1.StatefulSet
	members     []*member
	// set is the name of its node set.
	set string
	// fromVariables is the settings that its new pods get as variables.
	fromVariables sets.Set[string]
}

// member is a pod with its node. pvc and volume are nil if its data goes with it.
type member struct {
	*runningNode
	pod    *corev1.Pod
	pvc    *corev1.PersistentVolumeClaim
	volume *corev1.PersistentVolume
}

// Look changes nothing. With a refusal it still returns the findings that it has.
func Look(ctx context.Context, world World, target Target, options Options) (*Adoption, Findings, error) {
	l := &look{Adoption: &Adoption{World: world, journal: &journal{Format: journalFormat}}, options: options}
	var statefulSets appsv1.StatefulSetList
	var pods corev1.PodList
	if err := cmp.Or(world.API.List(ctx, &statefulSets), world.API.List(ctx, &pods)); err != nil {
		return nil, Findings{}, err
	}
	seeds, err := l.findSeeds(ctx, target, statefulSets.Items)
	if err != nil {
		return nil, Findings{}, err
	}
	nodes, err := l.askEngine(ctx, podsOf(seeds, pods.Items))
	if err == nil {
		err = l.findGroups(seeds, statefulSets.Items, pods.Items, nodes)
	}
	for _, next := range []func(context.Context) error{
		l.findVolumes, l.makeManifest, l.checkManifest, l.findOldObjects, l.describeChanges, l.checkOwner, l.checkAdmission,
	} {
		if err == nil {
			err = next(ctx)
		}
	}
	return l.Adoption, l.Findings, err
}

// findSeeds returns the StatefulSets that the target names or owns, and notes their owner.
func (l *look) findSeeds(
	ctx context.Context, target Target, all []appsv1.StatefulSet,
) (seeds []*appsv1.StatefulSet, err error) {
	controllerOf := func(set *appsv1.StatefulSet) metav1.OwnerReference {
		return ptr.Deref(metav1.GetControllerOf(set), metav1.OwnerReference{})
	}
	i := slices.IndexFunc(all, func(set appsv1.StatefulSet) bool {
		controller := controllerOf(&set)
		return target == Target{statefulSetKind, set.Name} || target == Target{controller.Kind, controller.Name}
	})
	if i < 0 {
		return nil, fmt.Errorf("namespace %s has no StatefulSet that is or belongs to %s; check the name, and -n",
			l.Namespace, target)
	}
	controller := controllerOf(&all[i])
	switch controller.Kind {
	case "":
		return []*appsv1.StatefulSet{&all[i]}, nil
	case v1.Kind:
		return nil, refuse("StatefulSet %s already belongs to the SearchCluster %s", all[i].Name, controller.Name)
	case eckKind, openSearchKind:
	default:
		return nil, refuse("StatefulSet %s belongs to the %s %s, whose controller would make it again; stop that, and "+
			"remove the StatefulSet's ownerReferences", all[i].Name, controller.Kind, controller.Name)
	}
	for i := range all {
		if controllerOf(&all[i]).UID == controller.UID && ptr.Deref(all[i].Spec.Replicas, 1) > 0 {
			seeds = append(seeds, &all[i])
		}
	}
	l.Owner = owner{APIVersion: controller.APIVersion, Kind: controller.Kind, Name: controller.Name, UID: controller.UID}
	if l.resource, err = l.Owner.read(ctx, l.API); err == nil && l.resource == nil {
		err = refuse("the %s %s is being deleted", controller.Kind, controller.Name)
	} else if err == nil {
		if value, set := l.resource.GetAnnotations()[eckManaged]; set {
			l.Owner.Managed = &value
		}
	}
	return seeds, err
}

func podsOf(statefulSets []*appsv1.StatefulSet, all []corev1.Pod) (pods []*corev1.Pod) {
	for i := range all {
		if slices.ContainsFunc(statefulSets, func(set *appsv1.StatefulSet) bool {
			return metav1.IsControlledBy(&all[i],
				set)
		}) {
			pods = append(pods, &all[i])
		}
	}
	return pods
}

// httpPort goes by the name that every chart gives it, unless a container declares the usual number.
func httpPort(pod *corev1.Pod) int {
	found := 0
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.ContainerPort == names.HTTPPort || found == 0 && port.Name == "http" {
				found = int(port.ContainerPort)
			}
		}
	}
	return cmp.Or(found, names.HTTPPort)
}

func (l *look) askEngine(ctx context.Context, pods []*corev1.Pod) (nodes []*runningNode, err error) {
	pod := readiest(pods)
	if pod == nil {
		return nil, refuse("no pod of it runs, and only a running cluster can be adopted")
	}
	var secured bool
	if l.Door, secured, err = l.knock(ctx, pod, httpPort(pod)); err != nil {
		return nil, fmt.Errorf("no engine answers on port %d of pod %s: %w", l.Door.Port, pod.Name, err)
	}
	const giveLogin = "put an admin's username and password into a Secret, and name that with --login-secret"
	if secured {
		if l.Door.User, l.Door.Password, err = l.findLogin(ctx, pod); err != nil {
			return nil, err
		} else if l.Door.User == "" || l.Door.Password == "" {
			return nil, refuse("the cluster asks for a login, and none was found; " + giveLogin)
		}
	}
	err = l.through(ctx, pod, l.Door, engine.Release{}, func(api *searchapi.Client) (err error) {
		l.product, nodes, err = askNodes(ctx, api)
		return err
	})
	if unauthorized(err) {
		return nil, refuse("the cluster refuses the password that was found for %.128q; "+giveLogin, l.Door.User)
	} else if err != nil {
		return nil, err
	}
	if l.running, err = engine.Lookup(l.product, nodes[0].Version); err != nil {
		return nil, Refusal{err}
	}
	return nodes, l.through(ctx, pod, l.Door, l.running, func(api *searchapi.Client) error { return l.askState(ctx, api) })
}

func (l *look) askState(ctx context.Context, api *searchapi.Client) (err error) {
	if l.state, err = api.State(ctx); errors.Is(err, searchapi.ErrNoMaster) {
		return Refusal{err}
	} else if err != nil {
		return err
	}
	l.UUID, l.Zen = l.state.ClusterUUID, l.state.Zen
	if value, set := l.state.Persistent[engine.AllocationSetting]; set {
		l.Allocation = &value
	}
	var stored struct{ Transient map[string]any }
	if err := api.Call(ctx, http.MethodGet, "/_cluster/settings", url.Values{"flat_settings": {"true"}}, nil,
		&stored); err != nil {
		return err
	}
	if transient := slices.Sorted(maps.Keys(stored.Transient)); len(transient) > 0 {
		l.Dropped = append(l.Dropped, "transient settings, which no full stop keeps: "+list.Abridge(transient, 10))
	}
	repositories, err := api.Repositories(ctx)
	if err != nil {
		return err
	}
	for name, repository := range repositories {
		if repository.Type != "url" && fmt.Sprint(repository.Settings["readonly"]) != "true" {
			l.Repositories = append(l.Repositories, name)
		}
	}
	slices.Sort(l.Repositories)
	return cmp.Or(checkFit(l.state), l.examineUsers(ctx, api))
}

// findGroups goes from the cluster's nodes to their pods and StatefulSets, and back.
func (l *look) findGroups(
	seeds []*appsv1.StatefulSet, all []appsv1.StatefulSet, pods []corev1.Pod, nodes []*runningNode,
) error {
	unplaced := slices.Clone(nodes)
	for i := range all {
		found := &group{statefulSet: &all[i]}
		for _, pod := range podsOf([]*appsv1.StatefulSet{&all[i]}, pods) {
			// A name would not do, since pods of other namespaces have the same. Those on a host's network share an address.
			if at := slices.IndexFunc(unplaced, func(n *runningNode) bool {
				return slices.Contains(pod.Status.PodIPs, corev1.PodIP{IP: n.IP}) &&
					(!pod.Spec.HostNetwork || strings.HasPrefix(n.Name+".", pod.Name+"."))
			}); at >= 0 {
				found.members = append(found.members, &member{runningNode: unplaced[at], pod: pod})
				unplaced = slices.Delete(unplaced, at, at+1)
			}
		}
		if len(found.members) == 0 && !slices.Contains(seeds, &all[i]) {
			continue
		}
		if replicas := int(ptr.Deref(all[i].Spec.Replicas, 1)); len(found.members) != replicas {
			return refuse("%d pods of StatefulSet %s are in the cluster, and it asks for %d; wait until those are the same",
				len(found.members), all[i].Name, replicas)
		}
		if controller := metav1.GetControllerOf(&all[i]); controller != nil && controller.UID != l.Owner.UID {
			return refuse("StatefulSet %s is a part of the cluster, and belongs to the %s %s; adopt that",
				all[i].Name, controller.Kind, controller.Name)
		}
		slices.SortFunc(found.members, func(a, b *member) int { return ordinal(a.pod) - ordinal(b.pod) })
		l.groups = append(l.groups, found)
	}
	if len(unplaced) > 0 {
		return refuse("node %.128q is not a pod of a StatefulSet in namespace %s, so it would be left out; remove it first",
			unplaced[0].Name, l.Namespace)
	}
	return nil
}

func ordinal(pod *corev1.Pod) int {
	number, _ := names.Ordinal(pod.Name)
	return number
}

func (l *look) checkOwner(ctx context.Context) error {
	seen, err := l.checkOperatorStopped(ctx)
	if !seen && err == nil {
		l.Warnings = append(l.Warnings, "you may not list Deployments, so see for yourself that the OpenSearch operator "+
			"is stopped")
	}
	return err
}
