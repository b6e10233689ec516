// Package crd embeds the generated CustomResourceDefinitions.
package crd

import _ "embed"

// SearchClusters is the definition, as YAML.
//
//go:embed shardwarden.dev_searchclusters.yaml
var SearchClusters []byte

// SearchConfigs is that of the other kind.
//
//go:embed shardwarden.dev_searchconfigs.yaml
var SearchConfigs []byte
