// Package secretuse lists the Secrets that a spec names, for all who watch them, count them or ask who may read them.
package secretuse

import (
	"cmp"
	"encoding/json"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Use is a field that names a Secret.
type Use struct {
	Path *field.Path
	Name v1.SecretName
	// Purpose stays the same while the Secret's content goes to the same place.
	Purpose string
}

// Single lists the fields that name one Secret each: all but the users, the roles and the keystore's sources.
func Single(spec *v1.SearchClusterSpec) (uses []Use) {
	add := func(path *field.Path, name v1.SecretName, purpose ...any) {
		if name != "" {
			text, _ := json.Marshal(purpose) // it came from JSON
			uses = append(uses, Use{path, name, string(text)})
		}
	}
	security, at := &spec.Security, field.NewPath("spec", "security")
	add(at.Child("httpCertificate", "secretName"), security.HTTPCertificate.SecretName, "certificate")
	add(at.Child("adminSecretName"), security.AdminSecretName, "admin")
	// These are sent to a server of the author's choice, and any of their settings may name another.
	if oidc := security.OIDC; oidc != nil && oidc.ClientSecret != nil {
		add(at.Child("oidc", "clientSecret"), oidc.ClientSecret.SecretName, "oidc", oidc,
			cmp.Or(spec.Dashboards, &v1.Dashboards{}).Config)
	}
	if ldap := security.LDAP; ldap != nil && ldap.BindPassword != nil {
		add(at.Child("ldap", "bindPassword"), ldap.BindPassword.SecretName, "ldap", ldap)
	}
	for i, realm := range security.Realms {
		for j, secret := range realm.Secrets {
			add(at.Child("realms").Index(i).Child("secrets").Index(j), secret.SecretName, "realm", realm)
		}
	}
	if spec.Dashboards != nil {
		add(field.NewPath("spec", "dashboards", "certificateSecretName"), spec.Dashboards.CertificateSecretName, "dashboards")
	}
	return uses
}
