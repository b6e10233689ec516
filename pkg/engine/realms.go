package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// realmWriter collects single sign-on for Elasticsearch.
type realmWriter struct {
	SignOn
	release Release
	// directories is the realms that give a group as a distinguished name, and others the rest.
	directories, others []string
}

func (r Release) realms(spec *v1.SearchClusterSpec) SignOn {
	security := &spec.Security
	w := &realmWriter{release: r, SignOn: SignOn{Settings: map[string]any{}, Files: map[string]string{}}}
	if oidc := security.OIDC; oidc != nil {
		settings := w.trusting("oidc", oidc.CABundle, oidcRealm(oidc, spec.Dashboards))
		w.add("oidc", "oidc", oidcOrder, overlay(settings, oidc.Config), secretAs("rp.client_secret", oidc.ClientSecret))
	}
	if ldap := security.LDAP; ldap != nil {
		settings := w.trusting("ldap", ldap.CABundle, withoutEmpty(map[string]any{
			"url": ldap.URLs, "bind_dn": ldap.BindDN, "user_search.base_dn": ldap.UserBase,
			"user_search.filter": "(" + usernameAttribute(ldap) + "={0})", "group_search.base_dn": ldap.GroupBase,
		}))
		w.add("ldap", "ldap", ldapOrder, overlay(settings, ldap.Config), secretAs("secure_bind_password", ldap.BindPassword))
	}
	for i, realm := range security.Realms {
		w.add(realm.Name, realm.Type, realmsOrder+i, overlay(map[string]any{}, realm.Config), realm.Secrets)
	}
	w.mapGroups(security)
	// Before 8, any other realm switches the native one off, and with it the users that were made over REST.
	if r.version.major < 8 && !hasRealms(spec) {
		w.add("native", "native", ownUsersOrder+1, map[string]any{}, nil)
	}
	return w.SignOn
}

// hasRealms reports whether the user configures realms as settings, and so has chosen which are on.
func hasRealms(spec *v1.SearchClusterSpec) bool {
	layers := []*runtime.RawExtension{spec.Config}
	for i := range spec.NodeSets {
		layers = append(layers, spec.NodeSets[i].Config)
	}
	settings, _ := MergeSettings(layers...) // a rule refuses what is no map
	return slices.ContainsFunc(slices.Collect(maps.Keys(settings)), func(key string) bool {
		return strings.HasPrefix(key, realmsPrefix)
	})
}

func (w *realmWriter) add(name, kind string, order int, settings map[string]any, secrets []v1.RealmSecret) {
	prefix := realmsPrefix + kind + "." + signOnPrefix + name + "."
	if w.release.version.major < 7 {
		prefix, settings["type"] = realmsPrefix+signOnPrefix+name+".", kind
	}
	settings["order"] = strconv.Itoa(order)
	for key, value := range settings {
		w.Settings[prefix+key] = asText(value)
	}
	for _, secret := range secrets {
		w.Keystore = append(w.Keystore, v1.SecureSettings{
			SecretName: secret.SecretName, Entries: []v1.SecureSetting{{Key: secret.Key, Setting: prefix + secret.Setting}},
		})
	}
	if kind == "ldap" || kind == "active_directory" {
		w.directories = append(w.directories, signOnPrefix+name)
	} else {
		w.others = append(w.others, signOnPrefix+name)
	}
}

func (w *realmWriter) trusting(name, cas string, settings map[string]any) map[string]any {
	if file := signOnPrefix + name + "-ca.crt"; cas != "" {
		w.Files[file], settings["ssl.certificate_authorities"] = cas, file
	}
	return settings
}

func oidcRealm(oidc *v1.OIDC, dashboards *v1.Dashboards) map[string]any {
	username, groups := oidcClaims(oidc)
	endpoints := cmp.Or(oidc.Endpoints, &v1.OIDCEndpoints{})
	settings := withoutEmpty(map[string]any{
		"op.issuer": oidc.Issuer, "op.authorization_endpoint": endpoints.Authorization,
		"op.token_endpoint": endpoints.Token, "op.jwkset_path": endpoints.JWKS,
		"rp.client_id": oidc.ClientID, "rp.response_type": "code", "rp.requested_scopes": oidcScopes(oidc),
		"claims.principal": username, "claims.groups": groups,
	})
	if dashboards != nil && dashboards.URL != "" {
		settings["rp.redirect_uri"] = strings.TrimSuffix(dashboards.URL, "/") + "/api/security/oidc/callback"
	}
	return settings
}

// mapGroups matches a directory's group by the start of its distinguished name, which the engine compares in lower
// case.
func (w *realmWriter) mapGroups(security *v1.Security) {
	field := func(name string, values []string) map[string]any {
		if len(values) == 1 { // as the engine gives it back
			return map[string]any{"field": map[string]any{name: values[0]}}
		}
		return map[string]any{"field": map[string]any{name: values}}
	}
	roles, groups := groupsByRole(security)
	for _, role := range roles {
		var starts []string
		for _, group := range groups[role] {
			starts = append(starts, "cn="+strings.ToLower(group)+",*")
		}
		var rules []any
		for _, way := range [][2][]string{{w.directories, starts}, {w.others, groups[role]}} {
			if len(way[0]) > 0 {
				rules = append(rules, map[string]any{"all": []any{field("realm.name", way[0]), field("groups", way[1])}})
			}
		}
		w.Accounts = append(w.Accounts, SignOnAccount{
			AccountID:  AccountID{GroupMapping, signOnPrefix + role},
			Definition: map[string]any{"enabled": true, "roles": []string{role}, "rules": map[string]any{"any": rules}},
		})
	}
}
