package credentials

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func (w *world) accepts(name, password string) bool {
	for line := range strings.Lines(string(w.data("logs-security")["users"])) {
		if hash, found := strings.CutPrefix(strings.TrimSpace(line), name+":"); found {
			return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
		}
	}
	return false
}

func TestTheFileRealmFollowsTheSecrets(t *testing.T) {
	w := newWorld(t, v1.Elasticsearch, "8.19.4")
	w.put("app", "username", "app\n", "password", "first:\n$x", "roles", "reader, viewer")
	w.put("roles", "roles.yml", "reader: {indices: [{names: [no, 2024.10, 007], query: {term: {id: 9007199254740993}}, "+
		"allow_restricted_indices: false}]}")
	w.cluster.Spec.Security = v1.Security{
		Users: []v1.SecretSource{{SecretName: "app"}}, Roles: []v1.SecretSource{{SecretName: "roles"}},
	}
	require.Nil(t, w.settle().Wait)

	generated := string(w.data("logs-admin")["password"])
	assert.True(t, w.accepts("admin", generated))
	assert.True(t, w.accepts("app", "first:\n$x"))
	assert.True(t, w.accepts("shardwarden-controller", string(w.data("logs-authority")["controller-password"])))
	assert.Equal(t, "reader:app\nsuperuser:admin,shardwarden-controller\nviewer:app\n",
		string(w.data("logs-security")["users_roles"]))
	assert.Contains(t, string(w.data("logs-security")["roles.yml"]),
		`"reader": {"indices":[{"allow_restricted_indices":false,"names":`+
			`["no","2024.10","007"],"query":{"term":{"id":9007199254740993}}}]}`)
	assert.NotContains(t, fmt.Sprintf("%s", w.data("logs-security")), generated)

	delete(w.own, "logs-admin")
	w.settle()
	assert.False(t, w.accepts("admin", generated))
	assert.True(t, w.accepts("admin", string(w.data("logs-admin")["password"])))

	t.Log("a Secret that goes missing locks nobody out, and one that leaves the spec does")
	clear(w.named)
	assert.Contains(t, w.settle().Notices[0].Message, "the Secret app does not exist")
	assert.True(t, w.accepts("app", "first:\n$x"))
	assert.Contains(t, string(w.data("logs-security")["roles.yml"]), "reader")
	w.cluster.Spec.Security = v1.Security{}
	assert.Empty(t, w.settle().Notices)
	assert.False(t, w.accepts("app", "first:\n$x"))
}

func TestTheSecurityIndexGetsOnlyWhatHasChanged(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.put("app", "username", "app", "password", "first", "roles", "reader")
	w.put("roles", "roles.yml", "_meta: {type: roles}\nreader:")
	w.cluster.Spec.Security = v1.Security{
		Users: []v1.SecretSource{{SecretName: "app"}}, Roles: []v1.SecretSource{{SecretName: "roles"}},
	}
	changes := func() (made []string) {
		w.changes = nil
		require.Nil(t, w.settle().Wait)
		for _, change := range w.changes {
			made = append(made, fmt.Sprint(change.Kind, " ", change.Name, " ", change.Definition != nil))
		}
		return made
	}

	assert.Equal(t, []string{"roles reader true", "internalusers admin true", "internalusers app true"}, changes())
	assert.NotContains(t, w.data("logs-security"), engine.UsersFile)
	w.put("app", "username", "app", "password", "first", "roles", "reader", "other", "key")
	assert.Empty(t, changes())
	w.put("app", "username", "app", "password", "second", "roles", "reader")
	assert.Equal(t, []string{"internalusers app true"}, changes())
	w.put("app", "username", "app", "password", "fünf", "roles", "reader")
	assert.Empty(t, changes(), "OpenSearch would lock the user out")
	assert.Contains(t, w.settle().Notices[0].Message, "use only ASCII")
	w.cluster.Spec.Security = v1.Security{}
	assert.Equal(t, []string{"internalusers app false", "roles reader false"}, changes())
}

