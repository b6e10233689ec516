// Package exporter runs the Prometheus community's exporter beside a cluster. Its account comes from credentials.
package exporter

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	defaultImage = "quay.io/prometheuscommunity/elasticsearch-exporter:v1.9.0"
	// nobody is the image's user, which it gives by name.
	nobody = 65534
)

// AddTo adds the controller of the Deployment and the Service <cluster>-exporter to a manager.
func AddTo(mgr manager.Manager, env feature.Env, workers int) error {
	companion := func(cluster *feature.Cluster) feature.Companion {
		return feature.Companion{Env: env, Cluster: cluster, Name: names.Exporter(cluster.Name)}
	}
	return feature.Keeper[v1.DeploymentStatus]{
		Env: env,
		Part: func(spec *v1.SearchClusterSpec) any {
			if !spec.Monitoring.Enabled {
				return nil
			}
			return spec.Monitoring
		},
		Status: func(status *v1.SearchClusterStatus) **v1.DeploymentStatus { return &status.Monitoring },
		Ensure: func(ctx context.Context, cluster *feature.Cluster) (*v1.DeploymentStatus, bool) {
			exporter := companion(cluster)
			status := feature.StatusOf(exporter.Ensure(ctx, func(*appsv1.Deployment) (feature.Shape, error) {
				return shapeOf(ctx, exporter)
			}))
			return status, status.Ready
		},
		Remove: func(ctx context.Context, cluster *feature.Cluster) error { return companion(cluster).Remove(ctx) },
	}.AddTo(mgr, "exporter", workers, func(cluster, name string) bool {
		return name == names.Exporter(cluster) || name == names.CASecret(cluster)
	})
}

func shapeOf(ctx context.Context, exporter feature.Companion) (feature.Shape, error) {
	spec := exporter.Cluster.InForce
	pod, err := exporter.NewPod(ctx, names.ExporterLabel, nobody, container(), spec.Security.IsEnabled())
	if err != nil {
		return feature.Shape{}, err
	}
	own := pod.Container()
	if own.Args = append(own.Args, "--es.uri="+pod.EngineURL); pod.TLS {
		own.Args = append(own.Args, "--es.ca="+feature.CAFile)
	}
	if spec.Security.IsEnabled() {
		own.Env = []corev1.EnvVar{{Name: "ES_USERNAME", Value: names.ExporterAccount}}
		pod.FromSecret("ES_PASSWORD", corev1.BasicAuthPasswordKey)
	}
	template, err := pod.Template("spec.monitoring", spec.Monitoring.Image, spec.Monitoring.PodTemplate)
	return feature.Shape{Template: template, Count: 1, Label: names.ExporterLabel, Port: corev1.ServicePort{
		Name: "metrics", Protocol: corev1.ProtocolTCP, Port: names.ExporterPort, TargetPort: intstr.FromString("metrics"),
	}}, err
}

func container() corev1.Container {
	return corev1.Container{
		Name: names.ExporterContainer, Image: defaultImage,
		// Nothing by index: those series grow with the data, and need rights to it.
		Args:  []string{"--es.all", "--es.timeout=8s"},
		Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: names.ExporterPort}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("metrics")},
		}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi"),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")},
		},
	}
}
