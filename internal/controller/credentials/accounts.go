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

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	adminName = "admin"
	rolesKey  = "roles"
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

	if security.FileRealm {
		password := orGenerated(stored[controllerPasswordKey])
		p.authority[controllerPasswordKey] = password
		controller := user{Name: engine.ControllerSubject, Roles: []string{security.Superuser}}
		now.Users[""] = controller.withPassword(password, last.Users[""])
	}
	adminData := p.takeAdmin(&now, last)
	p.takeExporter(&now, last)
	for _, from := range p.Spec.Security.Users {
		if string(from.SecretName) != names.AdminSecret(p.Cluster.Name) {
			p.takeUser(&now, last, "spec.security.users", from.SecretName, p.Named)
		}
	}
	for _, from := range p.Spec.Security.Roles {
		p.takeRoles(&now, last, from.SecretName)
	}

	data, err := json.Marshal(now)
	utilruntime.Must(err) // it came from JSON
	p.authority[accountsKey] = data
	if security.FileRealm {
		p.writeRealm(now)
	} else {
		p.changeIndex(now)
	}
	return adminData
}

// takeAdmin returns the data that the admin's Secret is to hold, or nil if that Secret is somebody else's.
func (p *preparer) takeAdmin(now *ledger, last ledger) map[string][]byte {
	name := names.AdminSecret(p.Cluster.Name)
	stored, theirs := p.stored(name), p.Secret(name) == nil && p.Named[name] != nil
	if theirs {
		stored = p.Named[name].Data
	}
	admin := &corev1.Secret{Data: map[string][]byte{}}
	maps.Copy(admin.Data, stored)
	if len(admin.Data[corev1.BasicAuthUsernameKey]) == 0 {
		admin.Data[corev1.BasicAuthUsernameKey] = []byte(adminName)
	}
	_, known := last.Users[name]
	switch {
	// One with a password may be immutable, so its data stays as it is even if it is ours.
	case len(stored[corev1.BasicAuthPasswordKey]) > 0:
	case !theirs:
		admin.Data[corev1.BasicAuthPasswordKey] = orGenerated(nil)
		stored = admin.Data
	case !known:
		p.wait(reasonNameTaken, true, "the Secret %s is not this cluster's and has no key password, so there is no admin; "+
			"add that key, delete the Secret, or give the cluster another name", name)
		return nil
	}
	superuser := p.Release.Security().Superuser
	p.takeUser(now, last, "the admin", v1.SecretName(name), map[string]*corev1.Secret{name: admin}, superuser)
	if theirs {
		return nil
	}
	return stored
}

func orGenerated(password []byte) []byte {
	if len(password) == 0 {
		return []byte(rand.Text())
	}
	return password
}

func (p *preparer) takeUser(
	now *ledger, last ledger, field string, name v1.SecretName, named map[string]*corev1.Secret, roles ...string,
) {
	earlier, known := last.Users[string(name)]
	secret, err := source(named, name)
	var read user
	if err == nil {
		if read, err = p.readUser(secret, roles, now); err != nil {
			err = fmt.Errorf("the Secret %s %w", name, err)
		}
	}
	if err == nil {
		now.Users[string(name)] = read.withPassword(secret.Data[corev1.BasicAuthPasswordKey], earlier)
		return
	}
	known = known && !now.hasUser(earlier.Name)
	if p.unusable(fmt.Errorf("%s: %w", field, err), known); known {
		now.Users[string(name)] = earlier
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
