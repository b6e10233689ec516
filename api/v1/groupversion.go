// Package v1 holds the API of SearchClusters and SearchConfigs.
//
// +kubebuilder:object:generate=true
// +groupName=shardwarden.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the kind of a SearchCluster.
const Kind = "SearchCluster"

// GroupVersion is the API group and version of this package.
var GroupVersion = schema.GroupVersion{Group: "shardwarden.dev", Version: "v1"}

// AddToScheme registers this package's types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &SearchCluster{}, &SearchClusterList{}, &SearchConfig{}, &SearchConfigList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
