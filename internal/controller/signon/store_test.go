package signon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// plugin is the security plugin's index, and what the nodes have loaded of it.
type plugin struct {
	stored, loaded []byte
	mapping        *roleMapping
	// callsLeft runs out as a controller that crashes does.
	callsLeft int
}

func (p *plugin) store(t *testing.T) Store {
	release, err := engine.Lookup(v1.OpenSearch, "2.19.1")
	require.NoError(t, err)
	return Store{Release: release, Superuser: true, Call: func(
		_ context.Context, method, path string, _ url.Values, body, result any,
	) error {
		if p.callsLeft--; p.callsLeft == -1 {
			return errors.New("the controller has crashed")
		}
		var reply any
		switch call := method + " " + strings.TrimPrefix(path, securityAPI); call {
		case "GET " + configDocument:
			reply = map[string]any{"_seq_no": 1, "_primary_term": 1, "_source": map[string][]byte{"config": p.stored}}
		case "PUT " + configDocument:
			p.stored = body.(map[string][]byte)["config"]
		case "DELETE cache":
			p.loaded = p.stored
		case "GET securityconfig":
			reply = json.RawMessage(p.stored)
		case "GET rolesmapping", "GET rolesmapping/reader":
			reply = map[string]*roleMapping{"reader": p.mapping}
		case "PUT rolesmapping/reader":
			p.mapping = new(body.(roleMapping))
		case "DELETE rolesmapping/reader":
			p.mapping = nil
		default:
			require.FailNow(t, call)
		}
		if text, err := json.Marshal(reply); result != nil {
			return errors.Join(err, json.Unmarshal(text, result))
		}
		return nil
	}}
}

func read(t *testing.T, s Store, id engine.AccountID) engine.StoredAccount {
	stored := accounts{}
	require.NoError(t, s.ReadInto(t.Context(), stored))
	return stored[id]
}

func TestADomainCountsOnlyOnceTheNodesHaveIt(t *testing.T) {
	const theirs = `"theirs":{"config":{"key":"${env.KEY}"},"order":9007199254740993}`
	id := engine.AccountID{Kind: engine.LoginDomain, Name: "shardwarden_oidc"}
	for calls := range 6 {
		p := &plugin{stored: []byte(`{"config": {"dynamic": {"authc": {` + theirs + `}}}}`)}
		for _, change := range []engine.AccountChange{
			{AccountID: id, Definition: map[string]any{"http_enabled": true}, Mark: "ab"}, {AccountID: id},
		} {
			for p.callsLeft = calls; p.store(t).Change(t.Context(), change) != nil; {
				if read(t, p.store(t), id).Mark == change.Mark {
					break
				}
			}
			p.callsLeft = -1
			assert.Equal(t, change.Mark, read(t, p.store(t), id).Mark)
			assert.Equal(t, change.Definition != nil, bytes.Contains(p.loaded, []byte(`"http_enabled":true`)))
			assert.Contains(t, string(p.stored), theirs)
		}
	}
}

func TestAMappingIsSharedWithTheUser(t *testing.T) {
	theirs := roleMapping{BackendRoles: []string{"theirs"}, Users: []string{"app"}, Description: "by hand"}
	p, id := &plugin{mapping: new(theirs), callsLeft: -1}, engine.AccountID{Kind: engine.GroupMapping, Name: "reader"}
	p.stored = []byte("{}")
	mapTo := func(groups ...string) map[string]any {
		change := engine.AccountChange{AccountID: id, Mark: "ab", Definition: map[string]any{"backend_roles": groups}}
		require.NoError(t, p.store(t).Change(t.Context(), change))
		return change.Definition
	}

	mapTo("old")
	declared := mapTo("R&D]. x", "new")
	assert.Equal(t, []string{"R&D]. x", "new", "theirs"}, p.mapping.BackendRoles)
	assert.Equal(t, engine.StoredAccount{Mark: "ab", Grants: id.Kind.Grants(declared)}, read(t, p.store(t), id))

	p.mapping.BackendRoles = []string{"new", "theirs"}
	assert.NotEqual(t, id.Kind.Grants(declared), read(t, p.store(t), id).Grants, "which is drift")

	mapTo("new", "theirs")
	mapTo("theirs")
	mapTo()
	assert.Equal(t, &theirs, p.mapping)

	p.mapping = nil
	mapTo("new")
	mapTo()
	assert.Nil(t, p.mapping)
}
