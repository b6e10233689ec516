// Package injector is a mutating webhook for tests that changes pods as a service mesh does.
package injector

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// What is injected, and the namespace label that asks for it.
const (
	InitContainer  = "istio-validation"
	Sidecar        = "istio-proxy"
	Volume         = "istio-envoy"
	PodLabel       = "security.istio.io/tlsMode"
	NamespaceLabel = "shardwarden.test/inject"
)

// Handle puts an init container at position 0, and adds a sidecar, a volume and a label.
func Handle(_ context.Context, request admission.Request) admission.Response {
	var pod corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	pod.Labels = labels.Merge(pod.Labels, labels.Set{PodLabel: "istio"})
	pod.Spec.InitContainers = slices.Insert(pod.Spec.InitContainers, 0, container(InitContainer, "true"))
	pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, container(Sidecar, "trap exit TERM; sleep 86400 & wait"))
	pod.Spec.Volumes = slices.Insert(pod.Spec.Volumes, 0, corev1.Volume{
		Name: Volume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
	})
	injected, err := json.Marshal(&pod)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, injected)
}

func container(name, script string) corev1.Container {
	return corev1.Container{
		Name: name, Image: "busybox", ImagePullPolicy: corev1.PullIfNotPresent,
		Command:      []string{"sh", "-c", script},
		VolumeMounts: []corev1.VolumeMount{{Name: Volume, MountPath: "/etc/istio"}},
		Resources: corev1.ResourceRequirements{
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// Configuration registers the injector, served at client, for namespaces with NamespaceLabel.
func Configuration(
	client admissionregistrationv1.WebhookClientConfig,
) *admissionregistrationv1.MutatingWebhookConfiguration {
	return &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "shardwarden-test-injector"},
		Webhooks: []admissionregistrationv1.MutatingWebhook{{
			Name:                    "inject.shardwarden.test",
			AdmissionReviewVersions: []string{"v1"},
			SideEffects:             new(admissionregistrationv1.SideEffectClassNone),
			ClientConfig:            client,
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{NamespaceLabel: "true"}},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create},
				Rule: admissionregistrationv1.Rule{
					APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"},
				},
			}},
		}},
	}
}
