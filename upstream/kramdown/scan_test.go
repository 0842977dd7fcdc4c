package kramdown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

func TestScanReadsPlainLinks(t *testing.T) {
	found := kramdown.Scan(spell("((ID)) ((ID \"s\")) "+refSpan("ID", "a &amp; b")+"\n{: id=\""+heldID+"\"}\n\n{{QUERY}}\n\n"+
		`<div data-type="NodeAttributeView" data-av-id="AV" data-av-type="table"></div>`), kramdown.Markdown)
	equalLists(t, "refs", found.Refs, []kramdown.Ref{{ID: foreignID, Dynamic: true}, {ID: foreignID, Anchor: "s"}, {ID: foreignID, Anchor: "a & b", Dynamic: true}})
	equalLists(t, "embeds", found.Embeds, []kramdown.Embed{{Query: foreignQuery}})
	equalLists(t, "databases", found.Databases, []string{databaseID})
	equalLists(t, "ids", found.IDs, []string{heldID})
}

func TestOnlyThePlainByIDEmbedHasATarget(t *testing.T) {
	for query, want := range map[string]string{
		"select * from blocks where id='ID'":              foreignID,
		`SELECT * FROM blocks WHERE id = "ID";`:           foreignID,
		"select * from blocks where id='ID' or 1":         "",
		"select * from blocks where id='ID'; select 1":    "",
		"select * from blocks where parent_id='ID'":       "",
		"select * from blocks where id='ID'_esc_newline_": "",
	} {
		equalLists(t, query, kramdown.Scan("{{"+spell(query)+"}}", kramdown.Markdown).Embeds, []kramdown.Embed{{Query: spell(query), TargetID: want}})
	}
}

func TestScanFindsEveryLink(t *testing.T) {
	for format, forms := range links {
		for _, form := range forms {
			if found := kramdown.Scan(spell(form), format); !refused(found) && !slices.ContainsFunc(found.Refs, isForeign) && !slices.Contains(found.Databases, databaseID) {
				t.Errorf("%q gives %+v", form, found)
			}
		}
	}
}

func TestMentionsStayOrdinaryText(t *testing.T) {
	for format, forms := range mentions {
		for _, form := range forms {
			text, saved := spell(form), "\ufeff"+spell(form)
			if format == kramdown.Markdown {
				saved = strings.ReplaceAll(saved, "\n", "\r\n")
			}
			for _, content := range []string{text, saved} {
				found := kramdown.Scan(content, format)
				found.IDs = slices.DeleteFunc(found.IDs, func(id string) bool { return id == heldID })
				equal(t, "links in "+form, fmt.Sprint(found), fmt.Sprint(kramdown.Links{}))
				equal(t, "prepared", kramdown.Prepare(content, format, "a\n"+stamp), text)
			}
		}
	}
}

func TestPrepareKeepsOnlyHeldIDsAndEachOnce(t *testing.T) {
	list := func(id string) string { return "text\n{: id=\"" + id + "\" name=\"n\"}\n\n" }
	prepared := kramdown.Prepare(list(foreignID)+list(heldID)+list(heldID)+`{: id="`+docID+`" type="doc"}`, kramdown.Markdown, "a\n"+stamp)
	equal(t, "Markdown", prepared, "text\n{: name=\"n\"}\n\n"+list(heldID)+"text\n{: name=\"n\"}\n\n")

	ids := kramdown.Scan(kramdown.Prepare(domParagraph(foreignID, "a")+domParagraph(heldID, "b")+domParagraph(heldID, "c"), kramdown.DOM, "a\n"+stamp), kramdown.DOM).IDs
	if len(ids) != 3 || ids[0] == foreignID || ids[1] != heldID || ids[2] == heldID {
		t.Errorf("DOM blocks have the ids %v", ids)
	}
}

func TestPrepareTiesNoBlockToADatabaseOrDeck(t *testing.T) {
	bound := "a\n{: id=\"" + heldID + `" custom-avs="` + databaseID + `" custom-riff-decks="d" custom-own="x"}`
	equal(t, "already tied", kramdown.Prepare(bound, kramdown.Markdown, bound), bound)
	equal(t, "not yet tied", kramdown.Prepare(bound, kramdown.Markdown, "a\n"+stamp), "a\n{: id=\""+heldID+`" custom-own="x"}`)
}
