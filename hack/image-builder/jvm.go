package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

const (
	limitsShim = "/usr/lib/limits.so"
	// A small node starts much sooner with these.
	quickStartOptions = "-XX:TieredStopAtLevel=1\n-XX:-AlwaysPreTouch\n"
	// Both vendors' images have these settings.
	stockSettings = "cluster.name: docker-cluster\nnetwork.host: 0.0.0.0\n"
)

//go:embed files/limits.c
var limitsShimSource string

// engineCommands are what an engine's start scripts, init containers and probes may call.
var engineCommands = strings.Fields(`awk base64 basename bash cat chmod chown chroot cmp cp curl cut date df dirname env
	expr false find grep head hostname id ln ls mkdir mktemp mv readlink realpath rm sed sh sha256sum sleep sort stat tail
	tee test timeout touch tr true uname wc xargs`)

// newJVMUserland returns what every engine image has beside the engine: a shell,
// the JDK of a conda environment at javaHome, and the library at limitsShim.
func newJVMUserland(ctx context.Context, conda, javaHome string) (fileTree, error) {
	// The loader reports real paths, and they are compared with this one.
	conda, err := filepath.EvalSymlinks(conda)
	if err != nil {
		return nil, err
	}
	files := newUserland()
	for _, name := range engineCommands {
		source, err := exec.LookPath(name)
		if err != nil {
			source, err = exec.LookPath("/usr/sbin/" + name)
		}
		if err != nil {
			return nil, err
		}
		if err := files.addCommand(ctx, name, source); err != nil {
			return nil, err
		}
	}
	if err := files.addJDK(ctx, conda, javaHome); err != nil {
		return nil, err
	}
	return files, files.addLimitsShim(ctx)
}

func (t fileTree) addLimitsShim(ctx context.Context, options ...string) error {
	shim, err := compile(ctx, "limits.c", limitsShimSource,
		append([]string{"gcc", "-shared", "-fPIC", "-o", "output", "limits.c"}, options...))
	if err != nil {
		return err
	}
	t.addFile(limitsShim, 0o755, shim)
	return nil
}

// pretendHighMapCount is for an engine that cannot turn mmap off, and so needs a host whose limit has been raised.
func (t fileTree) pretendHighMapCount(ctx context.Context) error {
	const file = "/usr/lib/max_map_count"
	t.addFile(file, 0o644, []byte("262144\n"))
	return t.addLimitsShim(ctx, `-DMAP_COUNT_FILE="`+file+`"`)
}

func (t fileTree) addJDK(ctx context.Context, conda, javaHome string) error {
	jdk := filepath.Join(conda, "lib/jvm")
	if err := t.copyAll(javaHome, jdk, "jmods", "man", "src.zip"); err != nil {
		return err
	}
	for _, native := range []string{"bin/java", "lib/server/libjvm.so", "lib/libzip.so", "lib/libnio.so"} {
		libraries, err := sharedLibraries(ctx, filepath.Join(jdk, native))
		if err != nil {
			return err
		}
		for _, library := range libraries {
			t.copyFile(placeJDKLibrary(library, conda, javaHome), 0o755, library)
			// Java 11 opens this one by name, and has no monotonic clock without it.
			if clock := filepath.Join(filepath.Dir(library), "librt.so.1"); filepath.Base(library) == "libc.so.6" {
				t.copyFile(clock, 0o755, clock)
			}
		}
	}
	return nil
}

// placeJDKLibrary says where the JDK will find a library once it has left its conda environment.
func placeJDKLibrary(library, conda, javaHome string) string {
	if inJDK, found := strings.CutPrefix(library, conda+"/lib/jvm/"); found {
		return path.Join(javaHome, inJDK)
	}
	if within(conda, library) {
		return path.Join(javaHome, "lib", filepath.Base(library))
	}
	return library
}

// engineVersion reads it from the name of the engine's own library.
func engineVersion(conda, product string) (string, error) {
	prefix := filepath.Join(conda, "libexec", product, "lib", product+"-")
	found, err := filepath.Glob(prefix + "[0-9]*.jar")
	if err != nil || len(found) != 1 {
		return "", errors.Join(err, fmt.Errorf("expected one %sVERSION.jar, found %q", prefix, found))
	}
	version := strings.TrimSuffix(strings.TrimPrefix(found[0], prefix), ".jar")
	return strings.TrimSuffix(version, "-SNAPSHOT"), nil // as conda-forge's builds are labelled
}
