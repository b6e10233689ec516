package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// SignOnFlaws lists what keeps a spec's single sign-on from working on this release. A flaw's name is a field below
// spec.security.
func (r Release) SignOnFlaws(spec *v1.SearchClusterSpec) []Flaw {
	var found signOnFlaws
	if r.product.name == v1.Elasticsearch {
		found.ofRealms(r, spec)
	} else {
		found.ofDomains(r, spec)
	}
	return found
}

type signOnFlaws []Flaw

func (f *signOnFlaws) refuse(holds bool, field, format string, arguments ...any) {
	if holds {
		*f = append(*f, Flaw{Name: field, Message: fmt.Sprintf(format, arguments...), Certain: true})
	}
}

func (f *signOnFlaws) warn(holds bool, field, format string, arguments ...any) {
	if holds {
		*f = append(*f, Flaw{Name: field, Message: fmt.Sprintf(format, arguments...)})
	}
}

func realmField(i int) string { return "realms[" + strconv.Itoa(i) + "]" }

func (f *signOnFlaws) ofType(r Release, i int, realm v1.Realm, known ...string) {
	f.refuse(!slices.Contains(known, realm.Type), realmField(i)+".type", "%s has no such type; use one of %s", r,
		strings.Join(known, ", "))
}

// realmNeeds is the settings without which Elasticsearch does not start.
var realmNeeds = map[string][]string{
	"saml":             {"idp.entity_id", "idp.metadata.path", "sp.entity_id", "sp.acs", "attributes.principal"},
	"jwt":              {"allowed_issuer", "allowed_audiences"},
	"ldap":             {"url"},
	"active_directory": {"domain_name"},
	"kerberos":         {"keytab.path"},
	"oidc": {
		"op.issuer", "op.authorization_endpoint", "op.jwkset_path", "rp.client_id", "rp.redirect_uri", "rp.response_type",
		"claims.principal",
	},
}

// needs takes keys with bars between those of which one will do.
func (f *signOnFlaws) needs(i int, config map[string]any, keys ...string) {
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return slices.ContainsFunc(strings.Split(key, "|"), func(one string) bool { return config[one] != nil })
	})
	f.refuse(len(missing) > 0, realmField(i)+".config", "lacks %s, without which the engine cannot load it; add that",
		strings.ReplaceAll(strings.Join(missing, ", "), "|", " or "))
}

func hasSecret(realm v1.Realm, setting string) bool {
	return slices.ContainsFunc(realm.Secrets, func(secret v1.RealmSecret) bool { return secret.Setting == setting })
}

func (f *signOnFlaws) ofDomains(r Release, spec *v1.SearchClusterSpec) {
	security, inBrowser := &spec.Security, spec.Dashboards != nil
	const oneLogin = "before 2.4, dashboards offer one way to log in, so the admin can use only the engine's own port"
	if oidc := security.OIDC; oidc != nil {
		f.refuse(oidc.Endpoints != nil, "oidc.endpoints", "would do nothing, since %s discovers them; remove it", r)
		f.warn(r.version.Before(Version{2, 12, 0}), "oidc.clientID",
			"%s may not check a token's audience, and then takes those of the provider's other clients too; upgrade to 2.12", r)
		f.warn(inBrowser && !r.multipleLogins(), "oidc", oneLogin)
		f.warn(inBrowser && oidc.ClientSecret == nil, "oidc.clientSecret",
			"is missing, so logins to dashboards work only if the client is a public one")
	}
	if ldap := security.LDAP; ldap != nil {
		config := overlay(ldapBackend(ldap), ldap.Config)
		encrypted := fmt.Sprint(config["enable_ssl"]) == "true" || fmt.Sprint(config["enable_start_tls"]) == "true"
		f.refuse(encrypted && ldap.CABundle == "" && config["pemtrustedcas_filepath"] == nil, "ldap.caBundle",
			"is missing, and %s does not use the image's own CAs for LDAP; give those of the servers, as PEM", r)
	}
	challenging := 0
	for i, realm := range security.Realms {
		f.ofType(r, i, realm, "saml", "jwt", "openid", "proxy", "extended-proxy", "kerberos", "clientcert")
		if challenges(realm.Type) {
			challenging++
			f.refuse(challenging > 1, realmField(i), "only one realm can ask clients to log in; keep one of saml or kerberos")
		}
		f.refuse(realm.Type == "saml" && !hasSecret(realm, "exchange_key"), realmField(i)+".secrets",
			"lacks the setting exchange_key, which signs the sessions; add it, with 64 random bytes in base64")
		if config := domainConfig(spec, realm); realm.Type == "saml" {
			// The node would log the whole domain that it cannot load, with its key.
			f.needs(i, config, "idp.entity_id", "sp.entity_id", "kibana_url",
				"idp.metadata_url|idp.metadata_file|idp.metadata_content")
		}
		f.warn(realm.Type == "saml" && inBrowser && !r.multipleLogins(), realmField(i), oneLogin)
	}
}

