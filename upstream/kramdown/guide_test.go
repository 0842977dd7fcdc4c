package kramdown_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kerneltest"
	"gatewayd/upstream/kramdown"
)

// guideWord matches a word that is certainly text, in English or Chinese.
var guideWord = regexp.MustCompile(` (?:the|and|of)\b|\p{Han}{2}`)

func TestUserGuide(t *testing.T) {
	k := kerneltest.Open(t)
	var rows []struct {
		ID string `json:"id"`
	}
	k.Query("SELECT DISTINCT id FROM blocks WHERE type = 'd' ORDER BY id LIMIT 1000", &rows)
	if len(rows) == 0 {
		t.Skip("needs a real kernel with its user guide open")
	}
	everything := func(kramdown.Ref) bool { return true }
	changes := 0
	for i, row := range rows {
		print := note{k, t, row.ID}.print()
		doc, a := kramdown.Parse(print), newAuthor(i)
		equal(t, "blocks with an id in "+doc.Title, len(doc.IDs()), doc.Count())
		for _, hidden := range []func(kramdown.Ref) bool{nil, everything} {
			for _, includeIDs := range []bool{false, true} {
				read := readAs(print, includeIDs, hidden)
				equalLists(t, "edits for an unchanged read of "+doc.Title, kramdown.Align(doc, read, hidden), nil)
				words := guideWord.FindAllStringIndex(read, -1)
				for range min(len(words), 3) {
					at := words[a.IntN(len(words))]
					checkOneBlockChanges(t, doc, read[:at[1]]+"quokka"+read[at[1]:], hidden)
					changes++
				}
			}
		}
	}
	t.Logf("%d documents, %d one-word changes", len(rows), changes)
}

func checkOneBlockChanges(t *testing.T, doc kramdown.Document, markdown string, hidden func(kramdown.Ref) bool) {
	t.Helper()
	edits := kramdown.Align(doc, markdown, hidden)
	if len(edits) != 1 || edits[0].Kind != kramdown.Update || !strings.Contains(edits[0].Kramdown, "quokka") {
		t.Errorf("one word in %s gave %.600v", doc.Title, edits)
		return
	}
	old, _ := doc.Find(edits[0].ID)
	now, _ := applied(t, doc, edits).Find(old.ID)
	equal(t, "attributes in "+doc.Title, ownAttrs(now), ownAttrs(old))
	// A callout's title is its own, and a block with a malformed id can be reached only through its parent.
	malformed := slices.ContainsFunc(old.Children, func(b kramdown.Block) bool { return !kramdown.IsID(b.ID) })
	if old.IsContainer() && old.Type != kramdown.TypeCallout && !malformed {
		t.Errorf("one word in %s rewrites the container %s", doc.Title, old.ID)
	}
}
