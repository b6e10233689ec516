package configs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/internal/step"
)

type id = searchconfig.ID

// item is one object of one SearchConfig.
type item struct {
	searchconfig.Object
	// config is nil for an object whose SearchConfig is gone.
	config *v1.SearchConfig
	// secret and password are a user's.
	secret, password string
	// problem is nil while all is well.
	problem *step.Wait
	// removed means that the object is no longer declared, and is only an item because it cannot be deleted.
	removed bool
}

// sent leaves the password out, since the record is no Secret.
func (i *item) sent() string { return digest(i.Body) }

// attempt tells one try to write the object from the next.
func (i *item) attempt() string { return digest([]any{i.Body, i.password, i.removed}) }

// declare turns the specs into items, and settles who has each name.
func (p *pass) declare(ctx context.Context) error {
	var wanted []string
	for i := range p.configs {
		for _, user := range p.configs[i].Spec.Users {
			wanted = append(wanted, string(user.SecretName))
		}
	}
	secrets, err := p.Secrets.Get(ctx, p.name, wanted)
	if err != nil {
		return err
	}
	p.reserveAccounts(ctx)
	for i := range p.configs {
		p.items = append(p.items, p.itemsOf(&p.configs[i], secrets)...)
	}
	p.settleClaims()
	return nil
}

func (p *pass) reserveAccounts(ctx context.Context) {
	p.reserved = sets.New[id]()
	if authority := p.Secret(ctx, p.cluster, names.AuthoritySecret(p.name.Name)); authority != nil {
		users, roles := credentials.OwnAccounts(authority)
		for kind, own := range map[searchconfig.Kind]sets.Set[string]{searchconfig.User: users, searchconfig.Role: roles} {
			for name := range own {
				p.reserved.Insert(id{Kind: kind, Name: name})
			}
		}
	}
}

// itemsOf runs the rules, since admission may have been bypassed, or may not have known the cluster.
func (p *pass) itemsOf(config *v1.SearchConfig, secrets map[string]*corev1.Secret) (items []*item) {
	running := *p.cluster.InForce
	running.Version = p.engine.Release.Version().String()
	for _, object := range searchconfig.Objects(&config.Spec, &running) {
		items = append(items, &item{Object: object, config: config})
	}
	for index, user := range config.Spec.Users {
		items = append(items, p.userItem(config, index, secrets[string(user.SecretName)]))
	}
	refusals, _ := searchconfig.Check(nil, config, searchconfig.Surroundings{Cluster: &running})
	faults := map[string]*step.Wait{}
	for _, refusal := range slices.Backward(refusals) {
		faults[refusal.Field] = step.Stalled(reason.InvalidSpec, "%s [%s]", refusal.Message, refusal.Rule)
	}
	for _, i := range items {
		i.problem = cmp.Or(faults["spec"], faults[i.Field], i.problem)
	}
	return items
}

func (p *pass) userItem(config *v1.SearchConfig, index int, secret *corev1.Secret) *item {
	user := &item{config: config, secret: string(config.Spec.Users[index].SecretName)}
	user.Kind, user.Field = searchconfig.User, searchconfig.UserField(index)
	var login credentials.Login
	err := errors.New("does not exist; create it in the cluster's namespace")
	if secret != nil {
		login, err = credentials.ReadLogin(secret, p.engine.Release, nil, func(string) bool { return false })
	}
	if err == nil {
		user.Name, user.password, user.Body = login.Name, login.Password, p.engine.userBody(login.Roles)
		return user
	}
	user.problem = step.Stalled(reasonSecretUnusable, "the Secret %s %v", user.secret, err)
	// A slip in a Secret locks nobody out.
	for object, kept := range p.record.entries {
		if kept.Config == config.Name && kept.Secret == user.secret {
			user.Name = max(user.Name, object.Name)
		}
	}
	return user
}

// settleClaims gives a name to the SearchConfig that has it on record, or else to the oldest that declares it.
func (p *pass) settleClaims() {
	p.claimed = map[id]*item{}
	for _, onRecord := range []bool{true, false} {
		for _, i := range p.items {
			if i.Name == "" || (p.record.entries[i.ID].Config == i.config.Name) != onRecord {
				continue
			}
			switch owner := p.claimed[i.ID]; {
			case p.reserved.Has(i.ID):
				i.problem = step.Stalled(executor.ReasonNameTaken, "the %s is the SearchCluster's own; choose another name", i.ID)
			case owner != nil:
				i.problem = step.Stalled(executor.ReasonNameTaken, "the %s belongs to %s of SearchConfig %s; choose another "+
					"name, or remove it there", i.ID, owner.Field, owner.config.Name)
			default:
				p.claimed[i.ID] = i
			}
		}
	}
}
