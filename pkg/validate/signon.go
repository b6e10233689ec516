package validate

import (
	"bytes"
	"encoding/json"
	"net"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/cert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var signOnRules = []rule{
	{"sign-on", signOn, firm,
		"In `oidc`, `ldap` or `realms`: a malformed URL or CA, a `${` in a typed field, a secret in `config`, or what this " +
			"engine needs and is missing. It warns of a licence that is needed, and of a provider without TLS."},
	{"one-directory", oneDirectory, overridable,
		"On OpenSearch, `ldap` beside another way to log in. Users of one name then share their groups."},
	{"groups", groups, firm,
		"A group whose name the engine would take for a pattern, or groups without a way to log in. None gives a warning."},
}

func (e *edit) signOnConfigs() (forms []freeForm) {
	add := func(at *field.Path, config *runtime.RawExtension) {
		forms = append(forms, freeForm{at.Child("config"), "/" + at.String(), config, true})
	}
	if oidc := e.spec.Security.OIDC; oidc != nil {
		add(securityPath.Child("oidc"), oidc.Config)
	}
	if ldap := e.spec.Security.LDAP; ldap != nil {
		add(securityPath.Child("ldap"), ldap.Config)
	}
	for i, realm := range e.spec.Security.Realms {
		add(securityPath.Child("realms").Index(i), realm.Config)
	}
	return forms
}

func signOn(e *edit) {
	security := &e.spec.Security
	if e.releaseErr != nil || !security.IsEnabled() {
		return
	}
	if security.OIDC != nil {
		e.checkOIDC(securityPath.Child("oidc"), security.OIDC)
	}
	if security.LDAP != nil {
		e.checkLDAP(securityPath.Child("ldap"), security.LDAP)
	}
	for i, realm := range security.Realms {
		if slices.Contains([]string{"basic", "native", "oidc", "ldap"}, realm.Name) {
			e.refuse(securityPath.Child("realms").Index(i).Child("name"), "is that of one of the operator's own; choose another")
		}
	}
	for _, form := range e.signOnConfigs() {
		for _, setting := range settingsOfConfig(form.path, form.holder, form.raw) {
			if isSecret(setting) || strings.HasSuffix(setting.key, "exchange_key") || setting.key == "pemkey_content" {
				e.refuseSetting(setting, "holds a secret, which everybody who can read the SearchCluster would see; "+
					"name a Secret in clientSecret, bindPassword or secrets")
			}
		}
	}
	for _, flaw := range e.release.SignOnFlaws(e.spec) {
		e.refuse(securityPath.Child(flaw.Name), "%s", flaw.Message).advice = !flaw.Certain
	}
}

// isSecret lets a variable pass, and a path to a key.
func isSecret(setting writtenSetting) bool {
	key := strings.ToLower(setting.key)
	named := engine.IsCredential(key) && !strings.HasSuffix(key, ".key") ||
		strings.HasSuffix(key, "encryptionkey") || strings.HasSuffix(key, "passphrase")
	return (named || addressWithCredential.MatchString(setting.value)) && !strings.Contains(setting.value, "${")
}

func (e *edit) checkOIDC(at *field.Path, oidc *v1.OIDC) {
	issuer := e.checkURL(at.Child("issuer"), oidc.Issuer, "https", "http")
	switch {
	case issuer == nil:
	case strings.Contains(issuer.Path, "/.well-known/"):
		e.refuse(at.Child("issuer"), "is the URL of the provider's configuration; end it before /.well-known/")
	case issuer.Scheme == "http":
		e.warn(at.Child("issuer"), "has no TLS, so whoever is on the network can make tokens; use https")
	}
	if endpoints := oidc.Endpoints; endpoints != nil {
		for i, address := range []string{endpoints.Authorization, endpoints.Token, endpoints.JWKS} {
			// Some providers tell their tenants apart by a query.
			base, _, _ := strings.Cut(address, "?")
			e.checkURL(at.Child("endpoints", []string{"authorization", "token", "jwks"}[i]), base, "https", "http")
		}
	}
	e.checkCAs(at.Child("caBundle"), oidc.CABundle)
	typed := *oidc
	typed.Config = nil
	e.checkLiteral(at, typed)
	if ui := e.spec.Dashboards; ui != nil && ui.URL == "" {
		e.refuse(dashboardsPath.Child("url"), "is missing, so the provider cannot send browsers back; "+
			"give the address at which they reach it, such as https://logs.example.com")
	}
}

func (e *edit) checkLDAP(at *field.Path, ldap *v1.LDAP) {
	schemes := sets.New[string]()
	for i, address := range ldap.URLs {
		if server := e.checkURL(at.Child("urls").Index(i), address, "ldaps", "ldap"); server != nil {
			if schemes.Insert(server.Scheme); strings.Trim(server.Path, "/") != "" {
				e.refuse(at.Child("urls").Index(i), "has a path; put that into userBase")
			}
		}
	}
	settings, _ := engine.MergeSettings(ldap.Config) // readableSettings reports the error
	if schemes.Len() > 1 {
		e.refuse(at.Child("urls"), "mixes ldap and ldaps, which the engine cannot; use one of them")
	} else if schemes.Has("ldap") && settings["enable_start_tls"] != "true" {
		e.warn(at.Child("urls"), "has no TLS, so passwords cross the network in the clear; use ldaps")
	}
	for i, name := range []string{ldap.BindDN, ldap.UserBase, ldap.GroupBase} {
		// Active Directory also takes user@domain and DOMAIN\user for a bind.
		if name != "" && !strings.ContainsAny(name, []string{`=@\`, "=", "="}[i]) {
			e.refuse(at.Child([]string{"bindDN", "userBase", "groupBase"}[i]),
				"is not a distinguished name; write one such as ou=people,dc=example,dc=com")
		}
	}
	e.checkCAs(at.Child("caBundle"), ldap.CABundle)
	typed := *ldap
	typed.Config = nil
	e.checkLiteral(at, typed)
}

// checkURL returns nil for one that it refuses.
func (e *edit) checkURL(at *field.Path, address string, schemes ...string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.User != nil ||
		strings.ContainsAny(address, "?# ") ||
		net.ParseIP(parsed.Hostname()) == nil && len(validation.IsDNS1123Subdomain(strings.ToLower(parsed.Hostname()))) > 0 {
		e.refuse(at, "is not a plain URL; write one such as %s://login.example.com, with no password or query", schemes[0])
		return nil
	}
	return parsed
}

func (e *edit) checkCAs(at *field.Path, text string) {
	if _, err := cert.ParseCertsPEM([]byte(text)); text != "" && (err != nil || strings.Contains(text, "PRIVATE KEY")) {
		e.refuse(at, "is not certificates alone; give them as PEM, from -----BEGIN CERTIFICATE-----, and not in base64")
	}
}

// checkLiteral refuses what the engine or the UI would replace with a variable.
func (e *edit) checkLiteral(at *field.Path, fields any) {
	if text, _ := json.Marshal(fields); bytes.Contains(text, []byte("${")) { // it came from JSON
		e.refuse(at, "has ${ in a field, which would be taken for a variable; write the value itself, or use config")
	}
}

func oneDirectory(e *edit) {
	security := &e.spec.Security
	if e.releaseErr == nil && !e.release.Security().FileRealm && security.LDAP != nil && len(e.signOnConfigs()) > 1 {
		e.refuse(securityPath.Child("ldap"), "%s looks up every user's groups in the directory and keeps them by name, so "+
			"a token for the name jo would get the groups of the directory's jo, and the reverse; use one way to log in, "+
			"unless a name is the same person in each", e.release)
	}
}

func groups(e *edit) {
	security, at := &e.spec.Security, securityPath.Child("groups")
	switch declared := len(e.signOnConfigs()) > 0; {
	case !security.IsEnabled():
	case !declared && len(security.Groups) > 0:
		e.refuse(at, "would do nothing without oidc, ldap or realms; add one of those, or remove this")
	case declared && len(security.Groups) == 0:
		e.warn(at, "is empty, so whoever logs in by single sign-on has no role, unless you map roles yourself")
	}
	for i, group := range security.Groups {
		pattern := len(group.Name) > 1 && strings.HasPrefix(group.Name, "/") && strings.HasSuffix(group.Name, "/")
		if pattern || strings.ContainsAny(group.Name, `*?,"\`) || strings.Contains(group.Name, "${") {
			e.refuse(at.Index(i).Child("name"), `has one of * ? , " \ ${ or is between slashes, so the engine would take `+
				"it for a pattern or a list; give the plain name, or use a SearchConfig's roleMappings")
		}
	}
}
