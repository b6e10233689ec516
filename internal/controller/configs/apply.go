package configs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// strangersRest is long, since a wrong password counts towards locking somebody else's user out.
const strangersRest = 10 * time.Minute

// write is an object that has to be sent.
type write struct {
	*item
	// before is nil if the engine lacks the object.
	before *stored
	// drifted means that it was as declared, until somebody changed it in the engine.
	drifted bool
}

// applyKind fails only if the record cannot be saved.
func (p *pass) applyKind(ctx context.Context, kind searchconfig.Kind) error {
	var writes []write
	for _, i := range p.items {
		if i.Kind != kind || i.problem != nil || p.resting(i) {
			continue
		}
		live, err := p.engine.list(ctx, kind)
		if err != nil {
			i.problem = problemOf(kind, err)
		} else if next, needed := p.compare(ctx, i, live[i.Name]); needed && p.mayWrite(ctx, i) {
			writes = append(writes, next)
		}
	}
	if len(writes) == 0 {
		return nil
	}
	// The record comes first, so that no crash can make ours look like somebody else's.
	if err := p.save(ctx); err != nil {
		return err
	}
	writes = slices.DeleteFunc(writes, func(w write) bool { return !p.send(ctx, w) })
	p.readBack(ctx, kind, writes)
	return nil
}

// compare takes over an object that equals its declaration, and leaves any other that is not ours alone.
func (p *pass) compare(ctx context.Context, i *item, live *stored) (next write, needed bool) {
	kept, ours := p.record.entries[i.ID]
	if ours {
		kept.Config, kept.Secret = i.config.Name, i.secret
		p.record.entries[i.ID] = kept
	}
	applied := ours && kept.Sent == i.sent()
	if live == nil {
		return write{item: i, drifted: applied}, true
	}
	same := applied && kept.Seen == digest(live.body) || equal(i.Kind, i.Body, live.body)
	drifted := applied && !same
	if same && i.Kind == searchconfig.User {
		// The engine shows no password, so it is tried.
		known := p.memory.passwords[i.ID] == digest(i.password)
		if same = p.logsIn(ctx, i); i.problem != nil {
			return write{}, false
		}
		if drifted = known; !same && !ours {
			p.fail(i, notOurs(i), strangersRest)
			return write{}, false
		}
	}
	switch {
	case same:
		p.note(i, live)
	case !ours:
		i.problem = notOurs(i)
	}
	return write{item: i, before: live, drifted: drifted}, ours && !same
}

func notOurs(i *item) *step.Wait {
	return step.Stalled(reasonNotOurs, "the engine has a different %s, which no SearchConfig has made; choose another "+
		"name, delete it in the engine, or declare it as it is, which takes it over", i.ID)
}

// logsIn gives the item a problem if it cannot tell.
func (p *pass) logsIn(ctx context.Context, i *item) bool {
	if p.outOfTime() {
		i.problem = step.Waiting(reasonPending, "its turn is yet to come")
		return false
	}
	accepted, err := p.engine.logIn(ctx, i.Name, i.password)
	if err != nil {
		p.fail(i, step.Waiting(executor.ReasonRetrying, "its password cannot be tried: %s", executor.WithoutAddresses(err)),
			retryAfter)
	} else if accepted {
		p.memory.passwords[i.ID] = digest(i.password)
	}
	return accepted
}

// note records that the engine has the object as it is declared.
func (p *pass) note(i *item, live *stored) {
	if p.hasRoom(i) {
		p.record.entries[i.ID] = entry{Config: i.config.Name, Secret: i.secret, Sent: i.sent(), Seen: digest(live.body)}
		delete(p.memory.failures, i.ID)
	}
}

func (p *pass) hasRoom(i *item) bool {
	if _, ours := p.record.entries[i.ID]; !ours && len(p.record.entries) >= maxOwned {
		i.problem = step.Stalled(reasonTooMany, "the cluster's SearchConfigs already have %d objects; remove some", maxOwned)
	}
	return i.problem == nil
}

