package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// grantingKeys is the parts of an account that decide what it may do.
var grantingKeys = map[AccountKind][]string{
	RoleAccount:  {"cluster_permissions", "index_permissions", "tenant_permissions"},
	UserAccount:  {"opendistro_security_roles", "backend_roles", "attributes"},
	LoginDomain:  {"http_enabled", "order", "http_authenticator", "authentication_backend"},
	GroupDomain:  {"http_enabled", "authorization_backend"},
	GroupMapping: {"backend_roles", "enabled", "roles", "rules"},
}

// Grants is a digest of what a definition allows. It is the same for what is sent and what the engine gives back,
// and does not depend on a password.
func (k AccountKind) Grants(definition map[string]any) string {
	granted := map[string]any{}
	for _, key := range grantingKeys[k] {
		granted[key] = definition[key]
	}
	// Through JSON, so that each value has one type, however it was made.
	text, _ := json.Marshal(granted) // it came from JSON
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var decoded any
	_ = decoder.Decode(&decoded)
	sum := sha256.Sum256([]byte(canonical(decoded)))
	return hex.EncodeToString(sum[:])
}

// canonical evens out what the engine changes: it fills in empty lists, and turns numbers into text. Order and
// repeats grant nothing.
func canonical(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return ""
	case map[string]any:
		for key, item := range value {
			// The engine shows stars in place of a domain's password.
			if text := canonical(item); text != "" && key != "password" {
				parts = append(parts, fmt.Sprintf("%q:%s", key, text))
			}
		}
	case []any:
		for _, item := range value {
			if text := canonical(item); text != "" {
				parts = append(parts, text)
			}
		}
	default:
		if value == "" {
			return ""
		}
		return fmt.Sprintf("%q", fmt.Sprint(value))
	}
	if parts == nil {
		return ""
	}
	slices.Sort(parts)
	return "(" + strings.Join(slices.Compact(parts), ",") + ")"
}
