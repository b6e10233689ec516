package credentials

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// writeRealm puts the accounts into files that the nodes watch.
func (p *preparer) writeRealm(now ledger) {
	var users, userRoles, roles []byte
	members := map[string][]string{}
	for _, secret := range now.secretsByUser() {
		user := now.Users[secret]
		users = fmt.Appendf(users, "%s:%s\n", user.Name, user.Hash)
		for _, role := range user.Roles {
			members[role] = append(members[role], user.Name)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(members)) {
		userRoles = fmt.Appendf(userRoles, "%s:%s\n", role, strings.Join(members[role], ","))
	}
	// The engine splits this file at each line that is not indented, and JSON on one line is YAML.
	for _, role := range now.roleAccounts(p.Spec) {
		definition, err := json.Marshal(role.Definition)
		utilruntime.Must(err) // it came from JSON
		roles = fmt.Appendf(roles, "%q: %s\n", role.Name, definition)
	}
	p.reportAccountFailure()
	p.node[engine.UsersFile], p.node[engine.UserRolesFile] = users, userRoles
	p.node[engine.RolesFile] = append([]byte("# Written by Shardwarden.\n"), roles...)
}

// indexAccounts has the roles first, since a user cannot be given one that does not exist.
func (l *ledger) indexAccounts(spec *v1.SearchClusterSpec) []engine.AccountChange {
	accounts := l.roleAccounts(spec)
	for _, secret := range l.secretsByUser() {
		user := l.Users[secret]
		if strings.HasPrefix(secret, "/") {
			secret = "" // the operator's own
		}
		accounts = append(accounts,
			account(engine.UserAccount, user.Name, secret, engine.UserDefinition(user.Hash, user.Roles)))
	}
	return accounts
}

// changeIndex brings our accounts in the security index up to date, with those of single sign-on. It deletes none that
// it did not make.
func (p *preparer) changeIndex(desired []engine.AccountChange, now ledger) {
	signOn, unreadable := p.signOnAccounts(now)
	if desired = append(desired, signOn...); len(desired) == 0 && p.authority[signOnKey] == nil {
		return
	}
	if p.Accounts == nil {
		p.wait(reasonAccountsPending, false,
			"the security index cannot be read yet; it needs a data node, and an active copy of its shard")
		return
	}
	var changes []engine.AccountChange
	surplus := maps.Clone(p.Accounts)
	for _, id := range unreadable {
		delete(surplus, id)
	}
	for _, change := range desired {
		delete(surplus, change.AccountID)
		grants, compared := p.Grants[change.AccountID]
		altered := compared && grants != change.Kind.Grants(change.Definition)
		if altered || p.Accounts[change.AccountID] != change.Mark {
			changes = append(changes, change)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(surplus), func(a, b engine.AccountID) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	}) {
		changes = append(changes, engine.AccountChange{AccountID: id})
	}
	for _, change := range p.withoutLockout(changes) {
		p.changeAccount(change)
	}
}

func (p *preparer) changeAccount(change engine.AccountChange) {
	p.accountChanges = append(p.accountChanges, step.AccountChange(change))
	p.reportAccountFailure()
	p.wait(reasonAccountsPending, false, "users and roles are being stored in the security index")
}

func (p *preparer) reportAccountFailure() {
	if failure := p.AccountFailure; failure != nil {
		p.wait(failure.Reason, failure.Stalled, "%s", failure.Message)
	}
}

// account marks a definition with its digest. A password's salted hash gives that nothing to guess from.
func account(kind engine.AccountKind, name, secret string, definition map[string]any) engine.AccountChange {
	text, err := json.Marshal(definition)
	utilruntime.Must(err) // it came from JSON
	return engine.AccountChange{
		AccountID: engine.AccountID{Kind: kind, Name: name}, Secret: secret,
		Definition: definition, Mark: digest(string(text))[:16],
	}
}
