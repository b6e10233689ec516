package screen

import (
	"io"
	"strings"
	"unicode"
)

// Harmless keeps text that came from a cluster or a file from steering the terminal. kubectl's printers.EscapeTerminal
// is not enough: it covers only ESC and CR, and lets through backspaces and C1 controls such as the one-character CSI.
func Harmless(text string) string { return blankControls(text, "") }

// Guarded passes on lines of text, without anything else that could steer a terminal.
func Guarded(output io.Writer) io.Writer { return guarded{output} }

type guarded struct{ output io.Writer }

func (g guarded) Write(text []byte) (int, error) {
	if _, err := io.WriteString(g.output, blankControls(string(text), "\n\t")); err != nil {
		return 0, err
	}
	return len(text), nil
}

func blankControls(text, except string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(except, r) {
			return ' '
		}
		return r
	}, text)
}
