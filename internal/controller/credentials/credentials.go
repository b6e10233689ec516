// Package credentials works out a cluster's Secrets: its CA, certificates, passwords and keystores.
// It does no I/O. It is apart from the planner because it draws random keys.
package credentials

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/secretuse"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Names of waits and notices. Users see them in status, so none may change.
const (
	reasonSecretUnusable  = "SecretUnusable"
	reasonNameTaken       = "NameTaken"
	reasonIssuing         = "CertificateIssuing"
	reasonSpreading       = "CertificateSpreading"
	reasonCARotating      = "CARotating"
	reasonAccountsPending = "AccountsPending"
	noticeExpiring        = "CertificateExpiring"
)

// patience is how long a Secret may take to appear before somebody has to act. Tools apply in any order.
const patience = 2 * time.Minute

// Input is all that is known.
type Input struct {
	Now     time.Time
	Cluster *v1.SearchCluster
	// Spec is the spec in force.
	Spec    *v1.SearchClusterSpec
	Release engine.Release
	// Objects includes the cluster's own Secrets.
	*input.Objects
	// Named holds those of the Secrets that Sources lists that exist, and an admin's Secret that is not our own.
	Named map[string]*corev1.Secret
	// Seen holds, by pod, what the running nodes last showed in a handshake.
	Seen map[string]Seen
	// Accounts is the marks in the security index; nil if it was not read.
	Accounts map[engine.AccountID]string
	// Grants is what those accounts allow now. One that has no entry is taken to be as its mark says.
	Grants map[engine.AccountID]string
	// Unmarked is the accounts there that are not ours.
	Unmarked sets.Set[engine.AccountID]
	// AccountFailure says why the last pass could not change one, or why the engine cannot use a role in its files.
	AccountFailure *step.Wait
	// Certificate is the cluster's cert-manager Certificate, if it has one, and CertManager whether it could.
	Certificate *unstructured.Unstructured
	CertManager bool
	// IssuedSecretTaken means that the Secret which a new Certificate would fill exists, and is not our own.
	IssuedSecretTaken bool
}

type preparer struct {
	Input
	result input.Security
	// authority and node are the data of those Secrets as it will be stored.
	authority, node map[string][]byte
	accountChanges  []step.Action
	// ca is set once the certificates have been worked out.
	ca authority
}

// Prepare decides what to write. With the result stored, the same input leads to no more writes.
func Prepare(input Input) input.Security {
	p := &preparer{Input: input, authority: map[string][]byte{}, node: map[string][]byte{}}
	p.ensureKeystores()
	if !p.Spec.Security.IsEnabled() {
		p.removeUnused()
		p.ensureDashboards()
		return p.result
	}
	trust, complete := p.ensureCertificates()
	p.ensureDashboards()
	admin := p.ensureAccounts()
	p.ensureSystemIndices()

	// Each Secret relies on the ones before it, so they are one step, which ends at the first failure.
	writes := p.ensure(names.AuthoritySecret(p.Cluster.Name), retained, p.authority)
	if admin != nil {
		writes = append(writes, p.ensure(names.AdminSecret(p.Cluster.Name), retained, admin)...)
	}
	if complete {
		writes = append(writes, p.ensure(names.CASecret(p.Cluster.Name), retained, map[string][]byte{
			engine.CAFile: trust.text(),
		})...)
		if changed := p.ensure(names.NodeSecret(p.Cluster.Name), owned, p.node); changed != nil {
			writes = append(append(writes, changed...), step.RefreshVolumes{Pods: p.runningPods()})
		}
	}
	// A password is set in the engine only once it is stored. One account that is refused holds up no other.
	if len(writes) > 0 {
		p.result.Steps = slices.Insert(p.result.Steps, 0, step.Step{Actions: writes})
	} else {
		for _, change := range p.accountChanges {
			p.add(change)
		}
	}
	return p.result
}

// Sources lists the Secrets of the user's that the specs name. A spec may be nil.
func Sources(specs ...*v1.SearchClusterSpec) []string {
	var all []string
	for _, spec := range specs {
		if spec == nil {
			continue
		}
		for i := range spec.NodeSets {
			for _, source := range engine.Keystore(spec, &spec.NodeSets[i]) {
				all = append(all, string(source.SecretName))
			}
		}
		for _, sources := range [][]v1.SecretSource{spec.Security.Users, spec.Security.Roles} {
			for _, source := range sources {
				all = append(all, string(source.SecretName))
			}
		}
		for _, use := range secretuse.Single(spec) {
			all = append(all, string(use.Name))
		}
	}
	return all
}

func (p *preparer) wait(reason string, stalled bool, format string, arguments ...any) {
	if known := p.result.Wait; known == nil || stalled && !known.Stalled {
		p.result.Wait = &step.Wait{Reason: reason, Message: fmt.Sprintf(format, arguments...), Stalled: stalled}
	}
}

func (p *preparer) notice(reason, format string, arguments ...any) {
	for _, known := range p.result.Notices {
		if known.Reason == reason {
			return
		}
	}
	p.result.Notices = append(p.result.Notices, v1.Notice{Reason: reason, Message: fmt.Sprintf(format, arguments...)})
}

// unusable reports a Secret of the user's. It holds nothing up if what it last held is still in use.
func (p *preparer) unusable(problem error, lastGoodInUse bool) {
	if lastGoodInUse {
		p.notice(reasonSecretUnusable, "%v. What it last held stays in use", problem)
		return
	}
	p.wait(reasonSecretUnusable, overdue(p.Cluster, p.Now), "%v", problem)
}

func overdue(cluster *v1.SearchCluster, now time.Time) bool {
	return now.Sub(cluster.CreationTimestamp.Time) > patience
}

// value reads one key of a Secret of the user's.
func value(named map[string]*corev1.Secret, from v1.SecretKey) ([]byte, error) {
	secret, err := source(named, from.SecretName)
	if err != nil {
		return nil, err
	}
	if len(secret.Data[from.Key]) == 0 {
		return nil, fmt.Errorf("the Secret %s has no key %s; add it, or correct the key in the spec", secret.Name, from.Key)
	}
	return secret.Data[from.Key], nil
}

// source finds a Secret of the user's. Errors about one name it and its keys, and never quote a value.
func source(named map[string]*corev1.Secret, name v1.SecretName) (*corev1.Secret, error) {
	if secret := named[string(name)]; secret != nil {
		return secret, nil
	}
	return nil, fmt.Errorf("the Secret %s does not exist; create it in the cluster's namespace", name)
}
