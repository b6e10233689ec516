package adoption

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// demoUsers come with OpenSearch's image, each with its name as its password.
var demoUsers = []string{"anomalyadmin", "kibanaro", "kibanaserver", "logstash", "readall", "snapshotrestore"}

// examineUsers knows a demo account by the description that the image gives it.
func (l *look) examineUsers(ctx context.Context, api *searchapi.Client) error {
	if l.Door.User == "" || l.running.Security().FileRealm {
		return nil
	}
	var users map[string]struct {
		Description string
		Reserved    bool
	}
	if err := api.Call(ctx, http.MethodGet, "/_plugins/_security/api/internalusers", nil, nil, &users); err != nil {
		l.Warnings = append(l.Warnings, "the users cannot be listed, so look for demo accounts yourself: "+err.Error())
	}
	l.journal.DemoUsers = slices.DeleteFunc(slices.Clone(demoUsers), func(name string) bool {
		return name == l.Door.User || !strings.HasPrefix(users[name].Description, "Demo ")
	})
	l.DemoUsers = l.journal.DemoUsers
	if users[l.Door.User].Reserved && !l.Door.TLS {
		return refuse("the user %s is reserved, and over plain HTTP the controller cannot make it its admin; create "+
			"another user with the role all_access, and name a Secret with its login in --login-secret", l.Door.User)
	}
	return nil
}

// removeDemoUsers shows the controller's certificate, since no password may delete a reserved user.
func (a *Adoption) removeDemoUsers(ctx context.Context) error {
	remove := func(api *searchapi.Client) (err error) {
		for _, name := range a.DemoUsers {
			failure := api.ChangeAccount(ctx, engine.AccountChange{AccountID: engine.AccountID{Kind: engine.UserAccount,
				Name: name}})
			if refusal, refused := errors.AsType[*searchapi.Refusal](failure); refused &&
				refusal.Status == http.StatusForbidden {
				a.Say("Warning: the demo account " + name + " is reserved, and stays; over plain HTTP nobody may remove it")
			} else if !refused || refusal.Status != http.StatusNotFound {
				err = cmp.Or(err, failure)
			}
		}
		return err
	}
	if a.Cluster.Spec.Security.PlainHTTP() {
		return a.withNew(ctx, remove)
	}
	authority, err := find[corev1.Secret](ctx, a.API, names.AuthoritySecret(a.Name()))
	if authority == nil {
		return cmp.Or(err, errors.New("the controller has no certificate"))
	}
	identity, err := tls.X509KeyPair(authority.Data[names.ControllerIdentity+".crt"],
		authority.Data[names.ControllerIdentity+".key"])
	if err != nil {
		return err
	}
	return a.withOneOf(ctx, a.newPods, door{Port: names.HTTPPort, TLS: true, certificate: []tls.Certificate{identity}},
		remove)
}
