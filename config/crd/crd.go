// Package crd embeds the generated CustomResourceDefinition.
package crd

import _ "embed"

// SearchClusters is the definition, as YAML.
//
//go:embed shardwarden.dev_searchclusters.yaml
var SearchClusters []byte
