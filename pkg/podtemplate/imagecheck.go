package podtemplate

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// ImageCheck returns a small pod that pulls the template's image and runs the engine's plugin tool in
// it. It keeps what decides where and whether a pod runs, and mounts no data.
func (t Template) ImageCheck(layout engine.Layout) *corev1.Pod {
	source := t.Clone()
	from := ContainerNamed(source.Spec.Containers, names.EngineContainer)
	maps.DeleteFunc(source.Labels, func(key, _ string) bool {
		// The engine pods' anti-affinity would keep a pod with their labels off every host.
		return (strings.HasPrefix(key, names.Prefix) || strings.HasPrefix(key, "app.kubernetes.io/")) && key != v1.ClusterLabel
	})
	size := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")}
	resources := corev1.ResourceRequirements{Limits: size, Requests: size.DeepCopy()}
	// A quota that made the user set these applies here too.
	for _, lists := range [][2]corev1.ResourceList{{from.Resources.Limits, resources.Limits}, {from.Resources.Requests, resources.Requests}} {
		if _, set := lists[0][corev1.ResourceCPU]; set {
			lists[1][corev1.ResourceCPU] = resource.MustParse("250m")
		}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: source.Labels, Annotations: source.Annotations},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			// Nothing ever opens this gate, so no Service of the user's sends requests here.
			ReadinessGates:                []corev1.PodReadinessGate{{ConditionType: names.Prefix + "never-ready"}},
			TerminationGracePeriodSeconds: new(int64(1)),
			AutomountServiceAccountToken:  new(false),
			ServiceAccountName:            source.Spec.ServiceAccountName,
			ImagePullSecrets:              source.Spec.ImagePullSecrets,
			SecurityContext:               source.Spec.SecurityContext,
			NodeSelector:                  source.Spec.NodeSelector,
			Tolerations:                   source.Spec.Tolerations,
			RuntimeClassName:              source.Spec.RuntimeClassName,
			Volumes:                       []corev1.Volume{{Name: tmpVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
			Containers: []corev1.Container{{
				Name:            names.EngineContainer,
				Image:           from.Image,
				ImagePullPolicy: from.ImagePullPolicy,
				Command:         []string{layout.Home + "/bin/" + layout.Launcher + "-plugin", "list"},
				Resources:       resources,
				SecurityContext: from.SecurityContext,
				VolumeMounts:    []corev1.VolumeMount{{Name: tmpVolume, MountPath: "/tmp"}},
			}},
		},
	}
	if affinity := source.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
	}
	return pod
}
