package install

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// NamespacesFlag is the flag of both servers that limits them to some namespaces.
const NamespacesFlag = "watch-namespaces"

// ParseNamespaces reads the flag's value. The empty list means all namespaces.
func ParseNamespaces(list string) ([]string, error) {
	if list == "" {
		return nil, nil
	}
	namespaces := strings.Split(list, ",")
	for _, namespace := range namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf("%.100q is not a namespace's name; "+
				"write names with only commas between them, such as logs,search", namespace)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces), nil
}

// NamespacesOf is the namespaces that a server's Deployment serves; none if it serves them all.
func NamespacesOf(deployment *appsv1.Deployment) []string {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		for _, argument := range container.Args {
			if list, found := strings.CutPrefix(argument, "--"+NamespacesFlag+"="); found {
				namespaces, _ := ParseNamespaces(list) // with a bad list the server does not start, and says why
				return namespaces
			}
		}
	}
	return nil
}

// Scopes is the namespaces in which to ask the API server, in order to cover the served ones.
func Scopes(namespaces []string) []string {
	if len(namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return namespaces
}
