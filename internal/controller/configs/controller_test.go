package configs

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/test/fixture"
)

const orders = `
users: [{secretName: app}]
roleMappings: {writer: {backend_roles: [shop]}}
roles: {writer: {index_permissions: [{index_patterns: ["orders*"], allowed_actions: [write]}]}}
indexTemplates: {orders: {index_patterns: ["orders*"], composed_of: [base]}}
componentTemplates: {base: {template: {settings: {default_pipeline: stamp}}}}
lifecyclePolicies: {keep: {policy: {description: Keeps, default_state: hot, states: [{name: hot}]}}}
ingestPipelines: {stamp: {processors: [{set: {field: seen, value: 1}}]}}
`

func withOrders(t *testing.T, more string) *world {
	w := newWorld(t)
	w.login("shop", "first password", "writer")
	w.apply("orders", orders+more)
	w.assertReady("orders")
	return w
}

func TestObjectsAreAppliedInOrderAndThenLeftAlone(t *testing.T) {
	w := withOrders(t, "")

	assert.Equal(t, []string{
		"PUT pipeline/stamp", "PUT policies/keep", "PUT _component_template/base", "PUT _index_template/orders",
		"PUT roles/writer", "PUT internalusers/shop", "PUT rolesmapping/writer",
	}, w.engine.newWrites())
	assert.Equal(t, "7/7", w.config("orders").Status.Applied)
	assert.Equal(t, atRest, w.pass().RequeueAfter)
	w.assertQuiet()

	w.apply("orders", strings.Replace(orders, "Keeps", "Keeps all", 1))
	assert.Equal(t, []string{"PUT policies/keep"}, w.engine.newWrites(), "ISM takes a change only with its version")
	w.assertReady("orders")
}

func TestDriftIsPutBackWithAnEvent(t *testing.T) {
	w := withOrders(t, "")
	w.engine.newWrites()
	w.NewEvents()
	delete(w.engine.objects[pipelines], "stamp")
	w.engine.objects[roles]["writer"]["cluster_permissions"] = []any{"*"}
	w.engine.hashes["shop"] = "somebody else's"

	w.later()

	assert.Equal(t, []string{"PUT pipeline/stamp", "PUT roles/writer", "PUT internalusers/shop"}, w.engine.newWrites())
	assert.Regexp(t, "(?s)^Warning DriftReverted .*pipeline stamp.*DriftReverted .*role writer.*DriftReverted .*user shop",
		w.NewEvents())
	w.assertQuiet()
}

func TestANewPasswordIsNoDriftAndIsStoredNowhere(t *testing.T) {
	w := withOrders(t, "")
	w.NewEvents()
	w.login("shop", "second password", "writer")

	w.pass()

	assert.True(t, matches(w.engine.hashes["shop"], "second password"))
	assert.Equal(t, "Normal Applied Applied user shop", w.NewEvents())
	var record corev1.ConfigMap
	key := client.ObjectKey{Namespace: "search", Name: "logs-config-record"}
	require.NoError(t, w.Client.Get(t.Context(), key, &record))
	for _, secret := range []string{"password", "$2a$", digest("second password")} {
		assert.NotContains(t, record.Data[recordKey], secret)
	}
}

func TestASlipInASecretLocksNobodyOut(t *testing.T) {
	w := withOrders(t, "")
	delete(w.secrets, "app")

	w.pass()
	w.later()

	assert.Contains(t, w.state("orders"), "Stalled SecretUnusable: spec.users[0]: the Secret app does not exist")
	assert.Contains(t, w.engine.objects[users], "shop")

	w.login("renamed", "first password", "writer")
	w.pass()
	assert.Equal(t, []string{"renamed"}, slices.Collect(maps.Keys(w.engine.objects[users])))
}

