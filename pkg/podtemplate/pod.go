package podtemplate

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	revisionVolume  = "shardwarden-revision"
	bootstrapVolume = "shardwarden-bootstrap"
	logsVolume      = "shardwarden-logs"
	tmpVolume       = "shardwarden-tmp"
	scratchVolume   = "shardwarden-scratch"

	podNameVariable = "SHARDWARDEN_POD_NAME"
	podUIDVariable  = "SHARDWARDEN_POD_UID"
	podIPVariable   = "SHARDWARDEN_POD_IP"
)

// pod renders the template of revision id.
func (in Inputs) pod(id string) (Template, error) {
	base := in.basePod(id)
	if context := base.Spec.SecurityContext; in.hashed.AssignedUser {
		context.RunAsUser, context.RunAsGroup, context.FSGroup = nil, nil, nil
	}
	in.addSpreading(&base.Spec)
	in.addSecurity(&base)
	in.addExtensions(&base)
	in.addScratchDirectory(&base)
	spec, err := in.overlay.over(base)
	if err != nil {
		return Template{}, err
	}
	// Selectors and the planner rest on these, so the user's template cannot change them.
	maps.Copy(spec.Labels, in.labels(id))
	maps.Copy(spec.Labels, in.hashed.ServiceLabels)
	maps.Copy(spec.Labels, map[string]string{
		names.MasterLabel: strconv.FormatBool(in.hashed.Roles.Master()),
		names.DataLabel:   strconv.FormatBool(in.hashed.Roles.Data()),
		names.HTTPLabel:   strconv.FormatBool(!in.hashed.Roles.DedicatedMaster()),
	})
	// Growing a volume leaves the pods without an owner for a moment.
	spec.Annotations = names.KeptFromArgo(spec.Annotations)
	spec.Annotations[names.RolesAnnotation] = strings.Join(in.hashed.Roles, ",")
	spec.Annotations[names.EvictableVolumesAnnotation] = names.EvictableVolumes(
		spec.Annotations[names.EvictableVolumesAnnotation], spec.Labels, spec.Spec.Volumes)
	in.nameDataVolume(&spec)
	if in.hashed.Zone != "" {
		spec.Spec.NodeSelector = labels.Merge(spec.Spec.NodeSelector, labels.Set{corev1.LabelTopologyZone: in.hashed.Zone})
	}
	return New(&spec), nil
}

// nameDataVolume comes after the user's template, which may mount the volume as `data` whatever its PVCs are called.
func (in Inputs) nameDataVolume(pod *corev1.PodTemplateSpec) {
	if in.hashed.ClaimTemplate == "" {
		return
	}
	names.MarkClaimTemplate(&pod.ObjectMeta, in.hashed.ClaimTemplate)
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for i := range container.VolumeMounts {
			if mount := &container.VolumeMounts[i]; mount.Name == names.DataVolume {
				mount.Name = in.hashed.ClaimTemplate
			}
		}
	}
}

func (in Inputs) labels(id string) map[string]string {
	return map[string]string{
		v1.ClusterLabel:     in.cluster,
		names.NodeSetLabel:  in.set,
		names.RevisionLabel: id,
		names.VersionLabel:  in.hashed.Version,
	}
}

func (in Inputs) basePod(id string) corev1.PodTemplateSpec {
	layout := in.release.Layout()
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      map[string]string{"app.kubernetes.io/name": layout.Launcher, "app.kubernetes.io/instance": in.cluster},
			Annotations: map[string]string{"kubectl.kubernetes.io/default-container": names.EngineContainer},
		},
		Spec: corev1.PodSpec{
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			TerminationGracePeriodSeconds: new(int64(stopSeconds)),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot:        new(true),
				RunAsUser:           new(layout.User),
				RunAsGroup:          new(layout.Group),
				FSGroup:             new(layout.User),
				FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
				SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			InitContainers: []corev1.Container{in.prepareContainer()},
			Containers:     []corev1.Container{in.engineContainer()},
			Volumes:        in.volumes(id),
		},
	}
}

