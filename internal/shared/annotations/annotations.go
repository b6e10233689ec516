// Package annotations finds what a SearchCluster's annotations ask for in vain.
package annotations

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// maxProblems bounds the work and the message, since nothing else bounds the annotations.
const maxProblems = 5

var known = []string{
	v1.AcceptUUIDAnnotation, v1.AllowAnnotation, v1.BootstrapAgainAnnotation, v1.PodOrderAnnotation,
	v1.RestartAnnotation, v1.RotateCAAnnotation, v1.SkipGateAnnotation,
}

// Problem is an annotation, or a part of one, that has no effect.
type Problem struct {
	Key string
	// Message says why, and what to do.
	Message string
}

// Unknown lists the annotations that look like ours, and are not.
func Unknown(cluster *v1.SearchCluster) (problems []Problem) {
	for _, key := range slices.Sorted(maps.Keys(cluster.Annotations)) {
		if slices.Contains(known, key) || len(problems) == maxProblems {
			continue
		}
		if key == v1.ReplaceAnnotation {
			problems = append(problems, Problem{key, "the annotation " + key + " does nothing on a SearchCluster; " +
				"put it on the node's PVC, or use kubectl shardwarden replace"})
			continue
		}
		meant := nearest(key, known)
		prefix, _, _ := strings.Cut(key, "/")
		if meant != "" || strings.HasPrefix(prefix, "shardwarden") {
			problems = append(problems, Problem{key, fmt.Sprintf(
				"the annotation %.100s is unknown, so it does nothing; %s", key, advice(meant))})
		}
	}
	return problems
}

// SkippedGates splits v1.SkipGateAnnotation into the entries that override a gate and those that do not.
func SkippedGates(
	cluster *v1.SearchCluster, checks []gatecheck.Check, isPod func(string) bool,
) (skipped []string, problems []Problem) {
	var all, overridable []string
	for _, check := range checks {
		if all = append(all, check.Gate); check.Overridable {
			overridable = append(overridable, check.Gate)
		}
	}
	for entry := range strings.SplitSeq(cluster.Annotations[v1.SkipGateAnnotation], ",") {
		entry = strings.TrimSpace(entry)
		gate, pod, forOne := strings.Cut(entry, "/")
		problem := ""
		switch {
		case entry == "" || len(problems) == maxProblems:
			continue
		case !slices.Contains(all, gate):
			problem = fmt.Sprintf("%.64q is not a gate, so it overrides nothing; %s", gate, advice(nearest(gate, overridable)))
		case !slices.Contains(overridable, gate):
			problem = fmt.Sprintf("gate %s cannot be overridden; remove it", gate)
		case forOne && !isPod(pod):
			problem = fmt.Sprintf("%.100q is not a pod of this cluster, so %s is not overridden; %s", pod, gate, advice(""))
		default:
			skipped = append(skipped, entry)
			continue
		}
		problems = append(problems, Problem{v1.SkipGateAnnotation, "in " + v1.SkipGateAnnotation + ", " + problem})
	}
	return skipped, problems
}

// LikePodOf accepts any name that a pod of the cluster could have.
func LikePodOf(cluster *v1.SearchCluster) func(string) bool {
	return func(pod string) bool {
		_, numbered := names.Ordinal(pod)
		return numbered && strings.HasPrefix(pod, cluster.Name+"-")
	}
}

// nearest is the candidate within two edits of a word, if there is one.
func nearest(word string, candidates []string) string {
	best, bestDistance := "", 3
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func advice(meant string) string {
	if meant == "" {
		return "correct or remove it"
	}
	return "did you mean " + meant + "?"
}
