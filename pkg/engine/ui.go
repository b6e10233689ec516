package engine

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// UI describes the vendor's image of OpenSearch Dashboards or Kibana.
type UI struct {
	Name, Repository string
	// Home holds config/ConfigFile, and data and logs, which have to be writable.
	Home, ConfigFile string
	// Account is its user in the engine, and Role is the built-in one for that.
	Account, Role string
	// Supported is false for a version that writes to its own program directory.
	Supported bool
	// section starts its settings for the engine.
	section string
}

// UI is the one that goes with the release.
func (r Release) UI() UI {
	if r.product.name == v1.Elasticsearch {
		return UI{
			Name: "Kibana", Repository: "docker.elastic.co/kibana/kibana", Home: "/usr/share/kibana", ConfigFile: "kibana.yml",
			Account: "shardwarden-kibana", Role: "kibana_system", Supported: since(7, 10).holds(r.version),
			section: "elasticsearch.",
		}
	}
	// The security plugin knows its server by this name.
	return UI{
		Name: "OpenSearch Dashboards", Repository: "opensearchproject/opensearch-dashboards",
		Home: "/usr/share/opensearch-dashboards", ConfigFile: "opensearch_dashboards.yml",
		Account: "kibanaserver", Role: "kibana_server", Supported: true, section: "opensearch.",
	}
}

// UIImage gives a version to an image that has no tag, or {version} in it. The empty name stays empty.
func UIImage(image string, version Version) string {
	if image != "" && !strings.Contains(image, "{version}") {
		image += ":{version}"
	}
	return strings.ReplaceAll(image, "{version}", version.String())
}

// Owns reports whether only the operator may give a setting.
func (u UI) Owns(key string) bool {
	ofEngine, _ := strings.CutPrefix(key, u.section)
	return slices.Contains([]string{
		"server.host", "server.port", "server.ssl.enabled", "server.ssl.certificate", "server.ssl.key", "path.data",
		"opensearch_security.enabled",
	}, key) || ofEngine != key && slices.Contains([]string{
		"hosts", "username", "password", "serviceAccountToken", "ssl.certificateAuthorities", "ssl.verificationMode",
	}, ofEngine)
}

