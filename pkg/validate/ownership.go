package validate

// ownershipRules check what an edit takes over, and what it cannot give back.
var ownershipRules = []rule{
	{"irreversible", irreversibleEffects, advisory,
		"Users, roles, the CA, a load balancer or retained PVCs that an edit deletes. " +
			"Volumes that grow to the default size, as they do when `storage` is left out."},
	{"retained-volumes", retainedVolumes, overridable,
		"A cluster or node set that comes back over its PVCs without a node set, " +
			"the masters or a tier that they hold. PVCs whose roles were never recorded give a warning."},
	{"made-beforehand", madeBeforehand, advisory,
		"A PVC or Secret that exists already under a name that the cluster will use."},
}