// container is what our containers share. An init container with the engine's resources adds
// nothing to the pod's, and passes the same quota and LimitRange.
func (in Inputs) container(name string) corev1.Container {
	context := restricted()
	context.ReadOnlyRootFilesystem = new(true)
	return corev1.Container{
		Name:            name,
		Image:           in.pulledImage(),
		Resources:       in.Resources(),
		SecurityContext: context,
	}
}

func restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func (in Inputs) prepareContainer() corev1.Container {
	container := in.container(names.PrepareContainer)
	script := names.PrepareRoot + "/revision/" + scriptFile
	container.Command = append([]string{"bash", script}, in.prepareArguments(names.PrepareRoot)...)
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: names.ConfigVolume, MountPath: names.PrepareRoot + "/config"},
		{Name: revisionVolume, MountPath: names.PrepareRoot + "/revision", ReadOnly: true},
		{Name: bootstrapVolume, MountPath: names.PrepareRoot + "/bootstrap", ReadOnly: true},
	}
	return container
}

func (in Inputs) engineContainer() corev1.Container {
	layout := in.release.Layout()
	container := in.container(names.EngineContainer)
	container.Ports = []corev1.ContainerPort{
		{Name: "http", ContainerPort: names.HTTPPort},
		{Name: "transport", ContainerPort: names.TransportPort},
	}
	container.Env = []corev1.EnvVar{
		fromPod(podNameVariable, "metadata.name"),
		fromPod(podUIDVariable, "metadata.uid"),
		fromPod(podIPVariable, "status.podIP"),
		fromPod(names.HostVariable, "spec.nodeName"),
	}
	container.Env = append(container.Env, in.quorumEnvironment()...)
	environment := labels.Merge(in.release.Container().Environment, in.release.Environment(in.hashed.Secured))
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: environment[name]})
	}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: names.DataVolume, MountPath: layout.Home + "/data"},
		{Name: names.ConfigVolume, MountPath: layout.Home + "/config"},
		{Name: logsVolume, MountPath: layout.Home + "/logs"},
		{Name: tmpVolume, MountPath: "/tmp"},
	}
	container.ReadinessProbe, container.Lifecycle = in.readinessProbe(), in.lifecycle()
	return container
}

// addScratchDirectory gives the engine a directory that it would fail to make on the read-only root.
func (in Inputs) addScratchDirectory(pod *corev1.PodTemplateSpec) {
	directory := in.release.Container().ScratchDirectory
	at := path.Join(in.release.Layout().Home, directory)
	mountedByUser := slices.ContainsFunc(in.overlay.container().VolumeMounts, func(mount corev1.VolumeMount) bool {
		return path.Clean(mount.MountPath) == at
	})
	if directory == "" || mountedByUser {
		return
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, scratch(scratchVolume))
	container := ContainerNamed(pod.Spec.Containers, names.EngineContainer)
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: scratchVolume, MountPath: at})
}

func fromPod(name, fieldPath string) corev1.EnvVar {
	return corev1.EnvVar{
		Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: fieldPath}},
	}
}

func (in Inputs) volumes(id string) []corev1.Volume {
	configMap := func(name, source string, optional bool) corev1.Volume {
		return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: source}, Optional: &optional,
		}}}
	}
	volumes := []corev1.Volume{
		scratch(names.ConfigVolume), scratch(logsVolume), scratch(tmpVolume),
		configMap(revisionVolume, names.RevisionConfigMap(in.cluster, in.set, id), false),
		configMap(bootstrapVolume, names.BootstrapConfigMap(in.cluster), true),
	}
	if in.hashed.Ephemeral {
		data := scratch(names.DataVolume)
		if in.hashed.DataLimit > 0 {
			data.EmptyDir.SizeLimit = resource.NewQuantity(in.hashed.DataLimit, resource.BinarySI)
		}
		volumes = append(volumes, data)
	}
	return volumes
}

func scratch(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
}
