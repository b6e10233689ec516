package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// compile runs the commands in a directory that has only the source file, and returns the file that they call "output".
func compile(ctx context.Context, file, source string, commands ...[]string) (compiled []byte, err error) {
	scratch, err := os.MkdirTemp("", "compile-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := os.WriteFile(filepath.Join(scratch, file), []byte(source), 0o600); err != nil {
		return nil, err
	}
	for _, arguments := range commands {
		command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
		command.Dir = scratch
		if output, err := command.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w: %s", arguments[0], err, output)
		}
	}
	return os.ReadFile(filepath.Join(scratch, "output"))
}