func TestOneTeamsMistakeHoldsOnlyWhatDependsOnIt(t *testing.T) {
	w := newWorld(t)
	w.store("clumsy", `
ingestPipelines: {broken: {processors: [{nope: {}}]}, good: {processors: []}, "*": {processors: []}}
indexTemplates: {piped: {index_patterns: [a], template: {settings: {index: {default_pipeline: broken}}}}}`)
	w.apply("careful", `ingestPipelines: {fine: {processors: []}}`)

	w.assertReady("careful")
	assert.Equal(t, []string{"PUT pipeline/good", "PUT pipeline/fine"}, w.engine.newWrites())
	assert.Regexp(t, "^Reconciling ", w.state("clumsy"), "the rest of a folder may be yet to come")
	w.later()
	assert.Regexp(t, "^Stalled ", w.state("clumsy"))
	status := w.config("clumsy").Status
	assert.Equal(t, "1/4", status.Applied)
	require.Len(t, status.Problems, 3)
	assert.Equal(t, "InvalidSpec", status.Problems[0].Reason, "admission is not trusted")
	assert.Equal(t, v1.ObjectProblem{
		Field: "spec.ingestPipelines[broken]", Reason: "Refused",
		Message: "the engine refuses it: illegal_argument_exception: No processor type exists with name [nope]",
	}, status.Problems[1])
	assert.Equal(t, "it waits for the ingest pipeline broken of SearchConfig clumsy", status.Problems[2].Message)

	writes := w.Writes
	w.later()
	assert.Equal(t, writes, w.Writes, "trying it again writes nothing to Kubernetes")

	t.Log("an object that was refused is not ours, so one that is then made by hand is left alone")
	w.engine.objects[pipelines]["broken"] = map[string]any{"processors": []any{"by hand"}}
	w.delete("clumsy")
	w.pass()
	assert.Contains(t, w.engine.objects[pipelines], "broken")
}

func TestANameHasOneOwnerAndCanBeHandedOver(t *testing.T) {
	const role = `roles: {reader: {cluster_permissions: [%s]}}`
	w := newWorld(t)
	w.apply("older", `{}`)
	w.apply("first", fmt.Sprintf(role, "a"))
	w.apply("older", fmt.Sprintf(role, "b"))

	w.assertReady("first")
	assert.Contains(t, w.state("older"), "NameTaken: spec.roles[reader]: the role reader belongs to spec.roles[reader] "+
		"of SearchConfig first")
	assert.Equal(t, []string{"PUT roles/reader"}, w.engine.newWrites())

	w.delete("first")
	w.pass()
	w.assertReady("older")
	assert.Equal(t, []string{"PUT roles/reader"}, w.engine.newWrites(), "and it is not deleted in between")
}

func TestWhatIsNotOursIsLeftAloneUnlessItIsEqual(t *testing.T) {
	w := newWorld(t)
	hash, err := bcrypt.GenerateFromPassword([]byte("theirs"), bcrypt.MinCost)
	require.NoError(t, err)
	w.engine.store(roles, "reader", map[string]any{"cluster_permissions": []any{"b", "a"}})
	w.engine.store(users, "stranger", map[string]any{"hash": string(hash), "opendistro_security_roles": []any{}})
	w.login("stranger", "ours", "")

	w.apply("team", `{roles: {reader: {cluster_permissions: [a]}}, users: [{secretName: app}]}`)

	for _, problem := range w.config("team").Status.Problems {
		assert.Equal(t, "NotOurs", problem.Reason)
	}
	assert.Equal(t, "0/2", w.config("team").Status.Applied)
	w.apply("team", `{}`)
	assert.Empty(t, w.engine.newWrites())

	w.login("stranger", "theirs", "")
	w.apply("team", `{roles: {reader: {cluster_permissions: [a, b]}}, users: [{secretName: app}]}`)
	w.assertReady("team")
	assert.Empty(t, w.engine.newWrites())
	w.apply("team", `{roles: {reader: {cluster_permissions: [a]}}, users: [{secretName: app}]}`)
	assert.Equal(t, []string{"PUT roles/reader"}, w.engine.newWrites(), "it has been taken over")
}

func TestTheClustersOwnAccountsAreNeverTouched(t *testing.T) {
	w := withOrders(t, "")
	require.NoError(t, w.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "search", Name: "logs-authority", Labels: map[string]string{v1.ClusterLabel: "logs"},
		},
		Data: map[string][]byte{"accounts.json": []byte(`{"users": {"a": {"name": "admin"}, "b": {"name": "shop"}}}`)},
	}))
	w.engine.newWrites()
	w.login("admin", "mine now", "")

	w.pass()

	assert.Contains(t, w.state("orders"), "the user admin is the SearchCluster's own")
	assert.Empty(t, w.engine.newWrites(), "nor is one deleted that has moved to the SearchCluster")
}

func TestCachedLoginsAreFlushedOnceAfterAUserChangesOrGoes(t *testing.T) {
	for name, change := range map[string]func(*world){
		"a new password":        func(w *world) { w.login("shop", "second password", "writer") },
		"the last SearchConfig": func(w *world) { w.delete("orders") },
	} {
		t.Run(name, func(t *testing.T) {
			w := withOrders(t, "")
			w.later()
			change(w)

			assert.Equal(t, whileWaiting, w.pass().RequeueAfter)
			w.pass()
			assert.Zero(t, w.engine.flushes, "a login may be under way")

			w.later()
			w.later()
			assert.Equal(t, 1, w.engine.flushes)
		})
	}
}

