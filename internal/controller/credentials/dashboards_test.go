package credentials

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var kibanaServer = engine.AccountID{Kind: engine.UserAccount, Name: "kibanaserver"}

func TestDashboardsKeepTheirKeyAndFollowTheCA(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	w.cluster.Spec.Dashboards = &v1.Dashboards{URL: "https://Logs.example.com/ui"}
	w.settle()
	first := w.data("logs-dashboards")
	assert.Contains(t, w.accounts, kibanaServer)
	assert.GreaterOrEqual(t, len(first[EncryptionKey]), 32)
	require.NoError(t, pairIn(first, "tls").leaf().VerifyHostname("logs.example.com"))
	assert.Empty(t, w.own["logs-dashboards"].OwnerReferences, "it stays with the data")

	w.cluster.Annotations[v1.RotateCAAnnotation] = "now"
	for range 4 {
		w.settle()
		trusted := readCertificates(w.data("logs-ca")["ca.crt"]).pool()
		require.NoError(t, verify(pairIn(w.data("logs-dashboards"), "tls").chain, trusted, []string{"logs-dashboards"}))
		w.reloadAll()
		w.now = w.now.Add(clientGrace)
	}
	assert.Len(t, readCertificates(w.data("logs-ca")["ca.crt"]), 1)
	assert.NotEqual(t, first["tls.crt"], w.data("logs-dashboards")["tls.crt"])

	w.cluster.Spec.Dashboards = nil
	w.settle()
	assert.NotContains(t, w.accounts, kibanaServer)
	assert.Equal(t, map[string][]byte{EncryptionKey: first[EncryptionKey]}, w.data("logs-dashboards"))
}

func TestDashboardsTakeNobodysAccount(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	w.cluster.Spec.Dashboards = &v1.Dashboards{}
	w.pass(100)
	known := w.input()
	known.Unmarked = sets.New(kibanaServer)

	result := Prepare(known)

	assert.Empty(t, result.Steps)
	assert.Equal(t, noticeAccountTaken, result.Notices[0].Reason)
}

func TestTheCertificateHasEveryServicesNames(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	w.cluster.Spec.Services = []v1.ExtraService{{Name: "search"}}
	w.settle()
	assert.Subset(t, pairIn(w.data("logs-security"), "http").leaf().DNSNames, []string{"search", "search.team.svc"})
}
