package repo

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

// Kubectl runs kubectl with a standard input, and returns all its output.
type Kubectl func(ctx context.Context, input string, arguments ...string) (string, error)

// InstallCRDs applies a file, or the input if the file is "-", and waits until its kinds are served.
func InstallCRDs(t testing.TB, kubectl Kubectl, file, input string) {
	t.Helper()
	for _, arguments := range [][]string{
		{"apply", "--server-side"},
		// Until its names are accepted a CRD's conditions are null, and a wait for one fails at once.
		{"wait", "--for=jsonpath={.status.acceptedNames.listKind}"},
		{"wait", "--for=condition=Established"},
	} {
		output, err := kubectl(t.Context(), input, append(arguments, "-f", file)...)
		require.NoError(t, err, output)
	}
}
