package engine

// AccountKind is users, roles or a part of single sign-on, as the security plugin's API calls them.
type AccountKind string

// The kinds.
const (
	UserAccount AccountKind = "internalusers"
	RoleAccount AccountKind = "roles"
	// LoginDomain and GroupDomain are OpenSearch's authentication and authorization domains.
	LoginDomain AccountKind = "authc"
	GroupDomain AccountKind = "authz"
	// GroupMapping gives a role to groups.
	GroupMapping AccountKind = "rolesmapping"
)

// AccountID names a user or role.
type AccountID struct {
	Kind AccountKind
	Name string
}

// AccountChange is one write to the security index.
type AccountChange struct {
	AccountID
	// Definition is nil for a deletion.
	Definition map[string]any
	// Mark identifies the definition, and tells our accounts from those that users have made.
	Mark string
	// Secret names where the definition comes from.
	Secret string
}

// StoredAccount is a user or role as the security index holds it.
type StoredAccount struct {
	// Mark and Grants are empty for an account that is not ours.
	Mark, Grants string
	// BuiltIn accounts are part of the plugin, which fails to load its roles while the index has one of the same name.
	BuiltIn bool
}

// UserDefinition is a user as the security index takes it.
func UserDefinition(hash string, roles []string) map[string]any {
	return map[string]any{"hash": hash, "opendistro_security_roles": append([]string{}, roles...)}
}
