package credentials

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
)

func TestSomebodyElsesAdminSecretIsOnlyRead(t *testing.T) {
	w := newWorld(t, v1.Elasticsearch, "8.19.4")
	w.put("logs-admin", "admin-password", "another program's")
	wait := w.settle().Wait
	require.NotNil(t, wait)
	assert.Equal(t, "NameTaken", wait.Reason)
	assert.NotContains(t, string(w.data("logs-security")["users"]), "admin:")

	w.put("logs-admin", "password", "theirs")
	assert.Nil(t, w.settle().Wait)
	assert.True(t, w.accepts("admin", "theirs"))

	w.put("logs-admin")
	assert.Contains(t, w.settle().Notices[0].Message, "the Secret logs-admin needs a password")
	assert.True(t, w.accepts("admin", "theirs"))
	assert.NotContains(t, w.own, "logs-admin")
}

func TestACertificateIsAdoptedByItsLabel(t *testing.T) {
	for name, test := range map[string]struct {
		label, ownerKind string
		adopted          bool
	}{
		"restored":                    {label: "logs", adopted: true},
		"restored with its old owner": {label: "logs", ownerKind: v1.Kind, adopted: true},
		"another program's":           {},
		"another cluster's":           {label: "metrics"},
		"an Ingress's":                {label: "logs", ownerKind: "Ingress"},
	} {
		w := newWorld(t, v1.OpenSearch, "2.19.1")
		w.cluster.Spec.Security.HTTPCertificate.IssuerRef = &v1.IssuerRef{Name: "company"}
		input := w.input()
		input.CertManager = true
		input.Certificate = createdCertificate(t, Prepare(input))
		input.Certificate.SetLabels(map[string]string{v1.ClusterLabel: test.label})
		input.Certificate.SetOwnerReferences(nil)
		if test.ownerKind != "" {
			input.Certificate.SetOwnerReferences([]metav1.OwnerReference{{Kind: test.ownerKind, Name: "logs", UID: "other"}})
		}

		result := Prepare(input)

		patched := slices.ContainsFunc(result.Steps, func(planned step.Step) bool {
			apply, ok := planned.Actions[0].(step.Apply)
			return ok && apply.Live == input.Certificate && apply.Intent.GetOwnerReferences()[0].UID == w.cluster.UID
		})
		assert.Equal(t, test.adopted, patched, name)
		assert.Equal(t, test.adopted, !strings.Contains(result.Wait.Message, "is not this cluster's"), name)
	}
}

func TestRestoredSecretsGetTheirOwnerBack(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	w.put("s3", "a.key", "1")
	w.cluster.Spec.SecureSettings = []v1.SecureSettings{{SecretName: "s3"}}
	keystores := w.settle().Keystores
	for _, secret := range w.own {
		secret.OwnerReferences = nil
	}

	assert.Equal(t, keystores, w.settle().Keystores)
	assert.Len(t, w.own["logs-keystore-"+keystores["hot"]].OwnerReferences, 1)
	assert.Len(t, w.own["logs-security"].OwnerReferences, 1)
}
