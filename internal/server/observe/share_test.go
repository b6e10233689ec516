package observe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPodsShareOnlyWhatIsEqual(t *testing.T) {
	transform := lighten()
	cached := func(injected string) *corev1.Pod {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubelet"}}},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{Name: "engine"}}, InitContainers: []corev1.Container{{Name: injected}},
			},
		}
		_, err := transform(pod)
		require.NoError(t, err)
		return pod
	}
	first, second := cached("one"), cached("another")

	assert.Same(t, &first.Spec.Containers[0], &second.Spec.Containers[0])
	assert.Equal(t, "one", first.Spec.InitContainers[0].Name)
	assert.Equal(t, "another", second.Spec.InitContainers[0].Name)
	assert.Empty(t, second.ManagedFields)
}
