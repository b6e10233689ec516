package rehearsal

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const production = `
engine: OpenSearch
version: 2.19.1
deletionProtection: true
paused: true
monitoring: {enabled: true}
service: {type: LoadBalancer, annotations: {external-dns.alpha.kubernetes.io/hostname: search.example.com}}
security: {httpCertificate: {issuerRef: {name: public}}}
rollout: {pauseAfter: 1, byZone: true, windows: [{schedule: 0 2 * * 6, duration: 1h}]}
snapshots:
  repositories:
    - {name: other, type: s3}
    - {name: backups, type: fs, settings: {location: /snapshots, readonly: false}}
  schedules: [{name: nightly, schedule: 0 3 * * *, repository: backups, retention: {maxCount: 1}}]
  beforeUpgrade: {repository: backups}
nodeSets:
  - name: data
    count: 2
    autoscaling: {maxCount: 5}
    storage: {size: 1Gi, labels: {backup: daily}}
    podTemplate:
      metadata:
        labels: {app: search, azure.workload.identity/use: "true"}
        annotations: {cni.projectcalico.org/ipAddrs: '["10.0.0.1"]', note: kept}
      spec:
        hostNetwork: true
        volumes: [{name: snapshots, persistentVolumeClaim: {claimName: snapshots}}, {name: scratch, emptyDir: {}}]
        containers:
          - name: engine
            ports: [{containerPort: 9200, hostPort: 9200}]
            volumeMounts: [{name: snapshots, mountPath: /snapshots}, {name: scratch, mountPath: /scratch}]
`

const throwaway = `
engine: OpenSearch
version: 2.19.1
rollout: {byZone: true}
volumeClaimPolicy: {whenScaled: Delete, whenDeleted: Delete}
snapshots:
  repositories: [{name: backups, type: fs, settings: {location: /snapshots, readonly: "true"}}]
  restore: {repository: backups, latest: true}
nodeSets:
  - name: data
    count: 4
    storage: {size: 1Gi}
    podTemplate:
      metadata: {labels: {azure.workload.identity/use: "true"}, annotations: {note: kept}}
      spec:
        volumes: [{name: snapshots, persistentVolumeClaim: {claimName: snapshots}}, {name: scratch, emptyDir: {}}]
        containers:
          - name: engine
            ports: [{containerPort: 9200}]
            volumeMounts:
              - {name: snapshots, mountPath: /snapshots, readOnly: true}
              - {name: scratch, mountPath: /scratch}
`

func clusterOf(t *testing.T, spec string) *v1.SearchCluster {
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Name: "logs"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &cluster.Spec))
	return cluster
}

func TestTheCopyTakesNoAddressAndWritesNoSharedStorage(t *testing.T) {
	running := clusterOf(t, production)
	running.Status.Autoscaling = []v1.AutoscalingStatus{{Name: "data", Count: 4}}
	untouched := running.DeepCopy()

	prepared, err := New(World{}, running, running, engine.SnapshotRef{})

	require.NoError(t, err)
	for _, spec := range []*v1.SearchClusterSpec{&prepared.throwaway.Spec, prepared.edited} {
		copied, err := yaml.Marshal(spec)
		require.NoError(t, err)
		assert.YAMLEq(t, throwaway, string(copied))
	}
	assert.Equal(t, untouched, running)
}

// A new field may lead to the real cluster's clients or storage, so each has to be thought about.
func TestEveryFieldIsKnownToTheCopy(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[v1.SearchClusterSpec]().Fields() {
		fields = append(fields, field.Name)
	}
	assert.ElementsMatch(t, strings.Fields(`Engine Version Image Config ClusterSettings Security SecureSettings Plugins
		PlatformAssignsUser Service Services Dashboards NetworkPolicy Snapshots Monitoring Orchestration ChangeBudget
		Rollout Recovery PodDisruptionBudget Hibernate Paused DeletionProtection VolumeClaimPolicy NodeSets`), fields)
}

func TestWhatCannotBeRehearsedIsRefused(t *testing.T) {
	for spec, says := range map[string]string{
		`{}`: "the cluster has no repository",
		`snapshots: {repositories: [{name: a}, {name: b}]}`: "give --repository one of the " +
			"cluster's: a, b",
		production + `config: {node.attr: {remote_store.segment.repository: a}}`: "remote store",
	} {
		_, err := New(World{}, clusterOf(t, spec), clusterOf(t, spec), engine.SnapshotRef{})
		assert.ErrorContains(t, err, says)
	}
}

func TestEveryIndexIsCompared(t *testing.T) {
	assert.Equal(t, []string{"index b has 1 documents, and had 2", "index c is gone"},
		compare(map[string]int64{"a": 1, "b": 2, "c": 0}, map[string]int64{"a": 1, "b": 1, "new": 5}))
}
