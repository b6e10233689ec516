// Package searchapi is a small REST client for Elasticsearch and OpenSearch.
package searchapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	requestTimeout = 10 * time.Second
	// masterTimeout is how long the engine waits for a master; its own default is 30 s.
	masterTimeout = "2s"
	maxErrorBytes = 64 << 10
)

// ErrNoMaster means that the node answered, and knows of no elected master.
var ErrNoMaster = errors.New("no master is elected")

// Client talks to one node.
type Client struct {
	http    *http.Client
	base    string
	release engine.Release
	// quarantine and login may be nil.
	quarantine *Quarantine
	login      *url.Userinfo
	// timeout is requestTimeout if it is 0.
	timeout time.Duration
}

// New makes a client for the node at base, such as http://10.0.0.7:9200, which runs release.
func New(transport http.RoundTripper, base string, release engine.Release) *Client {
	return &Client{base: base, release: release, http: &http.Client{
		Transport: transport,
		// An engine never redirects, and a pod must not be able to aim the controller elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// As returns a client that logs in with a password.
func (c *Client) As(user, password string) *Client {
	as := *c
	as.login, as.quarantine = url.UserPassword(user, password), nil
	return &as
}

// Within returns a client whose calls may each take that long, for those that ask every shard.
func (c *Client) Within(timeout time.Duration) *Client {
	patient := *c
	patient.timeout = timeout
	return &patient
}

// viaMaster is the query of a call that the elected master answers.
func (c *Client) viaMaster(pairs ...string) url.Values {
	query := url.Values{c.release.MasterWord() + "_timeout": {masterTimeout}}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return query
}

// forSettings is the query of a call that reads settings.
func (c *Client) forSettings(pairs ...string) url.Values {
	query := c.viaMaster(append(pairs, "flat_settings", "true")...)
	if !c.release.Has(engine.SettingsTimeout) {
		query.Del(c.release.MasterWord() + "_timeout")
	}
	return query
}

// Call makes a request that has no method of its own. It sends body as JSON and decodes the reply into result. Either
// may be nil. The caller escapes what is not its own in path.
func (c *Client) Call(ctx context.Context, method, path string, query url.Values, body, result any) error {
	err := c.call(ctx, method, path, query, body, result)
	aboutAccounts := strings.HasPrefix(path, accountsPath) || strings.HasPrefix(path, "/_security/")
	if refused, ok := accountRefusal(err); ok && aboutAccounts {
		return fmt.Errorf("%s %s: %w", method, path, refused)
	}
	return err
}

// call sends body as JSON and decodes the reply into result. Either may be nil.
func (c *Client) call(ctx context.Context, method, path string, query url.Values, body, result any) error {
	send := func(ctx context.Context, result any) error {
		err := c.exchange(ctx, method, path+"?"+query.Encode(), body, result)
		if err == nil {
			return nil
		}
		// The query and the address are noise, and would change a status that says the same.
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	if c.quarantine != nil && subjectToQuarantine(method, path) {
		return c.quarantine.read(ctx, c.base+path, result, send)
	}
	return send(ctx, result)
}

func (c *Client) exchange(ctx context.Context, method, target string, body, result any) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.timeout, requestTimeout))
	defer cancel()
	var payload io.Reader
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return err
		}
		payload = bytes.NewReader(data)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+target, payload)
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if password, given := c.login.Password(); given {
		request.SetBasicAuth(c.login.Username(), password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		return refusal(response)
	}
	if result == nil {
		return discardReply(response.Body)
	}
	return decodeReply(ctx, response.Body, result)
}

// Refusal is a reply other than success. Type is empty if the reply gave none.
type Refusal struct {
	Status       int
	Type, Reason string
}

func (r *Refusal) Error() string {
	if r.Type == "" {
		return fmt.Sprintf("HTTP %d", r.Status)
	}
	return fmt.Sprintf("HTTP %d, %.80s: %.300s", r.Status, r.Type, r.Reason)
}

type failure struct {
	Type, Reason string
	CausedBy     *failure `json:"caused_by"`
}

func refusal(response *http.Response) error {
	var reply struct{ Error failure }
	// A proxy's reply is not JSON, and then the status code is all there is to say.
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	_ = json.Unmarshal(data, &reply)
	switch reply.Error.Type {
	case "master_not_discovered_exception", "cluster_manager_not_discovered_exception":
		return ErrNoMaster
	}
	refused := &Refusal{
		Status: response.StatusCode, Type: reply.Error.Type, Reason: cmp.Or(reply.Error.Reason, pluginReason(data)),
	}
	for cause := reply.Error.CausedBy; cause != nil; cause = cause.CausedBy {
		refused.Reason = fmt.Sprintf("%.150s: %s", reply.Error.Reason, cause.Reason)
	}
	return refused
}