func (f *signOnFlaws) ofRealms(r Release, spec *v1.SearchClusterSpec) {
	security := &spec.Security
	const paid = "needs a paid licence of Elasticsearch; without one the nodes start, and nobody can log in this way"
	const needsTLS = "the nodes would not start, since it needs TLS on port 9200; remove it, or spec.security.httpTLS"
	if oidc := security.OIDC; oidc != nil {
		settings := overlay(oidcRealm(oidc, spec.Dashboards), oidc.Config)
		f.warn(true, "oidc", paid)
		f.refuse(r.version.Before(Version{7, 10, 0}), "oidc", "is not supported on %s; upgrade to 7.10 or later", r)
		f.refuse(security.PlainHTTP(), "oidc", needsTLS)
		f.refuse(oidc.Endpoints == nil, "oidc.endpoints", "is missing, and %s does not discover them; copy them from %s", r,
			"the provider's /.well-known/openid-configuration")
		f.refuse(oidc.Endpoints != nil && !strings.HasPrefix(oidc.Endpoints.JWKS, "https://"), "oidc.endpoints.jwks",
			"would keep the nodes from starting, since they fetch keys only over TLS; give an https URL")
		f.refuse(oidc.ClientSecret == nil, "oidc.clientSecret", "is missing, and no node starts without it; name a Secret")
		f.refuse(settings["rp.redirect_uri"] == nil, "oidc", "has no address to send browsers back to; set "+
			"spec.dashboards.url, or rp.redirect_uri in its config for a Kibana of your own")
	}
	f.warn(security.LDAP != nil, "ldap", paid)
	for i, realm := range security.Realms {
		f.ofType(r, i, realm, "saml", "jwt", "oidc", "ldap", "active_directory", "kerberos")
		f.warn(true, realmField(i), paid)
		config := overlay(map[string]any{}, realm.Config)
		f.needs(i, config, realmNeeds[realm.Type]...)
		if realm.Type == "oidc" && config["rp.response_type"] == "code" {
			f.needs(i, config, "op.token_endpoint")
		}
		f.refuse(realm.Type == "oidc" && !hasSecret(realm, "rp.client_secret"), realmField(i)+".secrets",
			"lacks the setting rp.client_secret, and no node starts without it; add it")
		for _, key := range []string{"idp.metadata.path", "pkc_jwkset_path"} {
			f.warn(strings.HasPrefix(fmt.Sprint(config[key]), "https://"), realmField(i)+".config", "%s is fetched as a node "+
				"starts, and some versions do not start while that fails; mount the file, and give its path", key)
		}
		f.refuse(security.PlainHTTP() && (realm.Type == "saml" || realm.Type == "oidc"), realmField(i), needsTLS)
		f.refuse(realm.Type == "jwt" && r.version.Before(Version{8, 2, 0}), realmField(i)+".type",
			"%s has no such type; upgrade to 8.2 or later", r)
	}
}

// PlainHTTPFlaws lists a node's settings that cannot work once port 9200 has no TLS.
func (r Release) PlainHTTPFlaws(node NodeProfile) (flaws []Flaw) {
	for _, key := range slices.Sorted(maps.Keys(node.Settings)) {
		value, message := node.Settings[key], ""
		switch {
		case key == "xpack.security.authc.token.enabled" && value == "true":
			message = "keeps a node without TLS on port 9200 from starting; remove it, or spec.security.httpTLS"
		case key == "plugins.security.restapi.roles_enabled" && !slices.Contains(strings.Split(value, ","), "all_access"),
			key == "plugins.security.restapi.admin.enabled" && value == "true",
			strings.HasPrefix(key, "plugins.security.restapi.endpoints_disabled.all_access."),
			strings.HasPrefix(key, "plugins.security.restapi.endpoints_disabled.global."):
			message = "keeps the role all_access from the security API, which the controller needs while " +
				"spec.security.httpTLS is false; let that role use all of it"
		default:
			continue
		}
		flaws = append(flaws, Flaw{Name: key, Message: message, Certain: true})
	}
	return flaws
}
