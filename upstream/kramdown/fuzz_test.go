package kramdown_test

import (
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

const maxBlocks = 10_000

// checkScanner checks what must hold of any text that a caller sends.
func checkScanner(t testing.TB, text string) {
	held := printed(refSpan(foreignID, secret))
	for _, format := range []kramdown.Format{kramdown.Markdown, kramdown.DOM} {
		prepared := kramdown.Prepare(text, format, held)
		if slices.Contains(kramdown.Scan(prepared, format).IDs, foreignID) {
			t.Errorf("format %d: Prepare leaves the id in %.300q", format, prepared)
		}
		shown := kramdown.Hide(prepared, format, isForeign)
		if strings.Contains(shown, secret) && !strings.Contains(text, secret) {
			t.Errorf("format %d: an anchor is restored where it cannot be hidden: %.300q", format, shown)
		}
		if format == kramdown.Markdown && slices.Contains(kramdown.ParseMarkdown(prepared).IDs(), foreignID) {
			t.Errorf("a block has the id in %.300q", prepared)
		}
	}
	if kept := kramdown.Prepare(kramdown.Preserve(text), kramdown.Markdown, held); slices.Contains(kramdown.ParseMarkdown(kept).IDs(), foreignID) {
		t.Errorf("a block has the id in %.300q", kept)
	}
	// No text before a ref can shield its anchor.
	if shown := readAs(text+refSpan(foreignID, secret), false, isForeign); strings.Contains(shown, secret) && !strings.Contains(text, secret) {
		t.Errorf("the anchor shows in %.300q", shown)
	}
}

// checkAligner checks what must hold of any stored text and any text written over it.
func checkAligner(t testing.TB, old, written string) {
	if kramdown.ParseMarkdown(old).Count() > maxBlocks || kramdown.ParseMarkdown(written).Count() > maxBlocks {
		return // refused before it gets here
	}
	before := stored(old)
	if ids := before.IDs(); len(ids) == 0 || len(ids) != before.Count() || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids) {
		return // no kernel prints this
	}
	for b := range before.All() {
		if b.Type == kramdown.TypeMath && strings.Count(b.Markdown(false), "$$") > 2 {
			return // Markdown cannot spell a formula that holds its own fence
		}
	}
	for _, b := range before.Blocks {
		equal(t, "tags in a text without #", len(b.Tags()) > 0 && !strings.Contains(old, "#") && !strings.Contains(old, "tag"), false)
	}
	equalLists(t, "edits for an unchanged read", kramdown.Align(before, before.Markdown(false), nil), nil)
	after := applied(t, before, kramdown.Align(before, written, isForeign))
	if slices.Contains(after.IDs(), foreignID) && !slices.Contains(before.IDs(), foreignID) {
		t.Errorf("a block took the id %s", foreignID)
	}
}

func FuzzScanner(f *testing.F) {
	for _, forms := range []map[kramdown.Format][]string{takeovers, links, mentions} {
		for _, form := range slices.Concat(forms[kramdown.Markdown], forms[kramdown.DOM]) {
			f.Add(spell(form))
		}
	}
	f.Add("a ((" + foreignID + " '" + kramdown.Placeholder + "')) `b`")
	f.Add(domParagraph(nthID(1), refSpan(foreignID, kramdown.Placeholder)))
	f.Fuzz(func(t *testing.T, text string) { checkScanner(t, text) })
}

func FuzzAligner(f *testing.F) {
	for _, c := range restructurings {
		f.Add(c.before, c.after)
	}
	f.Fuzz(func(t *testing.T, old, written string) { checkAligner(t, old, written) })
}
