package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// accountsLoop runs the part of a pass that looks after users and roles, with Secrets in memory.
type accountsLoop struct {
	*pass
	t          *testing.T
	now        time.Time
	own, named map[string]*corev1.Secret
	recorder   *events.FakeRecorder
	// writes counts the changes that the engine was asked for.
	writes    int
	transport http.RoundTripper
}

func newAccountsLoop(t *testing.T, product v1.Engine, version, url string, transport http.RoundTripper) *accountsLoop {
	release, err := engine.Lookup(product, version)
	require.NoError(t, err)
	l := &accountsLoop{
		t: t, now: time.Now(), own: map[string]*corev1.Secret{}, recorder: events.NewFakeRecorder(100), transport: transport,
	}
	l.pass = &pass{
		Controller: &Controller{Secrets: l, Events: l.recorder},
		cluster: &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: v1.SearchClusterSpec{
			Engine: product, Version: version,
			Security: v1.Security{
				Users: []v1.SecretSource{{SecretName: "app-user"}}, Roles: []v1.SecretSource{{SecretName: "app-roles"}},
			},
		}},
		engine: searchapi.New(l, url, release),
	}
	l.restart()
	return l
}

func (l *accountsLoop) restart() {
	l.memory = &memory{}
}

func (l *accountsLoop) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		l.writes++
	}
	return l.transport.RoundTrip(request)
}

func (l *accountsLoop) Own(context.Context, types.NamespacedName) (own []corev1.Secret, _ error) {
	for _, secret := range l.own {
		own = append(own, *secret)
	}
	return own, nil
}

func (l *accountsLoop) Get(context.Context, types.NamespacedName, []string) (map[string]*corev1.Secret, error) {
	return l.named, nil
}

// define gives the user app one role.
func (l *accountsLoop) define(role, definition string) {
	l.named = map[string]*corev1.Secret{
		"app-user": {
			Data: map[string][]byte{"username": []byte("app"), "password": []byte("hunter2"), "roles": []byte(role)},
		},
		"app-roles": {Data: map[string][]byte{"roles.yml": []byte(role + ": " + definition)}},
	}
}

// run makes enough passes to come to rest, and returns the last one's wait and the events of all.
func (l *accountsLoop) run() (wait *step.Wait, announced []string) {
	l.writes = 0
	for range 5 {
		l.now = l.now.Add(atRest)
		observed := &input.Observation{Now: l.now, Cluster: l.cluster, Engine: &engine.State{
			Nodes: []engine.Node{{Version: engine.VersionOf(l.cluster.Spec.Version)}},
		}}
		observed.Secrets, _ = l.Own(l.t.Context(), types.NamespacedName{})
		observed.Record.LastGoodSpec = &l.cluster.Spec
		var err error
		observed.Security, err = l.prepareCredentials(l.t.Context(), observed, l.named)
		require.NoError(l.t, err)
		for _, planned := range observed.Security.Steps {
			for _, action := range planned.Actions {
				switch action := action.(type) {
				case step.Create:
					l.own[action.Object.GetName()] = action.Object.(*corev1.Secret)
				case step.Patch:
					l.own[action.To.GetName()] = action.To.(*corev1.Secret)
				case step.AccountChange:
					l.changeAccount(l.t.Context(), engine.AccountChange(action))
				}
			}
		}
		wait = observed.Security.Wait
	}
	for len(l.recorder.Events) > 0 {
		announced = append(announced, <-l.recorder.Events)
	}
	return wait, announced
}

func (l *accountsLoop) requireRest() {
	l.t.Helper()
	wait, announced := l.run()
	require.Nil(l.t, wait)
	require.Empty(l.t, announced)
}

const securityAPI = "/_plugins/_security/api/"

// securityIndex gives accounts back as OpenSearch 2.19 does: filled in, with numbers as text and variables replaced.
type securityIndex struct {
	accounts map[string]map[string]map[string]any
	// status and refusal, if set, answer each write of a role.
	status  int
	refusal string
	// flushes counts those of the cache of logins.
	flushes int
}

func newSecurityIndex(t *testing.T) (*securityIndex, *accountsLoop) {
	index := &securityIndex{
		accounts: map[string]map[string]map[string]any{"internalusers": {}, "roles": {"all_access": {"static": true}}},
	}
	server := httptest.NewServer(index)
	t.Cleanup(server.Close)
	return index, newAccountsLoop(t, v1.OpenSearch, "2.19.1", server.URL, server.Client().Transport)
}

func (s *securityIndex) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, securityAPI), "/")
	switch {
	case r.Method == http.MethodGet:
		_ = json.NewEncoder(w).Encode(s.accounts[kind])
	case kind == "cache":
		s.flushes++
	case r.Method == http.MethodDelete:
		delete(s.accounts[kind], name)
	case name == "refused":
		w.WriteHeader(http.StatusBadRequest)
	case kind == "roles" && s.status != 0:
		w.WriteHeader(s.status)
		_, _ = io.WriteString(w, s.refusal)
	default:
		body, _ := io.ReadAll(r.Body)
		stored := map[string]any{"static": false, "cluster_permissions": []any{}, "tenant_permissions": []any{}}
		if kind == "internalusers" {
			stored = map[string]any{"static": false, "backend_roles": []any{}, "attributes": map[string]any{}}
		}
		spelling := strings.NewReplacer("[2024,", `["2024",`, "${env.TEAM}", "search", `"index_patterns"`,
			`"fls":[],"index_patterns"`)
		_ = json.Unmarshal([]byte(spelling.Replace(string(body))), &stored)
		stored["hash"] = ""
		s.accounts[kind][name] = stored
	}
}

