package chart

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/test/repo"
)

// objects is by kind and name, such as Deployment/shardwarden-webhook.
type objects map[string]map[string]any

func parse(t *testing.T, stream string) objects {
	t.Helper()
	parsed := objects{}
	for document := range strings.SplitSeq(stream, "\n---\n") {
		var object unstructured.Unstructured
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object.Object))
		if object.Object != nil {
			parsed[object.GetKind()+"/"+object.GetName()] = object.Object
		}
	}
	return parsed
}

func tryRender(t *testing.T, chart, values string) (string, error) {
	t.Helper()
	return try(t, values, repo.Tool(t, "helm", "helm"),
		"template", "any-name", chart, "--namespace=shardwarden-system", "--values=-")
}

func render(t *testing.T, chart, values string) objects {
	t.Helper()
	stream, err := tryRender(t, chart, values)
	require.NoError(t, err)
	return parse(t, stream)
}

func kustomize(t *testing.T, directory string) string {
	t.Helper()
	return run(t, "", repo.Tool(t, "control-plane", "kubectl"), "kustomize", repo.Path("config", directory))
}

func (o objects) pod(t *testing.T, component string) corev1.PodTemplateSpec {
	t.Helper()
	text, err := yaml.Marshal(o["Deployment/shardwarden-"+component])
	require.NoError(t, err)
	var deployment appsv1.Deployment
	require.NoError(t, yaml.UnmarshalStrict(text, &deployment))
	return deployment.Spec.Template
}

// `make lint` checks the generated files. This also catches one that a kustomization leaves out.
func TestKustomizeAndTheChartMakeTheSameObjects(t *testing.T) {
	const monitored = "monitoring: {podMonitor: {enabled: true}, alerts: {enabled: true}, dashboard: {enabled: true}}"
	for overlay, certificate := range map[string]string{"cert-manager": "certManager", "self-signed": "selfSigned"} {
		built := parse(t, kustomize(t, "install/"+overlay)+"---\n"+kustomize(t, "monitoring"))
		require.Contains(t, built, "Namespace/shardwarden-system")
		delete(built, "Namespace/shardwarden-system")

		assert.Equal(t, render(t, chart, "{webhook: {certificate: "+certificate+"}, "+monitored+"}"), built, overlay)
	}
}

func TestNoToolPrunesTheCRD(t *testing.T) {
	rendered := render(t, chart, "")
	crd := unstructured.Unstructured{Object: rendered["CustomResourceDefinition/searchclusters.shardwarden.dev"]}
	assert.Subset(t, crd.GetAnnotations(), map[string]string{
		"helm.sh/resource-policy":           "keep",
		"kustomize.toolkit.fluxcd.io/prune": "disabled",
		"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
	})
}

// An injector that skipped the operator after an upgrade would shut it out of a mesh that it was in.
func TestTheInstallLeavesInjectionToTheUser(t *testing.T) {
	for _, overlay := range []string{"cert-manager", "self-signed"} {
		installed := parse(t, kustomize(t, "install/"+overlay))
		namespace := unstructured.Unstructured{Object: installed["Namespace/shardwarden-system"]}
		require.NotEmpty(t, namespace.GetLabels())
		controller, webhook := installed.pod(t, "controller"), installed.pod(t, "webhook")
		for _, object := range []metav1.Object{&namespace, &controller, &webhook} {
			for key := range object.GetLabels() {
				// Any other, such as control-plane, may be one that an injector selects on.
				assert.Regexp(t, `^(app|pod-security)\.kubernetes\.io/`, key)
			}
			for key := range object.GetAnnotations() {
				assert.NotRegexp(t, "inject|istio|linkerd", key)
			}
		}
	}
}

func TestValuesReachBothPods(t *testing.T) {
	const own = `{podLabels: {team: "1"}, podAnnotations: {note: "a: b #c"}, priorityClassName: high,
		nodeSelector: {pool: system}, tolerations: [{operator: Exists}], affinity: {nodeAffinity: {}},
		topologySpreadConstraints: [{topologyKey: rack}], resources: {limits: {memory: 1Gi}}}`
	rendered := render(t, chart, `{namespaces: [logs, "123"], registryMirror: "mirror.example.com:5000/all/",
		logLevel: debug, image: {tag: v9, pullSecrets: [{name: mirror}]}, controller: `+own+`, webhook: `+own+`}`)

	for _, component := range []string{"controller", "webhook"} {
		pod := rendered.pod(t, component)
		container := pod.Spec.Containers[0]
		assert.Equal(t, "mirror.example.com:5000/all/shardwarden/"+component+":v9", container.Image)
		assert.Subset(t, container.Args, []string{
			"--registry-mirror=mirror.example.com:5000/all/", "--watch-namespaces=logs,123", "--log-level=debug",
		})
		assert.Equal(t, map[string]string{
			"team": "1", "app.kubernetes.io/name": "shardwarden", "app.kubernetes.io/component": component,
		}, pod.Labels)
		assert.Equal(t, "a: b #c", pod.Annotations["note"])
		assert.Equal(t, "high", pod.Spec.PriorityClassName)
		assert.Equal(t, "system", pod.Spec.NodeSelector["pool"])
		assert.Equal(t, corev1.TolerationOpExists, pod.Spec.Tolerations[0].Operator)
		assert.Equal(t, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}, pod.Spec.Affinity)
		assert.Equal(t, "rack", pod.Spec.TopologySpreadConstraints[0].TopologyKey)
		assert.Equal(t, "1Gi", container.Resources.Limits.Memory().String())
		assert.Equal(t, "mirror", pod.Spec.ImagePullSecrets[0].Name)
	}
}

