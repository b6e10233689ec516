package credentials

import (
	"crypto/rand"
	"crypto/x509"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// The keys of the Secret <cluster>-dashboards, beside password, tls.crt and tls.key.
const (
	EncryptionKey   = "encryption-key"
	ClientSecretKey = "oidc-client-secret"
)

const (
	// dashboardsEntry is their key in the ledger.
	dashboardsEntry    = "/dashboards"
	noticeAccountTaken = "DashboardsAccountTaken"
)

func (p *preparer) signsDashboards() bool {
	return p.Spec.DashboardsTLS() && p.Spec.Dashboards.CertificateSecretName == ""
}

// ensureDashboards keeps their Secret. Its key opens saved objects, so that stays for as long as the data does.
// Trouble with it holds up nothing else.
func (p *preparer) ensureDashboards() {
	name := names.Dashboards(p.Cluster.Name)
	stored := p.stored(name)
	if p.Spec.Dashboards == nil && stored[EncryptionKey] == nil {
		return
	}
	data := map[string][]byte{EncryptionKey: stored[EncryptionKey]}
	if len(data[EncryptionKey]) == 0 {
		data[EncryptionKey] = []byte(rand.Text() + rand.Text())
	}
	if p.Spec.Dashboards != nil && p.Spec.Security.IsEnabled() {
		data[corev1.BasicAuthPasswordKey] = orGenerated(p.generatedPassword(name))
		p.copyClientSecret(data, stored)
	}
	if p.Spec.DashboardsTLS() {
		if certificate := p.dashboardsCertificate(pairIn(stored, "tls")); certificate != nil {
			certificate.storeIn(data, "tls")
		}
	}
	if writes := p.ensure(name, retained, data); writes != nil {
		p.result.Steps = append(p.result.Steps, step.Optional("DashboardsSecretFailed", writes...))
	}
}

// copyClientSecret is for the UI that talks to the provider itself. For the other, the nodes' keystore has it.
func (p *preparer) copyClientSecret(data, stored map[string][]byte) {
	oidc := p.Spec.Security.OIDC
	if oidc == nil || oidc.ClientSecret == nil || p.Release.Security().FileRealm {
		return
	}
	secret, err := value(p.Named, *oidc.ClientSecret)
	if err != nil {
		p.notice(reasonSecretUnusable, "spec.security.oidc.clientSecret: %v", err)
		secret = stored[ClientSecretKey]
	}
	if secret != nil {
		data[ClientSecretKey] = secret
	}
}

func (p *preparer) dashboardsCertificate(current *pair) *pair {
	if p.signsDashboards() {
		// The last two are for kubectl port-forward.
		all := append(names.DNSNames(names.Dashboards(p.Cluster.Name), p.Cluster.Namespace), "localhost", "127.0.0.1")
		if public, err := url.Parse(p.Spec.Dashboards.URL); err == nil && public.Host != "" {
			all = sets.List(sets.New(all...).Insert(strings.ToLower(public.Hostname())))
		}
		return p.ensurePair(current, request{
			subject: "shardwarden-dashboards", names: all, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		}, p.ca)
	}
	secret, err := source(p.Named, p.Spec.Dashboards.CertificateSecretName)
	var read served
	if err == nil {
		read, err = readServed(secret, p.Now)
	}
	if err != nil {
		p.notice(reasonSecretUnusable, "spec.dashboards.certificateSecretName: %v", err)
		return current
	}
	return read.pair
}

// takeDashboards adds their account, unless somebody else's has its name: other dashboards may rely on that.
func (p *preparer) takeDashboards(now *ledger, last ledger) {
	ui, password := p.Release.UI(), p.generatedPassword(names.Dashboards(p.Cluster.Name))
	earlier, known := last.Users[dashboardsEntry]
	switch {
	case p.Spec.Dashboards == nil || password == nil:
	case now.hasUser(ui.Account) || p.Unmarked.Has(engine.AccountID{Kind: engine.UserAccount, Name: ui.Account}):
		p.notice(noticeAccountTaken, "%s cannot log in, since the user %s exists and is not the operator's; delete that "+
			"user, or take its Secret out of the spec", ui.Name, ui.Account)
	case known || p.Accounts != nil || p.Release.Security().FileRealm:
		now.Users[dashboardsEntry] = user{Name: ui.Account, Roles: []string{ui.Role}}.withPassword(password, earlier)
	}
}
