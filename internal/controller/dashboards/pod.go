package dashboards

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// vendorsUser owns the files of both images.
	vendorsUser = 1000
	// The files are annotations of the pod, so that each pod keeps those of its own version.
	configAnnotation      = names.Prefix + "config"
	providerCAsAnnotation = names.Prefix + "provider-cas"
	filesDirectory        = "/etc/shardwarden/files"
	tlsDirectory          = "/etc/shardwarden/tls"
)

func shapeOf(ctx context.Context, ui feature.Companion, version engine.Version) (feature.Shape, error) {
	spec := ui.Cluster.InForce
	release, err := engine.Lookup(spec.Engine, version.String())
	if err != nil {
		return feature.Shape{}, err
	}
	pod, err := ui.NewPod(ctx, names.DashboardsLabel, vendorsUser, container(release, spec.Dashboards), true)
	if err != nil {
		return feature.Shape{}, err
	}
	pod.Labels[names.VersionLabel] = version.String()
	access, err := giveAccess(pod, spec, ui.Name)
	if err != nil {
		return feature.Shape{}, err
	}
	settings, readinessPath := release.UIConfig(spec, access)
	// JSON is YAML in which no text can pass for a number, a date or a tag.
	config, err := json.MarshalIndent(settings, "", " ")
	if err != nil {
		return feature.Shape{}, err
	}
	pod.Annotations[configAnnotation] = string(config)
	mountFiles(pod, release.UI())

	scheme := corev1.URISchemeHTTP
	if spec.DashboardsTLS() {
		scheme = corev1.URISchemeHTTPS
	}
	// It has no liveness probe, which would kill a long migration.
	port := intstr.FromInt32(names.DashboardsPort)
	pod.Container().ReadinessProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Scheme: scheme, Port: port, Path: readinessPath}},
		PeriodSeconds: 5, TimeoutSeconds: 5,
	}
	template, err := pod.Template("spec.dashboards", engine.UIImage(spec.Dashboards.Image, version),
		spec.Dashboards.PodTemplate)
	return feature.Shape{
		Template: template, Count: ptr.Deref(spec.Dashboards.Count, 1), Label: names.DashboardsLabel,
		Service: spec.Dashboards.Service, Port: corev1.ServicePort{
			Name: strings.ToLower(string(scheme)), Protocol: corev1.ProtocolTCP, Port: names.DashboardsPort, TargetPort: port,
		},
	}, err
}

func container(release engine.Release, declared *v1.Dashboards) corev1.Container {
	resources := *declared.Resources.DeepCopy()
	if resources.Limits.Memory().IsZero() && resources.Requests.Memory().IsZero() {
		if resources.Limits == nil {
			resources.Limits = corev1.ResourceList{}
		}
		resources.Limits[corev1.ResourceMemory] = resource.MustParse("1536Mi")
	}
	return corev1.Container{
		Name: names.DashboardsContainer, Image: engine.UIImage(release.UI().Repository, release.Version()),
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: names.DashboardsPort}}, Resources: resources,
		// Services need a moment to stop sending requests to a pod that ends.
		Lifecycle: &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}},
	}
}

// giveAccess hands the pod the keys of its Secret that the spec needs.
func giveAccess(pod *feature.Pod, spec *v1.SearchClusterSpec, secret string) (access engine.UIAccess, err error) {
	needs := func(key string) {
		if pod.Secret[key] == nil {
			err = fmt.Errorf("the Secret %s has no key %s yet; if that lasts, see the cluster's notices", secret, key)
		}
	}
	// The entry points turn variables that are named after settings into arguments, which every process can read.
	variable := func(name, key string) string {
		needs(key)
		pod.FromSecret("SHARDWARDEN_"+name, key)
		return "${SHARDWARDEN_" + name + "}"
	}
	access.EngineURL, access.EncryptionKey = pod.EngineURL, variable("ENCRYPTION_KEY", credentials.EncryptionKey)
	if spec.Security.IsEnabled() {
		access.Password = variable("PASSWORD", corev1.BasicAuthPasswordKey)
	}
	if pod.Secret[credentials.ClientSecretKey] != nil {
		access.ClientSecret = variable("CLIENT_SECRET", credentials.ClientSecretKey)
	}
	if pod.TLS {
		access.EngineCAs = feature.CAFile
	}
	if oidc := spec.Security.OIDC; oidc != nil && oidc.CABundle != "" {
		pod.Annotations[providerCAsAnnotation], access.ProviderCAs = oidc.CABundle, filesDirectory+"/provider-ca.crt"
	}
	if spec.DashboardsTLS() {
		needs(corev1.TLSCertKey)
		access.Certificate, access.Key = tlsDirectory+"/"+corev1.TLSCertKey, tlsDirectory+"/"+corev1.TLSPrivateKeyKey
		pod.Mount("tls", tlsDirectory, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: secret, Items: []corev1.KeyToPath{
				{Key: corev1.TLSCertKey, Path: corev1.TLSCertKey}, {Key: corev1.TLSPrivateKeyKey, Path: corev1.TLSPrivateKeyKey},
			},
		}})
	}
	return access, err
}

// mountFiles covers only the config file, since the image's config directory also has the options of Node.js.
func mountFiles(pod *feature.Pod, ui engine.UI) {
	files := &corev1.DownwardAPIVolumeSource{}
	for _, file := range [][2]string{{ui.ConfigFile, configAnnotation}, {"provider-ca.crt", providerCAsAnnotation}} {
		files.Items = append(files.Items, corev1.DownwardAPIVolumeFile{
			Path: file[0], FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + file[1] + "']"},
		})
	}
	pod.Mount("files", filesDirectory, corev1.VolumeSource{DownwardAPI: files})
	pod.Container().VolumeMounts = append(pod.Container().VolumeMounts, corev1.VolumeMount{
		Name: names.VolumePrefix + "files", SubPath: ui.ConfigFile, MountPath: ui.Home + "/config/" + ui.ConfigFile,
		ReadOnly: true,
	})
	for _, directory := range []string{ui.Home + "/data", ui.Home + "/logs", "/tmp"} {
		pod.Mount(path.Base(directory), directory, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	pod.Annotations[names.EvictableVolumesAnnotation] = names.EvictableVolumes("", pod.Labels, pod.Spec.Volumes)
}
