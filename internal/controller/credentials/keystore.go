package credentials

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// keystore is the entries of one node set.
type keystore struct {
	entries map[string][]byte
	// id is made from the versions of the Secrets. Pods show it, so it must not depend on a value.
	id string
}

func readKeystore(sources []v1.SecureSettings, named map[string]*corev1.Secret) (keystore, error) {
	entries, identity := map[string][]byte{}, sha256.New()
	for _, from := range sources {
		secret, err := source(named, from.SecretName)
		if err != nil {
			return keystore{}, err
		}
		_, _ = fmt.Fprintf(identity, "%s %s %q\n", secret.UID, secret.ResourceVersion, from.Entries)
		desired := from.Entries
		if len(desired) == 0 {
			for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
				desired = append(desired, v1.SecureSetting{Key: key})
			}
		}
		for _, entry := range desired {
			value, found := secret.Data[entry.Key]
			setting := cmp.Or(entry.Setting, entry.Key)
			switch {
			case !found:
				return keystore{}, fmt.Errorf("the Secret %s has no key %s; add it, or correct entries", secret.Name, entry.Key)
			case !engine.KeystoreSetting(setting):
				return keystore{}, fmt.Errorf("the key %s of Secret %s is no setting's name; list the keys to take in entries, "+
					"each with its setting", entry.Key, secret.Name)
			}
			entries[setting] = value
		}
	}
	return keystore{entries, hex.EncodeToString(identity.Sum(nil)[:5])}, nil
}

// Objection says why a spec cannot be taken up yet: its pods would start without their secure settings.
func Objection(
	cluster *v1.SearchCluster, lastGood *v1.SearchClusterSpec, named map[string]*corev1.Secret, now time.Time,
) *step.Wait {
	for i := range cluster.Spec.NodeSets {
		set := &cluster.Spec.NodeSets[i]
		sources := engine.Keystore(&cluster.Spec, set)
		// A set whose sources stay the same goes on with its copy.
		existed := lastGood != nil && lastGood.NodeSet(set.Name) != nil
		if existed && reflect.DeepEqual(sources, engine.Keystore(lastGood, lastGood.NodeSet(set.Name))) {
			continue
		}
		if _, err := readKeystore(sources, named); err != nil {
			return &step.Wait{
				Reason: reasonSecretUnusable, Message: "secureSettings: " + err.Error(), Stalled: overdue(cluster, now),
			}
		}
	}
	return nil
}

// ensureKeystores gives each node set a Secret with its entries, and deletes those that no revision uses.
func (p *preparer) ensureKeystores() {
	p.result.Keystores = map[string]string{}
	for i := range p.Spec.NodeSets {
		set := &p.Spec.NodeSets[i]
		sources := engine.Keystore(p.Spec, set)
		if len(sources) == 0 {
			continue
		}
		desired, err := readKeystore(sources, p.Named)
		if err != nil {
			copied := p.Secret(names.KeystoreSecret(p.Cluster.Name, p.KeystoreOf(set.Name))) != nil
			p.unusable(fmt.Errorf("secureSettings: %w", err), copied)
			continue
		}
		id, stored := p.storedKeystore(desired, p.KeystoreOf(set.Name))
		if !stored && !slices.Contains(slices.Collect(maps.Values(p.result.Keystores)), id) {
			writes := p.ensure(names.KeystoreSecret(p.Cluster.Name, id), owned, desired.entries)
			for _, write := range writes {
				if create, ok := write.(step.Create); ok {
					create.Object.(*corev1.Secret).Immutable = new(true)
				}
			}
			// No StatefulSet may be given a template whose pods could not start.
			p.result.Steps = append(p.result.Steps, step.Step{Actions: writes, Required: true})
		}
		p.result.Keystores[set.Name] = id
	}

	used := slices.Collect(maps.Values(p.result.Keystores))
	for i := range p.ConfigMaps {
		used = append(used, p.ConfigMaps[i].Annotations[names.KeystoreAnnotation])
	}
	for i := range p.StatefulSets {
		used = append(used, p.StatefulSets[i].Spec.Template.Annotations[names.KeystoreAnnotation])
	}
	for i := range p.Secrets {
		switch id, ok := p.keystoreID(&p.Secrets[i]); {
		case !ok:
		case slices.Contains(used, id):
			p.adopt(&p.Secrets[i])
		default:
			p.result.Steps = append(p.result.Steps, step.Step{
				Actions: []step.Action{step.Delete{Object: &p.Secrets[i]}}, Confirmed: true,
			})
		}
	}
}

func (p *preparer) keystoreID(secret *corev1.Secret) (string, bool) {
	id, ok := strings.CutPrefix(secret.Name, names.KeystoreSecret(p.Cluster.Name, ""))
	return id, ok && secret.Immutable != nil && p.ours(secret)
}

// storedKeystore looks for a Secret with the same entries, the one in use first, so that a change to
// another key, or to a label, restarts nothing.
func (p *preparer) storedKeystore(desired keystore, inUse string) (id string, stored bool) {
	for i := range p.Secrets {
		found, ok := p.keystoreID(&p.Secrets[i])
		if ok && maps.EqualFunc(p.Secrets[i].Data, desired.entries, bytes.Equal) && (!stored || found == inUse) {
			id, stored = found, true
		}
	}
	return cmp.Or(id, desired.id), stored
}
