package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// SecurityDirectory, below the config directory, holds these files. They change while the node runs.
const (
	SecurityDirectory = "shardwarden"

	CAFile                   = "ca.crt"
	TransportCertificateFile = "transport.crt"
	transportKeyFile         = "transport.key"
	HTTPCertificateFile      = "http.crt"
	HTTPKeyFile              = "http.key"
	UsersFile                = "users"
	UserRolesFile            = "users_roles"
	RolesFile                = "roles.yml"
)

// The common names of the certificates that make their holder a node, or the controller.
const (
	NodeSubject       = "shardwarden-node"
	ControllerSubject = "shardwarden-controller"
)

const realmsPrefix = "xpack.security.authc.realms."

// Security is how a release is secured.
type Security struct {
	// Available is false where TLS and authentication need a paid licence.
	Available bool
	// Reloads means that a running node takes up new certificates.
	Reloads bool
	// FileRealm means that users are in files, which must be linked into the config directory.
	// Otherwise they are in an index, which Seeds starts and the controller's certificate may change.
	FileRealm bool
	// Seeds is the files that start that index. Fallbacks is used only where the image has no such file.
	Seeds, Fallbacks map[string]string
	// ASCIIPasswords means that a login with any other character always fails.
	ASCIIPasswords bool
	// Superuser is the role that may do everything.
	Superuser string
	// HealthPath needs no login, and fails until the node can check one. It may be empty.
	HealthPath string
}

// Security says how the release is secured.
func (r Release) Security() Security {
	if r.product.name == v1.Elasticsearch {
		return Security{Available: r.fromMay2019(), Reloads: true, FileRealm: true, Superuser: "superuser"}
	}
	return Security{
		Available:      true,
		Reloads:        !r.version.Before(Version{2, 19, 1}),
		Superuser:      "all_access",
		HealthPath:     "/_plugins/_security/health",
		ASCIIPasswords: true,
		// The image's own files hold demo accounts. The controller adds the admin once the index exists.
		Seeds: map[string]string{
			"config.yml":         seed("config") + basicAuthentication,
			"internal_users.yml": seed("internalusers"),
			"roles_mapping.yml":  seed("rolesmapping"),
			"tenants.yml":        seed("tenants"),
		},
		Fallbacks: map[string]string{"roles.yml": seed("roles"), "action_groups.yml": seed("actiongroups")},
	}
}

// MonitorRole defines a role that may read the health and the nodes' statistics, and no index.
func (r Release) MonitorRole() map[string]any {
	if r.product.name == v1.Elasticsearch {
		return map[string]any{"cluster": []string{"monitor"}}
	}
	return map[string]any{"cluster_permissions": []string{"cluster_monitor"}}
}

// fromMay2019 holds for Elasticsearch 6.8, and from 7.1, which came out together.
func (r Release) fromMay2019() bool {
	return span{Version{6, 8, 0}, Version{7, 0, 0}}.holds(r.version) || since(7, 1).holds(r.version)
}

func seed(kind string) string { return "_meta: {type: " + kind + ", config_version: 2}\n" }

const basicAuthentication = `config:
  dynamic:
    http: {anonymous_auth_enabled: false}
    authc:
      basic_internal_auth_domain:
        http_enabled: true
        order: 4
        http_authenticator: {type: basic, challenge: true}
        authentication_backend: {type: intern}
`

// Environment is the variables that the image's entry point needs.
func (r Release) Environment(secured bool) map[string]string {
	if r.product.name == v1.Elasticsearch {
		return nil
	}
	return map[string]string{
		"DISABLE_INSTALL_DEMO_CONFIG": "true", "DISABLE_SECURITY_PLUGIN": strconv.FormatBool(!secured),
	}
}

// SecurityJVMOptions is the options that a secured node's JVM needs.
func (r Release) SecurityJVMOptions() []string {
	if r.product.name == v1.OpenSearch && r.version.major == 1 {
		// It would look for the seeds inside the plugin, which cannot be written.
		return []string{"-Dsecurity.default_init.dir=" + r.Layout().Home + "/config/opensearch-security"}
	}
	return nil
}

// Secure adds to a node's settings those that turn TLS and authentication on.
func (r Release) Secure(settings map[string]any) {
	maps.Copy(settings, r.securitySettings())
	if r.product.name == v1.OpenSearch {
		if key := "plugins.security.restapi.roles_enabled"; settings[key] == nil {
			settings[key] = []string{"all_access", "security_rest_api_access"}
		}
		return
	}
	// The file realm is on by itself only until another realm is configured.
	ofRealm := func(key string) bool { return strings.HasPrefix(key, realmsPrefix) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(settings)), ofRealm) {
		return
	}
	if r.version.major < 7 {
		settings[realmsPrefix+"shardwarden.type"], settings[realmsPrefix+"shardwarden.order"] = "file", "-100"
	} else {
		settings[realmsPrefix+"file.shardwarden.order"] = "-100"
	}
}

// AccountSeedFile is in SecurityDirectory. If it exists, a new security index starts with its users.
const AccountSeedFile = "internal_users.yml"

// PlainHTTP is the settings that take TLS off port 9200 of a secured node. They go over those of Secure.
func (r Release) PlainHTTP() map[string]any {
	if r.product.name == v1.Elasticsearch {
		return map[string]any{"xpack.security.http.ssl.enabled": "false"}
	}
	return map[string]any{
		"plugins.security.ssl.http.enabled": "false",
		// Without its certificate the controller is no superuser, and can change logins only through this API.
		"plugins.security.unsupported.restapi.allow_securityconfig_modification": "true",
	}
}

