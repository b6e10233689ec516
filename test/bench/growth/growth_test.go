//go:build unix

package growth

import (
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
	"github.com/shardwarden/shardwarden/test/figure"
)

func BenchmarkGrowthOfAPass(b *testing.B) {
	var smalls, larges []cost
	var worstRatio, worst cost
	var smallStatus, largeStatus, reply int
	for _, s := range situations {
		b.Run(s.name, func(b *testing.B) {
			few, many := s.at(b, small), s.at(b, large)
			grown := compare(b, s.name, few.pass, many.pass)
			smalls, larges = append(smalls, grown.small), append(larges, grown.large)
			worstRatio, worst = worstRatio.orWorse(grown.ratio()), worst.orWorse(grown.large)
			smallStatus = max(smallStatus, encodedSize(b, few.stored().Status))
			largeStatus = max(largeStatus, encodedSize(b, many.stored().Status))
			reply = max(reply, len(many.replies[routingPath]))
		})
	}
	// A benchmark that has others below it shows no log of its own.
	b.Run("figures", func(b *testing.B) {
		figure.AtMost(b, "A pass at 300 nodes and 50,000 shard copies against a tenth of both: CPU",
			growth{mean(smalls), mean(larges)}.ratio().seconds, factor, "times")
		figure.AtMost(b, "  CPU, in the worst situation", worstRatio.seconds, factor, "times")
		figure.AtMost(b, "  memory allocated, in the worst situation", worstRatio.bytes, factor, "times")
		figure.Note(b, "  the slowest pass at 300 nodes, CPU", worst.seconds*1e3, "ms")
		figure.Note(b, "  the most that such a pass allocates", worst.bytes/1e6, "MB")
		figure.Note(b, "  the largest routing table that it reads", float64(reply)/1e6, "MB")
		figure.Note(b, "  the largest status at 30 nodes", float64(smallStatus)/1024, "KiB")
		figure.AtMost(b, "  the largest status at 300 nodes", float64(largeStatus)/1024, maxStatusBytes/1024, "KiB")
	})
}

func BenchmarkAPassAtRest(b *testing.B) {
	c := situations[0].at(b, large)
	controller := c.newController()
	c.passOf(controller)
	first, later := sample(b, samples, c.pass), sample(b, samples*factor, func() { c.passOf(controller) })
	figure.Note(b, "A pass at rest over 300 nodes and 50,000 shard copies: CPU of the first", first.seconds*1e3, "ms")
	figure.AtMost(b, "  of each later one", later.seconds*1e3, 86, "ms")
	figure.AtMost(b, "  against the first", later.seconds/first.seconds, 0.2, "times")
}

func BenchmarkGrowthOfExplanations(b *testing.B) {
	grown := compare(b, stranded.name, stranded.at(b, small).pass, stranded.at(b, large).pass)
	figure.AtMost(b, "The same with no place for one replica in 100, each explained: CPU",
		grown.ratio().seconds, factor, "times")
}

func BenchmarkGrowthOfAdmission(b *testing.B) {
	grown := compare(b, "admission", admission(b, small), admission(b, large))
	figure.AtMost(b, "Admission with a preview, 300 nodes against 30: CPU or memory, the worse",
		max(grown.ratio().seconds, grown.ratio().bytes), factor, "times")
}

func BenchmarkGrowthOfCredentials(b *testing.B) {
	grown := compare(b, "credentials", preparation(b, small), preparation(b, large))
	figure.AtMost(b, "A secured pass's certificates, 300 nodes against 30: CPU or memory, the worse",
		max(grown.ratio().seconds, grown.ratio().bytes), factor, "times")
}

// admission does what the webhook does with a dry run of a major upgrade that also removes nodes.
func admission(b *testing.B, of size) func() {
	c := runningCluster(b, v1.OpenSearch, of)
	c.settleAnew()
	stored := c.stored()
	proposed := stored.DeepCopy()
	proposed.Spec.Version = versions[v1.OpenSearch].next
	proposed.Spec.NodeSet(zones[0]).Count -= int32(of.nodes / 10)
	return func() {
		source := observe.Live(copying{c.api}, proposed)
		objects, err := source.Objects(quiet)
		require.NoError(b, err)
		kept, err := source.Record(quiet)
		require.NoError(b, err)
		facts := validate.Facts{
			Live: true, Objects: plan.Objects(objects), LastGoodSpec: kept.LastGoodSpec, Engine: stored.Status.Facts,
		}
		lookups := validate.LookupsFor(stored, proposed, facts)
		facts.Found, err = observe.LookUp(quiet, copying{c.api}, copying{c.api}, proposed, lookups, 1)
		require.NoError(b, err)
		require.Empty(b, validate.Check(stored, proposed, facts).Errors)
		observation := &plan.Snapshot{
			Now: c.clock.Now(), Cluster: proposed, Objects: plan.Objects(objects), Record: kept, Facts: facts.Engine,
		}
		require.Len(b, plan.Preview(observation), 4)
	}
}

// preparation is what security adds to a pass once every node has shown its certificates.
func preparation(b *testing.B, of size) func() {
	c := newCluster(b, v1.OpenSearch, of, true)
	c.settle()
	stored := c.stored()
	objects, err := observe.Live(copying{c.api}, stored).Objects(quiet)
	require.NoError(b, err)
	objects.Secrets, err = c.Own(quiet, types.NamespacedName{})
	require.NoError(b, err)
	release, err := engine.Lookup(stored.Spec.Engine, stored.Spec.Version)
	require.NoError(b, err)
	secret := objects.Secret(names.NodeSecret(clusterName))
	leaf := func(file string) *x509.Certificate {
		chain, err := cert.ParseCertsPEM(secret.Data[file])
		require.NoError(b, err)
		return chain[0]
	}
	shown := credentials.Seen{Transport: leaf(engine.TransportCertificateFile), HTTP: leaf(engine.HTTPCertificateFile)}
	return func() {
		seen := map[string]credentials.Seen{}
		for i := range objects.Pods {
			if shown.Current(secret) {
				seen[objects.Pods[i].Name] = shown
			}
		}
		prepared := credentials.Prepare(credentials.Input{
			Now: c.clock.Now(), Cluster: stored, Spec: &stored.Spec, Release: release, Objects: &objects, Seen: seen,
		})
		require.Len(b, seen, of.nodes)
		require.Empty(b, prepared.Steps)
	}
}
