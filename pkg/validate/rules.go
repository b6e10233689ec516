package validate

type rule struct {
	// name is stable: users see it in every refusal.
	name  string
	check func(*edit)
}

var rules = []rule{
	{"supported-version", supportedVersion},
	{"same-engine", sameEngine},
	{"no-downgrade", noDowngrade},
	{"upgrade-path", upgradePath},
	{"electable-master", electableMaster},
	{"stable-masters", stableMasters},
	{"pod-template", renderable},
}
