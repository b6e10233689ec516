package repo

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// depguard checks the layers. It sees neither calls nor what a package reaches through another.
func TestThePlannerAndTheEngineTablesDoNoIO(t *testing.T) {
	var (
		impureImport = regexp.MustCompile(`^((os|syscall|log|io/ioutil|math/rand|crypto/rand|net/http|` +
			`k8s\.io/(client-go|klog))(/|$)|net$|sigs\.k8s\.io/controller-runtime($|/pkg/log))`)
		impureCall = regexp.MustCompile(`^((time|metav1)\.(Now|Since|Until|Sleep|After|Tick|NewTimer|NewTicker)|` +
			`fmt\.(Print|Scan).*)$`)
		// A pod template can dry-run itself, but only with a client and a context from its caller.
		apiCall = regexp.MustCompile(`^(client|context)\.|\.DryRun$`)
	)
	parsed := productionSources(t)
	for _, pure := range []string{"pkg/plan", "pkg/engine"} {
		chains := reached(parsed.imports(), pure)
		require.Contains(t, chains, "api/v1")
		for imported, chain := range chains {
			assert.NotRegexp(t, impureImport, imported, chain)
		}
		for name, file := range parsed {
			// gatecheck only carries a value in a context, from the simulator to the controller.
			inPlanner := strings.HasPrefix(name, "internal/planner/") && path.Dir(name) != "internal/planner/gatecheck"
			own := path.Dir(name) == pure || inPlanner
			if !own && chains[path.Dir(name)] == "" {
				continue
			}
			for _, selector := range selectors(file) {
				assert.NotRegexp(t, impureCall, selector, name)
				if own && selector != "client.Object" {
					assert.NotRegexp(t, apiCall, selector, name)
				}
			}
		}
	}
}
