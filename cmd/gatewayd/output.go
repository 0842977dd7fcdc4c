package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"
)

// jsonFlag gives a command its --json.
type jsonFlag struct {
	JSON bool `help:"Print JSON, for scripts."`
}

// print writes value as JSON if that was asked for, and otherwise leaves the work to forPeople.
func (f jsonFlag) print(w io.Writer, value any, forPeople func()) error {
	if !f.JSON {
		forPeople()
		return nil
	}
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	// JSON escapes only some of what a terminal obeys. All the others fit its four-digit escape.
	_, err = fmt.Fprintln(w, escapeControls(string(text), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
	return err
}

// plain spells out the characters by which other people's text could redraw a terminal or start a line.
func plain(text string) string {
	return escapeControls(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escapeControls(text string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(escape(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// table aligns its columns by their width on a terminal, where Han characters take two cells.
// A column only ever widens, so rows can be added after others were printed.
type table struct {
	widths  []int
	waiting [][]string
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		cells[i] = plain(cell)
		t.widths[i] = max(t.widths[i], terminalWidth(cells[i]))
	}
	t.waiting = append(t.waiting, cells)
}

func (t *table) flush(w io.Writer) {
	for _, cells := range t.waiting {
		line := ""
		for i, cell := range cells {
			line += cell + strings.Repeat(" ", t.widths[i]-terminalWidth(cell)+2)
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
	t.waiting = nil
}

func terminalWidth(text string) (cells int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Cf) {
			cells++
		}
	}
	return cells
}