func TestABadAccountIsNamedAndNeverQuoted(t *testing.T) {
	for _, test := range []struct {
		says string
		data []string
	}{
		{"needs a username", []string{"password", "hunter2"}},
		{"needs a username", []string{"username", "a:hunter2\nb", "password", "x"}},
		{"needs a username", []string{"username", "../hunter2", "password", "x"}},
		{"has taken", []string{"username", "admin", "password", "hunter2"}},
		{"has taken", []string{"username", "elastic", "password", "hunter2"}},
		{"has taken", []string{"username", "shardwarden-controller", "password", "hunter2"}},
		{"needs a password", []string{"username", "app"}},
		{"needs a password", []string{"username", "app", "password", strings.Repeat("hunter2", 11)}},
		{"has roles that are not names", []string{"username", "app", "password", "x", "roles", "a:hunter2"}},
		{"needs the key roles.yml", []string{"roles.yaml", "hunter2: {}"}},
		{"needs the key roles.yml", []string{"roles.yml", "a: [hunter2"}},
		{"needs the key roles.yml", []string{"roles.yml", "a: hunter2"}},
		{"repeated keys", []string{"roles.yml", "a: {}\na: {hunter2: 1}"}},
		{"without aliases", []string{"roles.yml", "a: &hunter2 {}\nb: *hunter2"}},
		{"a role whose name", []string{"roles.yml", "a/hunter2: {}"}},
	} {
		w := newWorld(t, v1.Elasticsearch, "8.19.4")
		w.put("bad", test.data...)
		if sources := []v1.SecretSource{{SecretName: "bad"}}; strings.HasPrefix(test.data[0], "roles") {
			w.cluster.Spec.Security.Roles = sources
		} else {
			w.cluster.Spec.Security.Users = sources
		}
		w.now = w.now.Add(time.Hour)

		wait := w.settle().Wait

		require.NotNil(t, wait, test.data)
		assert.True(t, wait.Stalled)
		assert.Contains(t, wait.Message, "the Secret bad ")
		assert.Contains(t, wait.Message, test.says)
		assert.NotContains(t, wait.Message, "hunter2")
		assert.True(t, w.accepts("admin", string(w.data("logs-admin")["password"])))
	}
}

func TestSecretsThatPeopleCopyHaveNoOwner(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	cluster := types.NamespacedName{Namespace: "team", Name: "logs"}
	for _, retention := range []v1.ClaimFate{v1.RetainClaim, v1.DeleteClaim, v1.RetainClaim} {
		w.cluster.Spec.VolumeClaimPolicy.WhenDeleted = retention
		w.settle()
		for _, name := range []string{"logs-admin", "logs-ca", "logs-authority"} {
			assert.Empty(t, w.own[name].OwnerReferences)
			assert.Equal(t, retention == v1.DeleteClaim, DeletedWith(w.own[name], cluster))
			assert.False(t, DeletedWith(w.own[name], types.NamespacedName{Namespace: "copy", Name: "logs"}))
		}
		assert.Len(t, w.own["logs-security"].OwnerReferences, 1)
	}
}

func TestAnAdminSecretWithAPasswordIsNotWrittenTo(t *testing.T) {
	w := newWorld(t, v1.Elasticsearch, "8.19.4")
	w.put("logs-admin", "password", "theirs")
	w.own["logs-admin"] = w.named["logs-admin"]
	w.settle()
	assert.Equal(t, map[string][]byte{"password": []byte("theirs")}, w.data("logs-admin"))
	assert.True(t, w.accepts("admin", "theirs"))
}

// Another mark for the same definition would rewrite every account when the operator is upgraded.
func TestMarksNeverChange(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.put("roles", "roles.yml", "reader: {index_permissions: [{index_patterns: [2024, <a>]}], cluster_permissions: [a]}")
	w.cluster.Spec.Security.Roles = []v1.SecretSource{{SecretName: "roles"}}
	w.settle()
	assert.Equal(t, "c8310af0f46da42b", w.accounts[engine.AccountID{Kind: engine.RoleAccount, Name: "reader"}])
}
