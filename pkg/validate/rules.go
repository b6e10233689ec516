package validate

// force is what a rule's faults do to an edit.
type force int

const (
	// firm rules guard against certain data loss or a node that cannot start.
	firm force = iota
	// overridable rules refuse unless v1.AllowAnnotation names them.
	overridable
	// advisory rules only warn.
	advisory
	// gate rules are firm, and no later rule runs once they refuse.
	gate
)

type rule struct {
	// name is stable: users see it in every refusal, and write it in overrides.
	name  string
	check func(*edit)
	force force
	// summary is the rule's line in docs/rules.md. It says what the rule finds.
	summary string
}

var rules = []rule{
	{"supported-version", supportedVersion, firm, "A version outside the majors that this operator knows. A newer minor is admitted."},
	{"same-engine", sameEngine, firm, "A change of engine, or volumes that the other engine has used."},
	{"no-downgrade", noDowngrade, firm, "A version below one that may have started on the volumes."},
	{"upgrade-path", upgradePath, firm, "An upgrade that skips a required version."},
	{"electable-master", electableMaster, firm, "No node that can be elected master."},
	{"stable-masters", stableMasters, firm, "Master node sets added, removed or renamed, or the master role renamed, during an upgrade."},
	{"pod-template", renderable, firm, "A pod template with an unknown field, a bad quantity or a value of the wrong type."},
	{"zones", zones, overridable, "Nodes with volumes moved to another zone. It warns of data nodes without a zone beside ones with."},
	{"claim-metadata", claimMetadata, firm, "A claim label or annotation that is invalid, or is the operator's own."},
	{"names-free", namesFree, firm, "A derived name that another cluster, or another object, already has."},
	{"storage-class", storageClassExists, advisory, "A storage class that does not exist yet."},
	{"volume-expansion", volumesCanGrow, overridable, "Growth of volumes whose storage class cannot expand."},
	{oldIndicesRule, oldIndices, overridable, "A major upgrade while there are indices too old for it."},
	{"enough-data-nodes", enoughDataNodes, overridable, "Shrinking to fewer data nodes than an index has copies."},
	{"enough-disk", enoughDisk, overridable, "Shrinking to less disk than the data needs."},
	{"pods-admitted", podsAdmitted, overridable, "A pod that Pod Security, a LimitRange, a quota or a policy refuses in a dry run."},
	{"init-order", initOrder, overridable, "Init containers out of order, as written or after injection."},
}
