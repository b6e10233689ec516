package v1

// Rollout says when and how nodes are restarted. Changing it restarts nothing.
type Rollout struct {
	// Makes a canary: this many nodes take a change, and the rest keep their earlier spec, also when they are evicted,
	// unless the status has the notice HoldNotPinned. Raise or remove it to go on. By default there is no canary.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	PauseAfter *int32 `json:"pauseAfter,omitempty"`

	// Restarts a zone's data nodes together, whatever the change budget, as far as every shard keeps a copy elsewhere.
	// Master-eligible nodes and those with ephemeral storage still go one at a time. The default is false.
	// +optional
	ByZone bool `json:"byZone,omitempty"`

	// When restarts may begin; at any time by default. A broken pod, a certificate that is about to expire and a
	// request for one node do not wait.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Windows []MaintenanceWindow `json:"windows,omitempty"`

	// Before a node restarts, moves the shards that have no replica to other nodes, so that no index turns red. The
	// default is false.
	// +optional
	MoveSoleCopies bool `json:"moveSoleCopies,omitempty"`
}

// MaintenanceWindow is a recurring span of time.
type MaintenanceWindow struct {
	// When the window opens, as the five fields of cron: minute, hour, day of month, month and day of week.
	// +required
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule"`

	// How long the window stays open, such as 4h or 1h30m; at least 5m.
	// +required
	Duration Duration `json:"duration"`

	// The schedule's time zone, such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// Duration is a span of time in hours, minutes and seconds, such as 5m or 1h30m.
//
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,5}[hms]){1,3}$')`,message="must be hours, minutes or seconds, such as 4h, 1h30m or 90s"
type Duration string
