package v1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SnapshotSchedule has the operator take snapshots of the whole cluster, and delete old ones.
type SnapshotSchedule struct {
	// The schedule's name, which becomes part of its snapshots' names.
	// +required
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be lower-case letters, digits and '-', with no '-' at either end, because it becomes part of snapshot names"
	Name string `json:"name"`

	// When a snapshot is due, as the five fields of cron: minute, hour, day of month, month and day of week.
	// +required
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule"`

	// The schedule's time zone, such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// The name of one of spec.snapshots.repositories.
	// +required
	// +kubebuilder:validation:MaxLength=100
	Repository string `json:"repository"`

	// Which of the schedule's snapshots are deleted; none by default. The newest that has succeeded always stays, and
	// all do while new ones fail.
	// +optional
	Retention SnapshotRetention `json:"retention,omitzero"`
}

// SnapshotRetention limits the snapshots of one schedule. The newest that has succeeded always stays, and all do
// while new ones fail.
type SnapshotRetention struct {
	// The age past which a snapshot is deleted, such as 30d or 12h, counted from when it was due. No limit by default.
	// +optional
	MaxAge Lifetime `json:"maxAge,omitempty"`

	// This many successful snapshots stay, however old they are; 1 by default.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	MinCount int32 `json:"minCount,omitempty"`

	// No more than this many successful snapshots stay, however new they are. No limit by default.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	MaxCount int32 `json:"maxCount,omitempty"`
}

// AgeLimit is MaxAge, or 0 if there is none.
func (r SnapshotRetention) AgeLimit() time.Duration { return r.MaxAge.or(0) }

// SnapshotScheduleStatus reports on one schedule.
type SnapshotScheduleStatus struct {
	// The schedule's name.
	Name string `json:"name"`
	// When the operator took the schedule up. No earlier run is made up.
	Since metav1.Time `json:"since"`
	// When the latest run that has begun was due.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
	// When the next run is due. It is in the past while that run waits.
	// +optional
	NextScheduleTime *metav1.Time `json:"nextScheduleTime,omitempty"`
	// The newest snapshot that has succeeded, as repository/snapshot.
	// +optional
	LastSuccess string `json:"lastSuccess,omitempty"`
	// When the snapshot in lastSuccess ended.
	// +optional
	LastSuccessTime *metav1.Time `json:"lastSuccessTime,omitempty"`
	// What the schedule is doing or waiting for, or why its latest run has failed. Empty if all is well.
	// +optional
	Message string `json:"message,omitempty"`
}
