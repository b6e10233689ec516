package credentials

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// roleSet holds each role's definition, by key, as JSON.
type roleSet map[string]map[string]json.RawMessage

func (p *preparer) takeRoles(now *ledger, last ledger, name v1.SecretName) {
	secret, err := source(p.Named, name)
	var roles roleSet
	if err == nil {
		roles, err = readRoles(secret)
	}
	if err == nil {
		now.Roles[string(name)] = roles
		return
	}
	earlier, known := last.Roles[string(name)]
	if p.unusable(fmt.Errorf("spec.security.roles: %w", err), known); known {
		now.Roles[string(name)] = earlier
	}
}

// StoredRoles lists the roles that the nodes have been given.
func StoredRoles(cluster string, spec *v1.SearchClusterSpec, objects *input.Objects) []engine.AccountChange {
	authority := objects.Secret(names.AuthoritySecret(cluster))
	if authority == nil || len(spec.Security.Roles) == 0 {
		return nil
	}
	var stored ledger
	_ = json.Unmarshal(authority.Data[accountsKey], &stored) // what is lost is made again
	return stored.roleAccounts(spec)
}

// roleAccounts merges the Secrets' roles, and sorts them by name. A later Secret wins.
func (l *ledger) roleAccounts(spec *v1.SearchClusterSpec) []engine.AccountChange {
	merged := map[string]engine.AccountChange{}
	for _, from := range spec.Security.Roles {
		for name, fields := range l.Roles[string(from.SecretName)] {
			definition := make(map[string]any, len(fields))
			for key, value := range fields {
				definition[key] = value
			}
			merged[name] = account(engine.RoleAccount, name, string(from.SecretName), definition)
		}
	}
	if release, err := engine.Lookup(spec.Engine, spec.Version); err == nil && spec.Monitoring.Enabled {
		merged[names.ExporterAccount] = account(engine.RoleAccount, names.ExporterAccount, "", release.MonitorRole())
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b engine.AccountChange) int {
		return cmp.Compare(a.Name, b.Name)
	})
}

func readRoles(secret *corev1.Secret) (roleSet, error) {
	text, found := secret.Data[engine.RolesFile]
	var document yaml.Node
	roles := roleSet{}
	err := yaml.Unmarshal(text, &document)
	if err == nil && len(document.Content) > 0 {
		var data json.RawMessage
		if data, err = asWritten(document.Content[0]); err == nil {
			err = json.Unmarshal(data, &roles)
		}
	}
	// A parser's own error could quote the Secret.
	if !found || err != nil {
		return nil, fmt.Errorf("the Secret %s needs the key %s, with a YAML map from each role's name to its definition, "+
			"without aliases or repeated keys", secret.Name, engine.RolesFile)
	}
	delete(roles, "_meta") // the header of OpenSearch's own file
	for name, definition := range roles {
		if !accountName.MatchString(name) {
			return nil, fmt.Errorf("the Secret %s has a role whose name is not letters, digits and '-_.@'; rename it",
				secret.Name)
		}
		if definition == nil {
			roles[name] = map[string]json.RawMessage{}
		}
	}
	return roles, nil
}

// asWritten makes JSON in which an index called no, or 2024.10, keeps its name.
func asWritten(node *yaml.Node) (json.RawMessage, error) {
	children := make([]json.RawMessage, len(node.Content))
	for i, child := range node.Content {
		var err error
		if children[i], err = asWritten(child); err != nil {
			return nil, err
		}
	}
	switch node.Kind {
	case yaml.SequenceNode:
		return json.Marshal(children)
	case yaml.MappingNode:
		object := map[string]json.RawMessage{}
		for i := 0; i < len(children); i += 2 {
			object[node.Content[i].Value] = children[i+1]
		}
		if 2*len(object) == len(children) {
			return json.Marshal(object)
		}
	case yaml.ScalarNode:
		if node.Tag == "!!null" {
			return json.RawMessage("null"), nil
		}
		if slices.Contains([]string{"!!bool", "!!int"}, node.Tag) && json.Valid([]byte(node.Value)) {
			return json.RawMessage(node.Value), nil
		}
		return json.Marshal(node.Value)
	}
	return nil, errors.New("an alias or a repeated key")
}
