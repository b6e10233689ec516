package main

import (
	"context"
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

// program is what an image needs to know about an executable or a shared library.
type program struct {
	architecture string
	static       bool
}

func inspect(file string) (program, error) {
	parsed, err := elf.Open(file)
	if err != nil {
		return program{}, fmt.Errorf("%s is not a Linux program: %w", file, err)
	}
	defer parsed.Close() //nolint:errcheck // only read from
	architecture, known := architectures[parsed.Machine]
	if !known {
		return program{}, fmt.Errorf("%s is built for %s, which is not supported", file, parsed.Machine)
	}
	libraries, err := parsed.ImportedLibraries()
	if err != nil {
		return program{}, err
	}
	needsLoader := slices.ContainsFunc(parsed.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	return program{architecture: architecture, static: !needsLoader && len(libraries) == 0}, nil
}

// sharedLibraries lists every file that the loader maps for the given one, and the loader.
func sharedLibraries(ctx context.Context, file string) ([]string, error) {
	if inspected, err := inspect(file); err != nil || inspected.static {
		return nil, err
	}
	listing, err := exec.CommandContext(ctx, "ldd", file).Output()
	if err != nil {
		return nil, fmt.Errorf("ldd %s: %w", file, err)
	}
	return parseLdd(string(listing)), nil
}

var resolvedLibrary = regexp.MustCompile(`(?m)(?:^\s*|=> )(/.*) \(0x`)

func parseLdd(listing string) []string {
	var libraries []string
	for _, match := range resolvedLibrary.FindAllStringSubmatch(listing, -1) {
		libraries = append(libraries, filepath.Clean(match[1]))
	}
	return libraries
}
