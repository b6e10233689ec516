package validate

import "slices"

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
	// summary is the rule's line in docs/reference/rules.md. It says what the rule finds.
	summary string
}

// rules run in this order. A feature with several rules lists them in its own file.
var rules = slices.Concat(
	coreRules, securityRules, orchestrationRules, serviceRules, snapshotRules, autoscalingRules, ownershipRules,
	settingRules, podFieldRules, roleRules, annotationRules, vendorImageRules, rolloutRules, hibernationRules,
	clusterSettingRules, scheduleRules, monitoringRules, dashboardsRules, signOnRules, plainHTTPRules,
	networkPolicyRules,
)

var coreRules = []rule{
	{"limits", withinLimits, gate,
		"More than 100 node sets, or 512 KiB of settings and pod templates in all; " +
			"32 levels of nesting or 500 items in a list; a `config` of more than 64 KiB or 1000 values; " +
			"a setting's name of more than 512 characters. " +
			"A spec of more than 768 KiB, or a rendered pod template with its settings of more than 1000 KiB; " +
			"192 KiB of PVC annotations; 128 KiB of full setting names in a `config`."},
	{"overrides", effectiveOverrides, advisory, "An override that names no rule, or one that cannot be overridden."},
	{"derived-names", derivedNames, firm,
		"A cluster or node set name from which no valid Service or StatefulSet name can be made, " +
			"or that two node sets share."},

	{"supported-version", supportedVersion, firm,
		"A version outside the majors that this operator knows. A newer minor is admitted."},
	{"same-engine", sameEngine, firm, "A change of engine, or volumes that the other engine has used."},
	{"no-downgrade", noDowngrade, firm, "A version below one that may have started on the volumes."},
	{"upgrade-path", upgradePath, firm,
		"An upgrade that skips a required version. Warns of one to a release that came out before the running one."},
	{"image-name", imageName, firm,
		"An image name that is malformed, or that is the other engine's or another program's."},
	{"image-version", imageVersion, overridable,
		"The vendor's image, or a mirror of it, with the tag of another version. " +
			"A tag that moves, such as `latest`, gives a warning."},
	{"pinned-image", pinnedImage, overridable, "A version raised while `spec.image`, or its digest, stays the same."},

	{"known-roles", knownRoles, firm,
		"A role of the other engine or of a later version, or an unknown one with which the node would not start."},
	{"custom-roles", customRoles, overridable,
		"An unknown role on a version that starts with it, as a role that does nothing."},
	{"compatible-roles", compatibleRoles, firm,
		"Roles that a node cannot have together, or one without another that it needs."},
	{"renamed-roles", renamedRoles, overridable,
		"An upgrade that keeps a role whose meaning changes, as OpenSearch's `search` does in 3.0."},
	{"electable-master", electableMaster, firm, "No node that can be elected master."},
	{"stable-masters", stableMasters, firm,
		"Master node sets added, removed or renamed, or the master role renamed, during an upgrade."},
	{"two-masters", twoMasters, advisory, "Exactly two masters."},
	{"one-master-left", shrinkingToOneMaster, advisory, "Several masters reduced to one."},
	{"ephemeral-masters", ephemeralMasters, advisory, "Masters without volumes."},
	{"keep-data-role", dataRoleRemoval, firm,
		"The data role taken from nodes that keep their volumes, unless their pods show that it never took effect."},
	{"last-data-node", lastDataNode, firm, "The last data node removed."},
	{"keep-tier-role", tierRoleRemoval, overridable,
		"A tier role taken from nodes that keep their volumes, unless their other roles cover it."},
	{"last-of-tier", lastOfTier, overridable, "The last node of the content tier or the hot tier removed."},
	{"room-for-indices", roomForIndices, advisory, "No data node, or none in a tier that new indices go to."},

	{"ephemeral-master-restart", ephemeralMasterRestart, firm,
		"An edit that would restart the only master, if it has no volume and has come up."},
	{"ephemeral-data-restart", ephemeralDataRestart, overridable,
		"An edit that would restart the only data node, if it has no volume."},
	{"room-to-replace", roomToReplace, overridable, "The only master or data node replaced while `maxSurge` is 0."},
	{"downtime", downtime, advisory,
		"An edit that restarts the only master, the only data node or the only node that serves clients."},

	{"resource-amounts", resourceAmounts, firm,
		"An unknown resource, a negative amount, or a slip of units such as `512m` of memory or `500Mi` of CPU."},
	{"plausible-cpu", plausibleCPU, overridable, "A CPU amount of 200 cores or more, which is likely a missing `m`."},
	{"requests-within-limits", requestsWithinLimits, firm, "A request above its limit, in any container."},
	{"enough-memory", enoughMemory, overridable, "Less than 256Mi of memory or 64Mi of heap for the engine."},
	{"heap-fits", heapFits, firm,
		"A heap as large as the engine's or the pod's memory limit, whether `heap` or Java options set it. " +
			"More than three quarters gives a warning."},
	{"java-options", javaOptions, firm,
		"A heap size that Java cannot read, or an initial size other than the maximum. " +
			"Options that win over `heap`, or that the engine never reads, give a warning."},

	{"storage-size", storageSize, firm, "A volume of less than 1Mi, which is a slip of units."},
	{"enough-storage", enoughStorage, overridable, "A volume of less than 32Mi."},
	{"storage-class-name", storageClassName, firm, "A name that no storage class can have."},
	{"no-volume-shrink", noVolumeShrink, firm, "A size below both the earlier size and the PVCs' capacity."},
	{"same-storage-class", sameStorageClass, firm, "A storage class other than the one that the PVCs have."},
	{"same-storage-kind", sameStorageKind, firm, "Persistent storage made ephemeral, or the reverse."},
	{"claim-template", claimTemplate, firm,
		"A `claimTemplateName` other than the one that the set has, or its PVCs, or one that starts with `shardwarden-`."},

	{"readable-settings", readableSettings, firm,
		"A `config` that is not a map, a malformed name or a file's name as a key, or a list of maps as a value."},
	{"owned-settings", ownedSettings, firm,
		"A setting or variable that the operator owns: names, roles, addresses, ports, discovery, the data path, " +
			"the security switch, and its attributes for zones and drains. A value that equals the operator's own is admitted."},
	{"role-flags", roleFlags, firm, "An old role switch such as `node.master`."},
	{"index-settings", indexSettings, firm, "An index's setting given to a node."},
	{"foreign-settings", foreignSettings, firm,
		"A setting that only the other engine has, such as `xpack.*` on OpenSearch."},
	{"removed-settings", removedSettings, firm, "A setting that this version, or an earlier one, removed."},
	{"repeated-settings", repeatedSettings, firm,
		"One setting given twice in a `config` or to a node set. A variable that hides `spec.config` gives a warning."},
	{"misspelt-settings", misspeltSettings, advisory, "An unknown setting within two letters of a known one."},

	{"pod-template", readableTemplate, firm,
		"A pod template with an unknown field, a bad quantity or a value of the wrong type."},
	{"valid-pod", validPod, firm,
		"A pod that Kubernetes would refuse for a bad label, a bad or repeated name, a container without an image, " +
			"two mounts at one path, a variable or volume with two sources, or a field that a StatefulSet cannot have."},
	{"mounted-volumes", mountedVolumes, overridable,
		"A mount without a volume. Override it for a volume that a webhook injects."},
	{"reserved-volumes", reservedVolumes, firm,
		"A volume named `data`, `shardwarden-*` or as the PVC template is. Containers may mount these."},
	{"reserved-paths", reservedPaths, firm,
		"A mount that hides or alters the engine's data path, its program directories or its generated configuration."},
	{"reserved-labels", reservedLabels, firm, "A pod label or annotation that the operator or the StatefulSet sets."},
	{"reserved-containers", reservedContainers, firm,
		"An image for `engine` or `prepare` outside `spec.image`, or another command for `prepare`."},

	{"zones", zones, overridable,
		"Nodes with volumes moved to another zone. It warns of data nodes without a zone beside ones with."},
	{"claim-metadata", pvcMetadata, firm, "A PVC label or annotation that is invalid, or is the operator's own."},
	{"names-free", namesFree, firm, "A derived name that another cluster, or another object, already has."},
	{"storage-class", storageClassExists, advisory, "A storage class that does not exist yet."},
	{"volume-expansion", volumesCanGrow, overridable, "Growth of volumes whose storage class cannot expand."},
	{oldIndicesRule, oldIndices, overridable, "A major upgrade while there are indices too old for it."},
	{"enough-data-nodes", enoughDataNodes, overridable,
		"Shrinking to fewer data nodes than an index has copies, in all or in one tier. " +
			"Frozen nodes, and OpenSearch's warm and search nodes, do not count."},
	{"room-to-drain", roomToDrain, advisory,
		"A restart of ephemeral data nodes while the other data nodes are fewer than an index has copies."},
	{"enough-disk", enoughDisk, overridable, "Shrinking to less disk than the data needs."},
	{"ephemeral-room", ephemeralRoom, overridable,
		"Ephemeral nodes whose size limit is too low for their share of the data, or for the drain before a restart."},
	{"pods-admitted", podsAdmitted, overridable,
		"A pod that Pod Security, a LimitRange, a quota or a policy refuses in a dry run."},
	{"init-order", initOrder, overridable, "Init containers out of order, as written or after injection."},
}
