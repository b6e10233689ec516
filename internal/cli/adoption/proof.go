package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// Proof is what scripts read, so its JSON names stay.
type Proof struct {
	ClusterUUID string `json:"clusterUUID"`
	// Indices have just the Documents that they had.
	Indices   int   `json:"indices"`
	Documents int64 `json:"documents"`
	// Written have every operation that they had and newer ones, so their counts cannot be compared.
	Written []string `json:"written,omitempty"`
	// Differences were accepted.
	Differences []string `json:"differences,omitempty"`
}

// indexState is about the primaries of an index.
type indexState struct {
	UUID      string `json:"uuid"`
	Documents int64  `json:"documents"`
	// Operations is how many each shard has ever taken. It is empty for a closed index.
	Operations map[string]int64 `json:"operations"`
	// Busy means that it was written while it was counted.
	Busy bool `json:"busy,omitempty"`
}

// shardsTimeout is for calls that every shard takes part in.
const shardsTimeout = 10 * time.Minute

var everyOpenIndex = url.Values{"expand_wildcards": {"all"}, "ignore_unavailable": {"true"}}

// countDocuments needs a refresh to see them all, and looks before and after it to tell whether more have come.
func countDocuments(ctx context.Context, api *searchapi.Client) (map[string]indexState, error) {
	api = api.Within(shardsTimeout)
	before, err := readIndices(ctx, api)
	if err == nil {
		err = api.Call(ctx, http.MethodPost, "/_refresh", everyOpenIndex, nil, nil)
	}
	if err != nil {
		return nil, err
	}
	after, err := readIndices(ctx, api)
	for name, index := range after {
		index.Busy = !maps.Equal(index.Operations, before[name].Operations)
		after[name] = index
	}
	return after, err
}

func readIndices(ctx context.Context, api *searchapi.Client) (map[string]indexState, error) {
	var reply struct {
		Shards  struct{ Failed int } `json:"_shards"`
		Indices map[string]struct {
			Shards map[string][]struct {
				Routing struct{ Primary bool }
				Docs    struct{ Count int64 }
				SeqNo   struct {
					Done int64 `json:"local_checkpoint"`
				} `json:"seq_no"`
			}
		}
	}
	query := maps.Clone(everyOpenIndex)
	query.Set("level", "shards")
	query.Set("filter_path", "_shards.failed,indices.*.shards.*.routing.primary,indices.*.shards.*.docs.count,"+
		"indices.*.shards.*.seq_no.local_checkpoint")
	if err := api.Call(ctx, http.MethodGet, "/_stats/docs", query, nil, &reply); err != nil {
		return nil, err
	}
	if reply.Shards.Failed > 0 {
		return nil, fmt.Errorf("%d shards cannot count their documents", reply.Shards.Failed)
	}
	var all map[string]struct{ Settings map[string]string }
	query = url.Values{"expand_wildcards": {"all"}, "flat_settings": {"true"}}
	if err := api.Call(ctx, http.MethodGet, "/_all/_settings/index.uuid", query, nil, &all); err != nil {
		return nil, err
	}
	indices := map[string]indexState{}
	for name, index := range all {
		state := indexState{UUID: index.Settings["index.uuid"], Operations: map[string]int64{}}
		for shard, copies := range reply.Indices[name].Shards {
			for _, held := range copies {
				if _, seen := state.Operations[shard]; held.Routing.Primary && !seen { // one that is moving shows twice
					state.Documents, state.Operations[shard] = state.Documents+held.Docs.Count, held.SeqNo.Done+1
				}
			}
		}
		indices[name] = state
	}
	return indices, nil
}

func (a *Adoption) prove(ctx context.Context) error {
	cluster, err := find[v1.SearchCluster](ctx, a.API, a.Name())
	if cluster == nil {
		return cmp.Or(err, refuse("the SearchCluster %s is gone; run --undo", a.Name()))
	}
	if !meta.IsStatusConditionTrue(cluster.Status.Conditions, v1.ConditionReady) {
		return errors.New(cmp.Or(cluster.Status.WaitingFor, "the SearchCluster is not Ready"))
	}
	return a.withNew(ctx, func(api *searchapi.Client) error {
		state, err := api.State(ctx)
		if err != nil {
			return err
		} else if state.Health == v1.HealthRed {
			return errors.New("the cluster is red")
		}
		now, err := countDocuments(ctx, api)
		if err != nil {
			return err
		}
		proof, differences := compare(a.Indices, now)
		if state.ClusterUUID != a.UUID {
			return refuse("the UUID is %s, and was %s; write nothing to the cluster, and run --undo", state.ClusterUUID, a.UUID)
		}
		if len(differences) > 0 && !a.AcceptDifferences {
			return refuse("the cluster runs, but is not as it was: %s. If a client or a lifecycle policy did that, pass "+
				"--accept-differences", list.Abridge(differences, 10))
		}
		proof.ClusterUUID, proof.Differences = state.ClusterUUID, differences
		a.Proof = proof
		return nil
	})
}

func compare(before, now map[string]indexState) (proof Proof, differences []string) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		was := before[name]
		is, exists := now[name]
		lacks := func(shard string) bool { return is.Operations[shard] < was.Operations[shard] }
		switch {
		case !exists || is.UUID != was.UUID:
			differences = append(differences, fmt.Sprintf("index %s is gone", name))
		case slices.ContainsFunc(slices.Collect(maps.Keys(was.Operations)), lacks):
			differences = append(differences, fmt.Sprintf("index %s lacks operations that it had", name))
		case was.Busy || is.Busy || !maps.Equal(was.Operations, is.Operations):
			proof.Written = append(proof.Written, name)
		case was.Documents != is.Documents:
			differences = append(differences, fmt.Sprintf("index %s has %d documents, and had %d", name, is.Documents,
				was.Documents))
		default:
			proof.Indices, proof.Documents = proof.Indices+1, proof.Documents+is.Documents
		}
	}
	return proof, differences
}
