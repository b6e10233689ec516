package podtemplate

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	keystoreVolume = "shardwarden-keystore"
	homeVolume     = "shardwarden-home"

	extensionsAnnotation = names.Prefix + "extensions"
)

var (
	//go:embed keystore.sh
	keystoreScript string
	//go:embed plugins.sh
	pluginsScript string
)

// WithKeystore gives the inputs the ID of their keystore's entries, which only the controller may read.
func (in Inputs) WithKeystore(id string) Inputs {
	if len(in.hashed.SecureSettings) > 0 {
		in.hashed.Keystore = id
	}
	return in
}

// extensions is the inputs that suit only the version that they were given with.
type extensions struct {
	Plugins        []string            `json:"plugins,omitempty"`
	SecureSettings []v1.SecureSettings `json:"secureSettings,omitempty"`
}

// WithExtensionsOf gives the inputs the plugins and keystore of an earlier pod template, in place of the spec's.
func (in Inputs) WithExtensionsOf(template metav1.Object) Inputs {
	var earlier extensions
	// A template without the annotation had none.
	_ = json.Unmarshal([]byte(template.GetAnnotations()[extensionsAnnotation]), &earlier)
	in.hashed.Plugins, in.hashed.SecureSettings, in.hashed.Keystore = earlier.Plugins, earlier.SecureSettings, ""
	return in.WithKeystore(template.GetAnnotations()[names.KeystoreAnnotation])
}

func (in Inputs) addExtensions(pod *corev1.PodTemplateSpec) {
	if len(in.hashed.Plugins)+len(in.hashed.SecureSettings) > 0 {
		pod.Annotations[extensionsAnnotation] = string(mustJSON(extensions{in.hashed.Plugins, in.hashed.SecureSettings}))
	}
	in.addKeystore(pod)
	in.addPlugins(pod)
}

// addKeystore mounts a copy of the entries that belongs to the revision. So a pod restarts with the
// entries that suit its own version and plugins, even if the user's Secret has changed or gone.
func (in Inputs) addKeystore(pod *corev1.PodTemplateSpec) {
	if len(in.hashed.SecureSettings) == 0 {
		return
	}
	pod.Annotations[names.KeystoreAnnotation] = in.hashed.Keystore
	secret := names.KeystoreSecret(in.cluster, cmp.Or(in.hashed.Keystore, "pending"))
	pod.Spec.Volumes = append(pod.Spec.Volumes, secretVolume(keystoreVolume, secret))
	in.equipPrepare(pod, corev1.VolumeMount{
		Name: keystoreVolume, MountPath: names.PrepareRoot + "/keystore", ReadOnly: true,
	})
}

func (in Inputs) addPlugins(pod *corev1.PodTemplateSpec) {
	if len(in.hashed.Plugins) == 0 {
		return
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, scratch(homeVolume))
	in.equipPrepare(pod, corev1.VolumeMount{Name: homeVolume, MountPath: names.PrepareRoot + "/home"})
	container := ContainerNamed(pod.Spec.Containers, names.EngineContainer)
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{Name: homeVolume, SubPath: "plugins", MountPath: in.release.Layout().Home + "/plugins"})
}

// equipPrepare adds a mount to `prepare`, and what it takes to run the engine's own tools there.
func (in Inputs) equipPrepare(pod *corev1.PodTemplateSpec, mount corev1.VolumeMount) {
	container := ContainerNamed(pod.Spec.InitContainers, names.PrepareContainer)
	container.VolumeMounts = append(container.VolumeMounts, mount)
	isTmp := func(other corev1.VolumeMount) bool { return other.Name == tmpVolume }
	if !slices.ContainsFunc(container.VolumeMounts, isTmp) {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: tmpVolume, MountPath: "/tmp"})
		container.Env = append(container.Env, corev1.EnvVar{
			Name: in.release.ConfigDirectoryVariable(), Value: names.PrepareRoot + "/config",
		})
	}
}

func (in Inputs) addExtensionFiles(files map[string]string) {
	if len(in.hashed.SecureSettings) > 0 {
		files["keystore.sh"] = keystoreScript
	}
	if len(in.hashed.Plugins) > 0 {
		files["plugins.sh"], files["plugins"] = pluginsScript, strings.Join(in.hashed.Plugins, "\n")+"\n"
		files["config-variable"] = in.release.ConfigDirectoryVariable()
	}
}
