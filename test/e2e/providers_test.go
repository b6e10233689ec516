//go:build e2e && long

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

const bindPassword = "the searcher's password"

// providers is Keycloak and slapd, as processes beside the test, at the control plane's address.
type providers struct {
	t    testing.TB
	host string
	// home has their certificate, and ca is what that verifies against.
	home, ca string
}

func controlPlaneAddress(t testing.TB) string {
	return kubectl(t, "get", "nodes", "-l", "node-role.kubernetes.io/control-plane",
		"-o", `jsonpath={.items[0].status.addresses[?(@.type=="InternalIP")].address}`)
}

func newProviders(t testing.TB) providers {
	host := controlPlaneAddress(t)
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	require.NoError(t, err)
	p := providers{t: t, host: host, home: t.TempDir(), ca: string(chain)}
	p.write("tls.crt", p.ca)
	p.write("tls.key", string(key))
	return p
}

func (p providers) write(name, content string) string {
	file := filepath.Join(p.home, name)
	require.NoError(p.t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600)))
	return file
}

func (p providers) run(command ...string) {
	output, err := exec.CommandContext(p.t.Context(), command[0], command[1:]...).CombinedOutput()
	require.NoError(p.t, err, string(output))
}

func (p providers) address() address { return address{p.host, freeAddress(p.t).port} }

// startSlapd has the users reader, who is one of the readers, and guest. It ends with t.
func (p providers) startSlapd(t testing.TB) *v1.LDAP {
	root, at := filepath.Dir(repo.Tool(t, "slapd", ""))+"/root", p.address()
	libraries, err := filepath.Glob(root + "/usr/lib/*-linux-gnu")
	require.NoError(t, err)
	slapd := []string{"env", "LD_LIBRARY_PATH=" + strings.Join(libraries, ":"), root + "/usr/sbin/slapd"}
	config := p.write("slapd.conf", fmt.Sprintf(`include %[1]s/etc/ldap/schema/core.schema
include %[1]s/etc/ldap/schema/cosine.schema
TLSCertificateFile %[2]s/tls.crt
TLSCertificateKeyFile %[2]s/tls.key
database ldif
directory %[3]s
suffix dc=example,dc=com
rootdn cn=searcher,dc=example,dc=com
rootpw %[4]q
access to * by anonymous auth
`, root, p.home, t.TempDir(), bindPassword))
	p.run(append(slapd, "-T", "add", "-f", config, "-l", repo.Path("test", "e2e", "testdata", "directory.ldif"))...)
	server := "ldaps://" + at.String()
	startProcess(t, "slapd", p.home, nil, append(slapd, "-d", "stats", "-f", config, "-h", server))
	awaitListener(t, "slapd listens", at)
	return &v1.LDAP{
		URLs: []string{server}, CABundle: p.ca, UserBase: "dc=example,dc=com", GroupBase: "dc=example,dc=com",
		BindDN: "cn=searcher,dc=example,dc=com", BindPassword: &v1.SecretKey{SecretName: "providers", Key: "bind"},
	}
}

// startKeycloak has the same users in the realms staff and strangers, and the clients logs and other. It ends with t.
func (p providers) startKeycloak(t testing.TB) *v1.OIDC {
	prefix, at := filepath.Dir(repo.Tool(t, "keycloak", "")), p.address()
	p.run("cp", "-R", prefix+"/libexec/keycloak-quarkus-dist", p.home+"/keycloak") // it rebuilds itself in place
	realm, err := os.ReadFile(repo.Path("test", "e2e", "testdata", "realm.json"))
	require.NoError(t, err)
	for _, name := range []string{"staff", "strangers"} {
		p.write("keycloak/data/import/"+name+"-realm.json", strings.Replace(string(realm), "staff", name, 1))
	}
	environment := []string{"PATH=" + prefix + "/bin:/usr/bin:/bin", "JAVA_OPTS_APPEND=-XX:TieredStopAtLevel=1 -Xmx768m"}
	startProcess(t, "keycloak", p.home, environment, []string{
		"bash", p.home + "/keycloak/bin/kc.sh", "start-dev", "--import-realm", "--http-host=" + at.host, "--http-port=0",
		"--https-port=" + at.port, "--https-certificate-file=" + p.home + "/tls.crt",
		"--https-certificate-key-file=" + p.home + "/tls.key",
	})
	issuer := "https://" + at.String() + "/realms/staff"
	eventually(t, "Keycloak issues tokens", func(t *assert.CollectT) { p.token(t, issuer, "logs", "visitor") })
	return &v1.OIDC{
		Issuer: issuer, ClientID: "logs", CABundle: p.ca, ClientSecret: &v1.SecretKey{SecretName: "providers", Key: "client"},
	}
}

// token is the ID token that a UI would pass on, as a login.
func (p providers) token(t require.TestingT, issuer, clientID, user string) string {
	form := url.Values{
		"grant_type": {"password"}, "scope": {"openid"}, "client_id": {clientID}, "client_secret": {"the client's secret"},
		"username": {user}, "password": {user + "'s password"},
	}
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodPost, issuer+"/protocol/openid-connect/token",
		strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	roots, err := cert.NewPoolFromBytes([]byte(p.ca))
	require.NoError(t, err)
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}).RoundTrip(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var reply map[string]any
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Contains(t, reply, "id_token")
	return fmt.Sprint("Bearer ", reply["id_token"])
}
