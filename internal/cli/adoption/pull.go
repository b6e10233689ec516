package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// pull tries each node set's images on each host that one of its nodes runs on.
func (a *Adoption) pull(ctx context.Context) error {
	return a.onEachHost(ctx, "pull", func(n node) (*corev1.Pod, error) {
		set := a.Cluster.Spec.NodeSet(n.Set)
		template, err := a.newTemplate(set)
		if err != nil {
			return nil, Refusal{err}
		}
		layout := a.release().Layout()
		pod, whole := template.ImageCheck(layout), template.Clone()
		delete(pod.Labels, v1.ClusterLabel)
		installPlugins(&pod.Spec.Containers[0], layout, a.Cluster.Spec.PluginsOf(set))
		addPullers(&pod.Spec, &whole.Spec)
		return pod, nil
	}, a.checkPlugins)
}

// installPlugins has the check download them once, which otherwise happens first while the cluster is stopped.
func installPlugins(container *corev1.Container, layout engine.Layout, plugins []string) {
	plugins = slices.DeleteFunc(slices.Clone(plugins),
		func(plugin string) bool { return strings.HasPrefix(plugin, "file:") })
	if len(plugins) == 0 {
		return
	}
	const script = `for plugin; do [[ -d ${0%/bin/*}/plugins/$plugin ]] || "$0" install --batch -- "$plugin" || exit; done
exec "$0" list`
	container.Command = append([]string{"bash", "-c", script, layout.Home + "/bin/" + layout.Launcher + "-plugin"},
		plugins...)
	container.SecurityContext.ReadOnlyRootFilesystem = new(false)
}

// addPullers adds a container that does nothing for each other image of a pod.
func addPullers(to, of *corev1.PodSpec) {
	for _, other := range slices.Concat(of.InitContainers, of.Containers) {
		if slices.ContainsFunc(to.Containers, func(known corev1.Container) bool { return known.Image == other.Image }) {
			continue
		}
		small := corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("64Mi"),
		}
		to.Containers = append(to.Containers, corev1.Container{
			Name: fmt.Sprint("pull-", len(to.Containers)), Image: other.Image, ImagePullPolicy: other.ImagePullPolicy,
			Command: []string{"true"}, Resources: corev1.ResourceRequirements{Limits: small},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		})
	}
}

// pullOld is for the way back, since images that no pod uses are deleted from a host.
func (a *Adoption) pullOld(ctx context.Context) error {
	return a.onEachHost(ctx, "pull-old", func(n node) (*corev1.Pod, error) {
		i := slices.IndexFunc(a.StatefulSets, func(set appsv1.StatefulSet) bool { return set.Name == n.StatefulSet })
		old := a.StatefulSets[i].Spec.Template.Spec.DeepCopy()
		pod := &corev1.Pod{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, SecurityContext: old.SecurityContext, Tolerations: old.Tolerations,
			ServiceAccountName: old.ServiceAccountName, ImagePullSecrets: old.ImagePullSecrets,
		}}
		addPullers(&pod.Spec, old)
		return pod, nil
	}, func(context.Context, *corev1.Pod, node) error { return nil })
}

// onEachHost runs a pod for each node set and host until it has all its images, checks it, and then deletes them all.
func (a *Adoption) onEachHost(
	ctx context.Context, purpose string,
	build func(node) (*corev1.Pod, error), check func(context.Context, *corev1.Pod, node) error,
) (err error) {
	places, err := a.placesToTry(ctx, purpose)
	if err != nil {
		return err
	}
	var pods []*corev1.Pod
	for _, name := range slices.Sorted(maps.Keys(places)) {
		n := places[name]
		pod, failure := a.ensurePod(ctx, name, n, build)
		if pod != nil {
			if pods, failure = append(pods, pod), pulled(pod); failure == nil {
				failure = check(ctx, pod, n)
			}
		}
		if _, refused := errors.AsType[Refusal](failure); refused || err == nil {
			err = failure
		}
	}
	// After a refusal the next run has to start afresh.
	if _, refused := errors.AsType[Refusal](err); refused || err == nil {
		for _, pod := range pods {
			err = cmp.Or(err, client.IgnoreNotFound(a.API.Delete(ctx, pod, client.GracePeriodSeconds(0))))
		}
	}
	return err
}

