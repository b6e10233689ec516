package apiserver

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/test/injector"
)

func dataTemplate(template string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) { c.Spec.NodeSets[1].PodTemplate = rawJSON(template) }
}

func dataMemory(limit string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(limit)}
	}
}

func initOrder(order ...string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) { c.Spec.NodeSets[1].InitOrder = order }
}

func editSettings(c *v1.SearchCluster) {
	c.Spec.NodeSets[1].Config = rawJSON(`{"node.attr.edited": "yes"}`)
}

// addQuota also stands in for the quota controller.
func addQuota(t *testing.T, namespace string, name corev1.ResourceName, used, hard string) {
	t.Helper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "quota"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{name: resource.MustParse(hard)}},
	}
	require.NoError(t, api.Create(t.Context(), quota))
	quota.Status = corev1.ResourceQuotaStatus{
		Hard: quota.Spec.Hard, Used: corev1.ResourceList{name: resource.MustParse(used)},
	}
	require.NoError(t, api.Status().Update(t.Context(), quota))
}

func TestPodSecurityDenialsAppearAtApply(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t, "pod-security.kubernetes.io/enforce", "baseline"), unchanged)
	assertVerdict(t, cluster, dataTemplate(`{"spec": {"initContainers": [
		{"name": "sysctl", "image": "busybox", "securityContext": {"privileged": true}}]}}`),
		refused, "spec.nodeSets[1].podTemplate", "violates PodSecurity", "privileged")
}

func TestLimitRangeDenialsAppearAtApply(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	require.NoError(t, api.Create(t.Context(), &corev1.LimitRange{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "limits"},
		Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
			Type: corev1.LimitTypeContainer, Max: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")},
		}}},
	}))
	assertVerdict(t, cluster, dataMemory("4Gi"), refused, "maximum memory usage per Container is 1Gi")
	assertVerdict(t, cluster, dataMemory("1Gi"), admitted)
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.Paused = true }, admitted)
}

func TestPolicyDenialsAppearAtApply(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	output, err := runKubectl(t.Context(), `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: `+cluster.Namespace+`}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: `+cluster.Namespace+`}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  validations: [{expression: "'team' in object.metadata.labels", message: every pod needs a team}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: `+cluster.Namespace+`}
spec: {policyName: `+cluster.Namespace+`, validationActions: [Deny]}
`, "apply", "-f", "-")
	require.NoError(t, err, output)

	assertVerdict(t, cluster, editSettings, refused, "every pod needs a team")
	assertVerdict(t, cluster, dataTemplate(`{"metadata": {"labels": {"team": "search"}}}`), admitted)
}

func TestAReplacementIsNotCountedBesideItsPredecessor(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	addPod(t, cluster, "data", 0, "", running)
	addPod(t, cluster, "data", 1, "", running)
	addQuota(t, cluster.Namespace, corev1.ResourceLimitsMemory, "10Gi", "11Gi")

	assertVerdict(t, cluster, editSettings,
		admitted, "Warning: spec.nodeSets[1]", "the order of init containers is unverified")
	assertVerdict(t, cluster, dataMemory("2560Mi"), admitted)
	assertVerdict(t, cluster, dataMemory("3Gi"), refused, "spec.nodeSets[1].resources", "exceeded quota")
	rename := func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Name = "hot" }
	assertVerdict(t, cluster, rename, refused, "exceeded quota")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		rename(c)
		c.Spec.ChangeBudget.MaxSurge = new(int32(0))
	}, admitted)
}

func TestAQuotaThatDemandsLimits(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	addQuota(t, cluster.Namespace, corev1.ResourceLimitsCPU, "0", "100")

	assertVerdict(t, cluster, editSettings, refused, "must specify limits.cpu")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
	}, admitted)
}

func TestWhatTheSameApplyMayCreateOnlyWarns(t *testing.T) {
	assertVerdict(t, newCluster(newNamespace(t)), dataTemplate(`{"spec": {"priorityClassName": "not-yet"}}`),
		admitted, "Warning: spec.nodeSets[1]", "not-yet")
}

func TestADryRunWithNoAnswerOnlyWarns(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	broken := injector.Configuration(admissionregistrationv1.WebhookClientConfig{URL: new("https://127.0.0.1:1/")})
	broken.Name = cluster.Namespace
	broken.Webhooks[0].NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: cluster.Namespace}
	require.NoError(t, api.Create(t.Context(), broken))
	t.Cleanup(func() { require.NoError(t, api.Delete(context.WithoutCancel(t.Context()), broken)) })

	assertVerdict(t, cluster, editSettings, admitted, "its pod could not be dry-run", "the controller checks again")
}

func TestOrderIsCheckedAfterInjection(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t, injector.NamespaceLabel, "true"), unchanged)

	assertVerdict(t, cluster, initOrder("prepare", injector.InitContainer), refused,
		"spec.nodeSets[1].initOrder", "prepare must run before istio-validation", "[istio-validation, prepare]")
	assert.NotContains(t, assertVerdict(t, cluster, initOrder(injector.InitContainer, "prepare"), admitted), "unverified")
	assertVerdict(t, cluster, initOrder("prepare", "linkerd-init"),
		admitted, "Warning: spec.nodeSets[1].initOrder: the order is unverified", "linkerd-init")
	assertVerdict(t, cluster, dataTemplate(`{"spec": {"initContainers": [
		{"name": "edit", "image": "busybox", "volumeMounts": [{"name": "shardwarden-config", "mountPath": "/c"}]},
		{"name": "prepare"}]}}`),
		refused, "spec.nodeSets[1].podTemplate", "prepare must run before edit")
}

func TestTheWebhookCanCreatePodsOnlyInDryRuns(t *testing.T) {
	webhook, err := client.New(as("shardwarden-webhook"), client.Options{Scheme: process.Scheme()})
	require.NoError(t, err)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: newNamespace(t), GenerateName: "pod-"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "busybox"}}},
	}
	eventually(t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, webhook.Create(t.Context(), pod.DeepCopy()), "only in dry runs")
	})
	require.NoError(t, webhook.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))
	require.NoError(t, api.Create(t.Context(), pod), "others are not affected")
}

func TestStatusSaysWhyAPodCannotBeCreated(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	addQuota(t, cluster.Namespace, corev1.ResourcePods, "0", "0")
	observeStatefulSet(t, cluster, "logs-data")

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "PodRefused"), "exceeded quota")
}
