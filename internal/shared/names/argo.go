package names

import (
	"maps"
	"slices"
	"strings"
)

// argoOptions is, by annotation, the options that make Argo CD leave an object alone.
var argoOptions = map[string][]string{
	"argocd.argoproj.io/sync-options":    {"Prune=false", "Delete=false"},
	"argocd.argoproj.io/compare-options": {"IgnoreExtraneous"},
}

// KeptFromArgo returns a pod's annotations with those that stop Argo CD from pruning it. Argo CD takes a pod
// without an owner for its own if the label app.kubernetes.io/instance holds the name of an application.
func KeptFromArgo(annotations map[string]string) map[string]string {
	kept := make(map[string]string, len(annotations)+len(argoOptions))
	maps.Copy(kept, annotations)
	for key, needed := range argoOptions {
		options := strings.FieldsFunc(kept[key], func(r rune) bool { return r == ',' || r == ' ' })
		for _, option := range needed {
			if !slices.Contains(options, option) {
				options = append(options, option)
				kept[key] = strings.Join(options, ",")
			}
		}
	}
	return kept
}
