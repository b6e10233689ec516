package main

import (
	"context"
	"path"
)

const systemPath = "PATH=/usr/local/bin:/usr/bin:/bin"

// newUserland returns the skeleton that shell scripts expect.
func newUserland() fileTree {
	files := fileTree{}
	files.addDirectory("/tmp", 0o1777)
	files.addDirectory("/usr/bin", 0o755)
	files.addSymlink("/bin", "usr/bin")
	files.addAccount("root", "0", "/")
	return files
}

func (t fileTree) addAccount(name, id, home string) {
	appendLine := func(file, line string) { t.addFile(file, 0o644, append(t[file].content, line+"\n"...)) }
	appendLine("/etc/passwd", name+":x:"+id+":"+id+"::"+home+":/bin/sh")
	appendLine("/etc/group", name+":x:"+id+":")
}

// addCommand copies a program of this machine, with the libraries that it needs.
func (t fileTree) addCommand(ctx context.Context, name, source string) error {
	libraries, err := sharedLibraries(ctx, source)
	if err != nil {
		return err
	}
	t.copyFile(path.Join("/usr/bin", name), 0o755, source)
	for _, library := range libraries {
		t.copyFile(library, 0o755, library)
	}
	return nil
}
