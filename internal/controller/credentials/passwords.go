package credentials

import (
	"regexp"

	"golang.org/x/crypto/bcrypt"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// generated matches rand.Text. No cost of hashing adds anything to its 130 random bits.
var generated = regexp.MustCompile(`^[A-Z2-7]{26}$`)

// withPassword keeps the earlier hash for as long as it is the password's, since a new one means writes.
func (u user) withPassword(password []byte, earlier user) user {
	if u.Hash = earlier.Hash; !isHashOf(u.Hash, password) {
		u.Hash = newHash(password)
	}
	return u
}

func isHashOf(hash string, password []byte) bool {
	if hash == "" {
		return false
	}
	key := digest(hash, string(password))
	if matches, known := matchingHashes.Get(key); known {
		return matches.(bool)
	}
	// A hash that somebody has edited could take days to check.
	cost, err := bcrypt.Cost([]byte(hash))
	matches := err == nil && cost <= bcrypt.DefaultCost && bcrypt.CompareHashAndPassword([]byte(hash), password) == nil
	matchingHashes.Add(key, matches)
	return matches
}

func newHash(password []byte) string {
	cost := bcrypt.DefaultCost
	if generated.Match(password) {
		cost = bcrypt.MinCost
	}
	hash, err := bcrypt.GenerateFromPassword(password, cost)
	utilruntime.Must(err) // the length has been checked
	matchingHashes.Add(digest(string(hash), string(password)), true)
	return string(hash)
}

// generatedPassword is nil until one of our Secrets has stored one that we made.
func (p *preparer) generatedPassword(secret string) []byte {
	if password := p.stored(secret)[corev1.BasicAuthPasswordKey]; generated.Match(password) {
		return password
	}
	return nil
}
