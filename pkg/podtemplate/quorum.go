package podtemplate

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// QuorumKey is the key of the quorum ConfigMap that holds how many masters make a majority.
const QuorumKey = "minimum-master-nodes"

const quorumVariable = "SHARDWARDEN_QUORUM"

// quorumEnvironment gives the majority to a Zen1 node. The kubelet reads it anew at
// each start of the container, while `prepare` runs once for the pod and would leave an old value.
func (in Inputs) quorumEnvironment() []corev1.EnvVar {
	if in.release.Has(engine.Voting) {
		return nil
	}
	key := &corev1.ConfigMapKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: names.QuorumConfigMap(in.cluster)}, Key: QuorumKey,
	}
	return []corev1.EnvVar{{Name: quorumVariable, ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: key}}}
}
