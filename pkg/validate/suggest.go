package validate

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest finds the known word that a typo most likely stands for, or returns "".
func nearest(word string, known []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", 3
	for _, candidate := range known {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		// Two edits make any short word out of any other.
		if distance := levenshtein.ComputeDistance(word, candidate); distance < bestDistance && 2*distance <= len(candidate) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func didYouMean(word string, known []string, otherwise string) string {
	if meant := nearest(word, known); meant != "" {
		return "did you mean " + meant + "?"
	}
	return otherwise
}
