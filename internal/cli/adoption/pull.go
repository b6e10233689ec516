package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// pull runs the new image once on each host, with a pod of one node set there, and each node set at least once.
func (a *Adoption) pull(ctx context.Context) (err error) {
	var pods []*corev1.Pod
	for i, n := range a.Nodes {
		sameHost := slices.ContainsFunc(a.Nodes[:i], func(other node) bool { return other.Host == n.Host })
		if sameHost && slices.ContainsFunc(a.Nodes[:i], func(other node) bool { return other.Set == n.Set }) {
			continue
		}
		pod, failure := a.tryImage(ctx, fmt.Sprintf("%s-pull-%d", a.Name(), i), n)
		if pod != nil {
			pods = append(pods, pod)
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

func (a *Adoption) tryImage(ctx context.Context, name string, n node) (*corev1.Pod, error) {
	set := a.Cluster.Spec.NodeSet(n.Set)
	pod, err := find[corev1.Pod](ctx, a.API, name)
	if err != nil {
		return nil, err
	}
	if pod == nil {
		template, err := a.newTemplate(set)
		if err != nil {
			return nil, Refusal{err}
		}
		pod = template.ImageCheckWith(a.release().Layout(), podtemplate.ImageCheckOptions{})
		delete(pod.Labels, v1.ClusterLabel)
		pod.Name, pod.Spec.NodeName, pod.OwnerReferences = name, n.Host, []metav1.OwnerReference{a.journalOwns()}
		if err := a.API.Create(ctx, pod); err != nil {
			return nil, err
		}
	}
	image, ended := pod.Spec.Containers[0].Image, podstate.Engine(pod).State.Terminated
	switch trouble := podstate.TroubleOf(pod); {
	case ended != nil && ended.ExitCode == 0:
	case trouble != nil:
		return pod, refuse("the image %s cannot be tried on host %s: %s", image, n.Host, trouble.Message)
	case ended != nil || pod.Status.Phase == corev1.PodFailed:
		return pod, refuse("the image %s does not run the engine's plugin tool on host %s %s", image, n.Host, pod.Status.Message)
	default:
		return pod, fmt.Errorf("pod %s is pulling and trying %s on host %s", name, image, n.Host)
	}
	listed, err := a.Log(ctx, pod)
	if err != nil {
		return pod, err
	}
	// The name of a plugin is mostly in its URL.
	provided := listed + strings.Join(a.Cluster.Spec.PluginsOf(set), " ")
	if i := slices.IndexFunc(n.Plugins, func(plugin string) bool { return !strings.Contains(provided, plugin) }); i >= 0 {
		return pod, refuse("pod %s has the plugin %s, and the image %s does not, so indices may fail to open; "+
			"run --undo, add it to spec.plugins or name an image that has it, and pass that manifest with -f",
			n.Pod, n.Plugins[i], image)
	}
	return pod, nil
}
