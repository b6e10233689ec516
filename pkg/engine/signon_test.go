package engine

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func signOnSpec(t *testing.T, product v1.Engine, version string) (Release, *v1.SearchClusterSpec) {
	spec := &v1.SearchClusterSpec{Engine: product, Version: version}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
dashboards: {url: "https://example.com/logs/", config: {server.name: 7}}
security:
  oidc: {issuer: "https://login/", clientID: logs, clientSecret: {secretName: a, key: b}, caBundle: PEM}
  ldap: {urls: ["ldaps://directory"], userBase: dc=example, config: {timeout.tcp_connect: 1s}}
  realms: [{name: okta, type: saml}, {name: services, type: jwt}]
  groups: [{name: admins, roles: [superuser]}]`), spec))
	release, err := Lookup(product, version)
	require.NoError(t, err)
	return release, spec
}

func TestOpenSearchAsksItsOwnUsersFirstAndChallengesLast(t *testing.T) {
	release, spec := signOnSpec(t, v1.OpenSearch, "2.19.1")
	signOn, byOrder := release.SignOn(spec), map[int]string{}
	for _, account := range signOn.Accounts {
		if account.Kind == LoginDomain {
			byOrder[account.Definition["order"].(int)] = strings.TrimPrefix(account.Name, signOnPrefix)
		}
	}

	assert.Equal(t, map[int]string{-100: "basic", -90: "oidc", -80: "ldap", -69: "services", 3: "okta"}, byOrder)
	assert.Empty(t, signOn.Settings, "so nothing restarts")
	assert.Empty(t, signOn.Keystore)
}

func TestElasticsearchGetsRealmsBehindItsFileRealm(t *testing.T) {
	release, spec := signOnSpec(t, v1.Elasticsearch, "7.17.28")
	signOn := release.SignOn(spec)
	release.Secure(signOn.Settings)

	assert.Subset(t, signOn.Settings, prefixed(realmsPrefix, map[string]any{
		"file.shardwarden.order": "-100", "native.shardwarden_native.order": "-99",
		"oidc.shardwarden_oidc.rp.redirect_uri":             "https://example.com/logs/api/security/oidc/callback",
		"oidc.shardwarden_oidc.ssl.certificate_authorities": "shardwarden_oidc-ca.crt",
		"ldap.shardwarden_ldap.timeout.tcp_connect":         "1s",
	}))
	assert.Equal(t, map[string]string{"shardwarden_oidc-ca.crt": "PEM"}, signOn.Files)
	assert.Equal(t, realmsPrefix+"oidc.shardwarden_oidc.rp.client_secret", signOn.Keystore[0].Entries[0].Setting)

	release, spec = signOnSpec(t, v1.Elasticsearch, "6.8.23")
	assert.Equal(t, "ldap", release.SignOn(spec).Settings[realmsPrefix+"shardwarden_ldap.type"])
}

func TestEachUIGetsTheSettingsOfItsVersion(t *testing.T) {
	for _, test := range []struct {
		product        v1.Engine
		version, probe string
		has            map[string]any
		lacks          string
	}{
		{v1.OpenSearch, "2.19.1", "/logs/app/login", map[string]any{
			"opensearch_security.auth.type":                []string{"basicauth", "openid", "saml"},
			"opensearch_security.openid.base_redirect_url": "https://example.com/logs",
			"opensearch_security.openid.connect_url":       "https://login/.well-known/openid-configuration",
		}, "server.xsrf.whitelist"},
		{v1.OpenSearch, "1.3.14", "/logs/app/login", map[string]any{"opensearch_security.auth.type": "openid"},
			"opensearch.requestHeadersAllowlist"},
		{v1.Elasticsearch, "8.19.4", "/logs/api/status", map[string]any{
			"xpack.security.authc.providers.saml.okta.realm":      "shardwarden_okta",
			"xpack.security.authc.providers.basic.password.order": 200, "server.name": json.Number("7"),
		}, "xpack.security.authc.providers.jwt.services.realm"},
		{v1.Elasticsearch, "7.10.2", "/logs/login", map[string]any{"server.basePath": "/logs"}, "server.publicBaseUrl"},
	} {
		release, spec := signOnSpec(t, test.product, test.version)
		settings, probe := release.UIConfig(spec, UIAccess{})

		assert.Equal(t, test.probe, probe)
		assert.Subset(t, settings, test.has)
		assert.NotContains(t, settings, test.lacks)
	}
}
