package record

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// RolesOf is the roles that a node last ran with on a PVC. Early releases did not record them.
func RolesOf(pvc *corev1.PersistentVolumeClaim) (roles engine.Roles, known bool) {
	text, known := pvc.Annotations[names.RolesAnnotation]
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' }), known
}

// MarkRoles records the roles of a node that has run on a PVC. They speak for a cluster that was deleted.
func MarkRoles(pvc *corev1.PersistentVolumeClaim, roles engine.Roles) {
	metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, names.RolesAnnotation, strings.Join(roles, ","))
}
