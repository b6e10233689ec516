// Package report gathers what is known of one cluster into an archive that holds no secret.
package report

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/version"
)

// collector gathers files. They are scrubbed only at the end, when every secret that any of them showed is known.
type collector struct {
	api     client.Client
	config  *rest.Config
	core    corev1client.CoreV1Interface
	cluster *v1.SearchCluster

	pods    []corev1.Pod
	secrets map[string]*corev1.Secret

	mutex    sync.Mutex
	scrubber scrubber
	files    map[string][]byte
	missing  []string
}

// Write makes a gzipped tar archive. It returns what it had to leave out, which is no failure.
func Write(
	ctx context.Context, to io.Writer, api client.Client, config *rest.Config, cluster *v1.SearchCluster,
) (missing []string, err error) {
	c := &collector{api: api, config: config, cluster: cluster, scrubber: newScrubber(), files: map[string][]byte{}}
	if c.core, err = corev1client.NewForConfig(config); err != nil {
		return nil, err
	}
	c.collectObjects(ctx)
	c.collectSecrets(ctx)
	var reads sync.WaitGroup
	for _, collect := range []func(context.Context){c.collectLogs, c.collectOperatorLogs, c.collectDiagnostics} {
		reads.Go(func() { collect(ctx) })
	}
	reads.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	missing = []string{}
	for _, line := range slices.Sorted(slices.Values(c.missing)) {
		missing = append(missing, c.scrubber.text(line))
	}
	c.add("README.txt", fmt.Appendf(nil, "SearchCluster %s/%s at %s, by kubectl-shardwarden %s\n\nLeft out:\n%s\n",
		cluster.Namespace, cluster.Name, time.Now().UTC().Format(time.RFC3339), version.String(),
		cmp.Or(strings.Join(missing, "\n"), "nothing")))
	return missing, c.archive(to)
}

func (c *collector) add(name string, content []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.files[name] = content
}

// addDocument stores a value as YAML, without the fields that may be secret.
func (c *collector) addDocument(name string, value any) {
	var document any
	text, err := json.Marshal(value)
	if err == nil {
		err = utiljson.Unmarshal(text, &document)
	}
	if err == nil {
		c.mutex.Lock()
		document = c.scrubber.document(document, "")
		c.mutex.Unlock()
		text, err = yaml.Marshal(document)
	}
	if !c.failed(name, err) {
		c.add(name, text)
	}
}

// failed notes what is left out, if there is an error.
func (c *collector) failed(what string, err error) bool {
	if err == nil {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.missing = append(c.missing, what+": "+err.Error())
	return true
}

func (c *collector) archive(to io.Writer) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		content := c.scrubber.text(string(c.files[name]))
		header := &tar.Header{
			Name: c.cluster.Name + "-report/" + name, Mode: 0o600, Size: int64(len(content)), ModTime: time.Now(),
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
