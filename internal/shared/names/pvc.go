package names

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// ClaimTemplateAnnotation is on the pods and PVCs of a node set whose PVC template is not called DataVolume. With it,
// either leads to the other after the set has left the spec.
const ClaimTemplateAnnotation = Prefix + "claim-template"

// ClaimTemplate is the name of a node set's PVC template, and of the data volume in its pods.
func ClaimTemplate(set *v1.NodeSet) string { return cmp.Or(set.Storage.ClaimTemplateName, DataVolume) }

// ClaimTemplateOf is the same for a pod or a PVC.
func ClaimTemplateOf(object metav1.Object) string {
	return cmp.Or(object.GetAnnotations()[ClaimTemplateAnnotation], DataVolume)
}

// MarkClaimTemplate leaves an object with the default name as it is.
func MarkClaimTemplate(object *metav1.ObjectMeta, template string) {
	if template != DataVolume {
		metav1.SetMetaDataAnnotation(object, ClaimTemplateAnnotation, template)
	}
}

// PVC names the data PVC of a node set's pod.
func PVC(set *v1.NodeSet, pod string) string { return ClaimTemplate(set) + "-" + pod }

// PVCOf names the data PVC of a pod that exists.
func PVCOf(pod metav1.Object) string { return ClaimTemplateOf(pod) + "-" + pod.GetName() }

// PodOf names the pod that a PVC is for. It is empty for a copy that was given a name of another form.
func PodOf(pvc metav1.Object) string {
	if pod, found := strings.CutPrefix(pvc.GetName(), ClaimTemplateOf(pvc)+"-"); found {
		return pod
	}
	return ""
}
