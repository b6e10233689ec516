// Package inforce says which spec an edit is compared with, so that the rules and the preview agree on it.
package inforce

import v1 "github.com/shardwarden/shardwarden/api/v1"

// Spec is the record's last good spec or, without one, the stored spec. It is nil for a new cluster.
// The record comes first, because a stored spec that the controller has not taken up has changed nothing yet.
func Spec(lastGood *v1.SearchClusterSpec, stored *v1.SearchCluster) *v1.SearchClusterSpec {
	if lastGood == nil && stored != nil {
		return &stored.Spec
	}
	return lastGood
}
