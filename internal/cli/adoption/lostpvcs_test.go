package adoption

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
)

const (
	otherVolume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: other},
  spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {name: disk-logs-all-1, uid: second}}}`
	otherPVC = `{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: other},
  metadata: {name: disk-logs-all-1, uid: second, annotations: {shardwarden.dev/claim-template: disk}}}`
	deletePVC = "kubectl -n shop delete pvc disk-logs-all-1"
)

func get[T any, P interface {
	*T
	client.Object
}](t *testing.T, h *halfway, name string) P {
	t.Helper()
	object, err := find[T, P](t.Context(), h.API, name)
	require.NoError(t, err)
	return object
}

// goOn ends once the SearchCluster has been created, and goBack once the old StatefulSet has.
func (h *halfway) goOn(ctx context.Context) error {
	if err := h.protect(ctx); err != nil {
		return err
	}
	err := h.start(ctx)
	if cluster, _ := find[v1.SearchCluster](ctx, h.API, "logs"); cluster != nil {
		return nil
	}
	return err
}

func (h *halfway) goBack(ctx context.Context) error {
	for _, run := range []func(context.Context) error{h.CheckUndo, h.beginUndo, h.restore} {
		if err := run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func TestADeletedPVCIsMadeAgainInBothDirections(t *testing.T) {
	for _, newPVC := range []string{"disk-logs-all-1", "data-logs-all-1"} {
		for size, volumes := range map[string][]string{"60Gi": {localVolume}, "50Gi": nil} {
			t.Run(fmt.Sprint(newPVC, " with volumes: ", len(volumes)), func(t *testing.T) {
				on, back := stopped(t, volumes...), stopped(t, volumes...)
				on.Nodes[1].NewPVC, back.Nodes[1].NewPVC = newPVC, newPVC

				require.NoError(t, on.goOn(t.Context()))
				require.NoError(t, back.goBack(t.Context()))

				for h, name := range map[*halfway]string{on: newPVC, back: "disk-logs-all-1"} {
					pvc := get[corev1.PersistentVolumeClaim](t, h, name)
					assert.Equal(t, "pv-1", pvc.Spec.VolumeName, "the node would start empty")
					assert.Equal(t, size, pvc.Spec.Resources.Requests.Storage().String())
					assert.Equal(t, h == on, record.OfPVC(pvc).ClusterUUID == "the-uuid")
					assert.Equal(t, h == on, record.Borrowed(pvc))
					if volume := get[corev1.PersistentVolume](t, h, "pv-1"); volume != nil {
						assert.Equal(t, name+string(pvc.UID), volume.Spec.ClaimRef.Name+string(volume.Spec.ClaimRef.UID))
					}
				}
				assert.NotNil(t, get[appsv1.StatefulSet](t, back, "logs-all"))
			})
		}
	}
}

func TestAVolumeThatSomebodyElseHasIsNotTakenBack(t *testing.T) {
	h := stopped(t, strings.Replace(localVolume, "name: disk-logs-all-N", "name: theirs", 1))

	require.NoError(t, h.goOn(t.Context()))

	assert.Equal(t, "theirs", get[corev1.PersistentVolume](t, h, "pv-1").Spec.ClaimRef.Name)
}

func TestAPVCThatADeadHostHoldsIsWaitedFor(t *testing.T) {
	held := strings.Replace(boundPVC, "uid: first", `deletionTimestamp: "2020-01-01T00:00:00Z", finalizers: [a/b]`, 1)
	h := stopped(t, held, localVolume, stuckPod, deadHost)

	require.ErrorContains(t, h.waitIn(t, h.goOn), deleteHost)
	require.ErrorContains(t, h.waitIn(t, h.goBack), deleteHost)
	assert.Nil(t, get[appsv1.StatefulSet](t, h, "logs-all"))
}

func TestNoNodeStartsOnAVolumeThatMayBeEmpty(t *testing.T) {
	for name, run := range map[string]func(*halfway, context.Context) error{
		"on": (*halfway).goOn, "back": (*halfway).goBack,
		"back, past the check": func(h *halfway, ctx context.Context) error { return h.restore(ctx) },
	} {
		t.Run(name, func(t *testing.T) {
			h := stopped(t, localVolume, otherVolume, otherPVC)

			err := run(h, t.Context())

			require.ErrorAs(t, err, &Refusal{})
			require.ErrorContains(t, err,
				`kubectl patch pv other -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}' && `+deletePVC)
			pvc := get[corev1.PersistentVolumeClaim](t, h, "disk-logs-all-1")
			assert.Empty(t, record.OfPVC(pvc).ClusterUUID)
			require.NoError(t, h.API.Delete(t.Context(), pvc))
			assert.NoError(t, run(h, t.Context()))
		})
	}
}

func TestAnUndoEndsAlthoughAnOldNodeHasGotAnotherVolume(t *testing.T) {
	h := stopped(t, oldStatefulSet, numbered(runningPod, 0), stuckPod, otherVolume, otherPVC)
	h.Undoing = true

	require.NoError(t, h.CheckUndo(t.Context()))
	require.NoError(t, h.waitIn(t, h.restore))
	require.NoError(t, h.awaitOld(t.Context()))

	assert.Contains(t, h.settings.Load(), `allocation.enable":null`)
}

func TestAnUndoKeepsTheVolumeOfANodeThatWasReplaced(t *testing.T) {
	joined := strings.Replace(otherPVC, "annotations: {", "annotations: {shardwarden.dev/cluster-uuid: the-uuid, ", 1)
	t.Run("under the same name", func(t *testing.T) {
		h := stopped(t, otherVolume, joined)

		require.NoError(t, h.goBack(t.Context()))

		assert.EqualValues(t, "Retain", get[corev1.PersistentVolume](t, h, "other").Spec.PersistentVolumeReclaimPolicy)
		resumed, err := Resume(t.Context(), h.World, target)
		require.NoError(t, err)
		assert.Equal(t, "other", resumed.Nodes[1].Volume)
	})
	t.Run("after the checks, and it names the earlier volume", func(t *testing.T) {
		h := stopped(t, otherVolume, joined)
		earlier, said := h.Nodes[1].Volume, ""
		h.Say = func(line string) { said += line }

		require.NoError(t, h.stopNew(t.Context()))

		assert.Equal(t, "other", h.Nodes[1].Volume)
		assert.Contains(t, said, "its data may be in "+earlier)
	})
	t.Run("under another name", func(t *testing.T) {
		rename := strings.NewReplacer("disk", "data").Replace
		h := stopped(t, localVolume, boundPVC, rename(otherVolume), rename(joined))
		h.Nodes[1].NewPVC = "data-logs-all-1"

		require.ErrorContains(t, h.CheckUndo(t.Context()), "again: "+deletePVC)
		require.NoError(t, h.API.Delete(t.Context(), get[corev1.PersistentVolumeClaim](t, h, "disk-logs-all-1")))
		require.NoError(t, h.goBack(t.Context()))

		assert.Equal(t, "other", get[corev1.PersistentVolumeClaim](t, h, "disk-logs-all-1").Spec.VolumeName)
		volume := get[corev1.PersistentVolume](t, h, "other")
		assert.Equal(t, "disk-logs-all-1", volume.Spec.ClaimRef.Name)
		assert.EqualValues(t, "Retain", volume.Spec.PersistentVolumeReclaimPolicy)
	})
}