// Foreign reports whether a setting is the other UI's, with which this one does not start.
func (u UI) Foreign(key string) bool {
	others := []string{"opensearch.", "opensearch_security.", "opensearchDashboards."}
	if u.section == others[0] {
		others = []string{"xpack."}
	}
	return slices.ContainsFunc(others, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// UIAccess is what a UI's pod is given. A secret is a ${VARIABLE}, so that its text never passes through the file.
type UIAccess struct {
	EngineURL                             string
	Password, EncryptionKey, ClientSecret string
	// These are files. The first is empty if the engine has no TLS.
	EngineCAs, ProviderCAs, Certificate, Key string
}

// UIConfig is a UI's settings, and the path at which it answers without a login once it has started.
func (r Release) UIConfig(spec *v1.SearchClusterSpec, access UIAccess) (settings map[string]any, readinessPath string) {
	ui, secured := r.UI(), spec.Security.IsEnabled()
	settings = map[string]any{"server.host": "0.0.0.0", ui.section + "hosts": []string{access.EngineURL}}
	if secured {
		settings[ui.section+"username"], settings[ui.section+"password"] = ui.Account, access.Password
	}
	if access.EngineCAs != "" {
		settings[ui.section+"ssl.certificateAuthorities"] = []string{access.EngineCAs}
		settings[ui.section+"ssl.verificationMode"] = "full"
	}
	if spec.DashboardsTLS() {
		settings["server.ssl.enabled"] = true
		settings["server.ssl.certificate"], settings["server.ssl.key"] = access.Certificate, access.Key
	}
	public := strings.TrimSuffix(spec.Dashboards.URL, "/")
	if parsed, err := url.Parse(public); err == nil && parsed.Path != "" {
		settings["server.basePath"], settings["server.rewriteBasePath"] = parsed.Path, true
	}
	if r.product.name == v1.Elasticsearch {
		readinessPath = r.addKibana(settings, spec, access, public)
	} else {
		readinessPath = r.addOpenSearchDashboards(settings, spec, access, public)
	}
	overlay(settings, spec.Dashboards.Config)
	if base, given := settings["server.basePath"].(string); given && asText(settings["server.rewriteBasePath"]) == "true" {
		readinessPath = base + readinessPath
	}
	return settings, readinessPath
}

// overTLS reports whether browsers come over TLS, so that a cookie can be limited to it.
func overTLS(spec *v1.SearchClusterSpec) bool {
	return strings.HasPrefix(spec.Dashboards.URL, "https://") || spec.Dashboards.URL == "" && spec.DashboardsTLS()
}

func (r Release) addKibana(settings map[string]any, spec *v1.SearchClusterSpec, access UIAccess, public string) string {
	for _, user := range []string{"encryptedSavedObjects", "reporting", "security"} {
		settings["xpack."+user+".encryptionKey"] = access.EncryptionKey
	}
	if public != "" && since(7, 11).holds(r.version) {
		settings["server.publicBaseUrl"] = public
	}
	if !spec.Security.IsEnabled() {
		return "/api/status"
	}
	settings["xpack.security.secureCookies"] = overTLS(spec)
	inBrowser := slices.DeleteFunc(slices.Clone(spec.Security.Realms), func(realm v1.Realm) bool {
		return realm.Type != "saml" && realm.Type != "oidc"
	})
	if spec.Security.OIDC != nil {
		inBrowser = slices.Insert(inBrowser, 0, v1.Realm{Name: "oidc", Type: "oidc"})
	}
	const providers = "xpack.security.authc.providers."
	for i, realm := range inBrowser {
		provider := providers + realm.Type + "." + realm.Name
		settings[provider+".order"], settings[provider+".realm"] = 100+i, signOnPrefix+realm.Name
		settings[providers+"basic.password.order"] = 200
	}
	if since(8, 9).holds(r.version) {
		return "/api/status"
	}
	return "/login"
}

func (r Release) multipleLogins() bool { return since(2, 4).holds(r.version) }

// addOpenSearchDashboards repeats the defaults of the vendor's own file, whose place ours takes.
func (r Release) addOpenSearchDashboards(
	settings map[string]any, spec *v1.SearchClusterSpec, access UIAccess, public string,
) string {
	const plugin = "opensearch_security."
	if !spec.Security.IsEnabled() {
		// The entry point's own switch deletes the plugin, which a read-only root does not allow.
		settings[plugin+"enabled"] = false
		return "/api/status"
	}
	allowlist := "Allowlist"
	if r.version.major < 2 {
		allowlist = "Whitelist"
	}
	settings["opensearch.requestHeaders"+allowlist] = []string{"authorization", "securitytenant"}
	maps.Copy(settings, prefixed(plugin, map[string]any{
		"multitenancy.enabled": true, "multitenancy.tenants.preferred": []string{"Private", "Global"},
		"readonly_mode.roles": []string{"kibana_read_only"},
		"cookie.password":     access.EncryptionKey, "cookie.secure": overTLS(spec),
	}))
	logins := []string{"basicauth"}
	if oidc := spec.Security.OIDC; oidc != nil {
		logins = append(logins, "openid")
		maps.Copy(settings, prefixed(plugin+"openid.", withoutEmpty(map[string]any{
			"connect_url": discoveryURL(oidc), "client_id": oidc.ClientID, "client_secret": access.ClientSecret,
			"scope": strings.Join(oidcScopes(oidc), " "), "base_redirect_url": public, "root_ca": access.ProviderCAs,
		})))
	}
	if slices.ContainsFunc(spec.Security.Realms, func(realm v1.Realm) bool { return realm.Type == "saml" }) {
		const saml = "/_opendistro/_security/saml/"
		logins = append(logins, "saml")
		settings["server.xsrf."+strings.ToLower(allowlist)] = []string{saml + "acs", saml + "acs/idpinitiated", saml +
			"logout"}
	}
	if len(logins) > 1 && r.multipleLogins() {
		settings[plugin+"auth.type"], settings[plugin+"auth.multiple_auth_enabled"] = logins, true
	} else if len(logins) > 1 {
		settings[plugin+"auth.type"] = logins[1]
	}
	// From 2.0, /api/status needs a login.
	return "/app/login"
}
