package signon

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// roleMapping is OpenSearch's. A role has only one, so we share it with the user, and its description lists our groups.
type roleMapping struct {
	BackendRoles    []string `json:"backend_roles,omitempty"`
	AndBackendRoles []string `json:"and_backend_roles,omitempty"`
	Users           []string `json:"users,omitempty"`
	Hosts           []string `json:"hosts,omitempty"`
	Reserved        bool     `json:"reserved,omitempty"`
	Description     string   `json:"description,omitempty"`
}

var ourGroups = regexp.MustCompile(
	`^Shardwarden \(([0-9a-f]+)\) adds (\[(?:"[^"]*",?)*\])(?: to (\[(?:"[^"]*",?)*\]))?\. ?`)

// found lists those of our groups that the mapping had before we added them, and that so stay when we leave.
func (m roleMapping) found() (groups []string) {
	if match := ourGroups.FindStringSubmatch(m.Description); match != nil {
		_ = json.Unmarshal([]byte(match[3]), &groups) // mostly there are none
	}
	return groups
}

// ours splits the description.
func (m roleMapping) ours() (mark string, groups []string, rest string) {
	match := ourGroups.FindStringSubmatch(m.Description)
	if match == nil || json.Unmarshal([]byte(match[2]), &groups) != nil {
		return "", nil, m.Description
	}
	return match[1], groups, strings.TrimPrefix(m.Description, match[0])
}

func (s Store) readBackendRoles(ctx context.Context, stored accounts) error {
	var reply map[string]roleMapping
	err := s.Call(ctx, http.MethodGet, securityAPI+"rolesmapping", nil, nil, &reply)
	for role, mapping := range reply {
		if mark, groups, _ := mapping.ours(); mark != "" {
			present := sets.List(sets.New(groups...).Intersection(sets.New(mapping.BackendRoles...)))
			stored[engine.AccountID{Kind: engine.GroupMapping, Name: role}] = engine.StoredAccount{
				Mark: mark, Grants: engine.GroupMapping.Grants(map[string]any{"backend_roles": present}),
			}
		}
	}
	return err
}

func (s Store) changeBackendRoles(ctx context.Context, change engine.AccountChange) error {
	path := securityAPI + "rolesmapping/" + url.PathEscape(change.Name)
	var reply map[string]roleMapping
	if err := s.Call(ctx, http.MethodGet, path, nil, nil, &reply); err != nil && !notFound(err) {
		return err
	}
	mapping := reply[change.Name]
	_, earlier, rest := mapping.ours()
	groups, _ := change.Definition["backend_roles"].([]string)
	theirs := sets.New(mapping.BackendRoles...).Delete(earlier...).Insert(mapping.found()...)
	mapping.BackendRoles = sets.List(theirs.Clone().Insert(groups...))
	if mapping.Description = rest; len(groups) > 0 {
		listed, _ := json.Marshal(groups) // text always encodes
		if shared := theirs.Intersection(sets.New(groups...)); shared.Len() > 0 {
			found, _ := json.Marshal(sets.List(shared))
			listed = fmt.Appendf(listed, " to %s", found)
		}
		mapping.Description = strings.TrimSpace(fmt.Sprintf("Shardwarden (%s) adds %s. %s", change.Mark, listed, rest))
	}
	if len(slices.Concat(mapping.BackendRoles, mapping.AndBackendRoles, mapping.Users, mapping.Hosts)) == 0 {
		return s.Call(ctx, http.MethodDelete, path, nil, nil, nil)
	}
	return s.Call(ctx, http.MethodPut, path, nil, mapping, nil)
}

// Elasticsearch's mappings have names of their own, and a mark in their metadata.
const rulesAPI, markKey = "/_security/role_mapping", "shardwarden"

func (s Store) readRules(ctx context.Context, stored accounts) error {
	var reply map[string]map[string]any
	if err := s.Call(ctx, http.MethodGet, rulesAPI, nil, nil, &reply); err != nil && !notFound(err) {
		return err
	}
	for name, rule := range reply {
		mark, _ := branch(rule, "metadata")[markKey].(string)
		stored[engine.AccountID{Kind: engine.GroupMapping, Name: name}] = engine.StoredAccount{
			Mark: mark, Grants: engine.GroupMapping.Grants(rule),
		}
	}
	return nil
}

func (s Store) changeRule(ctx context.Context, change engine.AccountChange) error {
	path := rulesAPI + "/" + url.PathEscape(change.Name)
	if change.Definition == nil {
		return s.Call(ctx, http.MethodDelete, path, nil, nil, nil)
	}
	rule := maps.Clone(change.Definition)
	rule["metadata"] = map[string]string{markKey: change.Mark}
	return s.Call(ctx, http.MethodPut, path, nil, rule, nil)
}
