package repo

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A program in an image has to be for Linux, whatever Go builds for by default.
func TestImagesHoldLinuxProgramsOnAnyHost(t *testing.T) {
	makefile, err := os.ReadFile(Path("Makefile"))
	require.NoError(t, err)
	const program = "package main\nfunc main() {}\n"
	checkout := t.TempDir()
	for name, content := range map[string]string{
		"Makefile": string(makefile), "go.mod": "module example.com/checkout\n",
		"cmd/webhook/main.go": program, "cmd/controller/main.go": program, "test/e2e/helper/main.go": program,
		"hack/image": "#!/bin/sh\nmkdir -p \"${3%/*}\" && cp \"$2\" \"$3\"\n", "hack/cluster": "#!/bin/sh\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(checkout, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(checkout, name), []byte(content), 0o755))
	}

	command := exec.CommandContext(t.Context(),
		"make", "-C", checkout, "-o", "manifests", "-o", "chart", "cluster", "VERSION=v1.0.0")
	command.Env = append(command.Environ(), "GOOS=darwin", "MAKEFLAGS=")
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))

	for _, image := range []string{"dist/webhook.tar", "dist/controller.tar", "bin/test/e2e-helper.tar"} {
		content, err := os.ReadFile(filepath.Join(checkout, image))
		require.NoError(t, err)
		assert.Equal(t, "\x7fELF", string(content[:4]), image)
	}
}

// newerBash matches what came after bash 3.2, which macOS has.
var newerBash = regexp.MustCompile(`\b(mapfile|readarray|coproc|globstar|lastpipe|inherit_errexit|` +
	`BASHPID|EPOCH[A-Z]+)\b|` +
	`\b(declare|local|typeset) -[a-z]*[Agnlu]|\bwait -n|\[\[ -v |&>>| \|& |;;&|` +
	`\$\{\w+(\[[^]]*\])?(,|\^|@[A-Za-z])|\$\{\w+\[-\d|exec \{\w+\}`)

func TestScriptsNeedNoBashNewerThanThatOfMacOS(t *testing.T) {
	isScript := regexp.MustCompile(`^(#!/usr/bin/env bash|# shellcheck shell=)`)
	scripts := 0
	for _, directory := range []string{".ci", "hack", "pkg"} {
		require.NoError(t, filepath.WalkDir(Path(directory), func(path string, entry fs.DirEntry, err error) error {
			// Local images are built and run only on Linux.
			if err != nil || entry.IsDir() || strings.HasPrefix(path, Path("hack", "clusters", "local")) {
				return err
			}
			text, err := os.ReadFile(path)
			if isScript.Match(text) {
				scripts++
				assert.Empty(t, newerBash.FindAllString(string(text), -1), path)
			}
			return err
		}))
	}
	assert.Positive(t, scripts)
}
