// Package screen lays text out for a terminal of any width, or for a pipe.
package screen

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"
)

// Style is a terminal's code for a look.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
)

// Span is text in one style.
type Span struct {
	style Style
	text  string
}

// Of gives text the style.
func (s Style) Of(text string) Span { return Span{s, Harmless(text)} }

// Page collects lines. The zero value suits a pipe: it has no colour and never wraps.
type Page struct {
	Width, Height int
	Colour        bool
	// Terminal means that the page can be drawn over the one before.
	Terminal bool
	lines    []string
}

// For is an empty page that suits the output.
func For(output io.Writer) *Page {
	file, isFile := output.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return &Page{}
	}
	width, height, _ := term.GetSize(int(file.Fd())) // an unknown size is 0, which is no limit
	return &Page{
		Width: width, Height: height, Terminal: os.Getenv("TERM") != "dumb", Colour: printers.AllowsColorOutput(output),
	}
}

// String is the page, with a newline after each line.
func (p *Page) String() string {
	if text := strings.TrimRight(strings.Join(p.lines, "\n"), "\n"); text != "" {
		return text + "\n"
	}
	return ""
}

// Redraw is what puts the page in place of all that a terminal shows, without flicker.
func (p *Page) Redraw() string {
	const home, eraseLine, eraseBelow = "\x1b[H", "\x1b[K", "\x1b[J"
	lines := strings.Split(strings.TrimSuffix(p.String(), "\n"), "\n")
	if room := p.Height - 1; room > 1 && len(lines) > room {
		lines = append(lines[:room-1], "...")
	}
	// Erasing after a line that fills the width would take its last letter.
	return home + eraseLine + strings.Join(lines, "\n"+eraseLine) + "\n" + eraseBelow
}

// Gap leaves one empty line, however often it is called.
func (p *Page) Gap() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.lines = append(p.lines, "")
	}
}

func (p *Page) paint(span Span) string {
	if !p.Colour || span.style == Plain {
		return span.text
	}
	return "\x1b[" + string(span.style) + "m" + span.text + "\x1b[0m"
}
