package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var rows = [][]string{
	{"NODE", "POD", "WAITS FOR"},
	{"logs-0", "Ready", ""},
	{"logs-10", "Starting", "the pod is starting, and has yet to join"},
}

func TestATableFitsItsWidth(t *testing.T) {
	for width, want := range map[int]string{
		0: "NODE     POD       WAITS FOR\nlogs-0   Ready\nlogs-10  Starting  the pod is starting, and has yet to join\n",
		45: "NODE     POD       WAITS FOR\nlogs-0   Ready\n" +
			"logs-10  Starting  the pod is starting, and\n                   has yet to join\n",
		30: "NODE     POD\nlogs-0   Ready\nlogs-10  Starting\n  the pod is starting, and has\n  yet to join\n",
	} {
		page := &Page{Width: width}
		page.Table(rows)
		assert.Equal(t, want, page.String(), width)
	}
}

func TestWrappingLosesNothingAtAnyWidth(t *testing.T) {
	text := "cannot pull registry.example.com/a/very/long/name:2.19.1; check the größe"
	for width := 8; width < 100; width++ {
		page := &Page{Width: width}
		page.Hanging(Bold.Of("Stalled"), text)

		assert.Equal(t, "Stalled"+strings.Join(strings.Fields(text), ""), strings.Join(strings.Fields(page.String()), ""))
		for line := range strings.Lines(page.String()) {
			assert.LessOrEqual(t, length(line)-1, width, line)
		}
	}
}

func TestTextCannotSteerTheTerminal(t *testing.T) {
	page := &Page{Colour: true}
	page.Hanging(Red.Of("a\x1b"), "b\x1b[2J\rc\u009b")

	assert.Equal(t, "\x1b[1;31ma \x1b[0m  b [2J c\n", page.String())
}

func TestACellCannotSteerTheTerminalOrBreakItsTable(t *testing.T) {
	page := &Page{}
	page.Table([][]string{{"A", "B"}, {"a\t\n\b\u009b\xffb", "c\a"}})

	assert.Equal(t, "A        B\na    \ufffdb  c\n", page.String())
}

func TestARedrawNeverScrolls(t *testing.T) {
	page := &Page{Height: 3}
	page.Table(rows)

	assert.Equal(t, "\x1b[H\x1b[KNODE     POD       WAITS FOR\n\x1b[K...\n\x1b[J", page.Redraw())
}
