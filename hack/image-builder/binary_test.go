package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testTag = "example.test/server:dev"

// executable is the least that parses as a Linux program with one segment.
func executable(t *testing.T, machine elf.Machine, segment elf.ProgType) []byte {
	t.Helper()
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT),
		Phoff: 64, Phentsize: 56, Phnum: 1,
	}
	var file bytes.Buffer
	require.NoError(t, binary.Write(&file, binary.LittleEndian, header))
	require.NoError(t, binary.Write(&file, binary.LittleEndian, elf.Prog64{Type: uint32(segment)}))
	return file.Bytes()
}

func writeFile(t *testing.T, file string, mode os.FileMode, content []byte) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, content, mode))
	return file
}

func archiveOf(t *testing.T, program string) []byte {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "image.tar")
	require.NoError(t, run(t.Context(), []string{"binary", testTag, archive, program}))
	content, err := os.ReadFile(archive)
	require.NoError(t, err)
	return content
}

func TestBinaryImageRunsTheBinaryAsNonRoot(t *testing.T) {
	content := executable(t, elf.EM_AARCH64, elf.PT_LOAD)
	archive := archiveOf(t, writeFile(t, filepath.Join(t.TempDir(), "server"), 0o600, content))

	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	tag, err := name.NewTag(testTag)
	require.NoError(t, err)
	loaded, err := tarball.Image(open, &tag)
	require.NoError(t, err)
	require.NoError(t, validate.Image(loaded))
	config, err := loaded.ConfigFile()
	require.NoError(t, err)
	assert.Equal(t, "linux/arm64", config.Platform().String())
	assert.Equal(t, "65532:65532", config.Config.User)
	assert.Equal(t, []string{"/server"}, config.Config.Entrypoint)
	assert.Equal(t, []string{"server 755 0:0 " + string(content)}, listTar(t, mutate.Extract(loaded)))
}

func TestBinaryImageDependsOnlyOnTheBinarysNameAndContent(t *testing.T) {
	content := executable(t, elf.EM_X86_64, elf.PT_LOAD)
	original := writeFile(t, filepath.Join(t.TempDir(), "server"), 0o755, content)
	copied := writeFile(t, filepath.Join(t.TempDir(), "server"), 0o700, content)
	require.NoError(t, os.Chtimes(copied, time.Time{}, time.Now().Add(-time.Hour)))
	changed := writeFile(t, filepath.Join(t.TempDir(), "server"), 0o755, append(content, 1))

	assert.Equal(t, archiveOf(t, original), archiveOf(t, copied))
	assert.NotEqual(t, archiveOf(t, original), archiveOf(t, changed))
}

func TestBadInputLeavesNoArchive(t *testing.T) {
	static := executable(t, elf.EM_X86_64, elf.PT_LOAD)
	tests := map[string]struct {
		recipe, tag string
		content     []byte
		want        string
	}{
		"dynamic binary":       {"binary", testTag, executable(t, elf.EM_X86_64, elf.PT_INTERP), "CGO_ENABLED=0"},
		"script":               {"binary", testTag, []byte("#!/bin/sh\necho hello\n"), "not a Linux program"},
		"unknown architecture": {"binary", testTag, executable(t, elf.EM_SPARCV9, elf.PT_LOAD), "not supported"},
		"invalid tag":          {"binary", "Not A Name:dev", static, "repository"},
		"unknown recipe":       {"other", testTag, static, "usage"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			program, out := writeFile(t, filepath.Join(t.TempDir(), "server"), 0o755, test.content), t.TempDir()

			err := run(t.Context(), []string{test.recipe, test.tag, filepath.Join(out, "image.tar"), program})

			require.ErrorContains(t, err, test.want)
			left, err := os.ReadDir(out)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}
