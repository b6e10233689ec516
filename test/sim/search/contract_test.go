package search_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
	"github.com/shardwarden/shardwarden/test/contract"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

func TestModelKeepsTheContract(t *testing.T) {
	for product, versions := range map[v1.Engine][]string{
		v1.OpenSearch:    {"1.3.1", "2.19.1", "3.5.0"},
		v1.Elasticsearch: {"6.2.4", "6.8.23", "7.7.1", "7.17.9", "8.3.3", "8.19.2", "9.1.0"},
	} {
		for _, version := range versions {
			t.Run(string(product)+" "+version, func(t *testing.T) { contract.Run(t, newDriver(t, product, version, false)) })
		}
	}
	t.Run("a minimal build", func(t *testing.T) { contract.Run(t, newDriver(t, v1.Elasticsearch, "8.19.2", true)) })
}

type driver struct {
	release engine.Release
	model   search.Release
	network search.Network
	now     time.Time
	disks   map[string]*search.Disk
	running map[string]*search.Node
	pods    int
}

func newDriver(t *testing.T, product v1.Engine, version string, minimal bool) *driver {
	release, err := engine.Lookup(product, version)
	require.NoError(t, err)
	d := &driver{
		release: release,
		model: search.Release{
			OpenSearch: product == v1.OpenSearch, Version: search.ParseVersion(version), Minimal: minimal,
		},
		now: time.Unix(0, 0), disks: map[string]*search.Disk{}, running: map[string]*search.Node{},
	}
	random := rand.New(rand.NewPCG(1, 2))
	d.network = search.Network{
		Now:     func() time.Time { return d.now },
		Happens: func() bool { return random.IntN(2) == 0 },
		Pick:    random.IntN,
	}
	for _, name := range d.Nodes() {
		d.disks[name] = &search.Disk{Capacity: 1}
	}
	d.Start(t, d.Nodes()...)
	return d
}

func (d *driver) Nodes() []string         { return []string{"n-0", "n-1", "n-2"} }
func (d *driver) Release() engine.Release { return d.release }

func (d *driver) Endpoint(node string) (http.RoundTripper, string) {
	return d.running[node], "http://node"
}

func (d *driver) Start(t *testing.T, nodes ...string) {
	for _, name := range nodes {
		d.pods++
		settings := search.Settings{
			"node.name":                         {name},
			"node.attr." + engine.NameAttribute: {name},
			"node.attr." + engine.PodAttribute:  {strconv.Itoa(d.pods)},
		}
		if d.release.Has(engine.Voting) {
			settings["cluster.initial_master_nodes"] = d.Nodes()
		} else {
			settings[engine.QuorumSetting] = []string{"2"}
		}
		node, err := d.network.Start(d.model, settings, d.disks[name])
		require.NoError(t, err)
		d.running[name] = node
	}
}

func (d *driver) Stop(_ *testing.T, nodes ...string) {
	for _, name := range nodes {
		d.network.Stop(d.running[name])
	}
}

type failures []string

func (f *failures) Errorf(format string, arguments ...any) {
	*f = append(*f, fmt.Sprintf(format, arguments...))
}

func (d *driver) Eventually(t *testing.T, what string, check func(assert.TestingT)) {
	t.Helper()
	var failed failures
	for range 200 {
		d.now = d.now.Add(time.Second)
		d.network.Step()
		d.checkBothRoads(t)
		failed = nil
		if check(&failed); len(failed) == 0 {
			return
		}
	}
	require.Empty(t, failed, what)
}

// checkBothRoads holds the shortcut that random runs take to what the REST client reads.
func (d *driver) checkBothRoads(t *testing.T) {
	for _, node := range d.network.Nodes {
		client := searchapi.New(node, "http://node", d.release)
		direct, directErr := node.State()
		overREST, err := client.State(t.Context())
		require.ErrorIs(t, err, directErr)
		require.Equal(t, overREST, direct)

		directInventory, directErr := node.Inventory()
		inventory, err := client.Inventory(t.Context())
		require.ErrorIs(t, err, directErr)
		require.Equal(t, inventory, directInventory)
	}
}
