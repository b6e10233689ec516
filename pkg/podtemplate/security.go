package podtemplate

import (
	_ "embed"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	securityVolume      = "shardwarden-security"
	plainHTTPAnnotation = names.Prefix + "plain-http"
)

//go:embed secure.sh
var secureScript string

// ServesTLS reports whether a pod's port 9200 has TLS.
func ServesTLS(pod *corev1.Pod) bool {
	return Secured(pod) && pod.Annotations[plainHTTPAnnotation] == ""
}

// Secured reports whether a pod requires authentication, and TLS from other nodes.
func Secured(pod *corev1.Pod) bool { return volumeNamed(&pod.Spec, securityVolume) != nil }

// addSecurity mounts the whole Secret, since a subPath would never show a renewed certificate.
func (in Inputs) addSecurity(pod *corev1.PodTemplateSpec) {
	if !in.hashed.Secured {
		return
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, secretVolume(securityVolume, names.NodeSecret(in.cluster)))
	container := ContainerNamed(pod.Spec.Containers, names.EngineContainer)
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{
			Name: securityVolume, MountPath: in.release.Layout().Home + "/config/" + engine.SecurityDirectory, ReadOnly: true,
		})
	if !in.hashed.PlainHTTP {
		return
	}
	pod.Annotations[plainHTTPAnnotation] = "true"
	if !in.release.Security().FileRealm {
		// For the seed with the controller's account, whose hash belongs in no ConfigMap.
		prepare := ContainerNamed(pod.Spec.InitContainers, names.PrepareContainer)
		prepare.VolumeMounts = append(prepare.VolumeMounts,
			corev1.VolumeMount{Name: securityVolume, MountPath: names.PrepareRoot + "/security", ReadOnly: true})
	}
}

func secretVolume(name, secret string) corev1.Volume {
	return corev1.Volume{
		Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}},
	}
}

// addSecurityFiles adds what secure.sh reads.
func (in Inputs) addSecurityFiles(files map[string]string) {
	security := in.release.Security()
	files["secure.sh"] = secureScript
	if security.FileRealm {
		files["links"] = strings.Join([]string{engine.UsersFile, engine.UserRolesFile, engine.RolesFile}, "\n") + "\n"
	}
	for name, text := range in.hashed.Files {
		files["file."+name] = text
	}
	for name, text := range security.Seeds {
		files["seed."+name] = text
	}
	for name, text := range security.Fallbacks {
		files["fallback."+name] = text
	}
}