// placesToTry names a pod for each node set and host. A host that is down would hold its pod for ever, so it gets none,
// and a node set that has no other gets one without a host. A pod that is there already goes with the journal.
func (a *Adoption) placesToTry(ctx context.Context, purpose string) (map[string]node, error) {
	pods, err := a.allPods(ctx)
	places, placed := map[string]node{}, map[string]bool{}
	for i, n := range a.Nodes {
		alike := func(other node) bool { return other.Host == n.Host && other.Set == n.Set }
		if !slices.ContainsFunc(a.Nodes[:i], alike) && !a.stateOf(ctx, n.Host, pods).down() {
			places[fmt.Sprintf("%s-%s-%d", a.Name(), purpose, i)], placed[n.Set] = n, true
		}
	}
	for i, n := range a.Nodes {
		if !placed[n.Set] {
			n.Host = ""
			places[fmt.Sprintf("%s-%s-%d-anywhere", a.Name(), purpose, i)], placed[n.Set] = n, true
		}
	}
	return places, err
}

func (a *Adoption) ensurePod(
	ctx context.Context, name string, n node, build func(node) (*corev1.Pod, error),
) (*corev1.Pod, error) {
	pod, err := find[corev1.Pod](ctx, a.API, name)
	if pod != nil || err != nil {
		return pod, err
	}
	if pod, err = build(n); err != nil {
		return nil, err
	}
	pod.Name, pod.OwnerReferences, pod.Spec.NodeName = name, []metav1.OwnerReference{a.journalOwns()}, n.Host
	if err := a.API.Create(ctx, pod); err != nil {
		return nil, err
	}
	return pod, nil
}

// pulled counts a container that cannot run, since an image may lack the program.
func pulled(pod *corev1.Pod) error {
	for _, status := range pod.Status.ContainerStatuses {
		if waiting := status.State.Waiting; waiting != nil && strings.Contains(waiting.Reason, "Image") {
			return refuse("the image %s cannot be pulled on host %s: %.500s", status.Image, pod.Spec.NodeName, waiting.Message)
		}
	}
	pulling := func(status corev1.ContainerStatus) bool {
		return status.State.Waiting != nil && !strings.HasSuffix(status.State.Waiting.Reason, "Error")
	}
	if pod.Status.Reason != "" {
		return refuse("pod %s cannot run on host %s: %.500s", pod.Name, pod.Spec.NodeName, pod.Status.Message)
	} else if len(pod.Status.ContainerStatuses) == 0 || slices.ContainsFunc(pod.Status.ContainerStatuses, pulling) {
		return fmt.Errorf("pod %s is pulling its images; if that lasts, see: kubectl describe pod %[1]s", pod.Name)
	}
	return nil
}

func (a *Adoption) checkPlugins(ctx context.Context, pod *corev1.Pod, n node) error {
	set, image, state := a.Cluster.Spec.NodeSet(n.Set), pod.Spec.Containers[0].Image, podstate.Engine(pod).State
	if state.Waiting != nil {
		return refuse("the image %s does not start on host %s: %.500s", image, pod.Spec.NodeName, state.Waiting.Message)
	} else if state.Terminated == nil {
		return fmt.Errorf("pod %s is listing the plugins", pod.Name)
	}
	listed, err := a.Log(ctx, pod)
	if err != nil {
		return err
	} else if state.Terminated.ExitCode != 0 {
		return refuse("the plugin tool of the image %s fails on host %s: %s; the new nodes would not start either",
			image, pod.Spec.NodeName, cmp.Or(engine.FatalLine(listed), state.Terminated.Reason))
	}
	// The name of a plugin is mostly in its URL.
	provided := listed + strings.Join(a.Cluster.Spec.PluginsOf(set), " ")
	if i := slices.IndexFunc(n.Plugins, func(plugin string) bool { return !strings.Contains(provided, plugin) }); i >= 0 {
		return refuse("pod %s has the plugin %s, and the image %s does not, so indices may fail to open; "+
			"run --undo, add it to spec.plugins or name an image that has it, and pass that manifest with -f",
			n.Pod, n.Plugins[i], image)
	}
	return nil
}
