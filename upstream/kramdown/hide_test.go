package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

func isUnreadable(ref kramdown.Ref) bool { return ref.ID != heldID }

func TestARefInACalloutTitleIsHiddenInTextmark(t *testing.T) {
	const ref = "((20200101000000-abcdefg 'copied'))"
	hidden := strings.Replace(ref, "copied", kramdown.Placeholder, 1)
	shown := kramdown.Hide("> [!NOTE] "+ref+"\n> "+ref, kramdown.Textmark, func(kramdown.Ref) bool { return true })
	equal(t, "the callout", shown, "> [!NOTE] "+hidden+"\n> "+ref)
}

func TestHideLeavesNothingOfAnAnchor(t *testing.T) {
	for _, form := range []string{
		"((ID 'X'))",
		"`((ID 'X'))`",
		"((ID 'X\nX'))",
		"((ID 'X",
		"((" + heldID + " \"((ID 'X'))",
		"(( 'X'))",
		`(( "X"))`,
		refSpan("ID", "X"),
		refSpan("", "X"),
		`<span data-type="block-ref" data-subtype="s" data-id="">X</span>`,
		`<span data-type="strong block-ref" data-subtype="d" data-id="ID">X </span> X <span>X</span> X</span>`,
		`<span data-type="block-ref inline-memo" data-id="ID" data-inline-memo-content="a<b>">X</span>`,
		`<span data-type="block-ref a" data-id="ID" data-title="a"b">X</span>`,
	} {
		text := "before " + strings.ReplaceAll(spell(form), "X", secret)
		shown := kramdown.Hide(text, kramdown.Markdown, isUnreadable)
		if strings.Contains(shown, secret) || !strings.Contains(shown, kramdown.Placeholder) || !strings.HasPrefix(shown, "before ") {
			t.Errorf("%q shows as %q", form, shown)
		}
		if len(kramdown.Anchors(text, kramdown.Markdown)) == 0 {
			t.Errorf("Anchors misses %q", form)
		}
	}
}

func TestHideLeavesTheRestAlone(t *testing.T) {
	for text, format := range map[string]kramdown.Format{
		`((ID "static")) ((ID))`:        kramdown.Markdown,
		"((" + heldID + " 'readable'))": kramdown.Markdown,
		`if (( "$a" > "$b" )); then`:    kramdown.Markdown,
		"((ID 'plain text'))":           kramdown.Textmark,
		`<span data-type="block-ref" data-subtype="s" data-id="ID">static</span>`: kramdown.DOM,
	} {
		equal(t, text, kramdown.Hide(spell(text), format, isUnreadable), spell(text))
	}
}

func TestPrepareRestoresAnAnchorOnlyInARef(t *testing.T) {
	held := printed(refSpan(foreignID, secret))
	for form, want := range map[string]string{
		"a ((ID 'P')) b":                    "a ((ID 'X')) b",
		`((ID "P"))`:                        "((ID 'X'))",
		"a < b, $5 or $6 **((ID 'P'))**":    "a < b, $5 or $6 **((ID 'X'))**",
		refSpan("ID", "P"):                  refSpan("ID", "X"),
		"`((ID 'P'))`":                      "`((ID))`",
		"```\n((ID 'P'))\n```":              "```\n((ID))\n```",
		"$((ID 'P'))$":                      "$((ID))$",
		"[((ID 'P'))](u)":                   "[((ID))](u)",
		"**&lt;xmp&gt;**\n\n((ID 'P'))":     "**&lt;xmp&gt;**\n\n((ID))",
		"a@b.c>" + refSpan("ID", "P"):       "a@b.c>" + refSpan("ID", "ID"),
		"<div><pre>\n\n((ID 'P'))":          "<div><pre>\n\n((ID))",
		"((" + nthID(9) + " 'P')) (( 'P'))": "((" + nthID(9) + ")) ",
	} {
		fill := strings.NewReplacer("P", kramdown.Placeholder, "X", secret).Replace
		equal(t, form, kramdown.Prepare(fill(spell(form)), kramdown.Markdown, held), fill(spell(want)))
	}
	dom := domParagraph(nthID(1), refSpan(foreignID, secret))
	equal(t, "DOM", kramdown.Prepare(kramdown.Hide(dom, kramdown.DOM, isForeign), kramdown.DOM, held), dom)
}

func TestAlignCannotConfirmAGuessAtAHiddenAnchor(t *testing.T) {
	doc := stored("a " + refSpan(foreignID, secret))
	for _, guess := range []string{secret, "wrong"} {
		equalLists(t, "edits for "+guess, kramdown.Align(doc, spell("a ((ID '"+guess+"'))"), isForeign), nil)
	}
}
