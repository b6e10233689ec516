package exporter

import (
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	defaultImage = "quay.io/prometheuscommunity/elasticsearch-exporter:v1.9.0"
	metricsPort  = 9114
	// nobody is the image's user, which it gives by name.
	nobody      = 65534
	caDirectory = "/etc/shardwarden"
	// credentialsAnnotation changes with the password and the CAs, which the exporter reads only when it starts.
	credentialsAnnotation = names.Prefix + "credentials"
)

// access is how the exporter reaches a secured cluster.
type access struct {
	// serverName is one that the nodes' certificate has. address, if set, is where that name has to lead.
	serverName, address string
	credentials         string
}

func podLabels(cluster string) map[string]string {
	return map[string]string{names.ExporterLabel: cluster}
}

func serviceName(cluster *feature.Cluster) string {
	return names.HTTPService(cluster.Name) + "." + cluster.Namespace + ".svc"
}

// render makes the pod. secured is nil for a cluster without security.
func render(cluster *feature.Cluster, secured *access) (podtemplate.Template, error) {
	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: podLabels(cluster.Name)},
		Spec: corev1.PodSpec{
			AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{container()},
		},
	}
	if !cluster.InForce.PlatformAssignsUser {
		pod.Spec.SecurityContext.RunAsUser, pod.Spec.SecurityContext.RunAsGroup = new(int64(nobody)), new(int64(nobody))
	}
	if secured == nil {
		pod.Spec.Containers[0].Args = append(pod.Spec.Containers[0].Args, uri("http", serviceName(cluster)))
	} else {
		secure(&pod, cluster.Name, secured)
	}
	return podtemplate.Companion(&pod, cluster.InForce.Monitoring.Image, cluster.InForce.Monitoring.PodTemplate)
}

func uri(scheme, host string) string {
	return "--es.uri=" + scheme + "://" + net.JoinHostPort(host, strconv.Itoa(names.HTTPPort))
}

func container() corev1.Container {
	return corev1.Container{
		Name: names.ExporterContainer, Image: defaultImage,
		// Nothing by index: those series grow with the data, and need rights to it.
		Args:  []string{"--es.all", "--es.timeout=8s"},
		Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: metricsPort}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("metrics")},
		}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi"),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func secure(pod *corev1.PodTemplateSpec, cluster string, secured *access) {
	const volume = names.VolumePrefix + "ca"
	pod.Annotations = map[string]string{credentialsAnnotation: secured.credentials}
	pod.Spec.Volumes = []corev1.Volume{{
		Name:         volume,
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: names.CASecret(cluster)}},
	}}
	// The exporter has no flag for the name to verify.
	if secured.address != "" {
		pod.Spec.HostAliases = []corev1.HostAlias{{IP: secured.address, Hostnames: []string{secured.serverName}}}
	}
	exporter := &pod.Spec.Containers[0]
	exporter.Args = append(exporter.Args, uri("https", secured.serverName), "--es.ca="+caDirectory+"/"+engine.CAFile)
	exporter.VolumeMounts = []corev1.VolumeMount{{Name: volume, MountPath: caDirectory, ReadOnly: true}}
	exporter.Env = []corev1.EnvVar{
		{Name: "ES_USERNAME", Value: names.ExporterAccount},
		{Name: "ES_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: names.Exporter(cluster)}, Key: corev1.BasicAuthPasswordKey,
		}}},
	}
}
