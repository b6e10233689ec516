package credentials

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func TestAKeystoreChangesOnlyWithItsEntries(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.cluster.Spec.Security.Enabled = new(false)
	w.put("shared", "a.key", "1", "b.key", "2")
	w.put("cold", "token", "3", "unused", "4")
	w.cluster.Spec.SecureSettings = []v1.SecureSettings{{SecretName: "shared"}}
	w.cluster.Spec.NodeSets[1].SecureSettings = []v1.SecureSettings{
		{SecretName: "cold", Entries: []v1.SecureSetting{{Key: "token", Setting: "b.key"}}},
	}

	first := w.settle().Keystores
	assert.Equal(t, map[string][]byte{"a.key": []byte("1"), "b.key": []byte("3")}, w.data("logs-keystore-"+first["cold"]))
	assert.True(t, *w.own["logs-keystore-"+first["hot"]].Immutable)

	w.put("shared", "a.key", "1", "b.key", "2")
	w.put("cold", "token", "3", "unused", "changed")
	assert.Equal(t, first, w.settle().Keystores)

	w.objects.ConfigMaps = []corev1.ConfigMap{
		{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{names.KeystoreAnnotation: first["cold"]}}},
	}
	w.put("cold", "token", "changed")
	second := w.settle().Keystores
	assert.Equal(t, first["hot"], second["hot"])
	assert.NotEqual(t, first["cold"], second["cold"])
	assert.Len(t, w.own, 3, "a revision still uses the old entries")

	w.put("cold", "token", "3")
	assert.Equal(t, first, w.settle().Keystores, "a revert finds its old revision")
	assert.Len(t, w.own, 2)
}

func TestASpecWaitsForItsSecureSettings(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.put("s3", "ACCESS_KEY", "hunter2")
	for says, source := range map[string]v1.SecureSettings{
		"the Secret other does not exist": {SecretName: "other"},
		"the Secret s3 has no key key": {
			SecretName: "s3", Entries: []v1.SecureSetting{{Key: "key", Setting: "a.b"}},
		},
		"the key ACCESS_KEY of Secret s3 is no setting's name": {SecretName: "s3"},
	} {
		w.cluster.Spec.SecureSettings = []v1.SecureSettings{source}
		assert.Nil(t, Objection(w.cluster, w.cluster.Spec.DeepCopy(), w.named, w.now), "other edits go ahead")
		wait := Objection(w.cluster, nil, w.named, w.now)
		require.NotNil(t, wait)
		assert.Contains(t, wait.Message, says)
		assert.NotContains(t, wait.Message, "hunter2")
	}
}

func TestOnlyACopyThatExistsIsSaidToStayInUse(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.put("s3", "a.key", "1")
	w.cluster.Spec.NodeSets[0].SecureSettings = []v1.SecureSettings{{SecretName: "s3"}}
	id := w.settle().Keystores["hot"]
	set := appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{names.NodeSetLabel: "hot"}}}
	set.Spec.Template.Annotations = map[string]string{names.KeystoreAnnotation: id}
	w.objects.StatefulSets = []appsv1.StatefulSet{set}

	delete(w.named, "s3")
	assert.Contains(t, w.settle().Notices[0].Message, "stays in use")

	delete(w.own, "logs-keystore-"+id)
	result := w.settle()
	assert.Empty(t, result.Notices)
	require.NotNil(t, result.Wait)
	assert.Equal(t, "SecretUnusable", result.Wait.Reason)
}
