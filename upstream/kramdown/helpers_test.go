package kramdown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gatewayd/upstream/kramdown"
)

const (
	docID     = "20260101000000-thedoc0"
	heldID    = "20260101000000-held000"
	foreignID = "20260101000000-foreign"
	secret    = "zanzibar"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func isForeign(ref kramdown.Ref) bool { return ref.ID == foreignID }

func nthID(n int) string { return fmt.Sprintf("20260101000000-%07d", n) }

// refSpan is a dynamic ref as the kernel prints it.
func refSpan(id, anchor string) string {
	return `<span data-type="block-ref" data-subtype="d" data-id="` + id + `">` + anchor + `</span>`
}

// printed is the kernel's print of a document that holds markdown. Its blocks are numbered by nthID, from 1.
func printed(markdown string) string {
	doc, n := kramdown.ParseMarkdown(markdown), 0
	for b := range doc.All() {
		n++
		b.Attrs = b.Attrs.With("id", nthID(n)).With("custom-n", fmt.Sprint(n)).With("updated", "20260101000000")
	}
	return doc.Kramdown() + "\n\n" + `{: id="` + docID + `" title="Notes" type="doc" updated="20260101000000"}` + "\n"
}

func stored(markdown string) kramdown.Document { return kramdown.Parse(printed(markdown)) }

// readAs is what a caller sees of a document's print.
func readAs(print string, includeIDs bool, hidden func(kramdown.Ref) bool) string {
	return kramdown.Parse(kramdown.Hide(print, kramdown.Textmark, hidden)).Markdown(includeIDs)
}

// shape spells the types of blocks, such as "h l(i(p) i(p))".
func shape(blocks []kramdown.Block) string {
	var parts []string
	for _, b := range blocks {
		if b.IsContainer() {
			parts = append(parts, b.Type+"("+shape(b.Children)+")")
		} else {
			parts = append(parts, b.Type)
		}
	}
	return strings.Join(parts, " ")
}

// ownAttrs are the attributes of b that the kernel leaves alone.
func ownAttrs(b kramdown.Block) string { return fmt.Sprint(b.Attrs.With("updated", "").Map()) }

// fingerprint is equal for documents with the same blocks, ids, attributes and text.
func fingerprint(doc kramdown.Document) string {
	text := shape(doc.Blocks) + "\n" + doc.Markdown(true)
	for b := range doc.All() {
		text += "\n" + ownAttrs(*b)
	}
	return text
}

// holding returns the leaf whose text has the word.
func holding(doc kramdown.Document, word string) (kramdown.Block, bool) {
	for b := range doc.All() {
		if !b.IsContainer() && strings.Contains(b.Markdown(false), word) {
			return *b, true
		}
	}
	return kramdown.Block{}, false
}

func applied(t testing.TB, doc kramdown.Document, edits []kramdown.Edit) kramdown.Document {
	t.Helper()
	after, err := doc.Apply(edits)
	if err != nil {
		t.Fatalf("%v\nedits: %+v", err, edits)
	}
	return after
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got == want {
		return
	}
	if text, ok := any(got).(string); ok && strings.Contains(text, "\n") {
		t.Errorf("%s, from wanted to got:\n%s", what, kramdown.Diff(any(want).(string), text))
	} else {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func equalLists[T comparable](t testing.TB, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
