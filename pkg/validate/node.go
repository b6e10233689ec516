package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// node is what the engine of a node set starts with: the rendered pod, and the user's settings from all sources.
type node struct {
	*nodeSet
	engine.NodeProfile
	// written says where each of Settings comes from.
	written   map[string]writtenSetting
	keys      []string
	container *corev1.Container
	// variables and command are the container's.
	variables map[string]*corev1.EnvVar
	command   string
}

// These bound the work on a spec that is as large as the limits allow. What lies beyond is not checked.
const (
	longestValue     = 1 << 10
	longestOptions   = 8 << 10
	mostPlaceholders = 8
	mostPatterns     = 32
	mostNamedNodes   = 1000
)

// placeholder is the engine's ${NAME} or ${NAME:default}.
var placeholder = regexp.MustCompile(`\$\{([^${}:]+)(:[^{}]*)?\}`)

func (e *edit) nodeOf(set *nodeSet) *node {
	if set.Count == 0 || e.releaseErr != nil || set.pod() == nil {
		return nil
	}
	n := &node{nodeSet: set, written: map[string]writtenSetting{}}
	n.container = podtemplate.ContainerNamed(set.pod().Spec.Containers, names.EngineContainer)
	n.variables, n.command = map[string]*corev1.EnvVar{}, commandLine(n.container)
	for i := range n.container.Env {
		n.variables[n.container.Env[i].Name] = &n.container.Env[i]
	}
	n.Settings, n.Roles, n.CPUs = map[string]string{}, set.roles, n.container.Resources.Limits.Cpu().Value()
	if size := set.Storage.ClaimSize(); !set.Storage.Ephemeral {
		n.DiskBytes = size.Value()
	}
	inConfig, _ := engine.MergeSettings(e.spec.Config, set.Config) // the pod was rendered from them
	for _, setting := range e.settings() {
		_, kept := inConfig[setting.key]
		if (setting.set == "" && kept || setting.set == set.Name) && !e.reserved(setting.key) {
			n.written[setting.key] = setting
		}
	}
	for key, setting := range n.written {
		n.Settings[key] = n.filledIn(setting.value)
	}
	n.keys = slices.Sorted(maps.Keys(n.written))
	return n
}

// filledIn replaces the placeholders whose variables have short, literal values.
func (n *node) filledIn(value string) string {
	if len(value) > longestValue || strings.Count(value, "${") > mostPlaceholders {
		return unknownValue
	}
	if !strings.Contains(value, "${") {
		return value
	}
	return placeholder.ReplaceAllStringFunc(value, func(whole string) string {
		variable := n.variables[placeholder.FindStringSubmatch(whole)[1]]
		if variable == nil || variable.Value == "" || len(variable.Value) > longestValue ||
			strings.Contains(variable.Value, "$") {
			return whole
		}
		return variable.Value
	})
}

// list gives the items of a setting. It is not known if it has a placeholder.
func (n *node) list(key string) (items []string, known bool) {
	for item := range strings.SplitSeq(n.Settings[key], ",") {
		if item = strings.Trim(item, ` []"`); item != "" {
			items = append(items, item)
		}
	}
	return items, !strings.Contains(n.Settings[key], "${")
}

// engineNodes lists one node of each set that can be checked.
func (e *edit) engineNodes() []*node {
	var found []*node
	for _, set := range e.sets {
		if n := set.node(); n != nil {
			found = append(found, n)
		}
	}
	return found
}

// report tells of a flaw in a setting once, however many node sets share the setting.
// It returns nil if it has been told before.
func (e *edit) report(n *node, flaw engine.Flaw) *fault {
	setting, written := n.written[flaw.Name]
	if !written {
		setting = writtenSetting{path: n.path.Child("roles"), set: n.Name}
	}
	subject := []string{setting.set, flaw.Name, setting.value}
	if slices.ContainsFunc(e.faults, func(f *fault) bool {
		return f.advice != flaw.Certain && slices.Equal(f.subject, subject)
	}) {
		return nil
	}
	found := e.refuse(setting.path, "%s %s", shown(flaw.Name), flaw.Message)
	found.subject, found.advice = subject, !flaw.Certain
	return found
}

func (e *edit) refuseOn(n *node, key, message string) {
	e.report(n, engine.Flaw{Name: key, Message: message, Certain: true})
}

func (e *edit) warnOn(n *node, key, message string) {
	e.report(n, engine.Flaw{Name: key, Message: message})
}

// flawsBy makes a rule of one of the engine's tables.
func flawsBy(find func(engine.Release, engine.NodeProfile) []engine.Flaw) func(*edit) {
	return func(e *edit) {
		for _, n := range e.engineNodes() {
			for _, flaw := range find(e.release, n.NodeProfile) {
				e.report(n, flaw)
			}
		}
	}
}

// sparingRunningNodes makes rules only warn while nodes run and the last good spec is lost, so that nothing shows which
// faults were there before. An earlier operator may have admitted them, and a refusal would end the cluster's upkeep.
func sparingRunningNodes(rules []rule) []rule {
	runs := func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning
	}
	for i := range rules {
		check := rules[i].check
		rules[i].check = func(e *edit) {
			check(e)
			if e.facts.LastGoodSpec == nil && slices.ContainsFunc(e.facts.Objects.Pods, runs) {
				for _, found := range e.faults {
					found.advice = true
				}
			}
		}
	}
	return rules
}
