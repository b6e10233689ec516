// Package signon reads and writes the parts of single sign-on that a running engine stores: OpenSearch's domains, and
// both engines' role mappings. credentials decides what they are to be.
package signon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const securityAPI = "/_plugins/_security/api/"

// Store is one node's way to them.
type Store struct {
	Call    func(ctx context.Context, method, path string, query url.Values, body, result any) error
	Release engine.Release
	// Superuser means that the node knows the controller by its certificate.
	Superuser bool
}

type accounts = map[engine.AccountID]engine.StoredAccount

// Handles reports whether a kind of account is one of these.
func Handles(kind engine.AccountKind) bool {
	return kind == engine.LoginDomain || kind == engine.GroupDomain || kind == engine.GroupMapping
}

// ReadInto adds what the engine has. Those that are not ours get no mark.
func (s Store) ReadInto(ctx context.Context, stored accounts) error {
	if s.Release.Security().FileRealm {
		return s.readRules(ctx, stored)
	}
	return cmp.Or(s.readDomains(ctx, stored), s.readBackendRoles(ctx, stored))
}

// Change stores or deletes one.
func (s Store) Change(ctx context.Context, change engine.AccountChange) error {
	switch {
	case s.Release.Security().FileRealm:
		return s.changeRule(ctx, change)
	case change.Kind == engine.GroupMapping:
		return s.changeBackendRoles(ctx, change)
	}
	err := s.changeDomain(ctx, change)
	// The engine's reason could quote a secret.
	if refused, isRefusal := errors.AsType[*searchapi.Refusal](err); isRefusal {
		return &searchapi.Refusal{Status: refused.Status, Type: refused.Type, Reason: "see the node's log"}
	}
	return err
}

func notFound(err error) bool {
	refused, isRefusal := errors.AsType[*searchapi.Refusal](err)
	return isRefusal && refused.Status == http.StatusNotFound
}
