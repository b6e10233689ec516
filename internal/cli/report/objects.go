package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func (c *collector) list(ctx context.Context, what string, into client.ObjectList) bool {
	ofCluster := client.MatchingLabels{v1.ClusterLabel: c.cluster.Name}
	return !c.failed(what, c.api.List(ctx, into, client.InNamespace(c.cluster.Namespace), ofCluster))
}

func (c *collector) collectObjects(ctx context.Context) {
	c.addDocument("searchcluster.yaml", c.cluster)
	var pods corev1.PodList
	for name, objects := range map[string]client.ObjectList{
		"pods": &pods, "statefulsets": &appsv1.StatefulSetList{}, "pvcs": &corev1.PersistentVolumeClaimList{},
		"services": &corev1.ServiceList{}, "poddisruptionbudgets": &policyv1.PodDisruptionBudgetList{},
	} {
		if c.list(ctx, name, objects) {
			c.addDocument("kubernetes/"+name+".yaml", objects)
		}
	}
	c.pods = pods.Items
	c.collectRecord(ctx)
	c.collectEvents(ctx)
	c.collectHosts(ctx)
}

// collectRecord leaves the revisions' ConfigMaps out: they follow from the spec, and hold its secrets as plain text.
func (c *collector) collectRecord(ctx context.Context) {
	var stored corev1.ConfigMap
	key := client.ObjectKey{Namespace: c.cluster.Namespace, Name: names.RecordConfigMap(c.cluster.Name)}
	if c.failed("the record", c.api.Get(ctx, key, &stored)) {
		return
	}
	if kept, err := record.Read(&stored); !c.failed("the record", err) {
		c.addDocument("record.yaml", kept)
	}
}

// objectNames matches the names of a cluster's objects, and not those of a cluster whose name only starts the same.
func objectNames(cluster *v1.SearchCluster) *regexp.Regexp {
	suffixes := []string{"http", "data", "masters", "others", "image-check"}
	templates := []string{names.DataVolume}
	for _, set := range cluster.Spec.NodeSets {
		suffixes = append(suffixes, regexp.QuoteMeta(set.Name))
		templates = append(templates, regexp.QuoteMeta(names.ClaimTemplate(&set)))
	}
	for _, set := range cluster.Status.NodeSets {
		suffixes = append(suffixes, regexp.QuoteMeta(set.Name))
	}
	return regexp.MustCompile(fmt.Sprintf(`^((%s)-)?%s(-(%s)(-\d+)?)?$`,
		strings.Join(templates, "|"), regexp.QuoteMeta(cluster.Name), strings.Join(suffixes, "|")))
}

func (c *collector) collectEvents(ctx context.Context) {
	var events corev1.EventList
	if c.failed("events", c.api.List(ctx, &events, client.InNamespace(c.cluster.Namespace))) {
		return
	}
	at := func(event *corev1.Event) time.Time { return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time) }
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return at(&a).Compare(at(&b)) })
	var text []byte
	ours := objectNames(c.cluster)
	for i := range events.Items {
		event, about := &events.Items[i], events.Items[i].InvolvedObject
		if ours.MatchString(about.Name) {
			text = fmt.Appendf(text, "%s %s %s %s/%s: %s\n", at(event).UTC().Format(time.RFC3339), event.Type, event.Reason,
				about.Kind, about.Name, event.Message)
		}
	}
	c.add("kubernetes/events.txt", text)
}

// collectHosts takes of each Kubernetes node only what bears on scheduling and health.
func (c *collector) collectHosts(ctx context.Context) {
	hosts := map[string]any{}
	for i := range c.pods {
		name := c.pods[i].Spec.NodeName
		if _, read := hosts[name]; read || name == "" {
			continue
		}
		var node corev1.Node
		err := c.api.Get(ctx, client.ObjectKey{Name: name}, &node)
		if c.failed("Kubernetes node "+name, err) && apierrors.IsForbidden(err) {
			return
		}
		hosts[name] = map[string]any{
			"labels": node.Labels, "taints": node.Spec.Taints, "allocatable": node.Status.Allocatable,
			"conditions": node.Status.Conditions, "kubelet": node.Status.NodeInfo.KubeletVersion,
		}
	}
	c.addDocument("kubernetes/nodes.yaml", hosts)
}

// collectSecrets reads the Secrets that the cluster has or names, so that their values can be taken out of all
// else. The archive gets only the names of their keys.
func (c *collector) collectSecrets(ctx context.Context) {
	const what = "the check of all files for the values of Secrets"
	var own corev1.SecretList
	c.secrets = map[string]*corev1.Secret{}
	c.list(ctx, what, &own)
	for i := range own.Items {
		c.secrets[own.Items[i].Name] = &own.Items[i]
	}
	for _, name := range sets.List(c.scrubber.secretNames.Clone().Insert(names.AdminSecret(c.cluster.Name))) {
		if c.secrets[name] != nil {
			continue
		}
		secret := &corev1.Secret{}
		if err := c.api.Get(ctx, client.ObjectKey{Namespace: c.cluster.Namespace, Name: name}, secret); err == nil {
			c.secrets[name] = secret
		} else {
			c.failed(what, client.IgnoreNotFound(err))
		}
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(c.secrets)) {
		data := c.secrets[name].Data
		c.scrubber.learnSecret(data)
		text = fmt.Appendf(text, "%s has %s\n", name, strings.Join(slices.Sorted(maps.Keys(data)), ", "))
	}
	c.add("kubernetes/secret-names.txt", text)
}
