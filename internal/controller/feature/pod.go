package feature

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	// CAFile is where a companion finds what the engine's certificate verifies against.
	CAFile = caDirectory + "/" + engine.CAFile

	caDirectory = "/etc/shardwarden/ca"
	// credentialsAnnotation changes with the Secrets, which a companion reads only when it starts.
	credentialsAnnotation = names.Prefix + "credentials"
)

// Pod is a companion's restricted pod, on its way to a template.
type Pod struct {
	corev1.PodTemplateSpec
	// EngineURL leads to the client Service. TLS means that it needs CAFile.
	EngineURL string
	TLS       bool
	// Secret is the data of the Secret with the companion's name, if it needs that.
	Secret map[string][]byte
	name   string
}

// NewPod wraps a container that runs as user. label gets the cluster's name.
func (c Companion) NewPod(
	ctx context.Context, label string, user int64, container corev1.Container, needsSecret bool,
) (*Pod, error) {
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	pod := &Pod{name: c.Name, PodTemplateSpec: corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{label: c.Cluster.Name}, Annotations: map[string]string{}},
		Spec: corev1.PodSpec{
			AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{container},
		},
	}}
	if !c.Cluster.InForce.PlatformAssignsUser {
		pod.Spec.SecurityContext.RunAsUser, pod.Spec.SecurityContext.RunAsGroup = &user, &user
	}
	if needsSecret {
		secret := c.Secret(ctx, c.Cluster, c.Name)
		if secret == nil {
			return nil, fmt.Errorf("the Secret %s is yet to be made; if one of yours has that name, give it another", c.Name)
		}
		pod.Secret = secret.Data
	}
	trusted, err := c.reachEngine(ctx, pod)
	// The Secret has 130 random bits at least, so its digest gives nothing to guess from.
	pod.Annotations[credentialsAnnotation] = digestOf(pod.Secret, trusted)
	return pod, err
}

// reachEngine returns the CAs that the pod trusts.
func (c Companion) reachEngine(ctx context.Context, pod *Pod) ([]byte, error) {
	cluster, port := c.Cluster, ":"+strconv.Itoa(names.HTTPPort)
	service := client.ObjectKey{Namespace: cluster.Namespace, Name: names.HTTPService(cluster.Name)}
	host := names.DNSNames(service.Name, service.Namespace)[0]
	if security := cluster.InForce.Security; !security.IsEnabled() || security.PlainHTTP() {
		pod.EngineURL = "http://" + host + port
		return nil, nil
	}
	ca := c.Secret(ctx, cluster, names.CASecret(cluster.Name))
	served := credentials.ServerNames(cmp.Or(c.Secret(ctx, cluster, names.AuthoritySecret(cluster.Name)),
		&corev1.Secret{}))
	if ca == nil || len(served) == 0 {
		return nil, errors.New("the cluster's certificate is yet to be made")
	}
	// No companion can be told which name to verify, so a name of the user's own certificate leads to the Service.
	if !slices.Contains(served, host) {
		if len(validation.IsDNS1123Subdomain(served[0])) > 0 || net.ParseIP(served[0]) != nil {
			return nil, errors.New("the HTTP certificate has no DNS name that could be verified; add " + host + " to it")
		}
		var live corev1.Service
		if c.Client.Get(ctx, service, &live) != nil {
			return nil, fmt.Errorf("the Service %s is yet to be made", service.Name)
		}
		host, pod.Spec.HostAliases = served[0], []corev1.HostAlias{{IP: live.Spec.ClusterIP, Hostnames: served[:1]}}
	}
	pod.EngineURL, pod.TLS = "https://"+host+port, true
	pod.Mount("ca", caDirectory, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: ca.Name}})
	return ca.Data[engine.CAFile], nil
}

// Container is the companion's own.
func (p *Pod) Container() *corev1.Container { return &p.Spec.Containers[0] }

// Mount adds a volume to it.
func (p *Pod) Mount(name, at string, source corev1.VolumeSource) {
	name = names.VolumePrefix + name
	p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	p.Container().VolumeMounts = append(p.Container().VolumeMounts,
		corev1.VolumeMount{Name: name, MountPath: at, ReadOnly: source.EmptyDir == nil})
}

// FromSecret gives it a variable with a key of its Secret.
func (p *Pod) FromSecret(variable, key string) {
	p.Container().Env = append(p.Container().Env, corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: p.name}, Key: key},
	}})
}

// Template lays the user's image and partial template over it. field is where the spec has these.
func (p *Pod) Template(field, image string, written *runtime.RawExtension) (podtemplate.Template, error) {
	template, err := podtemplate.Companion(&p.PodTemplateSpec, image, written)
	if err != nil {
		// The library's own message could quote a value.
		return template, errors.New(field + ".podTemplate cannot be merged; check it with: kubectl shardwarden check")
	}
	return template, nil
}

func digestOf(values ...any) string {
	data, _ := json.Marshal(values) // API types and bytes always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
