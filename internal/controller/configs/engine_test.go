package configs

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"golang.org/x/crypto/bcrypt"
)

// fakeEngine has OpenSearch's formats, and its awkward sides: it fills in defaults, stamps policies, shows no
// password, and refuses what refers to something missing. ISM is as the vendor's API specification has it.
type fakeEngine struct {
	// objects is by the path of the kind, and then by name.
	objects map[string]map[string]map[string]any
	hashes  map[string]string
	// writes has each PUT and DELETE that was carried out, and refusals counts the others.
	writes   []string
	refusals int
	// flushes counts those of the cache of logins.
	flushes int
	// loseReply is asked after each write.
	loseReply func() bool
}

const (
	pipelines  = "/_ingest/pipeline"
	policies   = "/_plugins/_ism/policies"
	components = "/_component_template"
	templates  = "/_index_template"
	roles      = "/_plugins/_security/api/roles"
	users      = "/_plugins/_security/api/internalusers"
	mappings   = "/_plugins/_security/api/rolesmapping"
)

func newFakeEngine() *fakeEngine {
	e := &fakeEngine{objects: map[string]map[string]map[string]any{}, hashes: map[string]string{}}
	for _, kind := range []string{pipelines, policies, components, templates, "/_template", roles, users, mappings} {
		e.objects[kind] = map[string]map[string]any{}
	}
	return e
}

func (e *fakeEngine) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var reply any
	var status int
	switch kind, name := path.Dir(request.URL.Path), path.Base(request.URL.Path); {
	case name == "authinfo":
		status = e.logIn(request)
	case request.URL.Path == "/_plugins/_security/api/cache":
		status = http.StatusOK
		e.flushes++
	case request.Method == http.MethodGet:
		status, reply = e.list(request.URL.Path)
	default:
		var body map[string]any
		if request.Body != nil {
			_ = json.NewDecoder(request.Body).Decode(&body)
		}
		status, reply = e.change(kind, name, body, request.URL.Query())
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (e *fakeEngine) logIn(request *http.Request) int {
	name, password, _ := request.BasicAuth()
	if e.objects[users][name] == nil || !matches(e.hashes[name], password) {
		return http.StatusUnauthorized
	}
	return http.StatusOK
}

var checked sync.Map

func matches(hash, password string) bool {
	if known, found := checked.Load(hash + password); found {
		return known.(bool)
	}
	same := bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
	checked.Store(hash+password, same)
	return same
}

func (e *fakeEngine) list(kind string) (int, any) {
	var listed []any
	for name, body := range e.objects[kind] {
		listed = append(listed, map[string]any{
			"name": name, kind[2:]: body, "_id": name, "_seq_no": 7, "_primary_term": 1, "policy": body["policy"],
		})
	}
	switch {
	case kind == components || kind == templates:
		return http.StatusOK, map[string]any{kind[2:] + "s": listed}
	case kind == policies:
		return http.StatusOK, map[string]any{"policies": listed, "total_policies": len(listed)}
	case kind == pipelines && listed == nil:
		return http.StatusNotFound, map[string]any{}
	}
	return http.StatusOK, e.objects[kind]
}

// change deletes if there is no body.
func (e *fakeEngine) change(kind, name string, body map[string]any, query url.Values) (int, any) {
	if status, reason := e.objection(kind, name, body, query); reason != "" {
		e.refusals++
		return status, map[string]any{"error": map[string]any{"type": "illegal_argument_exception", "reason": reason}}
	}
	if body == nil {
		delete(e.objects[kind], name)
		e.writes = append(e.writes, "DELETE "+path.Base(kind)+"/"+name)
	} else {
		e.store(kind, name, body)
		e.writes = append(e.writes, "PUT "+path.Base(kind)+"/"+name)
	}
	if e.loseReply != nil && e.loseReply() {
		panic(http.ErrAbortHandler)
	}
	return http.StatusOK, map[string]any{"acknowledged": true}
}

func (e *fakeEngine) objection(kind, name string, body map[string]any, query url.Values) (int, string) {
	exists := e.objects[kind][name] != nil
	switch {
	case body == nil && !exists:
		return http.StatusNotFound, "missing"
	case body == nil && kind == components && strings.Contains(fmt.Sprint(e.objects[templates]), "["+name+"]"):
		return http.StatusBadRequest, "component templates [" + name + "] cannot be removed as they are still in use"
	case strings.Contains(fmt.Sprint(body["processors"]), "nope"):
		return http.StatusBadRequest, "No processor type exists with name [nope]"
	case body != nil && kind == policies && exists != (query.Get("if_seq_no") == "7" && query.Has("if_primary_term")):
		return http.StatusConflict, "version conflict, document already exists"
	}
	for needed, key := range map[string]string{components: "composed_of", roles: "opendistro_security_roles"} {
		named, _ := body[key].([]any)
		for _, other := range named {
			if e.objects[needed][other.(string)] == nil {
				return http.StatusBadRequest, fmt.Sprintf("[%s] does not exist", other)
			}
		}
	}
	return 0, ""
}

func (e *fakeEngine) store(kind, name string, body map[string]any) {
	switch kind {
	case users:
		e.hashes[name], body["hash"] = body["hash"].(string), ""
		maps.Copy(body, map[string]any{"backend_roles": []any{}, "attributes": map[string]any{}})
		fallthrough
	case roles, mappings:
		maps.Copy(body, map[string]any{"reserved": false, "hidden": false})
	case policies:
		maps.Copy(body["policy"].(map[string]any), map[string]any{
			"policy_id": name, "last_updated_time": len(e.writes) + e.refusals, "schema_version": 21, "error_notification": nil,
		})
	case components:
		body["added_by_a_later_version"] = "which no table of defaults knows"
	}
	e.objects[kind][name] = body
}

func (e *fakeEngine) newWrites() (writes []string) {
	writes, e.writes = e.writes, nil
	return writes
}
