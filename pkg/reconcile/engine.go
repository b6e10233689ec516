package reconcile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/controller/engineclient"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/inforce"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// engineTimeout bounds how long one cluster's engine can keep a worker.
const engineTimeout = 20 * time.Second

// Engine is the calls that the controller makes to a node.
type Engine interface {
	backupEngine
	Accounts(ctx context.Context) (map[engine.AccountID]string, error)
	ChangeAccount(ctx context.Context, change engine.AccountChange) error
	State(ctx context.Context) (*engine.State, error)
	Inventory(ctx context.Context) (*engine.Inventory, error)
	Unlisted(ctx context.Context, names []string) ([]engine.Index, error)
	Explain(ctx context.Context, ref engine.CopyRef) (engine.Explanation, error)
	SetTransient(ctx context.Context, key string, value *string) error
	ExcludeVoter(ctx context.Context, node string) error
	ClearVotingExclusions(ctx context.Context) error
	PutShutdown(ctx context.Context, record engine.Shutdown, delay time.Duration) error
	DeleteShutdown(ctx context.Context, nodeID string) error
	PutDesiredNodes(ctx context.Context, id engine.DesiredID, nodes []engine.DesiredNode) error
	DeleteDesiredNodes(ctx context.Context) error
}

func (p *pass) observeEngine(ctx context.Context, observed *input.Observation) {
	ctx, cancel := context.WithTimeout(searchapi.WithMemo(ctx, &p.memory.routing), engineTimeout)
	defer cancel()
	product, err := runningProduct(observed)
	if err != nil {
		return
	}
	observed.EngineProblem = "none is running"
	masterless := false
	for i, pod := range p.memory.access.Contacts(observed.Pods) {
		p.contacted = true
		api := p.connect(pod, product.At(podtemplate.VersionOf(pod)))
		state, err := api.State(ctx)
		if master := betterInformed(observed, product, pod, state); master != nil {
			pod, api = master, p.connect(master, product.At(podtemplate.VersionOf(master)))
			state, err = api.State(ctx)
		}
		if err == nil {
			p.engine, observed.Engine = api, state
			masterless, observed.ShutOut = false, false
			p.memory.access.LastContact = pod.Name
			if state.LowestVersion().String() != p.cluster.Status.Version {
				// Which indices are old depends on the lowest version.
				p.answers().Delete(inventoryOf(p.cluster.UID))
			}
			break
		}
		masterless = masterless || errors.Is(err, searchapi.ErrNoMaster)
		if shutOut := shutsOut(product, pod, err); i == 0 || shutOut && !observed.ShutOut {
			observed.EngineProblem = fmt.Sprintf("pod %s: %s", pod.Name, executor.WithoutAddresses(err))
			observed.ShutOut = shutOut
		}
	}
	if observed.Engine == nil {
		p.memory.access.LastContact = "" // or the status would name another pod once the controller has restarted
	}
	observed.Masterless = p.memory.masterless.lasts(observed.Now, masterless)
}

// shutsOut reports whether a node cannot check the controller's password yet, which is all that it will say.
func shutsOut(product engine.Release, pod *corev1.Pod, err error) bool {
	refused, answered := errors.AsType[*searchapi.Refusal](err)
	needsIndex := podtemplate.Secured(pod) && !podtemplate.ServesTLS(pod) && product.Security().HealthPath != ""
	return needsIndex && answered && refused.Status == http.StatusServiceUnavailable
}

// betterInformed is the elected master's pod, if another has answered from a copy of the state that can lag.
func betterInformed(
	observed *input.Observation, product engine.Release, asked *corev1.Pod, state *engine.State,
) *corev1.Pod {
	if state == nil || !product.At(podtemplate.VersionOf(asked)).Has(engine.LocalState) {
		return nil
	}
	for _, node := range state.Nodes {
		if node.ID != state.MasterID {
			continue
		}
		pod, found := findNamed(observed.Pods, node.Name).(*corev1.Pod)
		if found && pod != asked && string(pod.UID) == node.PodUID && engineclient.Contactable(pod) {
			return pod
		}
	}
	return nil
}

// runningProduct does not rest on a spec that has yet to be validated.
func runningProduct(observed *input.Observation) (engine.Release, error) {
	spec := inforce.Spec(observed.Record.LastGoodSpec, observed.Cluster)
	return engine.Lookup(spec.Engine, spec.Version)
}
