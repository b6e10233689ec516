// Package names derives the names and labels of what a SearchCluster owns.
// Stored objects carry them, so none may ever change.
package names

import (
	"cmp"
	"strconv"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Prefix starts every label and annotation of ours.
const Prefix = "shardwarden.dev/"

// Controller names the controller's account, role, lease and field ownership.
const Controller = "shardwarden-controller"

// Labels, beside v1.ClusterLabel.
const (
	NodeSetLabel  = Prefix + "node-set"
	RevisionLabel = Prefix + "revision"
	VersionLabel  = Prefix + "version"
	MasterLabel   = Prefix + "master"
	DataLabel     = Prefix + "data"
	HTTPLabel     = Prefix + "http"
)

// RolesAnnotation lists a pod's roles, with commas between them.
const RolesAnnotation = Prefix + "roles"

// KeystoreAnnotation holds the ID of the keystore of a pod, or of its revision.
const KeystoreAnnotation = Prefix + "keystore"

// Our containers, and the volume that holds the data.
const (
	EngineContainer  = "engine"
	PrepareContainer = "prepare"
	DataVolume       = "data"
)

// HostVariable gives the engine the name of its Kubernetes node. Pods of a template before revision 4 lack it.
const HostVariable = "SHARDWARDEN_HOST"

// The engine's ports.
const (
	HTTPPort      = 9200
	TransportPort = 9300
)

// What more than one program has to spell alike.
const (
	// CRD is the name of the SearchCluster's definition.
	CRD = "searchclusters.shardwarden.dev"
	// PreviewPrefix starts the webhook's warnings that say what an edit will do.
	PreviewPrefix = "preview: "
	// ConfigVolume holds the config directory that `prepare` builds, and PrepareRoot is where that finds its volumes.
	ConfigVolume = "shardwarden-config"
	PrepareRoot  = "/mnt/shardwarden"
)

// StatefulSet names a node set's StatefulSet.
func StatefulSet(cluster, set string) string { return cluster + "-" + set }

// Pod names a pod, and the engine node in it.
func Pod(cluster, set string, ordinal int) string {
	return StatefulSet(cluster, set) + "-" + strconv.Itoa(ordinal)
}

// Ordinal is the number that ends the name of a pod or PVC.
func Ordinal(name string) (int, bool) {
	ordinal, err := strconv.ParseUint(name[strings.LastIndexByte(name, '-')+1:], 10, 16)
	return int(ordinal), err == nil
}

// HTTPService names the Service for clients.
func HTTPService(cluster string) string { return cluster + "-http" }

// NodesService names the headless Service that gives each pod a DNS name.
func NodesService(cluster string) string { return cluster + "-nodes" }

// DiscoveryService names the headless Service through which nodes find the masters.
func DiscoveryService(cluster string) string { return cluster + "-discovery" }

// RecordConfigMap names the ConfigMap that holds the controller's record.
func RecordConfigMap(cluster string) string { return cluster + "-record" }

// BootstrapConfigMap names the ConfigMap that exists only until the cluster has formed.
func BootstrapConfigMap(cluster string) string { return cluster + "-bootstrap" }

// RevisionConfigMap names the immutable ConfigMap of one pod revision.
func RevisionConfigMap(cluster, set, revision string) string {
	return StatefulSet(cluster, set) + "-" + revision
}

// ImageCheckPod names the pod that proves an image before planned downtime.
func ImageCheckPod(cluster string) string { return cluster + "-image-check" }

// PDB names the PodDisruptionBudget of a group of nodes.
func PDB(cluster, group string) string { return cluster + "-" + group }

// AdminSecret names the Secret with the admin's name and password.
func AdminSecret(cluster string) string { return cluster + "-admin" }

// AdminSecretOf names the Secret that is in use for that, which may be the user's.
func AdminSecretOf(cluster string, spec *v1.SearchClusterSpec) string {
	return cmp.Or(string(spec.Security.AdminSecretName), AdminSecret(cluster))
}

// CASecret names the Secret with what clients have to trust.
func CASecret(cluster string) string { return cluster + "-ca" }

// AuthoritySecret names the Secret with the CA's key and the controller's identity. No pod mounts it.
func AuthoritySecret(cluster string) string { return cluster + "-authority" }

// ControllerIdentity names, with .crt and .key, the controller's certificate in that Secret.
const ControllerIdentity = "controller"

// NodeSecret names the Secret with the nodes' certificates and password hashes.
func NodeSecret(cluster string) string { return cluster + "-security" }

// IssuedSecret names the cert-manager Certificate of a cluster, and the Secret that it fills.
func IssuedSecret(cluster string) string { return cluster + "-http-tls" }

// KeystoreSecret names the immutable Secret that holds one state of the keystore's entries.
func KeystoreSecret(cluster, id string) string { return cluster + "-keystore-" + id }

// ConfigRecord names the ConfigMap that says which objects in the engine belong to which SearchConfig.
func ConfigRecord(cluster string) string { return cluster + "-config-record" }
