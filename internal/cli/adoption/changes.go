package adoption

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// describeChanges says all that clients will notice.
func (l *look) describeChanges(ctx context.Context) error {
	say := func(format string, arguments ...any) {
		l.Changes = append(l.Changes, fmt.Sprintf(format, arguments...))
	}
	for i := range l.Services {
		say("Address: the Service %s keeps its name and its address", l.Services[i].Name)
	}
	say("Address: the cluster also answers at %s:%d. Its pods get other addresses and DNS names",
		names.HTTPService(l.name), names.HTTPPort)
	l.describeSecurity(say)
	if old := l.groups[0].members[0].setting("cluster.name"); old != l.name {
		say("Name: cluster.name changes from %.128q to %q, which sniffing clients and dashboards may go by", old, l.name)
	}
	if l.resource != nil {
		if ui, _, _ := unstructured.NestedBool(l.resource.Object, "spec", "dashboards", "enable"); ui || l.Owner.isECK() {
			say("UI: one that the old operator runs is not taken over, and goes with its resource; add spec.dashboards " +
				"afterwards")
		}
	}
	if l.deployedFromGit() {
		l.Warnings = append(l.Warnings, "Argo CD or Flux seems to deploy the old cluster, and would make it again; suspend "+
			"that first, and later remove it without pruning")
	}
	return l.checkNetworkPolicies(ctx)
}

func (l *look) describeSecurity(say func(string, ...any)) {
	security := l.Cluster.Spec.Security
	switch encrypted := security.IsEnabled() && !security.PlainHTTP(); {
	case !encrypted && l.Door.TLS:
		say("Certificate: there is none any more, so clients have to use plain HTTP")
	case encrypted && security.HTTPCertificate.SecretName != "":
		say("Certificate: the one in the Secret %s is served", security.HTTPCertificate.SecretName)
	case encrypted:
		say("Certificate: a new one, so clients have to use HTTPS and trust ca.crt in the Secret %s", names.CASecret(l.name))
	}
	switch {
	case l.Door.User == "":
		say("Users: there are none, and anybody who reaches the cluster may do anything, as before")
		return
	case l.running.Security().FileRealm:
		say("Users: %s keeps its password, and those in the native realm stay. Any other in the file realm goes; "+
			"list it in spec.security.users", l.Door.User)
	default:
		say("Users: all in the security index stay, and %s keeps its password. It gets the role all_access in place "+
			"of its backend roles and attributes, also if you go back. Logins by an admin certificate end", l.Door.User)
	}
	l.Warnings = append(l.Warnings, "nodes hide most of their security settings, so only those in manifests were seen. "+
		"An audit log, or a protection of system indices, that the image has turned on ends")
	if len(l.DemoUsers) > 0 {
		say("Users: these are demo accounts, whose default passwords are public: %s",
			strings.Join(l.DemoUsers, ", "))
	}
}

func (l *look) deployedFromGit() bool {
	var keys []string
	for _, g := range l.groups {
		keys = slices.AppendSeq(slices.AppendSeq(keys, maps.Keys(g.statefulSet.Labels)), maps.Keys(g.statefulSet.Annotations))
	}
	if l.resource != nil {
		keys = slices.AppendSeq(slices.AppendSeq(keys, maps.Keys(l.resource.GetLabels())),
			maps.Keys(l.resource.GetAnnotations()))
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return strings.HasPrefix(key, "argocd.argoproj.io/") || strings.Contains(key, ".toolkit.fluxcd.io/")
	})
}

func (l *look) checkNetworkPolicies(ctx context.Context) error {
	var policies networkingv1.NetworkPolicyList
	if err := l.API.List(ctx, &policies); apierrors.IsForbidden(err) {
		l.Warnings = append(l.Warnings, "you may not list NetworkPolicies, so see for yourself that they cover the new pods")
	} else if err != nil {
		return err
	}
	for i := range policies.Items {
		policy := &policies.Items[i]
		if !l.selectsOldPod(&policy.Spec.PodSelector) {
			continue
		}
		l.Warnings = append(l.Warnings, fmt.Sprintf("the NetworkPolicy %s covers the old pods. The new ones have the labels "+
			"in the manifest, and the controller has to reach them; spec.networkPolicy opens what they need", policy.Name))
	}
	return nil
}
