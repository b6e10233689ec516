package searchapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	createdSetting = "index.version.created"
	// compatibilitySetting takes the place of createdSetting in an archive index.
	compatibilitySetting = "index.version.compatibility"
	replicasSetting      = "index.number_of_replicas"
	autoExpandSetting    = "index.auto_expand_replicas"
	readOnlySetting      = "index.verified_read_only"
	storeSetting         = "index.store.type"
	creationDateSetting  = "index.creation_date"
)

// Inventory reads the indices and the use of the disks.
func (c *Client) Inventory(ctx context.Context) (*engine.Inventory, error) {
	inventory := &engine.Inventory{Disks: map[string]engine.Disk{}}
	if err := errors.Join(c.readIndices(ctx, inventory), c.readDisks(ctx, inventory)); err != nil {
		return nil, err
	}
	return inventory, nil
}

func (c *Client) readIndices(ctx context.Context, inventory *engine.Inventory) error {
	var reply map[string]struct{ Settings map[string]string }
	keys := []string{
		createdSetting, compatibilitySetting, replicasSetting, autoExpandSetting,
		readOnlySetting, storeSetting, creationDateSetting,
	}
	path := "/_all/_settings/" + strings.Join(keys, ",")
	if err := c.call(ctx, http.MethodGet, path, c.forSettings("expand_wildcards", "all"), nil, &reply); err != nil {
		return err
	}
	for name, index := range reply {
		found, err := indexOf(name, index.Settings)
		if err != nil {
			return fmt.Errorf("GET /_all/_settings: %w", err)
		}
		inventory.Indices = append(inventory.Indices, found)
	}
	slices.SortFunc(inventory.Indices, func(a, b engine.Index) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// Unlisted reads indices that no wildcard matches, as is so of some of Elasticsearch's system indices.
// It costs the master all of its metadata.
func (c *Client) Unlisted(ctx context.Context, names []string) (indices []engine.Index, err error) {
	var reply struct {
		Metadata struct {
			Indices map[string]struct{ Settings map[string]any }
		}
	}
	query := c.viaMaster("flat_settings", "true", "filter_path", "metadata.indices.*.settings")
	if err := c.call(ctx, http.MethodGet, "/_cluster/state/metadata", query, nil, &reply); err != nil {
		return nil, err
	}
	for _, name := range names {
		// One that is missing has been deleted since.
		if index, exists := reply.Metadata.Indices[name]; exists {
			settings := map[string]string{}
			for key, value := range index.Settings {
				settings[key], _ = value.(string)
			}
			found, err := indexOf(name, settings)
			if err != nil {
				return nil, fmt.Errorf("GET /_cluster/state/metadata: %w", err)
			}
			indices = append(indices, found)
		}
	}
	return indices, nil
}

func indexOf(name string, settings map[string]string) (engine.Index, error) {
	fewest, most, expands := strings.Cut(settings[autoExpandSetting], "-")
	if !expands {
		fewest = settings[replicasSetting]
	}
	replicas, replicasErr := strconv.Atoi(fewest)
	created, createdErr := strconv.Atoi(cmp.Or(settings[compatibilitySetting], settings[createdSetting]))
	if replicasErr != nil || createdErr != nil || replicas < 0 {
		return engine.Index{}, fmt.Errorf("index %.100s has no version or replica count", name)
	}
	found := engine.Index{
		Name: name, CreatedID: created, Copies: replicas + 1, AutoExpands: expands && most != fewest,
		ReadOnly: settings[readOnlySetting] == "true" || settings[storeSetting] == "snapshot",
	}
	if millis, err := strconv.ParseInt(settings[creationDateSetting], 10, 64); err == nil {
		found.Created = time.UnixMilli(millis)
	}
	return found, nil
}

func (c *Client) readDisks(ctx context.Context, inventory *engine.Inventory) error {
	var reply []struct {
		Node   string
		Shards string `json:"disk.indices"`
		Used   string `json:"disk.used"`
		Total  string `json:"disk.total"`
	}
	query := url.Values{"format": {"json"}, "bytes": {"b"}, "h": {"node,disk.indices,disk.used,disk.total"}}
	if err := c.call(ctx, http.MethodGet, "/_cat/allocation", query, nil, &reply); err != nil {
		return err
	}
	for _, row := range reply {
		shards, shardsErr := strconv.ParseInt(row.Shards, 10, 64)
		total, totalErr := strconv.ParseInt(row.Total, 10, 64)
		// The row of unassigned shards has no metrics.
		if shardsErr != nil || totalErr != nil || shards < 0 || total < 0 {
			continue
		}
		disk := engine.Disk{Shards: shards, Total: total}
		if used, err := strconv.ParseInt(row.Used, 10, 64); err == nil {
			disk.Other = used - shards
		}
		inventory.Disks[row.Node] = disk
	}
	return nil
}
