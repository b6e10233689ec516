//go:build e2e && long

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const securityConfig = "/_plugins/_security/api/securityconfig"

var samlKey = base64.StdEncoding.EncodeToString(bytes.Repeat([]byte("a test's"), 8))

// rolesOf is what the engine gives a login.
func (c *cluster) rolesOf(t require.TestingT, login string) []string {
	path := "/_plugins/_security/authinfo"
	if c.manifest.Spec.Engine == v1.Elasticsearch {
		path = "/_security/_authenticate"
	}
	reply, err := c.askAs(login, "logs-http", http.MethodGet, path, "")
	require.NoError(t, err)
	var user struct{ Roles []string }
	require.NoError(t, json.Unmarshal(reply, &user))
	return user.Roles
}

func (c *cluster) assertTurnedAway(logins ...string) {
	c.t.Helper()
	for i, login := range logins {
		assert.Equal(c.t, http.StatusUnauthorized, c.statusFor(login, "logs-http", http.MethodGet, "/_cluster/health"), i)
	}
}

// With TLS the controller writes the security index itself, and without it uses the plugin's API.
func TestSingleSignOnToOpenSearch(t *testing.T) {
	clusters := []*cluster{
		newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 1), nodeSet("data", 1, "data")),
		newSecuredCluster(t, v1.OpenSearch, "3.4.0", nodeSet("nodes", 1)),
	}
	clusters[1].manifest.Spec.Security.HTTPTLS = new(false)
	for _, c := range clusters {
		c.putSecret("providers", map[string]string{"bind": bindPassword, "client": "the client's secret", "saml": samlKey})
		c.manifest.Annotations[v1.AllowAnnotation] = "one-directory"
		c.start()
	}
	const byHand = `[{"op": "add", "path": "/config/dynamic/authc/by_hand", "value":
		{"order": 9, "http_authenticator": {"type": "clientcert", "challenge": false}}}]`
	clusters[1].call(t, http.MethodPatch, securityConfig, byHand, nil)

	t.Run("while the providers run", func(t *testing.T) {
		p := newProviders(t)
		ldap, oidc := p.startSlapd(t), p.startKeycloak(t)
		for _, c := range clusters {
			signOn(c.in(t), p, oidc, ldap)
		}
	})

	t.Log("with both stopped, the admin logs in and a roll finishes")
	for _, c := range clusters {
		before := c.podUIDs()
		c.apply(setAttribute("nodes", "rolled"))
		c.awaitServing()
		assert.NotEqual(t, before, c.podUIDs())
		c.assertNoLeak(bindPassword, "the client's secret", samlKey)
		assert.NotContains(t, c.kubectl("events"), "AccountReverted")

		c.apply(func(spec *v1.SearchClusterSpec) { spec.Security = v1.Security{HTTPTLS: spec.Security.HTTPTLS} })
		c.awaitReady()
		assert.NotContains(t, c.read(t, securityConfig), "shardwarden")
		assert.NotContains(t, c.read(t, "/_plugins/_security/api/rolesmapping"), "readers")
	}
	assert.Contains(t, clusters[1].read(t, securityConfig), "by_hand")
}

func signOn(c *cluster, p providers, oidc *v1.OIDC, ldap *v1.LDAP) {
	t, pods := c.t, c.podUIDs()
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Security.OIDC, spec.Security.LDAP = oidc, ldap
		spec.Security.Groups = []v1.Group{
			{Name: "readers", Roles: []string{"readall"}}, {Name: "analysts", Roles: []string{"readall_and_monitor"}},
		}
		// Its provider does not exist, and it asks every client to log in there.
		spec.Security.Realms = []v1.Realm{{
			Name: "wrong", Type: "saml", Config: raw(`{"idp": {"metadata_url": "http://127.0.0.1:9/", "entity_id": "a"},
				"sp.entity_id": "b", "kibana_url": "https://logs.example.com"}`),
			Secrets: []v1.RealmSecret{{Setting: "exchange_key", SecretKey: v1.SecretKey{SecretName: "providers", Key: "saml"}}},
		}}
	})
	c.awaitReady()

	assert.Equal(t, pods, c.podUIDs())
	token := p.token(t, oidc.Issuer, "logs", "analyst")
	assert.Equal(t, []string{"readall_and_monitor"}, c.rolesOf(t, token))
	assert.Empty(t, c.rolesOf(t, p.token(t, oidc.Issuer, "logs", "visitor")))
	assert.Equal(t, []string{"readall"}, c.rolesOf(t, "reader:reader's password"))
	assert.Empty(t, c.rolesOf(t, "guest:guest's password"))
	assert.NotContains(t, c.kubectl("logs", "logs-nodes-0"), "Unable to initialize auth domain")
	assert.Equal(t, http.StatusForbidden, c.statusFor(token, "logs-http", http.MethodPut, "/orders"))
	c.assertTurnedAway("reader:wrong", token[:len(token)-8]+"AAAAAAAA", p.token(t, oidc.Issuer, "other", "analyst"),
		p.token(t, strings.Replace(oidc.Issuer, "staff", "strangers", 1), "logs", "analyst"))
}

func TestLDAPOnElasticsearch(t *testing.T) {
	c := newSecuredCluster(t, v1.Elasticsearch, "6.8.23", nodeSet("nodes", 1))
	c.putSecret("providers", map[string]string{"bind": bindPassword})
	t.Run("while the directory runs", func(t *testing.T) {
		assert.Contains(t, c.in(t).apply(func(spec *v1.SearchClusterSpec) {
			spec.Image = wholeImage("docker.elastic.co/elasticsearch/elasticsearch:6.8.23-full")
			spec.Config = raw(`{"xpack.ml.enabled": false, "xpack.license.self_generated.type": "trial"}`)
			spec.Security.LDAP = newProviders(t).startSlapd(t)
			spec.Security.Groups = []v1.Group{{Name: "readers", Roles: []string{"monitoring_user"}}}
		}), "paid licence")
		c.awaitServing()

		assert.Equal(t, []string{"monitoring_user"}, c.rolesOf(t, "reader:reader's password"))
		assert.Empty(t, c.rolesOf(t, "guest:guest's password"))
		c.assertTurnedAway("reader:wrong")
	})

	c.apply(setAttribute("nodes", "rolled"))
	c.awaitServing()
	assert.NotContains(t, c.kubectl("events"), "AccountReverted")
	c.assertNoLeak(bindPassword)
}
