package engine

import (
	"slices"
	"strings"
	"time"
)

// Repository is a place for snapshots, as the engine has it registered.
type Repository struct {
	Type string
	// Settings is by dotted name. A value is a string or a list.
	Settings map[string]any
}

// SnapshotRef names a snapshot.
type SnapshotRef struct{ Repository, Name string }

func (r SnapshotRef) String() string { return r.Repository + "/" + r.Name }

// The states of a snapshot that are no failure.
const (
	SnapshotRunning   = "IN_PROGRESS"
	SnapshotSucceeded = "SUCCESS"
)

// Snapshot is what a repository says about one of its snapshots.
type Snapshot struct {
	State string
	// Failure is the engine's first reason for a state such as PARTIAL.
	Failure string
	// Version is that of the engine that took it, in the engine's own words.
	Version              string
	Ended                time.Time
	Indices, DataStreams []string
	// Features is nil unless the engine restores its system indices by feature.
	Features []string
}

// Restore says what to take from a snapshot.
type Restore struct {
	// Indices also names data streams. It is never empty, which would mean all.
	Indices     []string
	GlobalState bool
	// Features is left to the engine if it is nil.
	Features []string
}

var (
	// backingPrefixes turn a data stream's name into those of its indices.
	backingPrefixes = []string{".ds-", ".fs-"}
	// ownPrefixes start the names of what an engine or its bundled plugins create unasked.
	ownPrefixes = []string{".", "ilm-history-", "security-auditlog-", "top_queries-"}
	// securityPrefixes start the names of the indices that hold users and roles.
	securityPrefixes = []string{".opendistro_security", ".opensearch_security", ".security"}
)

const securityFeature = "security"

func hasPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// UsersIndex reports whether an index or a data stream is the user's, and not one that the engine makes for itself.
func UsersIndex(name string) bool {
	for _, prefix := range backingPrefixes {
		name = strings.TrimPrefix(name, prefix)
	}
	return !hasPrefix(name, ownPrefixes)
}

// RestoreInto chooses what a new cluster, which has made some indices for itself, takes from the snapshot.
// It never takes users and roles: they would replace the credentials that the cluster was made with.
func (s *Snapshot) RestoreInto(existing []Index, globalState bool) Restore {
	restore := Restore{GlobalState: globalState}
	for _, name := range slices.Concat(s.Indices, s.DataStreams) {
		plugins := globalState && s.Features == nil &&
			!hasPrefix(name, securityPrefixes) && !hasPrefix(name, backingPrefixes) &&
			slices.Contains(s.Indices, name) &&
			!slices.ContainsFunc(existing, func(index Index) bool { return index.Name == name })
		if UsersIndex(name) || plugins {
			restore.Indices = append(restore.Indices, name)
		}
	}
	slices.Sort(restore.Indices)
	if globalState && s.Features != nil {
		restore.Features = slices.DeleteFunc(slices.Clone(s.Features), func(feature string) bool {
			return feature == securityFeature
		})
		if len(restore.Features) == 0 {
			restore.Features = []string{"none"} // an empty list means all
		}
	}
	return restore
}

// Holds reports whether an index came out of the snapshot. A restored index keeps its time of creation,
// which tells it from a namesake that a client has just made.
func (s *Snapshot) Holds(index Index) bool {
	// A snapshot's times come from a clock that the engine advances only every 200 ms, and an index's do not.
	return slices.Contains(s.Indices, index.Name) && !index.Created.After(s.Ended.Add(500*time.Millisecond))
}

// credentialWords end the names of the repository settings that hold secrets.
var credentialWords = []string{
	"access_key", "secret_key", "secret", "token", "password", "credentials", "credentials_file", "private_key",
	"account_key", "encryption_key",
}

// IsCredential reports whether a repository setting holds a secret.
func IsCredential(key string) bool {
	key = strings.ToLower(key)
	return key == "key" || strings.HasSuffix(key, ".key") || slices.ContainsFunc(credentialWords, func(word string) bool {
		return strings.HasSuffix(key, word)
	})
}
