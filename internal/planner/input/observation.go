// Package input is what one pass gives the planner: the objects and engine state as they were read, and the
// answers to its questions.
package input

import (
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Objects is what carries a cluster's label. The planner changes none of it.
type Objects struct {
	StatefulSets []appsv1.StatefulSet
	Pods         []corev1.Pod
	// Claims is the PVCs.
	Claims     []corev1.PersistentVolumeClaim
	ConfigMaps []corev1.ConfigMap
	Services   []corev1.Service
	// Budgets is the PodDisruptionBudgets.
	Budgets []policyv1.PodDisruptionBudget
	// Secrets are read by the controller alone.
	Secrets []corev1.Secret
}

// ConfigMap finds a ConfigMap by name, or returns nil.
func (o *Objects) ConfigMap(name string) *corev1.ConfigMap { return step.Find(o.ConfigMaps, name) }

// Secret finds one of the cluster's own Secrets by name, or returns nil.
func (o *Objects) Secret(name string) *corev1.Secret { return step.Find(o.Secrets, name) }

// Quorum is the majority that a node without voting would start with, or 0 if none is published.
func (o *Objects) Quorum(cluster string) int {
	live := o.ConfigMap(names.QuorumConfigMap(cluster))
	if live == nil {
		return 0
	}
	quorum, _ := strconv.Atoi(live.Data[podtemplate.QuorumKey])
	return quorum
}

// KeystoreOf is the ID of the keystore that a node set was last given, if any.
func (o *Objects) KeystoreOf(set string) string {
	for i := range o.StatefulSets {
		if o.StatefulSets[i].Labels[names.NodeSetLabel] == set {
			return o.StatefulSets[i].Spec.Template.Annotations[names.KeystoreAnnotation]
		}
	}
	for i := range o.Pods {
		if o.Pods[i].Labels[names.NodeSetLabel] == set {
			return o.Pods[i].Annotations[names.KeystoreAnnotation]
		}
	}
	return ""
}

// Observation is all that one pass knows.
type Observation struct {
	Now     time.Time
	Cluster *v1.SearchCluster
	Objects
	// VanishedPVCs names those that a pod mounts, and that no longer exist.
	VanishedPVCs []string
	Record       record.Record
	// Refusal says why the stored spec cannot be used. The last good spec is then maintained.
	Refusal *step.Wait
	// Frozen says why the operator's own install cannot be trusted with a disruption.
	Frozen *step.Wait
	// AfterOutage means that Services may still route to a pod that has stopped.
	AfterOutage bool
	// CannotRetry means that the caller does not know the action RetryAllocations.
	CannotRetry bool
	// Omitted is a check to plan without. The controller never omits one.
	Omitted gatecheck.Check

	// Engine is nil if no node gave a whole answer. EngineProblem then says why.
	Engine        *engine.State
	EngineProblem string
	// ShutOut means that no node answers, and one refuses because it has yet to read our account from the security index.
	ShutOut bool
	// Masterless is for how long nodes have kept answering that there is no master.
	Masterless time.Duration
	// Absences has the pods whose engine runs outside the cluster.
	Absences membership.Absences
	// Sites is keyed by pod name.
	Sites map[string]Site

	// Facts is what FactsOf made of the engine's inventory; nil if there is none.
	Facts *v1.Facts
	// Inventory is what the facts were made of.
	Inventory      *engine.Inventory
	StorageClasses []storagev1.StorageClass

	Security        Security
	Backups         Backups
	ClusterSettings ClusterSettings

	Answers Answers
}

// SpecInForce is the stored spec or, while that is refused, the last good one. It is nil if there is none.
func (o *Observation) SpecInForce() *v1.SearchClusterSpec {
	if o.Refusal != nil {
		return o.Record.LastGoodSpec
	}
	return &o.Cluster.Spec
}

// Security is what has been prepared for a cluster's certificates, users and keystores. None of
// its steps disrupts: a restart that they call for is the planner's to decide.
type Security struct {
	Steps []step.Step
	// Stale is the pods that get their new certificates only by a restart.
	Stale []string
	// MasterFor is for how long the engine has been seen to have a master.
	MasterFor time.Duration
	// Keystores is the ID of each node set's entries, where they could be read.
	Keystores map[string]string
	// OpenSystemIndices means that the cluster's data began without their protection, which therefore stays off.
	OpenSystemIndices bool
	// Lacking says what no pod can start without, and Wait what else keeps the cluster from being Ready.
	Lacking, Wait *step.Wait
	Notices       []v1.Notice
	Certificates  []v1.CertificateStatus
}

// Backups is what a pass knows of the engine's repositories and snapshots.
type Backups struct {
	// Repositories is nil unless they were read.
	Repositories map[string]engine.Repository
	// Verified has the repositories that every node has just tried.
	Verified map[string]bool
	// Snapshots has an entry for each that was read, which is nil if it does not exist.
	Snapshots map[engine.SnapshotRef]*engine.Snapshot
	// Latest names, for each repository that was searched, the last snapshot that succeeded. It is empty if none has.
	Latest map[string]string
	// Failures has the calls that failed when they were last made. They fail no pass, since the
	// restart that fixes a repository must not wait for it.
	Failures map[step.BackupCall]Failure
}

// ClusterSettings is what a pass knows of the settings that spec.clusterSettings has, or had.
type ClusterSettings struct {
	// Persistent and Transient are nil unless they were read. A value is a string or a list.
	Persistent, Transient map[string]any
	// Failure is that of the last read or write.
	Failure Failure
}

// Failure is how a call has failed.
type Failure struct {
	Message string
	// Times counts the failures in a row, and At is that of the last.
	Times int
	At    time.Time
}

// callRetry is how long a call that keeps failing rests.
const callRetry = 30 * time.Second

// Persists tells a refusal from a lost packet.
func Persists(f Failure) bool { return f.Times > 1 }

// Due reports whether the call may be made. The zero Failure always is.
func (f Failure) Due(now time.Time) bool { return !Persists(f) || now.Sub(f.At) >= callRetry }
