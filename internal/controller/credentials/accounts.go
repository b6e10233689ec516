package credentials

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	rolesKey = "roles"
	// maxPassword is all that bcrypt reads.
	maxPassword = 72
)

// accountName is what both engines accept, and what is plain text in their files and URLs.
var accountName = regexp.MustCompile(`^[A-Za-z0-9_][-A-Za-z0-9_.@]{0,127}$`)

// ledger is what each Secret last held that could be used, so that a slip locks nobody out.
type ledger struct {
	Users map[string]user    `json:"users"`
	Roles map[string]roleSet `json:"roles,omitempty"`
}

type user struct {
	Name  string   `json:"name"`
	Roles []string `json:"roles,omitempty"`
	Hash  string   `json:"hash"`
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// ensureAccounts works out the users and roles, and returns the data of the admin's Secret if that is ours.
func (p *preparer) ensureAccounts() map[string][]byte {
	stored, security := p.stored(names.AuthoritySecret(p.Cluster.Name)), p.Release.Security()
	var last ledger
	_ = json.Unmarshal(stored[accountsKey], &last) // what is lost is made again
	now := ledger{Users: map[string]user{}, Roles: map[string]roleSet{}}

	// Without TLS on port 9200, the controller cannot show its certificate.
	plain := func(pod *corev1.Pod) bool { return !podtemplate.ServesTLS(pod) }
	if security.FileRealm || p.Spec.Security.PlainHTTP() || slices.ContainsFunc(p.runningPods(), plain) {
		password := orGenerated(stored[controllerPasswordKey])
		p.authority[controllerPasswordKey] = password
		controller := user{Name: engine.ControllerSubject, Roles: []string{security.Superuser}}
		now.Users[""] = controller.withPassword(password, last.Users[""])
		if !security.FileRealm {
			p.node[engine.AccountSeedFile] = p.Release.AccountSeed(now.Users[""].Hash)
		}
	}
	adminData := p.takeAdmin(&now, last)
	p.takeExporter(&now, last)
	for _, from := range p.Spec.Security.Users {
		if name := string(from.SecretName); name != names.AdminSecret(p.Cluster.Name) && name != p.adminSecretName() {
			secret, err := source(p.Named, from.SecretName)
			p.takeUser(&now, last, name, "spec.security.users", secret, err)
		}
	}
	p.takeDashboards(&now, last)
	for _, from := range p.Spec.Security.Roles {
		p.takeRoles(&now, last, from.SecretName)
	}

	data, err := json.Marshal(now)
	utilruntime.Must(err) // it came from JSON
	p.authority[accountsKey] = data
	if security.FileRealm {
		p.writeRealm(now)
		p.changeIndex(nil, now)
	} else {
		p.changeIndex(now.indexAccounts(p.Spec), now)
	}
	return adminData
}

func orGenerated(password []byte) []byte {
	if len(password) == 0 {
		return []byte(rand.Text())
	}
	return password
}

// takeUser enters the user of a Secret into the ledger, under key. err says why there is no Secret.
func (p *preparer) takeUser(
	now *ledger, last ledger, key, field string, secret *corev1.Secret, err error, roles ...string,
) {
	earlier, known := last.Users[key]
	var read user
	if err == nil {
		if read, err = p.readUser(secret, roles, now); err != nil {
			err = fmt.Errorf("the Secret %s %w", secret.Name, err)
		}
	}
	if err == nil {
		now.Users[key] = read.withPassword(secret.Data[corev1.BasicAuthPasswordKey], earlier)
		return
	}
	known = known && !now.hasUser(earlier.Name)
	if p.unusable(fmt.Errorf("%s: %w", field, err), known); known {
		now.Users[key] = earlier
	}
}

func (l *ledger) hasUser(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.Users)), func(other user) bool { return other.Name == name })
}

func (p *preparer) readUser(secret *corev1.Secret, roles []string, now *ledger) (user, error) {
	read, err := ReadLogin(secret, p.Release, roles, now.hasUser)
	return user{Name: read.Name, Roles: read.Roles}, err
}

// Login is a user as a Secret describes it.
type Login struct {
	Name, Password string
	Roles          []string
}

// ReadLogin takes the roles from the Secret, unless it is given some. An error goes on from "the Secret NAME".
func ReadLogin(secret *corev1.Secret, release engine.Release, roles []string, taken func(string) bool) (Login, error) {
	const spelling = "letters, digits and '-_.@'"
	password := secret.Data[corev1.BasicAuthPasswordKey]
	read := Login{strings.TrimSpace(string(secret.Data[corev1.BasicAuthUsernameKey])), string(password), roles}
	if roles == nil {
		read.Roles = strings.FieldsFunc(string(secret.Data[rolesKey]), func(r rune) bool { return r == ',' || r <= ' ' })
	}
	switch {
	case !accountName.MatchString(read.Name):
		return Login{}, errors.New("needs a username of at most 128 " + spelling)
	case read.Name == engine.ControllerSubject || release.BuiltInUser(read.Name) || taken(read.Name):
		return Login{}, errors.New("has a username that the engine, the operator or another Secret has taken; choose another")
	case len(password) == 0 || len(password) > maxPassword:
		return Login{}, fmt.Errorf("needs a password of 1 to %d bytes", maxPassword)
	case release.Security().ASCIIPasswords && slices.Max(password) > unicode.MaxASCII:
		return Login{}, fmt.Errorf("has a password that %s would never accept; use only ASCII characters", release)
	case slices.ContainsFunc(read.Roles, func(role string) bool { return !accountName.MatchString(role) }):
		return Login{}, errors.New("has roles that are not names of " + spelling + " with commas between them")
	}
	return read, nil
}

// OwnAccounts lists the users and roles that the SearchCluster declares, and those that the operator makes for it.
func OwnAccounts(authority *corev1.Secret) (users, roles sets.Set[string]) {
	users, roles = sets.New(names.ExporterAccount), sets.New(names.ExporterAccount)
	var stored ledger
	_ = json.Unmarshal(authority.Data[accountsKey], &stored) // what is lost is made again
	for _, user := range stored.Users {
		users.Insert(user.Name)
	}
	for _, set := range stored.Roles {
		roles = roles.Union(sets.KeySet(set))
	}
	return users, roles
}

// secretsByUser lists the keys of Users in the order of the users' names.
func (l *ledger) secretsByUser() []string {
	return slices.SortedFunc(maps.Keys(l.Users), func(a, b string) int {
		return cmp.Compare(l.Users[a].Name, l.Users[b].Name)
	})
}
