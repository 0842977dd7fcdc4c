package kramdown_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

// forSeeds runs check on seeded authors, in turn with and without block ids, until one fails.
func forSeeds(t *testing.T, seeds int, check func(t *testing.T, a *author, includeIDs bool)) {
	for seed := range seeds {
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { check(t, newAuthor(seed), seed%2 == 1) }) {
			return
		}
	}
}

var itemNumber = regexp.MustCompile(`\d+([.)] )`)

// reading is the text of doc but for the numbers of its items, which follow from their order.
func reading(doc kramdown.Document) string {
	text := kramdown.Hide(doc.Markdown(false), kramdown.Markdown, isForeign)
	return itemNumber.ReplaceAllString(text, "1$1")
}

// checkRevision checks that after, which came of writing markdown over before, lost nothing that it should keep.
func checkRevision(t *testing.T, before, after kramdown.Document, markdown string) {
	t.Helper()
	defer func() {
		if t.Failed() && testing.Verbose() {
			t.Logf("from the stored text to the written:\n%s", kramdown.Diff(before.Markdown(strings.Contains(markdown, "{: id")), markdown))
		}
	}()
	equal(t, "text", reading(after), reading(kramdown.ParseMarkdown(markdown)))
	equal(t, "hidden anchors", strings.Count(after.Kramdown(), secret), strings.Count(markdown, kramdown.Placeholder))
	equal(t, "a placeholder is stored", strings.Contains(after.Kramdown(), kramdown.Placeholder), false)
	ids := after.IDs()
	slices.Sort(ids)
	equal(t, "distinct ids", len(slices.Compact(ids)), after.Count())
	for old := range before.All() {
		text := old.Markdown(false)
		word := wordPattern.FindString(text)
		if now, ok := holding(after, word); ok && word != "" && !old.IsContainer() && now.Markdown(false) == text {
			equal(t, "attributes of the untouched "+word, ownAttrs(now), ownAttrs(*old))
		}
	}
}

func TestPrintedTextParsesBack(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, a *author, includeIDs bool) {
		doc := stored(a.document())
		equal(t, "exact print", kramdown.ParseMarkdown(doc.Kramdown()).Kramdown(), doc.Kramdown())
		again := kramdown.ParseMarkdown(doc.Markdown(includeIDs))
		equal(t, "shape", shape(again.Blocks), shape(doc.Blocks))
		equal(t, "clean print", again.Markdown(includeIDs), doc.Markdown(includeIDs))
	})
}

func TestUnchangedReadGivesNoEdits(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, a *author, includeIDs bool) {
		print := printed(a.document())
		read := readAs(print, includeIDs, isForeign)
		equal(t, "the read leaks", strings.Contains(read, secret), false)
		equalLists(t, "edits", kramdown.Align(kramdown.Parse(print), read, isForeign), nil)
		saved := "\ufeff" + strings.ReplaceAll(read+"\n", "\n", "\r\n")
		equalLists(t, "edits with a BOM and CRLF", kramdown.Align(kramdown.Parse(print), saved, isForeign), nil)
	})
}

func TestOneWordChangesOneBlock(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, a *author, includeIDs bool) {
		print := printed(a.line() + "\n\n" + a.document())
		before := kramdown.Parse(print)
		markdown, old, word := a.reword(readAs(print, includeIDs, isForeign))
		edits := kramdown.Align(before, markdown, isForeign)
		if b, _ := holding(before, old); len(edits) != 1 || edits[0].Kind != kramdown.Update || edits[0].ID != b.ID {
			t.Fatalf("changing %s in block %s gave %+v", old, b.ID, edits)
		}
		equal(t, "document", fingerprint(applied(t, before, edits)), strings.Replace(fingerprint(before), old, word, 1))
		equal(t, "colours", strings.Count(applied(t, before, edits).Kramdown(), "color"), strings.Count(print, "color"))
	})
}

func TestRevisionReadsAsWrittenAndCanBeRestored(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, a *author, includeIDs bool) {
		print := printed(a.document())
		before := kramdown.Parse(print)
		markdown := a.revise(readAs(print, includeIDs, isForeign), includeIDs)
		after := applied(t, before, kramdown.Align(before, markdown, isForeign))
		checkRevision(t, before, after, markdown)
		equal(t, "restored", fingerprint(applied(t, after, kramdown.Restore(after, before))), fingerprint(before))
	})
}

func TestRestoreBetweenUnrelatedDocuments(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, a *author, _ bool) {
		// The two share their ids, which so turn up on blocks of any type and depth.
		current, wanted := stored(a.document()), stored(a.document())
		equal(t, "restored", fingerprint(applied(t, current, kramdown.Restore(current, wanted))), fingerprint(wanted))
	})
}

func TestPagesCoverTheDocumentExactly(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, a *author, includeIDs bool) {
		doc, limit := stored(a.blocks(20, 1)), a.IntN(600)
		var pages []string
		for page := (kramdown.Page{}); !page.Last; {
			start := page.Next
			if page = doc.Page(start, limit, includeIDs); page.Next <= start {
				t.Fatalf("the page at block %d takes nothing", start)
			}
			if length := len([]rune(page.Markdown)); length > limit && page.Next > start+1 {
				t.Errorf("several blocks take %d characters of %d", length, limit)
			}
			pages = append(pages, page.Markdown)
		}
		equal(t, "joined pages", strings.Join(pages, "\n\n"), doc.Markdown(includeIDs))
	})
}
