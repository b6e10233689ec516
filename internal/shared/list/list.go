// Package list has the searches that gates make on lists of nodes.
package list

import "slices"

// Of is a list of nodes.
type Of[N comparable] []N

// First returns the first node that matches, or nil.
func (l Of[N]) First(match func(N) bool) (found N) {
	for _, n := range l {
		if match(n) {
			return n
		}
	}
	return found
}

// Any reports whether some node matches.
func (l Of[N]) Any(match func(N) bool) bool { return slices.ContainsFunc(l, match) }

// All lists the nodes that match.
func (l Of[N]) All(match func(N) bool) Of[N] {
	var found Of[N]
	for _, n := range l {
		if match(n) {
			found = append(found, n)
		}
	}
	return found
}

// Count counts the nodes that match.
func (l Of[N]) Count(match func(N) bool) int {
	count := 0
	for _, n := range l {
		if match(n) {
			count++
		}
	}
	return count
}

// AtLeast looks no further than it has to.
func (l Of[N]) AtLeast(count int, match func(N) bool) bool {
	for i := 0; i < len(l) && count > 0; i++ {
		if match(l[i]) {
			count--
		}
	}
	return count <= 0
}

// FalseFirst compares two qualities for sorting.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
