package catalogcache

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLabelChars     = 120
	maxCategories     = 1000
	maxRootValueBytes = 1 << 20
)

// publishedRoot is the catalog without its entries.
type publishedRoot struct {
	Name       string          `json:"name"`
	URL        string          `json:"url"`
	Source     string          `json:"source"`
	Updated    string          `json:"updated"`
	Count      *int            `json:"count"`
	Categories map[string]Text `json:"categories"`
}

// Parse reads a catalog in its published shape, one entry at a time. A bad entry is
// skipped and counted. Any error is a *FetchError, whose text holds nothing of the input.
func Parse(r io.Reader, settings Settings) (*Catalog, error) {
	limited := &io.LimitedReader{R: r, N: int64(settings.MaxBytes) + 1}
	text := transform.NewReader(limited, unicode.BOMOverride(transform.Nop))
	// Duplicate keys and broken UTF-8 pass here, to be refused in the one value that has them.
	dec := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := parser{dec: dec, settings: settings, seen: map[string]bool{}}
	err := p.readDocument()
	if limited.N == 0 {
		return nil, failure(OutcomeTooLarge, "the catalog is larger than maxBytes (%d)", settings.MaxBytes)
	}
	if err != nil {
		return nil, describeReadError(err)
	}
	return p.finish()
}

func describeReadError(err error) *FetchError {
	if known, ok := errors.AsType[*FetchError](err); ok {
		return known
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return failure(OutcomeNotJSON, "the catalog is not valid JSON at byte %d", syntax.ByteOffset)
	}
	if err == io.EOF {
		return failure(OutcomeNotJSON, "the catalog is empty")
	}
	return failure(OutcomeUnreachable, "the catalog could not be read to its end")
}

type parser struct {
	dec      *jsontext.Decoder
	settings Settings
	seen     map[string]bool // the root's keys that we use
	root     publishedRoot
	listed   int
	entries  []Entry
}

func (p *parser) readDocument() error {
	if err := p.open('{', "the catalog is not a JSON object"); err != nil {
		return err
	}
	for p.dec.PeekKind() != '}' {
		key, err := p.dec.ReadToken()
		if err != nil {
			return err
		}
		if err := p.readMember(key.String()); err != nil {
			return err
		}
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return err
	}
	switch _, err := p.dec.ReadToken(); err {
	case io.EOF:
		return nil
	case nil:
		return failure(OutcomeNotJSON, "more data follows the catalog")
	default:
		return err
	}
}

func (p *parser) open(kind jsontext.Kind, otherwise string) error {
	token, err := p.dec.ReadToken()
	if err == nil && token.Kind() != kind {
		return failure(OutcomeBadRoot, "%s", otherwise)
	}
	return err
}

func (p *parser) readMember(key string) error {
	var target any
	switch key {
	case "name":
		target = &p.root.Name
	case "url":
		target = &p.root.URL
	case "source":
		target = &p.root.Source
	case "updated":
		target = &p.root.Updated
	case "count":
		target = &p.root.Count
	case "categories":
		target = &p.root.Categories
	case "plugins":
	default:
		return p.dec.SkipValue()
	}
	if p.seen[key] {
		return failure(OutcomeBadRoot, "the catalog gives %q twice", key)
	}
	p.seen[key] = true
	if target == nil {
		return p.readEntries()
	}
	raw, err := p.dec.ReadValue()
	if err == nil && (len(raw) > maxRootValueBytes || json.Unmarshal(raw, target) != nil) {
		return badRoot(key)
	}
	return err
}

func (p *parser) readEntries() error {
	if err := p.open('[', `the catalog's "plugins" is not a list`); err != nil {
		return err
	}
	for p.dec.PeekKind() != ']' {
		raw, err := p.dec.ReadValue()
		if err != nil {
			return err
		}
		if p.listed++; p.listed > p.settings.MaxEntries {
			return failure(OutcomeTooLarge, "the catalog has more entries than maxEntries (%d)", p.settings.MaxEntries)
		}
		if entry, ok := parseEntry(raw, p.settings.MaxDescriptionChars); ok {
			p.entries = append(p.entries, entry)
		}
	}
	_, err := p.dec.ReadToken()
	return err
}

func (p *parser) finish() (*Catalog, error) {
	switch {
	case p.root.Name != siteName:
		return nil, badRoot("name")
	case p.root.URL != siteURL:
		return nil, badRoot("url")
	case p.root.Source != siteSource:
		return nil, badRoot("source")
	case !validUpdated(p.root.Updated):
		return nil, badRoot("updated")
	case !cleanLabels(p.root.Categories):
		return nil, badRoot("categories")
	case !p.seen["plugins"]:
		return nil, badRoot("plugins")
	}
	// A repository that is listed twice keeps its first entry.
	slices.SortStableFunc(p.entries, func(a, b Entry) int { return strings.Compare(a.RepositoryURL, b.RepositoryURL) })
	entries := slices.CompactFunc(p.entries, func(a, b Entry) bool { return a.RepositoryURL == b.RepositoryURL })
	return &Catalog{
		Updated:        p.root.Updated,
		Categories:     p.root.Categories,
		Entries:        entries,
		InvalidEntries: p.listed - len(entries),
		CountMismatch:  p.root.Count != nil && *p.root.Count != p.listed,
	}, nil
}

func badRoot(key string) *FetchError {
	return failure(OutcomeBadRoot, "the catalog's %q is missing or wrong", key)
}

func validUpdated(text string) bool {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return true
	}
	stamp, err := time.Parse(time.RFC3339, text)
	_, offset := stamp.Zone()
	return err == nil && offset == 0 && len(text) <= len(time.RFC3339Nano)
}

// cleanLabels makes the labels plain text, and reports whether all of them are valid.
func cleanLabels(categories map[string]Text) bool {
	for id, label := range categories {
		if !validLabel(id) || !validLabel(label.EN) || !validLabel(label.ZH) {
			return false
		}
		categories[id] = Text{EN: PlainText(label.EN, maxLabelChars), ZH: PlainText(label.ZH, maxLabelChars)}
	}
	return categories != nil && len(categories) <= maxCategories
}

func validLabel(text string) bool {
	return utf8.RuneCountInString(text) <= maxLabelChars && PlainText(text, maxLabelChars) != ""
}
