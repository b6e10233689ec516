package signon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/shardwarden/shardwarden/internal/controller/logincache"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	markFormat = "Managed by Shardwarden (%s)"
	// unloaded is the mark of a domain that the nodes may not have read yet.
	unloaded = "0"
	// configDocument holds all domains, as JSON in base64.
	configDocument = "/.opendistro_security/_doc/config"
)

var markPattern = regexp.MustCompile(`^Managed by Shardwarden \(([0-9a-f]+)\)`)

func (s Store) readDomains(ctx context.Context, stored accounts) error {
	var reply struct {
		Config struct {
			Dynamic struct{ Authc, Authz map[string]map[string]any }
		}
	}
	err := s.Call(ctx, http.MethodGet, securityAPI+"securityconfig", nil, nil, &reply)
	for kind, domains := range map[engine.AccountKind]map[string]map[string]any{
		engine.LoginDomain: reply.Config.Dynamic.Authc, engine.GroupDomain: reply.Config.Dynamic.Authz,
	} {
		for name, domain := range domains {
			var account engine.StoredAccount
			if match := markPattern.FindStringSubmatch(fmt.Sprint(domain["description"])); match != nil {
				account = engine.StoredAccount{Mark: match[1], Grants: kind.Grants(domain)}
			}
			stored[engine.AccountID{Kind: kind, Name: name}] = account
		}
	}
	return err
}

func marked(definition map[string]any, mark string) map[string]any {
	if definition == nil {
		return nil
	}
	domain := maps.Clone(definition)
	domain["description"] = fmt.Sprintf(markFormat, mark)
	return domain
}

// changeDomain leaves all other domains as they are. The API for this is off unless every node starts with a setting
// for it, so a superuser does without a restart what the vendor's own tool does.
func (s Store) changeDomain(ctx context.Context, change engine.AccountChange) error {
	final := marked(change.Definition, change.Mark)
	if !s.Superuser {
		operation := map[string]any{"op": "remove", "path": "/config/dynamic/" + string(change.Kind) + "/" + change.Name}
		if final != nil {
			operation["op"], operation["value"] = "add", final
		}
		return s.Call(ctx, http.MethodPatch, securityAPI+"securityconfig", nil, []any{operation}, nil)
	}
	// Until every node has read the change, the domain says so. The next pass then repeats what a crash has cut short.
	first := change.Definition
	if first == nil {
		first = map[string]any{"http_enabled": false}
	}
	if err := s.writeDocument(ctx, change.AccountID, marked(first, unloaded)); err != nil {
		return err
	}
	if err := logincache.FlushNow(ctx, s.Call); err != nil {
		return err
	}
	return s.writeDocument(ctx, change.AccountID, final)
}

// writeDocument fails if somebody else writes between its two calls. A nil domain is deleted.
func (s Store) writeDocument(ctx context.Context, id engine.AccountID, domain map[string]any) error {
	var document struct {
		Sequence json.Number             `json:"_seq_no"`
		Term     json.Number             `json:"_primary_term"`
		Source   struct{ Config []byte } `json:"_source"`
	}
	if err := s.Call(ctx, http.MethodGet, configDocument, nil, nil, &document); err != nil {
		return err
	}
	var config map[string]any
	if utiljson.Unmarshal(document.Source.Config, &config) != nil || config["config"] == nil {
		return errors.New("the security index has a configuration that cannot be read")
	}
	domains := branch(branch(branch(config, "config"), "dynamic"), string(id.Kind))
	if domains[id.Name] = domain; domain == nil {
		delete(domains, id.Name)
	}
	text, err := json.Marshal(config)
	if err != nil {
		return err
	}
	unchanged := url.Values{
		"if_seq_no": {document.Sequence.String()}, "if_primary_term": {document.Term.String()}, "refresh": {"true"},
	}
	return s.Call(ctx, http.MethodPut, configDocument, unchanged, map[string][]byte{"config": text}, nil)
}

// branch makes the map below a key if there is none.
func branch(tree map[string]any, key string) map[string]any {
	below, exists := tree[key].(map[string]any)
	if !exists {
		below = map[string]any{}
		tree[key] = below
	}
	return below
}
