package reconcile

import (
	"time"

	"github.com/shardwarden/shardwarden/internal/controller/logincache"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// securityMemory is what one pass leaves for the next about users and roles.
type securityMemory struct {
	// stored is the latest reading of the security index, which is used again until storedUntil.
	stored      map[engine.AccountID]engine.StoredAccount
	storedUntil time.Time
	// withSignOn means that it has the domains and mappings too.
	withSignOn bool
	// placed is the mark of each account of ours that has been seen there, which tells a deleted one from a new one.
	placed map[engine.AccountID]string
	// rewritten is the accounts that the engine gives back otherwise than they were sent, as with ${env.NAME}.
	rewritten map[engine.AccountID]engine.StoredAccount
	// usersChanged lasts until the next pass, so that the wait for a flush begins after the last write.
	usersChanged bool
	logins       logincache.Flush
	// fileRoles is what the engine has said of the roles in its files.
	fileRoles map[fileRole]roleVerdict
}
