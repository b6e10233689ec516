package credentials

import (
	"cmp"
	"maps"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const adminName = "admin"

func (p *preparer) adminSecretName() string { return names.AdminSecretOf(p.Cluster.Name, p.Spec) }

// adminSecret is nil if there is none.
func (i Input) adminSecret() *corev1.Secret {
	name := names.AdminSecretOf(i.Cluster.Name, i.Spec)
	return cmp.Or(i.Secret(name), i.Named[name])
}

// AdminLogin is nil while the admin has no password.
func (i Input) AdminLogin() *url.Userinfo {
	secret := i.adminSecret()
	if secret == nil || len(secret.Data[corev1.BasicAuthPasswordKey]) == 0 {
		return nil
	}
	return url.UserPassword(cmp.Or(strings.TrimSpace(string(secret.Data[corev1.BasicAuthUsernameKey])), adminName),
		string(secret.Data[corev1.BasicAuthPasswordKey]))
}

// takeAdmin returns the data that <cluster>-admin is to hold, or nil if that Secret is not ours or not in use. The
// admin's key in the ledger stays the same, so that naming a Secret that is missing locks nobody out.
func (p *preparer) takeAdmin(now *ledger, last ledger) map[string][]byte {
	key, name, superuser := names.AdminSecret(p.Cluster.Name), p.adminSecretName(), p.Release.Security().Superuser
	named, live := p.Spec.Security.AdminSecretName != "", p.adminSecret()
	if named && live == nil {
		_, err := source(nil, p.Spec.Security.AdminSecretName)
		p.takeUser(now, last, key, "spec.security.adminSecretName", nil, err)
		return nil
	}
	theirs, stored := named || live != nil && p.Secret(name) == nil, cmp.Or(live, &corev1.Secret{}).Data
	admin := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{}}
	maps.Copy(admin.Data, stored)
	if len(admin.Data[corev1.BasicAuthUsernameKey]) == 0 {
		admin.Data[corev1.BasicAuthUsernameKey] = []byte(adminName)
	}
	_, known := last.Users[key]
	switch {
	// One with a password may be immutable, so its data stays as it is even if it is ours.
	case len(stored[corev1.BasicAuthPasswordKey]) > 0, named:
	case !theirs:
		admin.Data[corev1.BasicAuthPasswordKey] = orGenerated(nil)
		stored = admin.Data
	case !known:
		p.wait(reasonNameTaken, true, "the Secret %s is not this cluster's and has no key password, so there is no admin; "+
			"add that key, delete the Secret, or give the cluster another name", name)
		return nil
	}
	p.takeUser(now, last, key, "the admin", admin, nil, superuser)
	if theirs {
		return nil
	}
	return stored
}