func TestARefusedChangeOfAUserFlushesNothing(t *testing.T) {
	w := withOrders(t, "")
	w.login("shop", "first password", "no-such-role")

	for range 3 {
		w.later()
	}

	assert.Positive(t, w.engine.refusals)
	assert.Zero(t, w.engine.flushes)
}

func TestRemovalFollowsWhenRemoved(t *testing.T) {
	accounts := []string{"DELETE rolesmapping/writer", "DELETE internalusers/shop", "DELETE roles/writer"}
	for policy, expected := range map[string][]string{
		"Retain": accounts,
		"Delete": append(slices.Clone(accounts), "DELETE _index_template/orders", "DELETE _component_template/base",
			"DELETE policies/keep", "DELETE pipeline/stamp"),
	} {
		t.Run(policy, func(t *testing.T) {
			w := withOrders(t, "whenRemoved: "+policy)
			w.engine.newWrites()
			w.delete("orders")
			w.crash()

			w.pass()

			assert.Equal(t, expected, w.engine.newWrites())
			var left corev1.ConfigMapList
			require.NoError(t, w.Client.List(t.Context(), &left))
			assert.Len(t, left.Items, 1, "only the cluster's own record is left")
			w.later() // which flushes the cached logins
			assert.Zero(t, w.pass())
		})
	}
}

func TestAPipelineStaysWhileAnIndexUsesIt(t *testing.T) {
	const settings = "/_all/_settings/index.*_pipeline"
	w := withOrders(t, "whenRemoved: Delete")
	w.engine.objects[settings] = map[string]map[string]any{
		"orders-1": {"settings": map[string]any{"index.default_pipeline": "stamp"}},
	}
	w.delete("orders")

	w.pass()
	assert.NotContains(t, w.engine.newWrites(), "DELETE pipeline/stamp")

	delete(w.engine.objects, settings)
	w.later()
	w.pass()
	assert.Contains(t, w.engine.newWrites(), "DELETE pipeline/stamp")
}

func TestAChangeToRetainCountsWhileTheEngineIsAway(t *testing.T) {
	w := withOrders(t, "whenRemoved: Delete")
	setHealth := func(health v1.Health) {
		w.EditCluster(func(cluster *v1.SearchCluster, _ *record.Record) { cluster.Status.Health = health })
		w.pass()
	}
	setHealth(v1.HealthUnknown)
	w.assertReady("orders")

	w.apply("orders", orders)
	assert.Regexp(t, "^Reconciling ClusterUnavailable", w.state("orders"))
	w.delete("orders")
	setHealth(v1.HealthGreen)

	assert.Contains(t, w.engine.objects[templates], "orders")
	assert.Empty(t, w.engine.objects[users])
}

func TestADeletionThatTheEngineRefusesIsNamedAndRepeated(t *testing.T) {
	w := newWorld(t)
	w.apply("base", `{whenRemoved: Delete, componentTemplates: {base: {template: {}}}}`)
	w.apply("user", `{whenRemoved: Delete, indexTemplates: {a: {index_patterns: [a], composed_of: [base]}}}`)

	w.apply("base", `{whenRemoved: Delete}`)

	assert.Contains(t, w.state("base"), "the component template base cannot be deleted: the engine refuses it")
	w.apply("user", `{whenRemoved: Delete}`)
	w.assertReady("base")
	assert.Empty(t, w.engine.objects[components])
}

func TestAMissingClusterIsNamed(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.Client.Delete(t.Context(), w.Stored()))

	w.apply("orders", orders)
	w.later()

	assert.Regexp(t, "^Stalled ClusterMissing: this namespace has no SearchCluster logs", w.state("orders"))
}

func TestACrashAfterAnyWriteLeavesNothingBehind(t *testing.T) {
	spec := strings.Replace(orders, "users: [{secretName: app}]", "whenRemoved: Delete", 1)
	for seed := range uint64(60) {
		w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
		converge := func() {
			crashed := false
			w.engine.loseReply = func() bool { crashed = crashed || random.IntN(4) == 0; return crashed }
			w.Fail = func() error {
				if crashed = crashed || random.IntN(8) == 0; crashed {
					return errors.New("the controller has crashed")
				}
				return nil
			}
			for range 4 {
				_, _ = w.controller.Reconcile(t.Context(), fixture.Logs)
				crashed = false
				w.crash()
			}
			w.engine.loseReply, w.Fail = nil, nil
			w.later()
		}
		w.store("orders", spec)
		converge()
		require.Regexp(t, "^Ready ", w.state("orders"), "seed %d", seed)
		w.assertQuiet()

		w.delete("orders")
		converge()
		for kind, left := range w.engine.objects {
			require.Empty(t, left, "seed %d: %s", seed, kind)
		}
	}
}