const readerRole = `{index_permissions: [{index_patterns: [2024, events], allowed_actions: [read], ` +
	`dls: '{"term": {"a": 1}}'}]}`

func TestCachedLoginsAreFlushedOnceAfterAUserChangesOrGoes(t *testing.T) {
	index, loop := newSecurityIndex(t)
	loop.define("reader", readerRole)
	loop.requireRest()
	assert.Zero(t, index.flushes)

	loop.named["app-user"].Data["password"] = []byte("another")
	loop.requireRest()
	assert.Equal(t, 1, index.flushes)

	loop.cluster.Spec.Security.Users = nil
	loop.requireRest()
	assert.Equal(t, 2, index.flushes)
}

func TestAUserThatIsRefusedInEveryPassNeitherCausesNorDelaysAFlush(t *testing.T) {
	index, loop := newSecurityIndex(t)
	index.accounts["internalusers"]["refused"] = map[string]any{}
	loop.define("reader", readerRole)
	loop.named["other"] = &corev1.Secret{Data: map[string][]byte{"username": []byte("refused"), "password": []byte("a")}}
	loop.cluster.Spec.Security.Users = append(loop.cluster.Spec.Security.Users, v1.SecretSource{SecretName: "other"})
	wait, _ := loop.run()
	require.Equal(t, reasonAccountRefused, wait.Reason)
	assert.Zero(t, index.flushes)

	loop.named["app-user"].Data["password"] = []byte("another")
	loop.run()

	assert.Equal(t, 1, index.flushes)
}

func TestAnAccountThatIsChangedOverRESTIsPutBack(t *testing.T) {
	index, loop := newSecurityIndex(t)
	loop.define("reader", readerRole)
	loop.requireRest()
	roles, users := index.accounts["roles"], index.accounts["internalusers"]
	roles["theirs"] = map[string]any{"cluster_permissions": []any{"*"}}
	before, err := json.Marshal(index.accounts)
	require.NoError(t, err)
	permission := func() map[string]any { return roles["reader"]["index_permissions"].([]any)[0].(map[string]any) }

	const role, user = "role reader of Secret app-roles was ", "user app of Secret app-user was "
	for _, test := range []struct {
		says   string
		change func()
	}{
		{role + "changed", func() { roles["reader"]["cluster_permissions"] = []any{"*"} }},
		{role + "changed", func() { permission()["allowed_actions"] = []any{"read", "delete"} }},
		{role + "changed", func() { permission()["dls"] = "" }},
		{role + "made or changed", func() { roles["reader"] = map[string]any{"cluster_permissions": []any{"*"}} }},
		{role + "deleted", func() { delete(roles, "reader") }},
		{user + "changed", func() { users["app"]["opendistro_security_roles"] = []any{"reader", "all_access"} }},
		{user + "changed", func() { users["app"]["backend_roles"] = []any{"admin"} }},
	} {
		test.change()
		wait, announced := loop.run()
		after, err := json.Marshal(index.accounts)
		require.NoError(t, err)
		require.JSONEq(t, string(before), string(after), test.says)
		assert.Nil(t, wait)
		if strings.HasPrefix(test.says, user) {
			assert.Equal(t, 2, loop.writes, "the user, and the flush of cached logins")
		} else {
			assert.Equal(t, 1, loop.writes)
		}
		require.Len(t, announced, 1)
		assert.Contains(t, announced[0], "Warning AccountReverted The "+test.says)
	}

	t.Log("neither a new controller nor an edit of the Secret is taken for such a change")
	loop.restart()
	loop.requireRest()
	assert.Zero(t, loop.writes)
	loop.define("reader", "{cluster_permissions: [cluster_monitor]}")
	loop.requireRest()
	assert.Equal(t, 1, loop.writes)
}

func TestARoleThatTheEngineRewritesComesToRest(t *testing.T) {
	index, loop := newSecurityIndex(t)
	loop.define("reader", `{index_permissions: [{index_patterns: ["${env.TEAM}"]}]}`)
	loop.requireRest()
	loop.requireRest()
	assert.Zero(t, loop.writes)

	index.accounts["roles"]["reader"]["cluster_permissions"] = []any{"*"}
	_, announced := loop.run()
	assert.Len(t, announced, 1)
	assert.Empty(t, index.accounts["roles"]["reader"]["cluster_permissions"])
	loop.requireRest()
	assert.Zero(t, loop.writes)
}

func engineError(kind, reason string) string {
	return fmt.Sprintf(`{"error": {"type": %q, "reason": %q}}`, kind, reason)
}

