package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// signOnPrefix starts the name of each realm, domain and mapping of ours.
const signOnPrefix = "shardwarden_"

// Ours come before any that a user would add, and the engine's own users before those of ours. So no provider that is
// down, and no wrong setting, stands between the admin and the cluster.
const (
	ownUsersOrder = -100
	oidcOrder     = -90
	ldapOrder     = -80
	realmsOrder   = -70
	// A domain that challenges ends the search, so it comes just before the stock one that asks for a password.
	challengeOrder = 3
)

// SignOn is what a spec's oidc, ldap, realms and groups come to in one engine.
type SignOn struct {
	// Settings, Files and Keystore go into every node. The files lie in the config directory.
	Settings map[string]any
	Files    map[string]string
	Keystore []v1.SecureSettings
	// Accounts are stored in the running engine. An earlier one is needed by the later ones.
	Accounts []SignOnAccount
}

// SignOnAccount is a domain or a mapping.
type SignOnAccount struct {
	AccountID
	Definition map[string]any
	// Secrets have to be filled into Config, which is a part of Definition.
	Secrets []v1.RealmSecret
	Config  map[string]any
}

// SignOn is empty for a spec without single sign-on. ownUsers is never looked up in a directory.
func (r Release) SignOn(spec *v1.SearchClusterSpec, ownUsers ...string) SignOn {
	security := &spec.Security
	if !security.IsEnabled() || security.OIDC == nil && security.LDAP == nil && len(security.Realms) == 0 {
		return SignOn{}
	}
	if r.product.name == v1.Elasticsearch {
		return r.realms(spec)
	}
	return SignOn{Accounts: append(domains(spec, ownUsers), backendRoleMappings(security)...)}
}

// Keystore lists the sources of a node set's keystore, with those of single sign-on. A later one wins.
func Keystore(spec *v1.SearchClusterSpec, set *v1.NodeSet) []v1.SecureSettings {
	release, err := Lookup(spec.Engine, spec.Version)
	if err != nil {
		return spec.SecureSettingsOf(set)
	}
	return append(spec.SecureSettingsOf(set), release.SignOn(spec).Keystore...)
}

func oidcClaims(oidc *v1.OIDC) (username, groups string) {
	return cmp.Or(oidc.UsernameClaim, "preferred_username"), cmp.Or(oidc.GroupsClaim, "groups")
}

func oidcScopes(oidc *v1.OIDC) []string {
	if len(oidc.Scopes) == 0 {
		return []string{"openid", "profile", "email"}
	}
	return sets.List(sets.New(oidc.Scopes...).Insert("openid"))
}

func discoveryURL(oidc *v1.OIDC) string {
	return strings.TrimSuffix(oidc.Issuer, "/") + "/.well-known/openid-configuration"
}

func usernameAttribute(ldap *v1.LDAP) string { return cmp.Or(ldap.UsernameAttribute, "uid") }

func secretAs(setting string, from *v1.SecretKey) []v1.RealmSecret {
	if from == nil {
		return nil
	}
	return []v1.RealmSecret{{Setting: setting, SecretKey: *from}}
}

// groupsByRole turns the spec's list around, since the engines map by role.
func groupsByRole(security *v1.Security) (roles []string, groups map[string][]string) {
	groups = map[string][]string{}
	for _, group := range security.Groups {
		for _, role := range group.Roles {
			groups[role] = sets.List(sets.New(groups[role]...).Insert(group.Name))
		}
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

// withoutEmpty drops the settings for which the spec has no value.
func withoutEmpty(settings map[string]any) map[string]any {
	maps.DeleteFunc(settings, func(_ string, value any) bool { return value == "" })
	return settings
}
