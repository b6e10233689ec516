package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/mount"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// tmpfsDisks mounts one tmpfs per volume below root. The mounts propagate to the
// nodes, so they outlive this process.
type tmpfsDisks struct{ root string }

func (d tmpfsDisks) mountPoint(name string) string { return filepath.Join(d.root, name) }

// Path lies inside the tmpfs, so the kubelet cannot hand a pod the bare mount point.
func (d tmpfsDisks) Path(name string) string { return filepath.Join(d.mountPoint(name), "data") }

func (d tmpfsDisks) Ensure(name string, bytes int64) error {
	if err := os.MkdirAll(d.mountPoint(name), 0o755); err != nil {
		return err
	}
	if err := mountAtLeast(d.mountPoint(name), bytes); err != nil {
		return err
	}
	return os.MkdirAll(d.Path(name), 0o755)
}

func (d tmpfsDisks) Remove(name string) error {
	if err := mount.Unmount(d.mountPoint(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(d.mountPoint(name))
}

func mountAtLeast(directory string, bytes int64) error {
	mounted, err := mountinfo.Mounted(directory)
	if err != nil {
		return err
	}
	if !mounted {
		return mount.Mount("tmpfs", directory, "tmpfs", fmt.Sprintf("mode=755,size=%d", bytes))
	}
	var stats unix.Statfs_t
	if err := unix.Statfs(directory, &stats); err != nil {
		return err
	}
	// A pass over a stale cache may ask for less than the disk already has.
	if stats.Blocks*uint64(stats.Bsize) >= uint64(bytes) {
		return nil
	}
	return mount.Mount("tmpfs", directory, "tmpfs", fmt.Sprintf("remount,size=%d", bytes))
}