func TestARoleThatOpenSearchRefusesIsNamed(t *testing.T) {
	const chain = "\n at [Source: UNKNOWN] (through reference chain: " +
		"RoleV7[\"index_permissions\"]->ArrayList[0]->RoleV7$Index[\"%s\"])"
	for _, test := range []struct {
		status                int
		refusal, reason, says string
	}{
		{
			400, `{"status":"error","reason":"Invalid configuration","invalid_keys":{"keys":"cluster_permission"}}`,
			"AccountRefused", "Invalid configuration; invalid_keys: cluster_permission;",
		},
		{
			500, engineError("unrecognized_property_exception", `Unrecognized field "index_pattern" (class RoleV7$Index), `+
				`not marked as ignorable (5 known properties: "index_patterns")`+fmt.Sprintf(chain, "index_pattern")),
			"AccountRefused",
			`index_permissions.index_pattern: Unrecognized field "index_pattern" (5 known properties: "index_patterns");`,
		},
		{
			500, engineError("mismatched_input_exception",
				"Cannot deserialize from String value ('hunter2')"+fmt.Sprintf(chain, "fls")),
			"AccountRefused", "index_permissions.fls: Cannot deserialize from String value;",
		},
		{400, `{"status":"BAD_REQUEST","message":"not $2a$10$hunter2 again"}`, "AccountRefused", "not [hidden] again"},
		{403, engineError("cluster_block_exception", "the index is read-only"), "Retrying", "the index is read-only"},
		{500, `{"status":"INTERNAL_SERVER_ERROR","message":"Error Failed node"}`, "Retrying", "Error Failed node"},
	} {
		index, loop := newSecurityIndex(t)
		index.status, index.refusal = test.status, test.refusal
		loop.define("reader", readerRole)

		wait, _ := loop.run()

		require.NotNil(t, wait)
		assert.Equal(t, test.reason, wait.Reason, wait.Message)
		assert.Contains(t, wait.Message, "role reader of Secret app-roles")
		assert.Contains(t, wait.Message, test.says)
		assert.NotContains(t, wait.Message, "hunter2")
		index.status = 0
		loop.requireRest()
	}
}

func TestABuiltInRoleIsNeverSentToOpenSearch(t *testing.T) {
	index, loop := newSecurityIndex(t)
	loop.define("all_access", readerRole)
	wait, _ := loop.run()
	assert.Equal(t, []string{"static"}, slices.Collect(maps.Keys(index.accounts["roles"]["all_access"])))
	require.NotNil(t, wait)
	assert.Contains(t, wait.Message, "role all_access of Secret app-roles: it is built in")
}

// fileRealm answers as Elasticsearch 8.19 does, and counts its calls.
type fileRealm struct{ calls int }

func (f *fileRealm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.calls++
	body, _ := io.ReadAll(r.Body)
	status, reply := http.StatusOK, "{}"
	switch {
	case strings.Contains(string(body), "raed"):
		status, reply = 400,
			engineError("illegal_argument_exception", "unknown index privilege [raed]. a privilege must be either one of")
	case strings.Contains(string(body), `"name"`), strings.Contains(string(body), `"query"`):
		status, reply = 400, engineError("parse_exception",
			"failed to parse indices privileges for role [c/has_privileges]. unexpected field [name]")
	case r.URL.Path == "/_license":
		reply = `{"license": {"type": "basic"}}`
	case r.URL.Path == "/_security/role/viewer":
		reply = `{"viewer": {"metadata": {"_reserved": true}}}`
	case strings.HasPrefix(r.URL.Path, "/_security/role/"):
		status = http.StatusNotFound
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, reply)
}

func TestARoleThatElasticsearchCannotUseIsNamed(t *testing.T) {
	realm := &fileRealm{}
	server := httptest.NewServer(realm)
	defer server.Close()
	loop := newAccountsLoop(t, v1.Elasticsearch, "8.19.4", server.URL, server.Client().Transport)
	const good = "{description: Reads, cluster: [monitor], indices: [{names: [events], privileges: [read]}]}"
	for _, test := range []struct{ role, definition, says string }{
		{"reader", "{indices: [{names: [events], privileges: [raed]}]}", "unknown index privilege [raed];"},
		{
			"reader", "{indices: [{name: [events], privileges: [read]}]}",
			"failed to parse indices privileges. unexpected field [name]",
		},
		{"reader", "{indexes: []}", `has no key "indexes"`},
		{
			"reader", "{indices: [{names: [events], privileges: [read], query: {term: {a: 1}}}]}",
			"not part of the basic licence",
		},
		{"viewer", good, "it is built in"},
	} {
		loop.define(test.role, test.definition)
		wait, _ := loop.run()
		require.NotNil(t, wait, test.definition)
		assert.Equal(t, "AccountRefused", wait.Reason)
		assert.Contains(t, wait.Message, "role "+test.role+" of Secret app-roles")
		assert.Contains(t, wait.Message, test.says)
		assert.Zero(t, loop.writes)
	}

	loop.define("reader", good)
	loop.requireRest()
	realm.calls = 0
	loop.requireRest()
	assert.Zero(t, realm.calls, "a good role is asked about once")
}
