package annotations

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// The values of v1.ReplaceAnnotation.
const (
	Replace           = "true"
	ReplaceLosingData = "lose-data"
)

// SameRequests reports whether two states of a pod or PVC ask for the same restart and replacement.
func SameRequests(a, b map[string]string) bool {
	return a[v1.RestartAnnotation] == b[v1.RestartAnnotation] && a[v1.ReplaceAnnotation] == b[v1.ReplaceAnnotation]
}
