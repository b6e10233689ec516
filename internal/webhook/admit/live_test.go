package admit

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func clusterWithVolumes(size string) *v1.SearchCluster {
	return &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "search", Name: "logs"},
		Spec: v1.SearchClusterSpec{Engine: v1.OpenSearch, Version: "2.19.1", NodeSets: []v1.NodeSet{
			{Name: "all", Count: 3, Storage: v1.Storage{Size: new(resource.MustParse(size))}},
		}},
		Status: v1.SearchClusterStatus{Facts: &v1.Facts{}},
	}
}

// validatorOfUnboundPVC calls beforeRead with what each read is for, and fails the read with its error.
func validatorOfUnboundPVC(beforeRead func(into any) error) validator {
	pvc := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: "search", Name: "data-logs-all-0",
		Labels: map[string]string{v1.ClusterLabel: "logs", names.NodeSetLabel: "all"},
	}}
	store := fake.NewClientBuilder().WithScheme(process.Scheme()).WithObjects(pvc).Build()
	api := interceptor.NewClient(store, interceptor.Funcs{
		Get: func(
			ctx context.Context, _ client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption,
		) error {
			if err := beforeRead(into); err != nil {
				return err
			}
			return store.Get(ctx, key, into)
		},
		List: func(ctx context.Context, _ client.WithWatch, into client.ObjectList, only ...client.ListOption) error {
			if err := beforeRead(into); err != nil {
				return err
			}
			return store.List(ctx, into, only...)
		},
	})
	checkers := map[string]*install.Checker{"": install.NewChecker(store, install.Subject{})}
	return validator{api: api, controller: &lease{api: api}, checkers: checkers}
}

func dryRunOf(t *testing.T, stored, proposed *v1.SearchCluster) admission.Request {
	t.Helper()
	request := admissionv1.AdmissionRequest{Operation: admissionv1.Update, DryRun: new(true)}
	var err error
	request.OldObject.Raw, err = json.Marshal(stored)
	require.NoError(t, err)
	request.Object.Raw, err = json.Marshal(proposed)
	require.NoError(t, err)
	return admission.Request{AdmissionRequest: request}
}

// A smaller volume is fine only while no PVC is bound, so the specs alone refuse it.
func TestAFailedReadAdmitsNothingThatTheSpecsRefuse(t *testing.T) {
	for name, test := range map[string]struct {
		unreadable any
		admitted   bool
		warning    string
	}{
		"all is read":                 {nil, true, "preview: adds"},
		"no pods":                     {&corev1.PodList{}, false, "not fully checked"},
		"no PVCs":                     {&corev1.PersistentVolumeClaimList{}, false, "not fully checked"},
		"no record":                   {&corev1.ConfigMap{}, true, "not fully checked"},
		"only the preview lacks some": {&appsv1.StatefulSetList{}, true, "preview: not available"},
	} {
		t.Run(name, func(t *testing.T) {
			v := validatorOfUnboundPVC(func(into any) error {
				if reflect.TypeOf(into) == reflect.TypeOf(test.unreadable) {
					return context.DeadlineExceeded
				}
				return nil
			})

			response := v.Handle(t.Context(), dryRunOf(t, clusterWithVolumes("10Gi"), clusterWithVolumes("5Gi")))

			assert.Equal(t, test.admitted, response.Allowed, response.Result)
			assert.Contains(t, strings.Join(response.Warnings, "\n"), test.warning)
		})
	}
}

func TestAnEditWaitsForTwoReadsInARow(t *testing.T) {
	const roundTrip = time.Second
	synctest.Test(t, func(t *testing.T) {
		v := validatorOfUnboundPVC(func(any) error {
			time.Sleep(roundTrip)
			return nil
		})
		stored, proposed := clusterWithVolumes("10Gi"), clusterWithVolumes("10Gi")
		proposed.Spec.NodeSets[0].Count++
		began := time.Now()

		live := v.readLive(t.Context(), stored, proposed, true)

		require.NoError(t, live.factsErr)
		require.NoError(t, live.objectsErr)
		assert.Len(t, live.objects.Claims, 1)
		assert.Equal(t, 2*roundTrip, time.Since(began), "the pods, and then the PVCs")
	})
}
