package reconcile

import (
	"time"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// Names of the waits that the loop gives, beside the planner's.
const (
	reasonUnchecked     = "EditUnchecked"
	reasonDamagedRecord = "DamagedRecord"
	reasonInternalError = "InternalError"
)

// How soon the next pass comes, if no event brings it sooner. The engine sends no events.
const (
	afterStaleRead = 100 * time.Millisecond
	whileChanging  = 500 * time.Millisecond
	whileBlocked   = 5 * time.Second
	// backoffDivisor keeps the delay that polling adds to a fortieth of the wait.
	backoffDivisor = 40
	atRest         = 20 * time.Second
	withoutEngine  = time.Minute
)

// staleAtMost is how long failures in a row may be put down to an outdated view. A 404 for a kind that
// has been removed looks the same, and would otherwise freeze the status.
const staleAtMost = 2 * executor.CacheTimeout

func (p *pass) nextPass(wait *step.Wait) time.Duration {
	switch {
	case wait == nil:
		p.memory.reason = ""
		return atRest
	case wait.Reason == executor.ReasonRetrying:
		return 2 * whileChanging
	// While no engine runs, nearly every change brings an event.
	case !p.contacted:
		return min(max(2*p.memory.unchangedFor(p.Clock.Now(), wait.Reason), atRest), withoutEngine)
	case wait.Reason == reason.PauseAfter || wait.Reason == reason.MaintenanceWindow:
		return atRest
	case wait.Stalled || wait.Reason == reason.Paused:
		return whileBlocked
	}
	// A wait that has lasted will likely last, and each look costs the engine its whole routing table.
	return min(max(p.memory.unchangedFor(p.Clock.Now(), wait.Reason)/backoffDivisor, whileChanging), whileBlocked)
}
