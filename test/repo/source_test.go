package repo

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/shardwarden/shardwarden/"

// sources is parsed Go files, by their path in the checkout.
type sources map[string]*ast.File

// productionSources reads all files but the tests, whatever their build tags.
func productionSources(t *testing.T) sources {
	t.Helper()
	parsed := sources{}
	for _, directory := range []string{"api", "cmd", "config", "internal", "pkg"} {
		require.NoError(t, fs.WalkDir(os.DirFS(Path()), directory, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				parsed[name], err = parser.ParseFile(token.NewFileSet(), Path(name), nil, parser.SkipObjectResolution)
			}
			return err
		}))
	}
	require.NotEmpty(t, parsed)
	return parsed
}

// imports lists what each package imports. Our own packages go by their directory.
func (s sources) imports() map[string][]string {
	imports := map[string][]string{}
	for name, file := range s {
		list := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			list = append(list, strings.TrimPrefix(text(spec.Path), module))
		}
		imports[path.Dir(name)] = list
	}
	return imports
}

// reached maps all that a package imports, itself or through packages of ours, to one chain that leads there.
func reached(imports map[string][]string, from string) map[string]string {
	chains := map[string]string{}
	var follow func(importer, chain string)
	follow = func(importer, chain string) {
		for _, imported := range imports[importer] {
			if chains[imported] == "" {
				chains[imported] = chain + " -> " + imported
				follow(imported, chains[imported])
			}
		}
	}
	follow(from, from)
	return chains
}

// text is empty for anything but a string.
func text(literal *ast.BasicLit) string {
	unquoted, _ := strconv.Unquote(literal.Value)
	return unquoted
}

// selectors lists each a.b in a file. Where a is no plain name, it is left out.
func selectors(file *ast.File) (found []string) {
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			owner := ""
			if name, plain := selector.X.(*ast.Ident); plain {
				owner = name.Name
			}
			found = append(found, owner+"."+selector.Sel.Name)
		}
	}
	return found
}
