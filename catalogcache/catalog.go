// Package catalogcache keeps one validated copy of the public plugin catalog: a fixed
// GET shared by all who ask, a bounded parser, and the last good copy on disk.
package catalogcache

import (
	_ "embed"
	"strings"
	"unicode"
)

// Catalog is a parsed catalog. It is shared between callers and never changed.
// Names, descriptions and labels are other people's free text.
type Catalog struct {
	// Updated is the publisher's date or UTC timestamp.
	Updated    string
	Categories map[string]Text
	// Entries is sorted by RepositoryURL, so the publisher's order decides nothing.
	Entries        []Entry
	InvalidEntries int
	// CountMismatch says that the declared count differs from the length of the list.
	CountMismatch bool
}

// Complete reports whether everything that the publisher listed is in Entries.
func (c *Catalog) Complete() bool { return c.InvalidEntries == 0 && !c.CountMismatch }

// Text is one text in both of the catalog's languages.
type Text struct {
	EN string `json:"en"`
	ZH string `json:"zh"`
}

// Entry is one plugin whose identity has been checked. It encodes in the published shape.
type Entry struct {
	Name          string   `json:"name"`
	Owner         string   `json:"owner"`
	RepositoryURL string   `json:"url"`
	PageURL       string   `json:"page"`
	Categories    []string `json:"category"`
	Description   Text     `json:"description"`
	// PackageName is a valid npm name, or empty.
	PackageName string `json:"npm,omitempty"`
	Stars       *int64 `json:"stars,omitzero"`
	Downloads   *int64 `json:"downloads,omitzero"`
}

//go:embed sample.json
var sample string

// SampleCatalog returns a small catalog of invented entries, each marked as a sample.
func SampleCatalog() []byte { return []byte(sample) }

// PlainText makes one line of at most limit characters from untrusted text. Control and
// direction-changing characters go, so that it cannot redraw a terminal or a page.
func PlainText(text string, limit int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f, r >= 0x3001 && r <= 0x9fff:
			return r
		case unicode.IsSpace(r), unicode.IsControl(r):
			return ' '
		case r != zeroWidthJoiner && unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text))
	if len(text) <= limit {
		return text
	}
	count, last := 0, 0
	for offset := range text {
		if count == limit {
			return text[:last] + "…"
		}
		count, last = count+1, offset
	}
	return text
}

// zeroWidthJoiner holds compound emoji together.
const zeroWidthJoiner = '\u200d'
