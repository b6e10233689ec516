package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/shardwarden/shardwarden/internal/cli/tunnel"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// countAttempts outlasts a shard that is moving, which reports no statistics for a moment.
const countAttempts = 10

// count has the documents of each index of the user's.
func (r *Rehearsal) count(ctx context.Context) (counts map[string]int64, err error) {
	backoff := wait.Backoff{Duration: 2 * poll, Steps: countAttempts}
	err = retry.OnError(backoff, func(error) bool { return ctx.Err() == nil }, func() error {
		return tunnel.With(ctx, r.API, r.Config, r.throwaway, func(api *searchapi.Client) (err error) {
			counts, err = countIn(ctx, api)
			return err
		})
	})
	return counts, cmp.Or(context.Cause(ctx), err)
}

func countIn(ctx context.Context, api *searchapi.Client) (map[string]int64, error) {
	var reply struct {
		Shards  struct{ Failed int } `json:"_shards"`
		Indices map[string]struct {
			Primaries struct{ Docs struct{ Count int64 } }
		}
	}
	// A restore opens every index.
	query := url.Values{"expand_wildcards": {"all"}, "filter_path": {"_shards.failed,indices.*.primaries.docs.count"}}
	if err := api.Call(ctx, http.MethodGet, "/_stats/docs", query, nil, &reply); err != nil {
		return nil, err
	}
	if reply.Shards.Failed > 0 {
		return nil, failed{fmt.Errorf("%d shards cannot count their documents", reply.Shards.Failed)}
	}
	counts := map[string]int64{}
	for name, index := range reply.Indices {
		if engine.UsersIndex(name) {
			counts[name] = index.Primaries.Docs.Count
		}
	}
	if len(counts) == 0 {
		return nil, failed{errors.New("the cluster has no index of yours")}
	}
	return counts, nil
}

func compare(restored, now map[string]int64) (differences []string) {
	for _, index := range slices.Sorted(maps.Keys(restored)) {
		if count, exists := now[index]; !exists {
			differences = append(differences, fmt.Sprintf("index %s is gone", index))
		} else if count != restored[index] {
			differences = append(differences,
				fmt.Sprintf("index %s has %d documents, and had %d", index, count, restored[index]))
		}
	}
	return differences
}

func total(counts map[string]int64) string {
	var documents int64
	for _, count := range counts {
		documents += count
	}
	return fmt.Sprintf("%d documents in %d indices", documents, len(counts))
}

// withShardFailure adds the engine's own words on a shard that could not be restored, which no status quotes.
func (r *Rehearsal) withShardFailure(ctx context.Context, stall error) error {
	var reply struct {
		Unassigned struct{ Details string } `json:"unassigned_info"`
	}
	if _, isVerdict := errors.AsType[failed](stall); !isVerdict {
		return stall
	}
	_ = tunnel.With(ctx, r.API, r.Config, r.throwaway, func(api *searchapi.Client) error { // it would only say more
		state, err := api.State(ctx)
		if err != nil {
			return err
		}
		for _, shard := range state.Shards {
			lost := func(c engine.Copy) bool { return c.Primary && c.State == engine.Unassigned }
			if slices.ContainsFunc(shard.Copies, lost) {
				asked := map[string]any{"index": shard.Index, "shard": shard.Number, "primary": true}
				return api.Call(ctx, http.MethodPost, "/_cluster/allocation/explain", nil, asked, &reply)
			}
		}
		return nil
	})
	if reply.Unassigned.Details == "" {
		return stall
	}
	return fmt.Errorf("%w. The engine says: %s", stall, causesIn(reply.Unassigned.Details))
}

// causesIn leaves the stack frames out, which newer engines give.
func causesIn(details string) string {
	var causes []string
	for line := range strings.Lines(details) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "...") {
			causes = append(causes, line)
		}
	}
	return step.Clip(strings.Join(causes, " "), 1500)
}
