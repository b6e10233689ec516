package apiserver

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/cli/doctor"
	"github.com/shardwarden/shardwarden/test/repo"
)

// addOperator stands in for the Deployments that run, and the certificate that is served, in this process.
func addOperator(t *testing.T) {
	t.Helper()
	const namespace = "shardwarden-system"
	for _, component := range []string{"controller", "webhook"} {
		output, err := runKubectl(t.Context(), "", "apply", "-f", repo.Path("config", component, "deployment.yaml"))
		require.NoError(t, err, output)
		t.Cleanup(func() {
			output, err := runKubectl(context.WithoutCancel(t.Context()), "", "delete", "--ignore-not-found",
				"-f", repo.Path("config", component, "deployment.yaml"))
			assert.NoError(t, err, output)
		})
		var deployment appsv1.Deployment
		key := client.ObjectKey{Namespace: namespace, Name: "shardwarden-" + component}
		require.NoError(t, api.Get(t.Context(), key, &deployment))
		deployment.Status = appsv1.DeploymentStatus{Replicas: 1, ReadyReplicas: 1}
		require.NoError(t, api.Status().Update(t.Context(), &deployment))
	}
	served, err := os.ReadFile(filepath.Join(environment.WebhookInstallOptions.LocalServingCertDir, corev1.TLSCertKey))
	require.NoError(t, err)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shardwarden-webhook-tls"},
		Data:       map[string][]byte{corev1.TLSCertKey: served},
	}
	require.NoError(t, api.Create(t.Context(), secret))
	t.Cleanup(func() { assert.NoError(t, api.Delete(context.WithoutCancel(t.Context()), secret)) })
}

// awaitDiagnosis waits for exactly these reasons, since the API server learns of a change by a watch.
func awaitDiagnosis(t *testing.T, phrase string, reasons ...string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		code, output := runPlugin(t, "default", "", "doctor", "-o", "json")
		var report doctor.Report
		require.NoError(collect, json.Unmarshal([]byte(output), &report), output)
		var found []string
		for _, result := range report.Checks {
			if result.State != doctor.OK {
				found = append(found, result.Reason)
				assert.NotEmpty(collect, result.Fix, output)
			}
		}
		assert.Equal(collect, reasons, found, output)
		assert.Equal(collect, min(1, len(reasons)), code)
		assert.Contains(collect, output, phrase)
	})
}

// breakField replaces a field, or removes it if the value is empty, until the test ends.
func breakField(t *testing.T, object, path, value string) {
	t.Helper()
	kubectl := func(arguments ...string) string {
		output, err := runKubectl(context.WithoutCancel(t.Context()), "",
			append(strings.Fields("-n shardwarden-system"), arguments...)...)
		require.NoError(t, err, output)
		return output
	}
	var tree any
	require.NoError(t, json.Unmarshal([]byte(kubectl("get", object, "-o", "json")), &tree))
	for key := range strings.SplitSeq(path[1:], "/") {
		if items, isList := tree.([]any); isList {
			tree = items[key[0]-'0']
		} else {
			tree = tree.(map[string]any)[key]
		}
	}
	original, err := json.Marshal(tree)
	require.NoError(t, err)
	patch := func(operation, value string) {
		kubectl("patch", object, "--type=json", "-p", `[{"op": "`+operation+`", "path": "`+path+`", "value": `+value+`}]`)
	}
	if value == "" {
		patch("remove", "null")
		t.Cleanup(func() { patch("add", string(original)) })
	} else {
		patch("replace", value)
		t.Cleanup(func() { patch("replace", string(original)) })
	}
}

func TestDoctor(t *testing.T) {
	const crd, hooks = "crd/searchclusters.shardwarden.dev", "validatingwebhookconfiguration/shardwarden"
	addOperator(t)
	awaitDiagnosis(t, "refused a harmful dry run")
	foreign, _, err := cert.GenerateSelfSignedCertKey("other.example.com", nil, nil)
	require.NoError(t, err)
	foreignBundle, err := json.Marshal(foreign)
	require.NoError(t, err)
	// The test's own server has nothing at this path.
	serving := environment.WebhookInstallOptions
	origin := "https://" + serving.LocalServingHost + ":" + strconv.Itoa(serving.LocalServingPort)
	lost, err := json.Marshal(origin + "/absent")
	require.NoError(t, err)

	for name, test := range map[string]struct{ object, path, value, phrase, reasons string }{
		"no status subresource": {
			crd, "/spec/versions/0/subresources", "", "apply the release's CRD unchanged", "StatusSubresourceMissing",
		},
		"an old CRD": {
			crd, "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/image", "",
			"drops spec.image", "CRDOutdated",
		},
		"no role": {
			"clusterrolebinding/shardwarden-controller", "/subjects", "",
			"the controller lacks the permission to get, list, watch searchclusters", "PermissionMissing",
		},
		"no lease": {
			"rolebinding/shardwarden-leader-election", "/subjects", "",
			"create leases in namespace shardwarden-system", "PermissionMissing",
		},
		"no role for the webhook": {
			"clusterrolebinding/shardwarden-webhook", "/subjects", "",
			"the webhook lacks the permission to list pods", "PermissionMissing",
		},
		"another account": {
			"deployment/shardwarden-controller", "/spec/template/spec/serviceAccountName", `"other"`,
			"never starts to work", "PermissionMissing",
		},
		"no answer": {
			hooks, "/webhooks/0/clientConfig/url", string(lost), "the webhook is unreachable", "WebhookUnreachable",
		},
		"another CA": {
			hooks, "/webhooks/0/clientConfig/caBundle", string(foreignBundle),
			"unknown authority", "WebhookUnreachable CertificateUntrusted",
		},
		"no CA": {
			hooks, "/webhooks/0/clientConfig/caBundle", "",
			"has no CA in its caBundle", "WebhookUnreachable CABundleMissing",
		},
		"no certificate": {
			"secret/shardwarden-webhook-tls", "/data", "", "you provide the certificate", "CertificateMissing",
		},
		"never asked": {
			hooks, "/webhooks/0/namespaceSelector", `{"matchLabels": {"no": "such"}}`, "passed a dry run", "WebhookBypassed",
		},
		"no deletion policy": {
			"validatingadmissionpolicybinding/shardwarden-deletion-protection", "/spec/validationActions", `["Warn"]`,
			"spec.deletionProtection does not hold", "DeletionPolicyMissing",
		},
		"no webhook": {hooks, "/webhooks", "", "there is no ValidatingWebhookConfiguration", "WebhookMissing"},
	} {
		t.Run(name, func(t *testing.T) {
			breakField(t, test.object, test.path, test.value)
			awaitDiagnosis(t, test.phrase, strings.Fields(test.reasons)...)
		})
	}
	t.Run("listed namespaces", func(t *testing.T) {
		served, other := newNamespace(t), newNamespace(t)
		storedCluster(t, other, unchanged)
		breakField(t, "deployment/shardwarden-controller", "/spec/template/spec/containers/0",
			`{"name": "controller", "image": "any", "args": ["--watch-namespaces=`+served+`"]}`)

		assertPlugin(t, 0, other, "", "doctor", "for the namespaces "+served, "dry run in namespace "+served,
			"nothing runs the SearchCluster "+other+"/logs")
	})
	awaitDiagnosis(t, "for all namespaces")

	output := assertPlugin(t, 2, "default", "", "doctor --as=nobody",
		"no fault was found, but 5 of the checks could not be made")
	assert.NotRegexp(t, `(?m)^ok`, output)
}
