package credentials

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// UsesSignOn reports whether the engine has, or is to get, a domain or a mapping of ours.
func (i Input) UsesSignOn() bool {
	authority := cmp.Or(i.Secret(names.AuthoritySecret(i.Cluster.Name)), &corev1.Secret{})
	return authority.Data[signOnKey] != nil || len(i.Release.SignOn(i.Spec).Accounts) > 0
}

// signOnAccounts lists the domains and mappings. unreadable is those whose Secret cannot be used: they stay as they
// are.
func (p *preparer) signOnAccounts(now ledger) (accounts []engine.AccountChange, unreadable []engine.AccountID) {
	ownUsers := sets.New(engine.ControllerSubject)
	for _, user := range now.Users {
		ownUsers.Insert(user.Name)
	}
	declared := p.Release.SignOn(p.Spec, sets.List(ownUsers)...).Accounts
	leftOver := p.Accounts == nil || slices.ContainsFunc(slices.Collect(maps.Keys(p.Accounts)),
		func(id engine.AccountID) bool {
			return id.Kind != engine.UserAccount && id.Kind != engine.RoleAccount
		})
	if len(declared) > 0 || p.UsesSignOn() && leftOver {
		p.authority[signOnKey] = []byte("in use")
	}
	for _, one := range declared {
		if change, err := p.withSecrets(one); err == nil {
			accounts = append(accounts, change)
		} else {
			p.unusable(fmt.Errorf("spec.security: %w", err), p.Accounts[one.AccountID] != "")
			unreadable = append(unreadable, one.AccountID)
		}
	}
	return accounts, unreadable
}

// withSecrets marks a definition by the versions of its Secrets, since a digest of a password could be guessed from.
func (p *preparer) withSecrets(declared engine.SignOnAccount) (engine.AccountChange, error) {
	change := account(declared.Kind, declared.Name, "", declared.Definition)
	for _, from := range declared.Secrets {
		text, err := value(p.Named, from.SecretKey)
		if err != nil {
			return change, err
		}
		if bytes.Contains(text, []byte("${env")) || !utf8.Valid(text) {
			return change, fmt.Errorf("the key %s of Secret %s is not UTF-8, or has ${env in it, which the engine would "+
				"replace; choose another value", from.Key, from.SecretName)
		}
		secret := p.Named[string(from.SecretName)]
		declared.Config[from.Setting] = string(text)
		change.Mark = digest(change.Mark, from.Setting, from.Key, string(secret.UID), secret.ResourceVersion)[:16]
	}
	return change, nil
}

// withoutLockout has the domain of the engine's own users stored before any other, and deleted after the last. Without
// it, one that challenges would turn the admin away.
func (p *preparer) withoutLockout(changes []engine.AccountChange) []engine.AccountChange {
	other := func(id engine.AccountID) bool { return id.Kind == engine.LoginDomain && id != engine.OwnUsersDomain }
	i := slices.IndexFunc(changes, func(c engine.AccountChange) bool { return c.AccountID == engine.OwnUsersDomain })
	switch {
	case i < 0:
	case changes[i].Definition != nil:
		return slices.DeleteFunc(changes, func(c engine.AccountChange) bool { return other(c.AccountID) })
	case slices.ContainsFunc(slices.Collect(maps.Keys(p.Accounts)), other):
		return slices.Delete(changes, i, i+1)
	}
	return changes
}
