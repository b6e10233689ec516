package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	search  = v1.OpenSearch
	elastic = v1.Elasticsearch
)

func releaseOf(t testing.TB, name v1.Engine, version string) Release {
	t.Helper()
	release, err := Lookup(name, version)
	require.NoError(t, err)
	return release
}

func TestOnlyThreePlainNumbersAreAVersion(t *testing.T) {
	malformed := []string{
		"", "latest", "2.19", "2.19.1.0", "v2.19.1", "2.019.1", "2.19.+1", "2.19.1-rc1", "2.19.99999", " 2.19.1",
	}
	for _, text := range malformed {
		_, err := parseVersion(text)
		require.ErrorContains(t, err, "three numbers", text)
	}
	assert.Equal(t, "2.19.1", VersionOf("2.19.1-SNAPSHOT").String())
	assert.False(t, VersionOf("latest").Known())
}

func TestVersionsAreOrderedAsNumbers(t *testing.T) {
	older, newer := VersionOf("2.9.10"), VersionOf("2.10.2")
	assert.True(t, older.Before(newer))
	assert.Equal(t, newer, Newest(older, newer))
	assert.Equal(t, older, Oldest(newer, older))
	assert.Equal(t, newer, Oldest(Version{}, newer))
}

func TestANewerMinorIsSupportedAndANewerMajorIsNot(t *testing.T) {
	for name, versions := range map[v1.Engine]map[string]bool{
		search:  {"0.9.0": false, "1.0.0": true, "3.99.0": true, "4.0.0": false},
		elastic: {"6.1.4": false, "6.2.0": true, "9.99.0": true, "10.0.0": false},
		"Solr":  {"9.0.0": false},
	} {
		for version, supported := range versions {
			_, err := Lookup(name, version)
			assert.Equal(t, supported, err == nil, "%s %s", name, version)
		}
	}
}

func TestUpgradePaths(t *testing.T) {
	for _, test := range []struct {
		name            v1.Engine
		from, to, route string
	}{
		{search, "1.0.0", "2.19.1", ""},
		{search, "2.19.0", "3.5.0", ""},
		{search, "2.18.0", "3.0.0", "upgrade to 2.19 first"},
		{search, "1.3.20", "3.5.0", "upgrade to 2.19 first"},
		{elastic, "6.8.0", "7.17.0", ""},
		{elastic, "6.2.4", "9.1.0", "upgrade to 6.8, then to 7.17, then to 8.19 first"},
		{elastic, "8.18.0", "9.0.0", ""},
		{elastic, "8.18.0", "9.1.0", "upgrade to 8.19 first"},
		{elastic, "8.19.0", "9.0.0", "choose 9.1 or later"},
	} {
		target := releaseOf(t, test.name, test.to)
		assert.Equal(t, test.route == "", target.Reaches(VersionOf(test.from)), "%+v", test)
		if test.route != "" {
			assert.Contains(t, target.Route(VersionOf(test.from)), test.route)
		}
		assert.False(t, target.At(VersionOf(test.from)).Reaches(target.Version()), "a downgrade")
	}
}

func FuzzVersion(f *testing.F) {
	f.Add("6.2.4", "9.1.0")
	f.Add("2.19.1-SNAPSHOT", "3.5.0")
	f.Fuzz(func(t *testing.T, from, to string) {
		if version, err := parseVersion(from); err == nil && version.Known() {
			assert.Equal(t, from, version.String())
		}
		for name := range products {
			target, err := Lookup(name, to)
			if err == nil && VersionOf(from).Before(target.Version()) && !target.Reaches(VersionOf(from)) {
				assert.NotEmpty(t, target.Route(VersionOf(from)))
			}
		}
	})
}

func TestATargetThatCameOutBeforeTheRunningVersion(t *testing.T) {
	for path, predates := range map[[2]string]bool{
		{"8.19.4", "9.1.0"}: true, {"8.19.4", "9.1.4"}: false, {"8.19.4", "9.2.0"}: false, {"8.18.3", "9.0.2"}: true,
		{"6.8.0", "7.0.1"}: true, {"6.8.23", "7.17.0"}: false, {"7.17.28", "8.19.4"}: false, {"8.19.4", "8.19.5"}: false,
	} {
		assert.Equal(t, predates, releaseOf(t, v1.Elasticsearch, path[1]).Predates(VersionOf(path[0])), path)
	}
}