func TestTheWebhookIsSpreadAndHasAPDB(t *testing.T) {
	rendered := render(t, chart, "")
	pod := rendered.pod(t, "webhook")
	const pdb = "PodDisruptionBudget/shardwarden-webhook"
	selector, _, err := unstructured.NestedStringMap(rendered[pdb], "spec", "selector", "matchLabels")
	require.NoError(t, err)

	assert.Equal(t, pod.Labels, selector)
	assert.Equal(t, pod.Labels, pod.Spec.TopologySpreadConstraints[0].LabelSelector.MatchLabels)
	apart := pod.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0]
	assert.Equal(t, pod.Labels, apart.PodAffinityTerm.LabelSelector.MatchLabels)
	assert.NotContains(t, render(t, chart, "webhook: {disruptionBudget: {enabled: false}}"), pdb)
}

func TestAProvidedCertificateBringsItsCA(t *testing.T) {
	stream, err := tryRender(t, chart, `webhook: {certificate: provided, caBundle: "-----BEGIN CERTIFICATE-----"}`)
	require.NoError(t, err)

	assert.Equal(t, 2, strings.Count(stream, "caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t\n"))
	assert.NotContains(t, parse(t, stream), "Secret/shardwarden-webhook-tls")
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for values, named := range map[string]string{
		"namespace: [logs]":                                         "'namespace' not allowed",
		"namespaces: logs":                                          "/namespaces",
		`namespaces: ["a,b"]`:                                       "/namespaces/0",
		`namespaces: [""]`:                                          "/namespaces/0",
		"registryMirror: https://example.com":                       "/registryMirror",
		"registryMirror: mirror":                                    "/registryMirror",
		"image: {tag: 1.10}":                                        "/image/tag",
		"webhook: {replicas: 0}":                                    "/webhook/replicas",
		"webhook: {port: 8080}":                                     "/webhook/port",
		"webhook: {certificate: cert-manager}":                      "certManager",
		"webhook: {podLabels: {app.kubernetes.io/name: mine}}":      "app.kubernetes.io/name",
		`webhook: {caBundle: "-----BEGIN CERTIFICATE-----"}`:        "set webhook.certificate to provided",
		"monitoring: {alerts: {enabled: true, disabled: [TooRed]}}": `there is no alert "TooRed"`,
	} {
		_, err := tryRender(t, chart, values)
		assert.ErrorContains(t, err, named, values)
	}
}

func TestThePackagedChartNamesTheReleasesImages(t *testing.T) {
	out := t.TempDir()
	run(t, "", repo.Path("hack/package-chart"), "v1.2.0", "registry.example.com/search", "v1.2.0", out)

	pod := render(t, filepath.Join(out, "shardwarden-1.2.0.tgz"), "").pod(t, "controller")

	assert.Equal(t, "registry.example.com/search/controller:v1.2.0", pod.Spec.Containers[0].Image)
}

func TestBothServersCanHaveANetworkPolicy(t *testing.T) {
	rendered := render(t, chart, `{namespaces: [logs], webhook: {port: 10250},
  networkPolicy: {enabled: true, apiServer: {peers: [{ipBlock: {cidr: 10.0.0.0/28}}]}}}`)
	policies := map[string]networkingv1.NetworkPolicySpec{}
	for _, component := range []string{"controller", "webhook"} {
		text, err := yaml.Marshal(rendered["NetworkPolicy/shardwarden-"+component])
		require.NoError(t, err)
		var policy networkingv1.NetworkPolicy
		require.NoError(t, yaml.UnmarshalStrict(text, &policy))
		assert.Subset(t, rendered.pod(t, component).Labels, policy.Spec.PodSelector.MatchLabels)
		assert.Equal(t, "10.0.0.0/28", policy.Spec.Egress[0].To[0].IPBlock.CIDR)
		policies[component] = policy.Spec
	}
	assert.Empty(t, policies["controller"].Ingress)
	assert.Equal(t, []string{"logs"}, policies["controller"].Egress[1].To[0].NamespaceSelector.MatchExpressions[0].Values)
	assert.EqualValues(t, 10250, policies["webhook"].Ingress[0].Ports[0].Port.IntVal)
}
