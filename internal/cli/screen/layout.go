package screen

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
)

const (
	columnGap = 2
	// minWrapWidth is the narrowest column that is still pleasant to read.
	minWrapWidth = 24
)

// Words writes spans with spaces between them, and wraps only there.
func (p *Page) Words(spans ...Span) {
	var line []string
	used := 0
	for _, span := range spans {
		if p.Width > 0 && used > 0 && used+length(span.text) > p.Width {
			p.lines, line, used = append(p.lines, strings.Join(line, " ")), nil, 0
		}
		line, used = append(line, p.paint(span)), used+length(span.text)+1
	}
	p.lines = append(p.lines, strings.Join(line, " "))
}

// Hanging writes text beside a label, and wraps it clear of the label.
func (p *Page) Hanging(label Span, text string) {
	p.beside(p.paint(label)+strings.Repeat(" ", columnGap), length(label.text)+columnGap, text)
}

// beside moves the text below its lead where there is too little room beside it.
func (p *Page) beside(lead string, indent int, text string) {
	text = Harmless(text)
	if p.Width > 0 && p.Width-indent < min(minWrapWidth, length(text)) {
		p.lines = append(p.lines, strings.TrimRight(lead, " "))
		lead, indent = strings.Repeat(" ", columnGap), columnGap
	}
	for _, line := range p.wrap(text, p.Width-indent) {
		p.lines = append(p.lines, strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", indent)
	}
}

func (p *Page) wrap(text string, width int) []string {
	if p.Width == 0 || width < 1 {
		return []string{text}
	}
	// wordwrap breaks only at spaces, and an image's name can be wider than the column.
	var words []string
	for word := range strings.FieldsSeq(text) {
		for piece := range slices.Chunk([]rune(word), width) {
			words = append(words, string(piece))
		}
	}
	return strings.Split(wordwrap.WrapString(strings.Join(words, " "), uint(width)), "\n")
}

// Table aligns rows under the first. The last column wraps, and loses its title if it is empty or has no room.
func (p *Page) Table(rows [][]string) {
	last, longest := len(rows[0])-1, 0
	for _, row := range rows[1:] {
		longest = max(longest, length(row[last]))
	}
	leads, title := aligned(rows, last), rows[0][last]
	indent := length(leads[0])
	cramped := p.Width > 0 && p.Width-indent < min(minWrapWidth, max(longest, length(title)))
	if longest == 0 || cramped {
		title = ""
	}
	p.Words(Bold.Of(strings.TrimRight(leads[0]+title, " ")))
	if cramped {
		indent = p.Width // no room is left, so every row's text goes below its lead
	}
	for i, row := range rows[1:] {
		p.beside(leads[i+1], min(indent, p.Width), row[last])
	}
}

// aligned is the first columns of each row, all padded to one length.
func aligned(rows [][]string, columns int) []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, columnGap, ' ', 0)
	for _, row := range rows {
		for _, cell := range row[:columns] {
			_, _ = fmt.Fprint(table, Harmless(cell), "\t")
		}
		_, _ = fmt.Fprintln(table)
	}
	_ = table.Flush() // a strings.Builder does not fail
	return strings.Split(text.String(), "\n")
}

func length(text string) int { return utf8.RuneCountInString(text) }
