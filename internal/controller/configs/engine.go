package configs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// stored is an object as the engine has it.
type stored struct {
	// body is in the form that the engine takes, without what it counts or stamps by itself.
	body map[string]any
	// version is the query with which ISM takes a change of a policy.
	version url.Values
}

// engineAPI reads each kind at most once in a pass, unless it is told to read it again.
type engineAPI struct {
	*feature.Connection
	paths map[searchconfig.Kind]string
	lists map[searchconfig.Kind]listing
}

type listing struct {
	objects map[string]*stored
	err     error
}

func newEngineAPI(connection *feature.Connection) *engineAPI {
	paths := map[searchconfig.Kind]string{
		searchconfig.Pipeline:          "/_ingest/pipeline",
		searchconfig.Policy:            "/_ilm/policy",
		searchconfig.ComponentTemplate: "/_component_template",
		searchconfig.IndexTemplate:     "/_index_template",
		searchconfig.LegacyTemplate:    "/_template",
		searchconfig.Role:              "/_security/role",
		searchconfig.User:              "/_security/user",
		searchconfig.RoleMapping:       "/_security/role_mapping",
	}
	if connection.Release.Has(engine.ISM) {
		paths[searchconfig.Policy] = "/_plugins/_ism/policies"
	}
	if !connection.Release.Security().FileRealm {
		paths[searchconfig.Role] = "/_plugins/_security/api/roles"
		paths[searchconfig.User] = "/_plugins/_security/api/internalusers"
		paths[searchconfig.RoleMapping] = "/_plugins/_security/api/rolesmapping"
	}
	return &engineAPI{connection, paths, map[searchconfig.Kind]listing{}}
}

func (e *engineAPI) list(ctx context.Context, kind searchconfig.Kind) (map[string]*stored, error) {
	if known, read := e.lists[kind]; read {
		return known.objects, known.err
	}
	return e.listAgain(ctx, kind)
}

func (e *engineAPI) listAgain(ctx context.Context, kind searchconfig.Kind) (objects map[string]*stored, err error) {
	switch {
	case kind == searchconfig.Policy && e.Release.Has(engine.ISM):
		objects, err = e.listISM(ctx)
	case kind == searchconfig.ComponentTemplate || kind == searchconfig.IndexTemplate:
		objects, err = e.listComposable(ctx, kind)
	default:
		objects, err = e.listByName(ctx, kind)
	}
	// Some kinds answer so while there is none.
	if statusOf(err) == http.StatusNotFound {
		err = nil
	}
	for _, object := range objects {
		dropStamps(kind, object.body)
	}
	e.lists[kind] = listing{objects, err}
	return objects, err
}

func (e *engineAPI) has(ctx context.Context, object id) bool {
	objects, _ := e.list(ctx, object.Kind) // what cannot be read counts as missing
	return objects[object.Name] != nil
}

func (e *engineAPI) listByName(ctx context.Context, kind searchconfig.Kind) (map[string]*stored, error) {
	var reply map[string]map[string]any
	err := e.Call(ctx, http.MethodGet, e.paths[kind], nil, nil, &reply)
	objects := make(map[string]*stored, len(reply))
	for name, body := range reply {
		objects[name] = &stored{body: body}
	}
	return objects, err
}

func (e *engineAPI) listComposable(ctx context.Context, kind searchconfig.Kind) (map[string]*stored, error) {
	type template struct {
		Name      string
		Component map[string]any `json:"component_template"`
		Index     map[string]any `json:"index_template"`
	}
	var reply struct {
		Components []template `json:"component_templates"`
		Indices    []template `json:"index_templates"`
	}
	err := e.Call(ctx, http.MethodGet, e.paths[kind], nil, nil, &reply)
	objects := map[string]*stored{}
	for _, listed := range reply.Components {
		objects[listed.Name] = &stored{body: listed.Component}
	}
	for _, listed := range reply.Indices {
		objects[listed.Name] = &stored{body: listed.Index}
	}
	return objects, err
}

func (e *engineAPI) listISM(ctx context.Context) (map[string]*stored, error) {
	var reply struct {
		Policies []struct {
			ID       string      `json:"_id"`
			Sequence json.Number `json:"_seq_no"`
			Term     json.Number `json:"_primary_term"`
			Policy   map[string]any
		}
	}
	// The default is 20, and this is the most that one search returns.
	err := e.Call(ctx, http.MethodGet, e.paths[searchconfig.Policy], url.Values{"size": {"10000"}}, nil, &reply)
	objects := map[string]*stored{}
	for _, listed := range reply.Policies {
		objects[listed.ID] = &stored{
			body:    map[string]any{"policy": listed.Policy},
			version: url.Values{"if_seq_no": {listed.Sequence.String()}, "if_primary_term": {listed.Term.String()}},
		}
	}
	return objects, err
}

func (e *engineAPI) pathOf(object id) string {
	return e.paths[object.Kind] + "/" + url.PathEscape(object.Name)
}

// put sends a user's hash and not the password, which a refusal or an audit log could repeat.
func (e *engineAPI) put(ctx context.Context, i *item, before *stored) error {
	// Some versions store a role with an unknown privilege, and then fail every request of its users.
	if i.Kind == searchconfig.Role && e.Release.Security().FileRealm {
		if problem, _ := e.FileRoleProblem(ctx, i.Name, i.Body); problem != "" { // without a verdict, the write gets one
			return &searchapi.Refusal{Status: http.StatusBadRequest, Type: "invalid role", Reason: problem}
		}
	}
	var body any = i.Raw
	if i.Kind == searchconfig.User {
		hash, err := bcrypt.GenerateFromPassword([]byte(i.password), bcrypt.DefaultCost)
		if err != nil {
			return err
		}
		fields, key := maps.Clone(i.Body), "hash"
		if e.Release.Security().FileRealm {
			key = "password_hash"
		}
		fields[key], body = string(hash), fields
	}
	return e.Call(ctx, http.MethodPut, e.pathOf(i.ID), cmp.Or(before, &stored{}).version, body, nil)
}

func (e *engineAPI) delete(ctx context.Context, object id) error {
	if err := e.Call(ctx, http.MethodDelete, e.pathOf(object), nil, nil, nil); statusOf(err) != http.StatusNotFound {
		return err
	}
	return nil
}

// userBody is all of a user but the password.
func (e *engineAPI) userBody(roles []string) map[string]any {
	listed := []any{}
	for _, role := range sets.List(sets.New(roles...)) {
		listed = append(listed, role)
	}
	if e.Release.Security().FileRealm {
		return map[string]any{"roles": listed, "enabled": true}
	}
	return map[string]any{"opendistro_security_roles": listed}
}

func (e *engineAPI) logIn(ctx context.Context, user, password string) (accepted bool, err error) {
	if e.Anonymous == nil {
		return false, errors.New("the node that answers has no security")
	}
	path := "/_plugins/_security/authinfo"
	if e.Release.Security().FileRealm {
		path = "/_security/_authenticate"
	}
	err = e.Anonymous.As(user, password).Call(ctx, http.MethodGet, path, nil, nil, nil)
	if statusOf(err) == http.StatusUnauthorized {
		return false, nil
	}
	return err == nil, err
}

// statusOf is the HTTP status of a refusal, or 0.
func statusOf(err error) int {
	if refused, isRefusal := errors.AsType[*searchapi.Refusal](err); isRefusal {
		return refused.Status
	}
	return 0
}
