package dashboards

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestTheUIFollowsOnlyOnceEveryNodeHasUpgraded(t *testing.T) {
	const old, upgraded = "2.19.1", "3.4.0"
	for name, test := range map[string]struct {
		running, lowestMember, lastPod string
		available                      int32
		want                           string
	}{
		"all are back":                         {old, upgraded, upgraded, 3, upgraded},
		"the masters have not followed":        {old, old, old, 3, old},
		"the last old node is down":            {old, upgraded, old, 2, old},
		"the last master has yet to join":      {old, upgraded, upgraded, 2, old},
		"an old pod that is leaving is down":   {old, upgraded, old, 3, old},
		"the engine does not answer":           {old, "", upgraded, 0, old},
		"a new UI in the middle of an upgrade": {"", old, upgraded, 3, old},
		"the cluster has been restored":        {upgraded, old, old, 3, old},
	} {
		status := &v1.SearchClusterStatus{
			Version: test.lowestMember, NodeSets: []v1.NodeSetStatus{{Desired: 3, Available: test.available}},
		}
		pods := []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{names.NodeSetLabel: "masters", names.VersionLabel: test.lastPod},
		}}}
		assert.Equal(t, test.want, follow(engine.VersionOf(test.running), status, pods).String(), name)
	}
}
