package engine

import (
	"cmp"
	"net/url"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// OwnUsersDomain checks the engine's own users. It never challenges, so the domains after it get their turn.
var OwnUsersDomain = AccountID{LoginDomain, signOnPrefix + "basic"}

// domains is single sign-on for OpenSearch.
func domains(spec *v1.SearchClusterSpec, ownUsers []string) []SignOnAccount {
	security := &spec.Security
	basic := authenticator("basic", map[string]any{})
	all := []SignOnAccount{loginDomain("basic", ownUsersOrder, basic, backend("intern", map[string]any{}))}
	withTokens := func(name, kind string, order int, config map[string]any, secrets []v1.RealmSecret) {
		domain := loginDomain(name, order, authenticator(kind, config), backend("noop", map[string]any{}))
		domain.Config, domain.Secrets = config, secrets
		all = append(all, domain)
	}
	if security.OIDC != nil {
		withTokens("oidc", "openid", oidcOrder, oidcAuthenticator(security.OIDC), nil)
	}
	if ldap := security.LDAP; ldap != nil {
		users, groups := overlay(ldapBackend(ldap), ldap.Config), overlay(ldapGroups(ldap, ownUsers), ldap.Config)
		login := loginDomain("ldap", ldapOrder, basic, backend("ldap", users))
		login.Config, login.Secrets = users, secretAs("password", ldap.BindPassword)
		// The groups come first, or a login in between would be cached without them.
		all = append(all, SignOnAccount{
			AccountID: AccountID{GroupDomain, login.Name}, Config: groups, Secrets: login.Secrets,
			Definition: map[string]any{"http_enabled": true, "authorization_backend": backend("ldap", groups)},
		}, login)
	}
	for i, realm := range security.Realms {
		order := realmsOrder + i
		if challenges(realm.Type) {
			order = challengeOrder
		}
		withTokens(realm.Name, realm.Type, order, domainConfig(spec, realm), realm.Secrets)
	}
	return all
}

func domainConfig(spec *v1.SearchClusterSpec, realm v1.Realm) map[string]any {
	config := map[string]any{}
	if realm.Type == "saml" && spec.Dashboards != nil && spec.Dashboards.URL != "" {
		config["kibana_url"] = strings.TrimSuffix(spec.Dashboards.URL, "/")
	}
	return overlay(config, realm.Config)
}

func challenges(kind string) bool { return kind == "saml" || kind == "kerberos" }

func authenticator(kind string, config map[string]any) map[string]any {
	return map[string]any{"type": kind, "challenge": challenges(kind), "config": config}
}

func backend(kind string, config map[string]any) map[string]any {
	return map[string]any{"type": kind, "config": config}
}

func loginDomain(name string, order int, authenticator, backend map[string]any) SignOnAccount {
	return SignOnAccount{AccountID: AccountID{LoginDomain, signOnPrefix + name}, Definition: map[string]any{
		"http_enabled": true, "order": order, "http_authenticator": authenticator, "authentication_backend": backend,
	}}
}

func oidcAuthenticator(oidc *v1.OIDC) map[string]any {
	username, groups := oidcClaims(oidc)
	config := map[string]any{
		"openid_connect_url": discoveryURL(oidc), "subject_key": username, "roles_key": groups,
		"required_issuer": oidc.Issuer, "required_audience": oidc.ClientID,
	}
	if oidc.CABundle != "" {
		config["openid_connect_idp.enable_ssl"], config["openid_connect_idp.verify_hostnames"] = true, true
		config["openid_connect_idp.pemtrustedcas_content"] = oidc.CABundle
	}
	return overlay(config, oidc.Config)
}

func ldapBackend(ldap *v1.LDAP) map[string]any {
	var hosts []string
	encrypted := false
	for _, address := range ldap.URLs {
		server, err := url.Parse(address)
		if err != nil {
			continue // a rule refuses it
		}
		encrypted = server.Scheme == "ldaps"
		// The plugin's default is 389 even with TLS.
		port := cmp.Or(server.Port(), map[bool]string{true: "636", false: "389"}[encrypted])
		hosts = append(hosts, strings.TrimSuffix(server.Host, ":"+server.Port())+":"+port)
	}
	return withoutEmpty(map[string]any{
		"hosts": hosts, "enable_ssl": encrypted, "verify_hostnames": true, "pemtrustedcas_content": ldap.CABundle,
		"bind_dn": ldap.BindDN, "userbase": ldap.UserBase, "usersearch": "(" + usernameAttribute(ldap) + "={0})",
		"username_attribute": usernameAttribute(ldap),
		// By default a server that accepts and then says nothing holds a thread of the node for ever.
		"response_timeout": 10000,
	})
}

// ldapGroups is asked about every user who logs in, from whichever domain.
func ldapGroups(ldap *v1.LDAP, ownUsers []string) map[string]any {
	config := ldapBackend(ldap)
	config["skip_users"], config["rolename"], config["rolesearch_enabled"] = ownUsers, "cn", ldap.GroupBase != ""
	if ldap.GroupBase != "" {
		config["rolebase"], config["userrolename"] = ldap.GroupBase, "disabled"
		config["rolesearch"] = "(|(member={0})(uniqueMember={0})(memberUid={1}))"
	}
	return config
}

func backendRoleMappings(security *v1.Security) (mappings []SignOnAccount) {
	roles, groups := groupsByRole(security)
	for _, role := range roles {
		mappings = append(mappings, SignOnAccount{
			AccountID: AccountID{GroupMapping, role}, Definition: map[string]any{"backend_roles": groups[role]},
		})
	}
	return mappings
}
