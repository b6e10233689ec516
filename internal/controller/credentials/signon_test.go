package credentials

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

func withSignOn(w *world) {
	w.put("ldap", "password", "the bind password")
	w.cluster.Spec.Security = v1.Security{
		LDAP: &v1.LDAP{
			URLs: []string{"ldap://directory"}, UserBase: "dc=example", BindDN: "cn=search",
			BindPassword: &v1.SecretKey{SecretName: "ldap", Key: "password"},
		},
		Realms: []v1.Realm{{Name: "okta", Type: "saml"}},
		Groups: []v1.Group{{Name: "admins", Roles: []string{"all_access"}}},
	}
}

func (w *world) hasDomain(name string) bool {
	return w.accounts[engine.AccountID{Kind: engine.LoginDomain, Name: "shardwarden_" + name}] != ""
}

func TestNoCrashLeavesAChallengeAheadOfTheAdmin(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	oneWriteAtATime := func() {
		for writes := 1; writes > 0; {
			_, writes = w.pass(1)
			require.True(t, w.hasDomain("basic") || !w.hasDomain("okta") && !w.hasDomain("ldap"))
			require.True(t, w.input().UsesSignOn() || !w.hasDomain("basic"), "or nothing would remove it")
		}
	}

	withSignOn(w)
	oneWriteAtATime()
	assert.Len(t, w.accounts, 6)

	w.cluster.Spec.Security = v1.Security{}
	oneWriteAtATime()
	assert.Len(t, w.accounts, 1)
	assert.False(t, w.input().UsesSignOn())
}

func TestADomainFollowsItsSecretAndOutlastsIt(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	withSignOn(w)
	w.settle()
	before := maps.Clone(w.accounts)

	for _, damage := range []func(){func() { delete(w.named, "ldap") },
		func() { w.put("ldap", "password", "${env.HOME}") }} {
		damage()
		result := w.settle()
		assert.Equal(t, before, w.accounts)
		assert.Nil(t, result.Wait)
		assert.Equal(t, reasonSecretUnusable, result.Notices[0].Reason)
	}

	w.put("ldap", "password", "another")
	w.changes = nil
	w.settle()
	require.Len(t, w.changes, 2)
	sent, err := json.Marshal(w.changes[0].Definition)
	require.NoError(t, err)
	assert.Contains(t, string(sent), `"password":"another"`)
	assert.Contains(t, string(sent), `"skip_users":["admin","shardwarden-controller"]`)
}

func TestWithoutTLSTheControllerHasAnAccount(t *testing.T) {
	w, controller := newWorld(t, v1.OpenSearch, "2.19.1"), engine.AccountID{Kind: engine.UserAccount,
		Name: "shardwarden-controller"}
	w.cluster.Spec.Security.HTTPTLS = new(false)
	w.settle()
	assert.Contains(t, string(w.data("logs-security")["internal_users.yml"]), `shardwarden-controller: {hash: "$2a$`)
	assert.Contains(t, w.accounts, controller)

	w.cluster.Spec.Security.HTTPTLS = nil
	w.settle()
	assert.NotContains(t, w.accounts, controller)
	assert.NotContains(t, w.data("logs-authority"), controllerPasswordKey)
}

func TestWithoutItsAccountTheControllerLogsInAsTheAdmin(t *testing.T) {
	var received []string
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		user, _, _ := request.BasicAuth()
		body, _ := io.ReadAll(request.Body)
		if received = append(received, user+" "+string(body)); user != "admin" {
			reply.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	access, err := AccessFrom(w.own["logs-authority"])
	require.NoError(t, err)

	api := searchapi.New(access.Plain(w.input().AdminLogin()), server.URL, w.input().Release)
	require.NoError(t, api.Call(t.Context(), http.MethodPut, "/", nil, 7, nil))

	assert.Equal(t, []string{"shardwarden-controller 7", "admin 7"}, received)
}

func TestAnAdminSecretOfOnesOwn(t *testing.T) {
	w, admin := runningWorld(t, v1.OpenSearch, "2.19.1"), engine.AccountID{Kind: engine.UserAccount, Name: "admin"}
	before, generated := w.accounts[admin], w.data("logs-admin")

	w.cluster.Spec.Security.AdminSecretName = "mine"
	assert.Contains(t, w.settle().Notices[0].Message, "spec.security.adminSecretName: the Secret mine does not exist")
	assert.Equal(t, before, w.accounts[admin], "a slip locks nobody out")

	w.put("mine", "username", "root", "password", "chosen")
	w.settle()
	assert.NotContains(t, w.accounts, admin)
	assert.Contains(t, w.accounts, engine.AccountID{Kind: engine.UserAccount, Name: "root"})
	assert.Equal(t, generated, w.data("logs-admin"))
	assert.NotContains(t, w.own, "mine")
}
