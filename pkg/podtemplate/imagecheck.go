package podtemplate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// checkProbeDelay keeps a probe that waits for an engine from ending the check.
	checkProbeDelay = 600
	// checkLabelValue takes the place of a label's value that would keep the check off the engine's hosts.
	checkLabelValue = "image-check"
)

// ImageCheckOptions fits an image check to its surroundings.
type ImageCheckOptions struct {
	// Neighbours is the pods beside which it has to run.
	Neighbours []corev1.Pod
	// EngineSized gives it the engine's resources, for a namespace that admits nothing smaller.
	EngineSized bool
}

// ImageCheck returns a small pod that pulls the template's image and runs the engine's plugin tool in it.
func (t Template) ImageCheck(layout engine.Layout) *corev1.Pod {
	return t.ImageCheckWith(layout, ImageCheckOptions{})
}

// ImageCheckWith is ImageCheck with options. Policies and injectors can ask for any part of the engine's
// pod, so this is that pod, less what would touch data, pass for a node or compete with one.
func (t Template) ImageCheckWith(layout engine.Layout, options ImageCheckOptions) *corev1.Pod {
	source := t.Clone()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: source.Labels, Annotations: source.Annotations}, Spec: source.Spec,
	}
	maps.DeleteFunc(pod.Labels, func(key, _ string) bool {
		return strings.HasPrefix(key, names.Prefix) && key != v1.ClusterLabel
	})
	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool {
		// The API refuses a profile for a container that the pod lacks.
		container, isProfile := strings.CutPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
		return isProfile && container != names.EngineContainer
	})
	evadeAntiAffinity(pod.Labels, pod.Spec.Affinity)
	for i := range options.Neighbours {
		evadeAntiAffinity(pod.Labels, options.Neighbours[i].Spec.Affinity)
	}

	spec := &pod.Spec
	container := checkContainer(*ContainerNamed(spec.Containers, names.EngineContainer), layout)
	container.Resources = checkResources(container.Resources, options.EngineSized)
	spec.InitContainers, spec.Containers = nil, []corev1.Container{container}
	spec.RestartPolicy = corev1.RestartPolicyNever
	// Nothing ever opens this gate, so no Service of the user's sends requests here.
	spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: names.Prefix + "never-ready"}}
	spec.HostNetwork, spec.Hostname, spec.Subdomain, spec.ResourceClaims = false, "", "", nil
	if !options.EngineSized {
		spec.Resources = nil
	}
	standInForStorage(spec, names.ClaimTemplateOf(pod))
	relaxPlacement(spec)
	return pod
}

func checkContainer(container corev1.Container, layout engine.Layout) corev1.Container {
	container.Command, container.Args = []string{layout.Home + "/bin/" + layout.Launcher + "-plugin", "list"}, nil
	container.WorkingDir, container.EnvFrom, container.VolumeDevices = "", nil, nil
	container.RestartPolicy, container.RestartPolicyRules, container.ResizePolicy = nil, nil, nil
	// Settings and options are meant for a node, with its memory and its files.
	ownPrefix := strings.TrimSuffix(layout.JavaOptions, "JAVA_OPTS")
	container.Env = slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool {
		name := variable.Name
		return strings.HasPrefix(name, ownPrefix) || strings.Contains(name, "JAVA") || strings.Contains(name, ".")
	})
	container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return strings.HasPrefix(mount.MountPath, layout.Home+"/")
	})
	for i := range container.Ports {
		container.Ports[i].HostPort, container.Ports[i].HostIP = 0, ""
	}
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe} {
		if probe != nil {
			probe.InitialDelaySeconds = max(probe.InitialDelaySeconds, checkProbeDelay)
		}
	}
	if container.Lifecycle != nil {
		container.Lifecycle.PostStart = nil
	}
	return container
}

// checkResources names the same resources as the engine does, since a quota or a policy may be why it does.
func checkResources(from corev1.ResourceRequirements, engineSized bool) corev1.ResourceRequirements {
	small := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("250m"),
		corev1.ResourceMemory:           resource.MustParse("256Mi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("256Mi"),
	}
	fit := func(engines corev1.ResourceList) corev1.ResourceList {
		list := corev1.ResourceList{}
		for name, amount := range small {
			switch own, named := engines[name]; {
			case engineSized && named:
				list[name] = own
			case !engineSized && (named || name == corev1.ResourceMemory):
				list[name] = amount.DeepCopy()
			}
		}
		return list
	}
	return corev1.ResourceRequirements{Limits: fit(from.Limits), Requests: fit(from.Requests)}
}

// standInForStorage keeps every volume's name, for injected containers to mount, but only those sources
// that hand a pod its tokens and settings.
func standInForStorage(spec *corev1.PodSpec, data string) {
	if volumeNamed(spec, data) == nil {
		spec.Volumes = append(spec.Volumes, scratch(data))
	}
	for i := range spec.Volumes {
		volume := &spec.Volumes[i]
		handsOver := volume.Projected != nil || volume.Secret != nil || volume.ConfigMap != nil ||
			volume.DownwardAPI != nil || volume.CSI != nil
		plainScratch := volume.EmptyDir != nil && volume.EmptyDir.Medium == corev1.StorageMediumDefault
		if !plainScratch && (!handsOver || strings.HasPrefix(volume.Name, "shardwarden-")) {
			*volume = scratch(volume.Name)
		}
	}
}

// relaxPlacement drops what the pod demands of other pods' places. What it demands of a host stays.
func relaxPlacement(spec *corev1.PodSpec) {
	if spec.Affinity != nil {
		spec.Affinity.PodAffinity = nil
		if apart := spec.Affinity.PodAntiAffinity; apart != nil {
			apart.RequiredDuringSchedulingIgnoredDuringExecution = nil
		}
	}
	var relaxed []corev1.TopologySpreadConstraint
	for _, constraint := range spec.TopologySpreadConstraints {
		constraint.WhenUnsatisfiable, constraint.MinDomains = corev1.ScheduleAnyway, nil
		repeated := slices.ContainsFunc(relaxed, func(other corev1.TopologySpreadConstraint) bool {
			return other.TopologyKey == constraint.TopologyKey
		})
		if !repeated {
			relaxed = append(relaxed, constraint)
		}
	}
	spec.TopologySpreadConstraints = relaxed
}

// evadeAntiAffinity changes labels until no required anti-affinity selects them, since that works both ways.
// A policy usually asks only that a label be there, so one is dropped only if no other value will do.
func evadeAntiAffinity(own labels.Set, affinity *corev1.Affinity) {
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return
	}
	for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil {
			continue // the API refuses such a pod
		}
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			// The controller finds the pod by the cluster's label.
			key := requirement.Key()
			if key == v1.ClusterLabel || !own.Has(key) || !selector.Matches(own) {
				continue
			}
			own[key] = checkLabelValue
			if selector.Matches(own) {
				delete(own, key)
			}
		}
	}
}