// mayWrite holds an object back while one that it needs is declared and missing. Otherwise it claims the name.
func (p *pass) mayWrite(ctx context.Context, i *item) bool {
	for _, needed := range i.Needs() {
		if other := p.claimed[needed]; other != nil && other.problem != nil && !p.engine.has(ctx, needed) {
			i.problem = step.Queued(reasonDependency, "it waits for the %s of SearchConfig %s", needed, other.config.Name)
			return false
		}
	}
	if !p.hasRoom(i) {
		return false
	}
	// What was refused will likely be refused again, which must not cost two writes of the record each time.
	last := p.memory.failures[i.ID]
	if _, ours := p.record.entries[i.ID]; !ours && last.attempt != i.attempt() {
		p.record.entries[i.ID] = entry{Config: i.config.Name, Secret: i.secret}
	}
	return true
}

func (p *pass) send(ctx context.Context, w write) bool {
	if p.outOfTime() {
		w.problem = step.Waiting(reasonPending, "its turn is yet to come")
		return false
	}
	err := p.engine.put(ctx, w.item, w.before)
	if w.before != nil {
		p.outdateLogins(w.ID, err)
	}
	if err == nil {
		kept := p.record.entries[w.ID]
		kept.Config, kept.Secret = w.config.Name, w.secret
		p.record.entries[w.ID] = kept
		return true
	}
	p.fail(w.item, problemOf(w.Kind, err), retryAfter)
	// Any other failure may have been carried out.
	if w.problem.Stalled && w.before == nil {
		delete(p.record.entries, w.ID)
	}
	return false
}

// readBack records what the engine has made of the bodies, so that its defaults never pass for drift.
func (p *pass) readBack(ctx context.Context, kind searchconfig.Kind, writes []write) {
	if len(writes) == 0 {
		return
	}
	live, err := p.engine.listAgain(ctx, kind)
	applied, reverted := map[*v1.SearchConfig][]string{}, map[*v1.SearchConfig][]string{}
	for _, w := range writes {
		now := live[w.Name]
		switch {
		case err != nil:
			w.problem = problemOf(kind, err)
		case now == nil:
			p.fail(w.item, step.Waiting(executor.ReasonRetrying, "the engine has taken it, but does not list it"), retryAfter)
		case !w.drifted:
			applied[w.config] = append(applied[w.config], w.String())
		// If the write has changed nothing, the difference was the engine's own, as after an upgrade.
		case w.before == nil || kind == searchconfig.User || digest(w.before.body) != digest(now.body):
			reverted[w.config] = append(reverted[w.config], w.String())
		}
		if w.problem == nil {
			p.note(w.item, now)
			p.checkLogin(ctx, w.item)
		}
	}
	for config, objects := range applied {
		p.Event(ctx, config, corev1.EventTypeNormal, "Applied", "Applied %s", list.Abridge(objects, maxNamed))
	}
	for config, objects := range reverted {
		p.Event(ctx, config, corev1.EventTypeWarning, "DriftReverted",
			"Put back what was changed or deleted in the engine: %s; make changes in the SearchConfig",
			list.Abridge(objects, maxNamed))
	}
}

// checkLogin finds a user who would be written again in every pass.
func (p *pass) checkLogin(ctx context.Context, i *item) {
	if i.Kind == searchconfig.User && !p.logsIn(ctx, i) && i.problem == nil {
		p.fail(i, step.Stalled(reasonRefused, "the engine has stored the %s, but refuses its login; check that its own "+
			"users may still log in with a password", i.ID), strangersRest)
	}
}

// problemOf needs a person if the engine has found fault with the request.
func problemOf(kind searchconfig.Kind, err error) *step.Wait {
	refused, isRefusal := errors.AsType[*searchapi.Refusal](err)
	passing := []int{http.StatusUnauthorized, http.StatusConflict, http.StatusTooManyRequests}
	switch {
	case !isRefusal || slices.Contains(passing, refused.Status) || refused.Status > http.StatusInternalServerError:
		return step.Waiting(executor.ReasonRetrying, "%s", executor.WithoutAddresses(err))
	case refused.Status == http.StatusInternalServerError:
		// Some faults of a body come back as that, and so does a write whose outcome is not known.
		return step.Waiting(executor.ReasonRetrying, "the engine fails on it: %v", refused)
	case refused.Type == "" && refused.Reason == "":
		return step.Stalled(reasonRefused, "the engine answers %v, so it may have no API for a %s; check that its image "+
			"has the plugin", refused, kind)
	}
	return step.Stalled(reasonRefused, "the engine refuses it: %.80s: %.600s", refused.Type, refused.Reason)
}
