package validate

// RuleInfo describes a rule for the reference page.
type RuleInfo struct {
	Name, Summary        string
	Refuses, Overridable bool
}

// Rules lists the rules in the order in which they run.
func Rules() []RuleInfo {
	infos := make([]RuleInfo, len(rules))
	for i, rule := range rules {
		infos[i] = RuleInfo{
			Name: rule.name, Summary: rule.summary, Refuses: rule.force != advisory, Overridable: rule.force == overridable,
		}
	}
	return infos
}
