package validate

import (
	"net"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var securityPath = specPath.Child("security")

var securityRules = []rule{
	{"same-security", sameSecurity, firm, "Security switched on or off once a node has run."},
	{"free-security", freeSecurity, firm,
		"Security on a version where it needs a paid licence: Elasticsearch before 6.8, and 7.0."},
	{"unused-security", unusedSecurity, firm, "Certificates, users, roles or single sign-on for a cluster without " +
		"security."},
	{"security-settings", securitySettings, firm,
		"In a secured cluster, a setting or mount that would replace the operator's certificates, CA, users or checks."},
	{"certificate-names", certificateNames, firm, "An extra name that is neither a DNS name nor an IP address."},
	{"certificate-lifetimes", certificateLifetimes, firm,
		"Certificates of less than 10m, or a CA of less than 1h. " +
			"Less than a day gives a warning, as does less than 30d where renewal restarts the nodes."},
	{"secure-settings", secureSettings, firm,
		"A keystore entry whose name is no setting's, or any on Elasticsearch before 6.8 or on 7.0."},
	{"secret-count", secretCount, firm, "A spec that names more than 200 Secrets."},
	{"plugin-names", pluginNames, firm,
		"A plugin that is no name, Maven coordinates or URL, a URL that holds a password, or a mount over the plugins."},
	{"plugin-versions", pluginVersions, overridable, "An upgrade that keeps a plugin of the earlier version."},
	{"same-plugins", samePlugins, advisory,
		"A plugin that only some master or data nodes have, that is removed, or that comes over plain HTTP."},
}

// sameSecurity admits the switch while no node runs in the old way, so that it can be taken back
// from an image that cannot do the new one.
func sameSecurity(e *edit) {
	enabled := e.spec.Security.IsEnabled()
	if e.before == nil || e.before.Security.IsEnabled() == enabled {
		return
	}
	ran := func(secured bool) bool {
		return slices.ContainsFunc(e.facts.Objects.Pods, func(pod corev1.Pod) bool {
			return pod.Labels[names.NodeSetLabel] != "" && podtemplate.Secured(&pod) == secured && podstate.HasRun(&pod)
		})
	}
	// Having no pods proves nothing, unless the controller knows of the cluster and it has never formed.
	witnessed := len(e.facts.Objects.Pods) > 0 || e.facts.LastGoodSpec != nil && e.cluster.Status.ClusterUUID == ""
	if witnessed && (!ran(!enabled) || ran(enabled)) {
		return
	}
	e.refuse(securityPath.Child("enabled"),
		"cannot change while the cluster runs, because nodes with and without TLS cannot talk to each other; "+
			"with volumeClaimPolicy.whenDeleted at Retain, delete the SearchCluster and apply it again with the new value, "+
			"which keeps the data on its PVCs and means downtime")
}

func freeSecurity(e *edit) {
	if e.releaseErr == nil && e.spec.Security.IsEnabled() && !e.release.Security().Available {
		e.refuse(securityPath.Child("enabled"), "%s has TLS and authentication only with a paid licence; "+
			"use 6.8, or 7.1 or later, or set this to false", e.release).about(e.spec.Version)
	}
}

func unusedSecurity(e *edit) {
	security := e.spec.Security
	if security.IsEnabled() {
		return
	}
	certificate := security.HTTPCertificate
	for _, field := range []struct {
		name  string
		given bool
	}{
		{"httpCertificate", certificate.IssuerRef != nil || certificate.SecretName != "" || len(certificate.ExtraNames) > 0},
		{"certificateLifetime", security.CertificateLifetime != ""}, {"caLifetime", security.CALifetime != ""},
		{"users", len(security.Users) > 0}, {"roles", len(security.Roles) > 0},
		{"httpTLS", ptr.Deref(security.HTTPTLS, false)}, {"adminSecretName", security.AdminSecretName != ""},
		{"oidc", security.OIDC != nil}, {"ldap", security.LDAP != nil}, {"realms", len(security.Realms) > 0},
		{"groups", len(security.Groups) > 0},
	} {
		if field.given {
			e.refuse(securityPath.Child(field.name), "would do nothing, because enabled is false; remove one of the two")
		}
	}
}

func securitySettings(e *edit) {
	if e.releaseErr != nil || !e.spec.Security.IsEnabled() {
		return
	}
	for _, setting := range e.settings() {
		_, foreign := e.release.ForeignSetting(setting.key)
		if e.release.SecuritySetting(setting.key) && !e.reserved(setting.key) && !foreign {
			e.refuseSetting(setting,
				"belongs to the operator in a secured cluster; remove it (use spec.security for certificates and users)")
		}
	}
	config := e.release.Layout().Home + "/config/"
	realm := []string{config + engine.UsersFile, config + engine.UserRolesFile, config + engine.RolesFile}
	for _, set := range e.sets {
		container := set.template().engine()
		for i, mount := range container.VolumeMounts {
			at := path.Join("/", mount.MountPath)
			hidesRealm := e.release.Security().FileRealm && slices.Contains(realm, at)
			if within(at, config+engine.SecurityDirectory) || hidesRealm {
				e.refuse(container.path.Child("volumeMounts").Index(i),
					"the mount at %.200s would hide the certificates or users that the operator keeps; use spec.security",
					mount.MountPath).
					about(set.Name, mount.MountPath)
			}
		}
	}
}

func certificateNames(e *edit) {
	for i, name := range e.spec.Security.HTTPCertificate.ExtraNames {
		if net.ParseIP(name) == nil && len(validation.IsDNS1123Subdomain(strings.TrimPrefix(name, "*."))) > 0 {
			e.refuse(securityPath.Child("httpCertificate", "extraNames").Index(i),
				"is neither a DNS name nor an IP address; "+
					"write it in lower case, with no scheme, port or path, such as search.example.com or *.example.com")
		}
	}
}

func certificateLifetimes(e *edit) {
	const day = 24 * time.Hour
	security := e.spec.Security
	for _, limit := range []struct {
		field           string
		lifetime, least time.Duration
		written         string
	}{
		{"certificateLifetime", security.Certificates(), 10 * time.Minute, "10m"},
		{"caLifetime", security.CA(), time.Hour, "1h"},
	} {
		switch at := securityPath.Child(limit.field); {
		case limit.lifetime < limit.least:
			e.refuse(at, "is too short for a renewal to reach every node in time; use at least %s", limit.written)
		case limit.lifetime < day:
			e.warn(at, "is so short that nodes lose each other if the controller is down for %s; 30d or more is safer",
				limit.lifetime/3)
		case limit.lifetime < 30*day && e.releaseErr == nil && !e.release.Security().Reloads:
			e.warn(at, "%s does not reload certificates, so each renewal restarts every node; use a longer lifetime", e.release)
		}
	}
}
