package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/controller/logincache"
	"github.com/shardwarden/shardwarden/internal/controller/signon"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const (
	reasonAccountRefused = "AccountRefused"
	eventAccountReverted = "AccountReverted"
)

// accountReader is an Engine that also tells what the accounts allow.
type accountReader interface {
	StoredAccounts(ctx context.Context) (map[engine.AccountID]engine.StoredAccount, error)
}

var _ accountReader = (*searchapi.Client)(nil)

// readAccounts reads only the kinds that the cluster keeps in its security index.
func (p *pass) readAccounts(ctx context.Context) (stored map[engine.AccountID]engine.StoredAccount, err error) {
	if stored = map[engine.AccountID]engine.StoredAccount{}; !p.signOn.Release.Security().FileRealm {
		stored, err = p.readUsersAndRoles(ctx)
	}
	if err == nil && p.signOn.Call != nil {
		err = p.signOn.ReadInto(ctx, stored)
	}
	return stored, err
}

func (p *pass) readUsersAndRoles(ctx context.Context) (map[engine.AccountID]engine.StoredAccount, error) {
	if reader, ok := p.engine.(accountReader); ok {
		return reader.StoredAccounts(ctx)
	}
	marks, err := p.engine.Accounts(ctx)
	stored := make(map[engine.AccountID]engine.StoredAccount, len(marks))
	for id, mark := range marks {
		stored[id] = engine.StoredAccount{Mark: mark}
	}
	return stored, err
}

// observeAccounts leaves the input's accounts nil if the security index cannot be read.
func (p *pass) observeAccounts(ctx context.Context, input *credentials.Input) {
	known := &p.memory.security
	input.AccountFailure, p.memory.accountFailure = p.memory.accountFailure, nil
	if withSignOn := p.signOn.Call != nil; input.Now.After(known.storedUntil) || withSignOn != known.withSignOn {
		stored, err := p.readAccounts(ctx)
		if err != nil {
			log.FromContext(ctx).V(1).Info("No accounts", "error", err.Error())
			return
		}
		known.stored, known.storedUntil, known.withSignOn = stored, input.Now.Add(reuseFor), withSignOn
	}
	if known.placed == nil {
		known.placed, known.rewritten = map[engine.AccountID]string{}, map[engine.AccountID]engine.StoredAccount{}
	}
	input.Accounts, input.Grants = map[engine.AccountID]string{}, map[engine.AccountID]string{}
	input.Unmarked = sets.New[engine.AccountID]()
	for id, account := range known.stored {
		if account.Mark == "" {
			input.Unmarked.Insert(id)
			continue
		}
		input.Accounts[id], known.placed[id] = account.Mark, account.Mark
		if account.Grants != "" && account != known.rewritten[id] {
			input.Grants[id] = account.Grants
		}
	}
}

// changeAccount keeps a failure for the next status. It must hold up no restart, which may be its cure.
func (p *pass) changeAccount(ctx context.Context, change engine.AccountChange) {
	known := &p.memory.security
	if known.stored[change.AccountID].BuiltIn {
		p.noteAccountFailure(accountRefused(change, "it is built in, so it needs another name"))
		return
	}
	known.storedUntil = time.Time{}
	write := p.engine.ChangeAccount
	if signon.Handles(change.Kind) {
		write = p.signOn.Change
	}
	err := write(ctx, change)
	if _, existed := known.stored[change.AccountID]; existed && change.Kind == engine.UserAccount {
		known.usersChanged = known.usersChanged || logincache.Outdates(err)
	}
	switch {
	case err != nil:
		p.noteAccountFailure(accountFailure(change, err))
	case change.Definition == nil:
		delete(known.placed, change.AccountID)
		delete(known.rewritten, change.AccountID)
	default:
		p.announceRevert(ctx, change)
	}
}

// flushLogins follows up the changes that earlier passes have made to users.
func (p *pass) flushLogins(ctx context.Context, now time.Time) {
	known := &p.memory.security
	known.logins.RunIfDue(ctx, now, p.call)
	if known.usersChanged {
		known.usersChanged = false
		known.logins.Schedule(now)
	}
}

// announceRevert follows a write, and makes an event if that has undone somebody's change in the engine.
func (p *pass) announceRevert(ctx context.Context, change engine.AccountChange) {
	known := &p.memory.security
	before, existed := known.stored[change.AccountID]
	var how string
	switch {
	case !existed && known.placed[change.AccountID] == change.Mark:
		how = "deleted"
	case existed && before.Mark == "":
		how = "made or changed"
	case before.Mark != change.Mark:
		return
	default:
		// If the write has changed nothing, the difference is the engine's own, and writing again would never end.
		if now, err := p.readAccounts(ctx); err == nil && now[change.AccountID] == before {
			known.rewritten[change.AccountID] = before
			return
		}
		how = "changed"
	}
	note := fmt.Sprintf("The %s was %s in the engine, and is now as %s says; make changes there",
		accountName(change), how, accountSource(change))
	log.FromContext(ctx).Info(note, "reason", eventAccountReverted)
	p.event(nil, corev1.EventTypeWarning, eventAccountReverted, note)
}

func (p *pass) noteAccountFailure(wait *step.Wait) {
	if first := p.memory.accountFailure; first == nil || wait.Stalled && !first.Stalled {
		p.memory.accountFailure = wait
	}
}

func accountFailure(change engine.AccountChange, err error) *step.Wait {
	refused, ok := errors.AsType[*searchapi.Refusal](err)
	lasting := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}
	invalid := ok && slices.Contains(lasting, refused.Status)
	if !invalid || change.Definition == nil || refused.Type == "cluster_block_exception" {
		message := fmt.Sprintf("the %s cannot be written to the security index: %s",
			accountName(change), executor.WithoutAddresses(err))
		return &step.Wait{Reason: executor.ReasonRetrying, Message: message}
	}
	return accountRefused(change, cmp.Or(refused.Reason, refused.Error()))
}

// accountKinds has, for messages, what each kind is called and where it is declared.
var accountKinds = map[engine.AccountKind]struct{ noun, field string }{
	engine.UserAccount:  {"user", "spec.security.users"},
	engine.RoleAccount:  {"role", "spec.security.roles"},
	engine.LoginDomain:  {"authentication domain", "spec.security"},
	engine.GroupDomain:  {"authorization domain", "spec.security.ldap"},
	engine.GroupMapping: {"role mapping", "spec.security.groups"},
}

func accountRefused(change engine.AccountChange, reason string) *step.Wait {
	message := fmt.Sprintf("%s: the engine refuses the %s: %.300s; correct it in %s",
		accountKinds[change.Kind].field, accountName(change), reason, accountSource(change))
	return &step.Wait{Reason: reasonAccountRefused, Message: message, Stalled: true}
}

func accountName(change engine.AccountChange) string {
	name := accountKinds[change.Kind].noun + " " + change.Name
	if change.Secret == "" {
		return name
	}
	return name + " of Secret " + change.Secret
}

func accountSource(change engine.AccountChange) string {
	if change.Secret == "" {
		return "the spec"
	}
	return "the Secret"
}
