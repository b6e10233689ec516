package configs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/logincache"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/internal/step"
)

// retryAfter is how long an object that has failed is left alone, so that it costs the others no time.
const retryAfter = 30 * time.Second

// memory is what one pass leaves for the next.
type memory struct {
	// specs identifies the specs that failures and needySince are about. An edit of any may be the cure.
	specs    string
	failures map[id]failure
	// needySince is since when each SearchConfig has needed a person.
	needySince map[types.UID]time.Time
	// passwords has a digest of the password with which each user was last seen to log in.
	passwords map[id]string
	logins    logincache.Flush
}

type failure struct {
	// attempt is the digest of what was tried.
	attempt string
	problem *step.Wait
	until   time.Time
}

// recall needs no lock beyond the map's: the work queue never runs two passes for one cluster.
func (p *pass) recall() *memory {
	stored, _ := p.memories.LoadOrStore(p.name, &memory{passwords: map[id]string{}})
	m := stored.(*memory)
	if specs := specsOf(p.configs); m.failures == nil || specs != m.specs {
		m.specs, m.failures, m.needySince = specs, map[id]failure{}, map[types.UID]time.Time{}
	}
	return m
}

func specsOf(configs []v1.SearchConfig) string {
	var specs []any
	for i := range configs {
		specs = append(specs, configs[i].UID, configs[i].Generation)
	}
	return digest(specs)
}

func digest(value any) string {
	data, _ := json.Marshal(value) // it came from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// resting gives an item its last problem again, unless it is due for another try.
func (p *pass) resting(i *item) bool {
	last, failed := p.memory.failures[i.ID]
	if failed && last.attempt == i.attempt() && p.Clock.Now().Before(last.until) {
		i.problem = last.problem
	}
	return i.problem != nil
}

func (p *pass) fail(i *item, problem *step.Wait, rest time.Duration) {
	i.problem = problem
	p.memory.failures[i.ID] = failure{i.attempt(), problem, p.Clock.Now().Add(rest)}
}

// outdateLogins follows an attempt to change or delete an object that the engine had.
func (p *pass) outdateLogins(object id, outcome error) {
	if object.Kind == searchconfig.User && !p.engine.Release.Security().FileRealm && logincache.Outdates(outcome) {
		p.memory.logins.Schedule(p.Clock.Now())
	}
}
