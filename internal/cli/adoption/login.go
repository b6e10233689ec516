package adoption

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// elasticUser cannot be in a file realm. Unless the security index has a password for it, the keystore's counts.
const elasticUser, elasticPasswordSetting = "elastic", "bootstrap.password"

func elasticSecret(cluster string) string { return cluster + "-elastic-password" }

// passwordVariables is the images' variables for the admin's password, with the admin's name.
var passwordVariables = map[string]string{
	"ELASTIC_PASSWORD": elasticUser, "ELASTICSEARCH_PASSWORD": elasticUser,
	"OPENSEARCH_INITIAL_ADMIN_PASSWORD": "admin", "OPENSEARCH_PASSWORD": "admin",
}

// findLogin looks where the old owner keeps the admin's password, unless a Secret is named.
func (l *look) findLogin(ctx context.Context, pod *corev1.Pod) (user, password string, err error) {
	read := func(name string) map[string][]byte {
		secret, failure := find[corev1.Secret](ctx, l.API, name)
		err = cmp.Or(err, failure)
		return cmp.Or(secret, &corev1.Secret{}).Data
	}
	named := l.options.LoginSecret
	if named == "" && l.Owner.Kind == openSearchKind {
		own, _, _ := unstructured.NestedString(l.resource.Object, "spec", "security", "config", "adminCredentialsSecret",
			"name")
		named = cmp.Or(own, l.Owner.Name+"-admin-password")
	}
	switch {
	case named != "":
		data := read(named)
		return strings.TrimSpace(string(data[corev1.BasicAuthUsernameKey])), string(data[corev1.BasicAuthPasswordKey]), err
	case l.Owner.isECK():
		return elasticUser, string(read(l.Owner.Name + "-es-elastic-user")[elasticUser]), err
	}
	user, password = loginInVariables(pod, read)
	return user, password, err
}

// secretReader gives the data of a Secret, and nothing for one that cannot be read.
type secretReader func(secret string) map[string][]byte

func loginInVariables(pod *corev1.Pod, read secretReader) (user, password string) {
	for i := range pod.Spec.Containers {
		if user, password = loginInContainer(&pod.Spec.Containers[i], read); user != "" {
			break
		}
	}
	return user, password
}

func loginInContainer(container *corev1.Container, read secretReader) (user, password string) {
	for _, variable := range slices.Backward(container.Env) {
		if user = passwordVariables[variable.Name]; user != "" {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				return user, string(read(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
			}
			return user, variable.Value
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef == nil {
			continue
		}
		for key, value := range read(from.SecretRef.Name) {
			if user = passwordVariables[from.Prefix+key]; user != "" {
				return user, string(value)
			}
		}
	}
	return "", ""
}

// keepLogin makes the spec ask for the Secret that loginSecret makes.
func (l *look) keepLogin(spec *v1.SearchClusterSpec) {
	if l.Door.User == elasticUser {
		spec.SecureSettings = append(spec.SecureSettings, v1.SecureSettings{SecretName: v1.SecretName(elasticSecret(l.name))})
	}
}

// loginSecret is what gives the old admin its password in the new cluster, or nil if that needs nothing.
func (a *Adoption) loginSecret() *corev1.Secret {
	switch {
	case a.Door.User == elasticUser:
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: elasticSecret(a.Name()), Labels: map[string]string{v1.ClusterLabel: a.Name()}},
			Data:       map[string][]byte{elasticPasswordSetting: []byte(a.Door.Password)},
		}
	case a.Door.User == "" || a.Cluster.Spec.Security.AdminSecretName != "":
		return nil
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: names.AdminSecret(a.Name()),
			Labels: map[string]string{v1.ClusterLabel: a.Name()}},
		Data: map[string][]byte{
			corev1.BasicAuthUsernameKey: []byte(a.Door.User), corev1.BasicAuthPasswordKey: []byte(a.Door.Password),
		},
	}
}
