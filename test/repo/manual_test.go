package repo

import (
	"go/ast"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link      = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]*))?\)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(Path(name))
	require.NoError(t, err)
	return string(text)
}

func slug(title string) string {
	return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsListed(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(Path()), "docs/*/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "docs/tutorial.md", "CONTRIBUTING.md", "SECURITY.md", "README.md") {
		assert.Contains(t, read(t, "README.md")+"(README.md)", "("+page+")")
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if found[1] != "" {
				target = path.Join(path.Dir(page), found[1])
			}
			if !assert.FileExists(t, Path(target), "a link in "+page) || found[2] == "" {
				continue
			}
			titles := heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, target), ""), -1)
			assert.True(t, slices.ContainsFunc(titles, func(title []string) bool { return slug(title[1]) == found[2] }),
				"%s links to %s#%s", page, target, found[2])
		}
	}
}

// runbooks has the sections of the troubleshooting page that say what to type, by their anchors.
func runbooks(t *testing.T) map[string]string {
	found := map[string]string{}
	for _, section := range strings.Split(read(t, "docs/tasks/troubleshooting.md"), "\n## ")[1:] {
		if title, text, _ := strings.Cut(section, "\n"); strings.Contains(text, "```sh") {
			found[slug(title)] = text
		}
	}
	return found
}

func TestEveryAlertLeadsToARunbook(t *testing.T) {
	alerts := strings.Split(read(t, "charts/shardwarden/files/alerts.yaml"), "- alert: ")[1:]
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		name, _, _ := strings.Cut(alert, "\n")
		_, anchor, _ := strings.Cut(alert, "/docs/tasks/troubleshooting.md#")
		anchor, _, _ = strings.Cut(anchor, "\n")

		assert.Contains(t, runbooks(t)[anchor], "`"+name+"`")
	}
}

func TestEveryReasonHasARunbook(t *testing.T) {
	all := strings.Join(slices.Collect(maps.Values(runbooks(t))), "")
	reasons := reasonsIn(productionSources(t))

	require.Greater(t, reasons.Len(), 100)
	assert.Empty(t, slices.DeleteFunc(sets.List(reasons), func(reason string) bool {
		return strings.Contains(all, "`"+reason+"`")
	}))
}

var reasonShape = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)

// reasonsIn finds the planner's constants, and whatever else is given to a wait, a notice or a field named Reason.
func reasonsIn(parsed sources) sets.Set[string] {
	constants, reasons := map[string][]string{}, sets.New[string]()
	var used []ast.Expr
	for name, file := range parsed {
		if strings.HasPrefix(name, "internal/cli/") || strings.HasPrefix(name, "pkg/engine/") {
			continue
		}
		for node := range ast.Preorder(file) {
			used = append(used, reasonGivenIn(node))
			for constant, value := range literalsDeclaredIn(node) {
				constants[constant] = append(constants[constant], value)
				if file.Name.Name == "reason" {
					reasons.Insert(value)
				}
			}
		}
	}
	for _, expression := range used {
		if literal, is := expression.(*ast.BasicLit); is {
			reasons.Insert(text(literal))
		}
		reasons.Insert(constants[lastName(expression)]...)
	}
	maps.DeleteFunc(reasons, func(reason string, _ sets.Empty) bool { return !reasonShape.MatchString(reason) })
	return reasons
}

func literalsDeclaredIn(node ast.Node) map[string]string {
	declared, is := node.(*ast.ValueSpec)
	if !is {
		return nil
	}
	values := map[string]string{}
	for i, value := range declared.Values {
		if literal, is := value.(*ast.BasicLit); is {
			values[declared.Names[i].Name] = text(literal)
		}
	}
	return values
}

func reasonGivenIn(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.CallExpr:
		takesReason := []string{"Waiting", "Stalled", "Queued", "wait", "notice", "firm", "overridable"}
		if slices.Contains(takesReason, lastName(node.Fun)) && len(node.Args) > 0 {
			return node.Args[0]
		}
	case *ast.KeyValueExpr:
		if lastName(node.Key) == "Reason" {
			return node.Value
		}
	}
	return nil
}

func lastName(expression ast.Expr) string {
	switch named := expression.(type) {
	case *ast.Ident:
		return named.Name
	case *ast.SelectorExpr:
		return named.Sel.Name
	}
	return ""
}
