package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/clustersettings"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const clusterSettingsPath = "/_cluster/settings"

// caller is an Engine that takes any request.
type caller interface {
	Call(ctx context.Context, method, path string, query url.Values, body, result any) error
}

var _ caller = (*searchapi.Client)(nil)

func (p *pass) call(ctx context.Context, method, path string, query url.Values, body, result any) error {
	api, able := p.engine.(caller)
	if !able {
		return errors.New("this client of the engine cannot call " + path)
	}
	return api.Call(ctx, method, path, query, body, result)
}

// observeClusterSettings makes no call for a cluster that declares none.
func (p *pass) observeClusterSettings(ctx context.Context, observed *input.Observation) {
	// An edit may have fixed what failed.
	if p.memory.settingsFailureOf != p.cluster.Generation {
		p.memory.settingsFailure, p.memory.settingsFailureOf = input.Failure{}, p.cluster.Generation
	}
	keys := clustersettings.Keys(observed)
	if observed.Engine == nil || len(keys) == 0 {
		return
	}
	read, err := p.readClusterSettings(ctx, keys)
	if read.Failure = p.memory.settingsFailure; err != nil {
		read.Failure.Message = executor.WithoutAddresses(err)
	}
	observed.ClusterSettings = read
}

// readClusterSettings keeps only the given ones. Others may hold credentials.
func (p *pass) readClusterSettings(ctx context.Context, keys []string) (input.ClusterSettings, error) {
	var reply struct{ Persistent, Transient map[string]any }
	err := p.call(ctx, http.MethodGet, clusterSettingsPath, url.Values{"flat_settings": {"true"}}, nil, &reply)
	if err == nil && reply.Persistent == nil {
		err = errors.New("the engine's reply has no settings")
	}
	if err != nil {
		return input.ClusterSettings{}, err
	}
	other := func(key string, _ any) bool { _, wanted := slices.BinarySearch(keys, key); return !wanted }
	maps.DeleteFunc(reply.Persistent, other)
	maps.DeleteFunc(reply.Transient, other)
	return input.ClusterSettings{Persistent: reply.Persistent, Transient: reply.Transient}, nil
}

// setClusterSettings leaves a failure to the next pass, which comes at once, names it, and goes on with other work.
func (p *pass) setClusterSettings(ctx context.Context, change step.SetClusterSettings) error {
	err := p.call(ctx, http.MethodPut, clusterSettingsPath, url.Values{"timeout": {"5s"}}, change, nil)
	if err == nil {
		err = p.checkShown(ctx, change)
	}
	if err == nil {
		p.memory.settingsFailure = input.Failure{}
		return nil
	}
	p.memory.settingsFailure = input.Failure{
		Message: executor.WithoutAddresses(err), Times: p.memory.settingsFailure.Times + 1, At: p.Clock.Now(),
	}
	return executor.ErrStale
}

// checkShown finds a setting that the engine stores under another name or hides, and that would be written for ever.
func (p *pass) checkShown(ctx context.Context, change step.SetClusterSettings) error {
	keys := clustersettings.Changed(change)
	stored, err := p.readClusterSettings(ctx, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if value := change.Persistent[key]; value != nil && !reflect.DeepEqual(value, stored.Persistent[key]) {
			return fmt.Errorf("it accepts %s, but does not show it as it was sent, so it belongs in spec.config", key)
		}
	}
	return nil
}