// AccountSeed is that file with the controller as its only user, for a cluster where no certificate can log in.
// The description marks it as ours, so that its first update is not taken for somebody's change.
func (r Release) AccountSeed(hash string) []byte {
	return fmt.Appendf([]byte(seed("internalusers")),
		"%s: {hash: %q, opendistro_security_roles: [%s], description: Managed by Shardwarden (0)}\n",
		ControllerSubject, hash, r.Security().Superuser)
}

// securitySettings checks no host names on transport: pod addresses change, and the CA is the cluster's alone.
func (r Release) securitySettings() map[string]any {
	file := func(name string) string { return SecurityDirectory + "/" + name }
	if r.product.name == v1.Elasticsearch {
		return prefixed("xpack.security.", map[string]any{
			"enabled":                               "true",
			"transport.ssl.enabled":                 "true",
			"transport.ssl.verification_mode":       "certificate",
			"transport.ssl.client_authentication":   "required",
			"transport.ssl.certificate":             file(TransportCertificateFile),
			"transport.ssl.key":                     file(transportKeyFile),
			"transport.ssl.certificate_authorities": file(CAFile),
			// The controller, like every client, logs in with a password.
			"http.ssl.client_authentication": "none",
			"http.ssl.enabled":               "true",
			"http.ssl.certificate":           file(HTTPCertificateFile),
			"http.ssl.key":                   file(HTTPKeyFile),
		})
	}
	settings := map[string]any{
		"allow_default_init_securityindex": "true",
		"authcz.admin_dn":                  []string{"CN=" + ControllerSubject},
		"nodes_dn":                         []string{"CN=" + NodeSubject},
		"ssl.transport.enforce_hostname_verification": "false",
		"ssl.transport.resolve_hostname":              "false",
		"ssl.transport.pemcert_filepath":              file(TransportCertificateFile),
		"ssl.transport.pemkey_filepath":               file(transportKeyFile),
		"ssl.transport.pemtrustedcas_filepath":        file(CAFile),
		"ssl.http.enabled":                            "true",
		"ssl.http.clientauth_mode":                    "OPTIONAL",
		"ssl.http.pemcert_filepath":                   file(HTTPCertificateFile),
		"ssl.http.pemkey_filepath":                    file(HTTPKeyFile),
		// Whoever this CA signs for can be the superuser, so it is ours whatever issues the HTTP certificate.
		"ssl.http.pemtrustedcas_filepath": file(CAFile),
	}
	if r.Security().Reloads {
		settings["ssl.certificates_hot_reload.enabled"] = "true"
		// A new CA is a new issuer, and the names may change too.
		settings["ssl.transport.enforce_cert_reload_dn_verification"] = "false"
		settings["ssl.http.enforce_cert_reload_dn_verification"] = "false"
	}
	return prefixed("plugins.security.", settings)
}

func prefixed(prefix string, settings map[string]any) map[string]any {
	full := make(map[string]any, len(settings))
	for key, value := range settings {
		full[prefix+key] = value
	}
	return full
}

// rivalSettings start the names of settings that would replace our keys, CA or realm, or switch a check off.
var rivalSettings = []string{
	"xpack.security.transport.ssl.keystore.", "xpack.security.transport.ssl.truststore.",
	"xpack.security.http.ssl.keystore.",
	realmsPrefix + "file.", realmsPrefix + "shardwarden.",
	"plugins.security.ssl.transport.keystore_", "plugins.security.ssl.transport.truststore_",
	"plugins.security.ssl.transport.server.", "plugins.security.ssl.transport.client.",
	"plugins.security.ssl.transport.extended_key_usage_enabled",
	"plugins.security.ssl.http.keystore_", "plugins.security.ssl.http.truststore_", "plugins.security.ssl_only",
	"plugins.security.ssl_cert_reload_enabled", "plugins.security.ssl.certificates_hot_reload.",
	"transport.ssl.enforce_hostname_verification",
}

// SecuritySetting reports whether a setting belongs to the operator in a secured cluster.
func (r Release) SecuritySetting(key string) bool {
	key = listIndex.ReplaceAllString(key, "")
	_, ours := r.securitySettings()[key]
	// As a prefix, this one would also catch enabled_protocols and enabled_ciphers.
	ours = ours || key == "plugins.security.ssl.transport.enabled"
	return ours || slices.ContainsFunc(rivalSettings, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// BuiltInUser reports whether the engine keeps a user name for itself.
func (r Release) BuiltInUser(name string) bool {
	return r.product.name == v1.Elasticsearch && slices.Contains([]string{
		"elastic", "kibana", "kibana_system", "logstash_system", "beats_system", "apm_system", "remote_monitoring_user",
	}, name)
}

// AmplyCopied reports whether a shard is the security index's, which asks for a copy on every data
// node, and has enough. One full disk would otherwise leave it short of a replica for good.
func (s *Shard) AmplyCopied() bool {
	active := slices.DeleteFunc(slices.Clone(s.Copies), func(c Copy) bool { return !c.Active() || c.SearchOnly })
	return s.Index == ".opendistro_security" && len(active) >= 2
}
