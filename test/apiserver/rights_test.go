package apiserver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/test/repo"
)

func rule(verb, group, resource string, names ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs: []string{verb}, APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names,
	}
}

var writeClusters = rule("*", v1.GroupVersion.Group, "searchclusters")

// userWith is the client of a new user, who has these rights in one namespace through a group.
func userWith(t *testing.T, namespace string, rules ...rbacv1.PolicyRule) client.Client {
	t.Helper()
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "team-"}, Rules: rules}
	require.NoError(t, api.Create(t.Context(), role))
	require.NoError(t, api.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "Group", Name: role.Name}},
	}))
	config := rest.CopyConfig(environment.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "member-of-" + role.Name, Groups: []string{role.Name}}
	user, err := client.New(config, client.Options{Scheme: process.Scheme()})
	require.NoError(t, err)
	eventually(t, func(collect *assert.CollectT) {
		assert.NoError(collect, user.List(t.Context(), &v1.SearchClusterList{}, client.InNamespace(namespace)))
	})
	return user
}

func editAs(t *testing.T, user client.Client, cluster *v1.SearchCluster, change func(*v1.SearchCluster)) error {
	t.Helper()
	edited := get[v1.SearchCluster](t, cluster, cluster.Name)
	change(edited)
	return user.Update(t.Context(), edited, client.DryRunAll)
}

func fromIssuer(names ...string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) {
		c.Spec.Security.HTTPCertificate = v1.HTTPCertificate{
			IssuerRef: &v1.IssuerRef{Kind: "ClusterIssuer", Name: "company"}, ExtraNames: names,
		}
	}
}

func TestASpecGetsNoMoreThanItsAuthorCould(t *testing.T) {
	createPods, readSecret := rule("create", "", "pods"), rule("get", "", "secrets", "cloud")
	for field, test := range map[string]struct {
		change func(*v1.SearchCluster)
		needs  rbacv1.PolicyRule
	}{
		"httpCertificate.issuerRef": {fromIssuer("bank.example.com"), rule("create", "cert-manager.io", "certificates")},
		"spec.serviceAccountName":   {dataTemplate(`{"spec": {"serviceAccountName": "deployer"}}`), createPods},
		"spec.serviceAccount":       {dataTemplate(`{"spec": {"serviceAccount": "deployer"}}`), createPods},
		"volumes[0].hostPath": {
			dataTemplate(`{"spec": {"volumes": [{"name": "a", "hostPath": {"path": "/mnt"}}]}}`),
			createPods,
		},
		"secret.secretName": {
			dataTemplate(`{"spec": {"volumes": [{"name": "a", "secret": {"secretName": "cloud"}}]}}`),
			createPods,
		},
		"envFrom[0].secretRef": {
			dataTemplate(`{"spec": {"containers": [{"name": "engine", "envFrom": [{"secretRef": {"name": "cloud"}}]}]}}`),
			readSecret,
		},
		"spec.secureSettings[0]": {
			func(c *v1.SearchCluster) { c.Spec.SecureSettings = []v1.SecureSettings{{SecretName: "cloud"}} },
			readSecret,
		},
		"spec.service.type": {
			func(c *v1.SearchCluster) { c.Spec.Service.Type = "LoadBalancer" },
			rule("create", "", "services"),
		},
	} {
		t.Run(field, func(t *testing.T) {
			cluster := newCluster(newNamespace(t))
			cluster.Spec.Security, cluster.Annotations = v1.Security{}, map[string]string{v1.AllowAnnotation: "requester-rights"}
			limited := userWith(t, cluster.Namespace, writeClusters)
			entitled := userWith(t, cluster.Namespace, writeClusters, test.needs)
			asking := cluster.DeepCopy()
			test.change(asking)

			require.ErrorContains(t, limited.Create(t.Context(), asking.DeepCopy()), field+": ")
			require.NoError(t, limited.Create(t.Context(), cluster))
			require.ErrorContains(t, editAs(t, limited, cluster, test.change), "[requester-rights]")
			require.NoError(t, editAs(t, entitled, cluster, test.change))

			require.NoError(t, update(t, cluster, test.change))
			require.NoError(t, editAs(t, limited, cluster, dataCount(3)), "the field itself does not change")
		})
	}
}

func TestMoreNamesNeedTheRightAgain(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) {
		c.Spec.Security = v1.Security{}
		fromIssuer("a.example.com", "b.example.com")(c)
	})
	limited := userWith(t, cluster.Namespace, writeClusters)

	require.NoError(t, editAs(t, limited, cluster, fromIssuer("b.example.com")))
	require.ErrorContains(t, editAs(t, limited, cluster, fromIssuer("c.example.com")),
		"extraNames: gets a certificate for more names")
}

func TestBesideTheOperatorOtherCodeNeedsTheRightAgain(t *testing.T) {
	cluster := storedCluster(t, "shardwarden-system",
		dataTemplate(`{"spec": {"serviceAccountName": "shardwarden-controller"}}`))
	limited := userWith(t, cluster.Namespace, writeClusters)

	require.NoError(t, editAs(t, limited, cluster, dataCount(3)))
	otherImage := func(c *v1.SearchCluster) { c.Spec.Image = "example.com/other:2.19.1" }
	require.ErrorContains(t, editAs(t, limited, cluster, otherImage),
		`runs pods as service account "shardwarden-controller"`)
	require.NoError(t, api.Delete(t.Context(), cluster))
}

func TestTheBuiltInRolesCoverSearchClusters(t *testing.T) {
	output, err := runKubectl(t.Context(), "", "apply", "-f", repo.Path("config/controller/user-roles.yaml"))
	require.NoError(t, err, output)
	var roles rbacv1.ClusterRoleList
	require.NoError(t, api.List(t.Context(), &roles, client.MatchingLabels{"app.kubernetes.io/name": "shardwarden"}))
	cluster := storedCluster(t, newNamespace(t), unchanged)

	for _, name := range strings.Fields("view edit admin") {
		// This stands in for the controller that aggregates roles.
		var builtIn rbacv1.ClusterRole
		require.NoError(t, api.Get(t.Context(), client.ObjectKey{Name: name}, &builtIn))
		selector := labels.SelectorFromSet(builtIn.AggregationRule.ClusterRoleSelectors[0].MatchLabels)
		var rules []rbacv1.PolicyRule
		for _, role := range roles.Items {
			if selector.Matches(labels.Set(role.Labels)) {
				rules = append(rules, role.Rules...)
			}
		}
		user := userWith(t, cluster.Namespace, rules...)

		assert.Equal(t, name != "view", editAs(t, user, cluster, dataCount(3)) == nil, name)
		stored := get[v1.SearchCluster](t, cluster, cluster.Name)
		assert.ErrorContains(t, user.Status().Update(t.Context(), stored), "forbidden", name)
	}
}
