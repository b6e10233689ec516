package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseLddKeepsOnlyFiles(t *testing.T) {
	listing := `	linux-vdso.so.1 (0x00007ffd)
	libz.so.1 => /my env/lib/jvm/bin/../../libz.so.1 (0x00007f01)
	libjvm.so => not found
	libc.so.6 => /lib/x86_64-linux-gnu/libc.so.6 (0x00007f02)
	/lib64/ld-linux-x86-64.so.2 (0x00007f03)
`
	assert.Equal(t,
		[]string{"/my env/lib/libz.so.1", "/lib/x86_64-linux-gnu/libc.so.6", "/lib64/ld-linux-x86-64.so.2"},
		parseLdd(listing))
}

func TestPlaceJDKLibrary(t *testing.T) {
	for library, want := range map[string]string{
		"/env/lib/jvm/lib/server/libjvm.so": "/jdk/lib/server/libjvm.so",
		"/env/lib/libz.so.1":                "/jdk/lib/libz.so.1",
		"/environment/libother.so":          "/environment/libother.so",
		"/lib/libc.so.6":                    "/lib/libc.so.6",
	} {
		assert.Equal(t, want, placeJDKLibrary(library, "/env", "/jdk"))
	}
}
