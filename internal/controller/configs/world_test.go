package configs

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/fixture"
)

type world struct {
	*fixture.FeatureWorld
	t          testing.TB
	engine     *fakeEngine
	controller *Controller
	secrets    secretsByName
	generation int64
}

type secretsByName map[string]*corev1.Secret

func (s secretsByName) Get(context.Context, client.ObjectKey, []string) (map[string]*corev1.Secret, error) {
	return s, nil
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, engine: newFakeEngine(), secrets: secretsByName{}}
	w.FeatureWorld = fixture.NewFeatureWorld(t, v1.SearchClusterSpec{Engine: v1.OpenSearch, Version: "2.19.1"}, w.engine)
	w.crash()
	return w
}

// crash leaves a new controller.
func (w *world) crash() { w.controller = &Controller{Env: w.Env, Secrets: w.secrets} }

func (w *world) pass() reconcile.Result {
	result, err := w.controller.Reconcile(w.t.Context(), fixture.Logs)
	require.NoError(w.t, err)
	return result
}

// later makes a pass a minute later.
func (w *world) later() {
	w.Wait(time.Minute)
	w.pass()
}

// login makes the Secret "app".
func (w *world) login(name, password, roles string) {
	w.secrets["app"] = &corev1.Secret{Data: map[string][]byte{
		"username": []byte(name), "password": []byte(password), "roles": []byte(roles),
	}}
}

// store makes or replaces a SearchConfig, and apply follows that with a pass.
func (w *world) store(name, spec string) {
	ctx, config := w.t.Context(), &v1.SearchConfig{}
	err := w.Client.Get(ctx, client.ObjectKey{Namespace: fixture.Logs.Namespace, Name: name}, config)
	w.generation++
	config.Namespace, config.Name = fixture.Logs.Namespace, name
	config.UID, config.Generation = types.UID(name), w.generation
	config.Spec = v1.SearchConfigSpec{Cluster: fixture.Logs.Name}
	require.NoError(w.t, yaml.UnmarshalStrict([]byte(spec), &config.Spec))
	if err != nil {
		config.CreationTimestamp = metav1.NewTime(w.Clock.Now().Add(time.Duration(w.generation) * time.Second))
		require.NoError(w.t, w.Client.Create(ctx, config))
	} else {
		require.NoError(w.t, w.Client.Update(ctx, config))
	}
}

func (w *world) apply(name, spec string) {
	w.store(name, spec)
	w.pass()
}

func (w *world) config(name string) *v1.SearchConfig {
	var config v1.SearchConfig
	key := client.ObjectKey{Namespace: fixture.Logs.Namespace, Name: name}
	require.NoError(w.t, w.Client.Get(w.t.Context(), key, &config))
	return &config
}

func (w *world) delete(name string) {
	require.NoError(w.t, w.Client.Delete(w.t.Context(), w.config(name)))
}

// state is the condition that is true, with its reason and its message.
func (w *world) state(name string) string {
	for _, condition := range w.config(name).Status.Conditions {
		if condition.Status == metav1.ConditionTrue {
			return condition.Type + " " + condition.Reason + ": " + condition.Message
		}
	}
	return ""
}

func (w *world) assertReady(name string) {
	w.t.Helper()
	assert.Regexp(w.t, "^Ready ", w.state(name))
}

// assertQuiet also tries a new controller.
func (w *world) assertQuiet() {
	w.t.Helper()
	w.engine.newWrites()
	w.NewEvents()
	writes := w.Writes
	w.later()
	w.crash()
	w.later()
	assert.Empty(w.t, w.engine.newWrites())
	assert.Empty(w.t, w.NewEvents())
	assert.Equal(w.t, writes, w.Writes)
}
