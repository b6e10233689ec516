package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Snapshots says where snapshots go, and when the operator takes or restores one.
type Snapshots struct {
	// Repositories to keep registered. One that leaves the list is unregistered, and its snapshots stay.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Repositories []Repository `json:"repositories,omitempty"`

	// Snapshots that the operator takes at set times. One that leaves the list leaves its snapshots in the repository.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Schedules []SnapshotSchedule `json:"schedules,omitempty"`

	// Takes a snapshot before each version upgrade, which waits until it has succeeded. By default there is none, and
	// so no way back.
	// +optional
	BeforeUpgrade *BeforeUpgrade `json:"beforeUpgrade,omitempty"`

	// Fills a new cluster from a snapshot, once. It never restores over existing data.
	// +optional
	Restore *Restore `json:"restore,omitempty"`
}

// Repository is a place for snapshots.
type Repository struct {
	// The repository's name in the engine.
	// +required
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')`,message="must be letters, digits, '-', '_' and '.', and start with a letter or a digit"
	Name string `json:"name"`

	// The engine's repository type, such as fs, s3, gcs or azure. Some types need a plugin.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z][-a-z0-9_]*$')`,message="must be a repository type in lower case, such as fs or s3"
	Type string `json:"type"`

	// The type's settings, dotted or nested. Credentials belong in spec.secureSettings.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Settings *runtime.RawExtension `json:"settings,omitempty"`
}

// BeforeUpgrade describes the snapshot that comes before an upgrade.
type BeforeUpgrade struct {
	// The name of one of spec.snapshots.repositories.
	// +required
	// +kubebuilder:validation:MaxLength=100
	Repository string `json:"repository"`
}

// Restore names the snapshot that a new cluster starts from.
//
// +kubebuilder:validation:XValidation:rule="has(self.snapshot) != (has(self.latest) && self.latest)",message="needs one snapshot; give either its name as snapshot, or latest: true"
type Restore struct {
	// The name of one of spec.snapshots.repositories.
	// +required
	// +kubebuilder:validation:MaxLength=100
	Repository string `json:"repository"`

	// The snapshot's name. Give either this or latest.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9][^A-Z\\\\/*?"<>|,#[:space:][:cntrl:]]*$')`,message="must be one snapshot's name, in lower case and without a wildcard"
	Snapshot string `json:"snapshot,omitempty"`

	// In place of a name: the newest successful snapshot when the restore starts. Those with a name that a schedule,
	// an upgrade or the kubectl plugin has made up come first, since they have every index; any other is taken only if
	// there is none of those. The default is false.
	// +optional
	Latest bool `json:"latest,omitempty"`

	// Also restores templates, pipelines, persistent settings and the plugins' own indices. Users and roles are never
	// restored. The default is false.
	// +optional
	GlobalState bool `json:"globalState,omitempty"`
}

// SnapshotsStatus names the snapshots that the operator has taken and restored.
type SnapshotsStatus struct {
	// The snapshot that was taken before the latest upgrade: the way back.
	// +optional
	BeforeUpgrade *TakenSnapshot `json:"beforeUpgrade,omitempty"`

	// The snapshot that the cluster started from, as repository/snapshot, once all of it is restored.
	// +optional
	RestoredFrom string `json:"restoredFrom,omitempty"`
}

// TakenSnapshot is a snapshot that has succeeded.
type TakenSnapshot struct {
	// The repository that holds it.
	Repository string `json:"repository"`
	// The snapshot's name.
	Snapshot string `json:"snapshot"`
	// The version that the cluster ran, to restore it on.
	Version string `json:"version"`
	// The version whose upgrade it was taken for. It is left out once that edit is reverted.
	// +optional
	UpgradeTo string `json:"upgradeTo,omitempty"`
	// When it ended. It may lack what was written after it began.
	Time metav1.Time `json:"time"`
}

// Repository finds a repository by name. It returns nil if there is none, also for nil Snapshots.
func (s *Snapshots) Repository(name string) *Repository {
	for i := 0; s != nil && i < len(s.Repositories); i++ {
		if s.Repositories[i].Name == name {
			return &s.Repositories[i]
		}
	}
	return nil
}
