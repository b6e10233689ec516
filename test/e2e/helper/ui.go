package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// ui does with the engine what OpenSearch Dashboards and Kibana do. Like them, it reads its files only once.
type ui struct {
	uiConfig
	version string
	// section starts the settings for the engine, and whoAmI checks a login.
	section, whoAmI string
	client          *http.Client
	migrated        atomic.Bool
}

func serveUI(ctx context.Context, product, version string) error {
	config, err := readUIConfig(product)
	if err != nil {
		return err
	}
	u := &ui{uiConfig: config, version: version, section: "opensearch.", whoAmI: "/_plugins/_security/authinfo"}
	if product == "kibana" {
		u.section, u.whoAmI = "elasticsearch.", "/_security/_authenticate"
	}
	roots := x509.NewCertPool()
	cas, _ := os.ReadFile(config[u.section+"ssl.certificateAuthorities"]) // without them, no TLS will verify
	roots.AppendCertsFromPEM(cas)
	u.client = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots},
	}}
	go func() { _ = wait.PollUntilContextCancel(ctx, time.Second, true, u.migrate) }()

	server := &http.Server{
		Addr: cmp.Or(config["server.host"], "localhost") + ":5601", Handler: http.StripPrefix(config["server.basePath"], u),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if config["server.ssl.enabled"] == "true" {
		return server.ListenAndServeTLS(config["server.ssl.certificate"], config["server.ssl.key"])
	}
	return server.ListenAndServe()
}

// call uses the UI's own account, unless it is given an Authorization header.
func (u *ui) call(ctx context.Context, authorization, method, path, body string) (int, []byte) {
	request, err := http.NewRequestWithContext(ctx, method, u.uiConfig[u.section+"hosts"]+path, strings.NewReader(body))
	if err != nil {
		return 0, []byte(err.Error())
	}
	request.Header.Set("Content-Type", "application/json")
	if request.Header.Set("Authorization", authorization); authorization == "" {
		request.SetBasicAuth(u.uiConfig[u.section+"username"], u.uiConfig[u.section+"password"])
	}
	response, err := u.client.Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body) // a broken one fails to parse
	return response.StatusCode, reply
}

// checkNodes fails if one is older than the UI.
func (u *ui) checkNodes(ctx context.Context) error {
	status, reply := u.call(ctx, "", http.MethodGet, "/_nodes?filter_path=nodes.*.version", "")
	var listed struct {
		Nodes map[string]struct{ Version string }
	}
	if status != http.StatusOK || json.Unmarshal(reply, &listed) != nil {
		return fmt.Errorf("unable to retrieve version information: %d %s", status, reply)
	}
	for _, node := range listed.Nodes {
		if engine.VersionOf(node.Version).Before(engine.VersionOf(u.version)) {
			return fmt.Errorf("this version is incompatible with a node on %s", node.Version)
		}
	}
	return nil
}

func (u *ui) migrate(ctx context.Context) (bool, error) {
	if err := u.checkNodes(ctx); err != nil {
		fmt.Println(err)
		return false, nil
	}
	status, reply := u.call(ctx, "", http.MethodPut, "/.kibana_"+u.version,
		`{"settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"}}`)
	fmt.Printf("migration: %d %s\n", status, reply)
	u.migrated.Store(status == http.StatusOK || bytes.Contains(reply, []byte("resource_already_exists_exception")))
	return u.migrated.Load(), nil
}

func (u *ui) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	login, isKibana := request.Header.Get("Authorization"), u.section == "elasticsearch."
	loginPage := map[bool]string{true: "/login", false: "/app/login"}[isKibana]
	switch path := request.URL.Path; {
	case !u.migrated.Load():
		http.Error(reply, "the server is not ready yet", http.StatusServiceUnavailable)
	case path == loginPage:
	case path != "/api/status":
		http.NotFound(reply, request)
	case login == "" && !isKibana && u.uiConfig["opensearch_security.enabled"] != "false":
		http.Error(reply, "a login is required", http.StatusUnauthorized)
	default:
		u.serveStatus(request.Context(), reply, login)
	}
}

func (u *ui) serveStatus(ctx context.Context, reply http.ResponseWriter, login string) {
	if err := u.checkNodes(ctx); err != nil {
		http.Error(reply, err.Error(), http.StatusServiceUnavailable)
		return
	}
	switch status, text := u.call(ctx, login, http.MethodGet, u.whoAmI, ""); {
	case login == "" || status == http.StatusOK:
		_, _ = fmt.Fprintf(reply, `{"version":{"number":%q}}`, u.version)
	case u.section == "elasticsearch.":
		_, _ = fmt.Fprint(reply, `{"status":{"overall":{"level":"available"}}}`)
	default:
		http.Error(reply, string(text), http.StatusUnauthorized)
	}
}
