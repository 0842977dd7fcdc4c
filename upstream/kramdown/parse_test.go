package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

func TestParseMarkdownFindsBlocks(t *testing.T) {
	for markdown, want := range map[string]string{
		"":                                "",
		"a\nb\n\nc":                       "p p",
		"# a\n#tag#\n####### b":           "h p",
		"a\n===\n\nb\n---":                "p p tb",
		"    no indented code":            "p",
		"- a\n\n  b\n  - c\n- d":          "l(i(p p l(i(p))) i(p))",
		"- a\n\t- b\n\t\t- c\n\t- d":      "l(i(p l(i(p l(i(p))) i(p))))",
		"- a\nlazy\n* b":                  "l(i(p)) l(i(p))",
		"- [ ] a\n- b":                    "l(i(p)) l(i(p))",
		"in\n2024. it rained\n1. a":       "p l(i(p))",
		"> a\nlazy\n\n> [!TIP]\n> b":      "b(p) callout(p)",
		"{{{col\n{{{row\na\n}}}\nb\n}}}":  "s(s(p) p)",
		"````\n```\n# a\n````\n~~~\nopen": "c c",
		"$$a$$\n$$\nb\n$$":                "m m",
		"a\n|b|\n|-|\n|c|":                "p t",
		"{{select 1}}\n\n{{a}} b":         "query_embed p",
		"<div>\na\n</div>\n\n<b>c</b>":    "html p",
		`<iframe src="a"></iframe>`:       "iframe",
		"a\n{: name=\"x\"}\n{: id=\"y\"}": "p p",
		`<div data-type="NodeAttributeView" data-av-id="a" data-av-type="table"></div>`: "av",
	} {
		equal(t, markdown, shape(kramdown.ParseMarkdown(markdown).Blocks), want)
		for _, lineEnd := range []string{"\r\n", "\r"} {
			saved := "\ufeff" + strings.ReplaceAll(markdown, "\n", lineEnd)
			equal(t, saved, kramdown.ParseMarkdown(saved).Kramdown(), kramdown.ParseMarkdown(markdown).Kramdown())
		}
	}
}

const stamp = `{: id="` + heldID + `" updated="20260101000000"}`

func TestStoredParagraphStaysOneBlockWhateverItLooksLike(t *testing.T) {
	for _, text := range []string{"- a", "1. a", "> a", "a\n# b", "a\n- b", "```", "~~~", "$$", "***", "a\n---", "a\n{{b}}", "}}}"} {
		doc := kramdown.Parse(text + "\n" + stamp)
		equal(t, text, shape(doc.Blocks), "p")
		equal(t, text+" for the kernel", shape(kramdown.ParseMarkdown(doc.Kramdown()).Blocks), "p")
		equal(t, text+" for a reader", shape(kramdown.ParseMarkdown(doc.Markdown(false)).Blocks), "p")
	}
}

func TestParseReadsTheKernelsPrint(t *testing.T) {
	for print, want := range map[string]string{
		"````\n@\n\n```\ncode\n```\n@":                   "p c",
		"~~~\ncode\n~~~\n@":                              "c",
		"- @item\n  @":                                   "i(p)",
		"- @[ ] a\n  @\n- @b\n  @\n@":                    "l(i(p) i(p))",
		"1. @[ ] a\n       @\n\n       # b\n       @\n@": "l(i(p h))",
	} {
		equal(t, print, shape(kramdown.Parse(strings.ReplaceAll(print, "@", stamp)).Blocks), want)
	}
}

func TestDocumentLookups(t *testing.T) {
	doc := stored("# One\n\n- a\n\n  ### *Two*\n\nb")
	equal(t, "id", doc.ID, docID)
	equal(t, "title", doc.Title, "Notes")
	equal(t, "count", doc.Count(), 6)
	equalLists(t, "outline", doc.Outline(), []kramdown.Heading{{ID: nthID(1), Level: 1, Text: "One"}, {ID: nthID(5), Level: 3, Text: "Two"}})
	index, found := doc.IndexOf(nthID(5))
	equal(t, "index of a nested block", index == 1 && found, true)
	_, found = doc.Find(docID)
	equal(t, "the document is among its blocks", found, false)
}

func TestAttrsKeepAnyValue(t *testing.T) {
	const value = "a \"b\" <c> {: d} &amp;\ne"
	attrs := kramdown.Attrs(`id="x" name='old'`).With("name", value)
	parsed := kramdown.ParseMarkdown("text\n{: " + string(attrs) + "}").Blocks[0]
	equal(t, "value", parsed.Attrs.Get("name"), value)
	equal(t, "after removal", parsed.Attrs.With("name", ""), `id="x"`)
}

func TestIsID(t *testing.T) {
	for id, want := range map[string]bool{
		heldID: true, kramdown.NewID(noon): true, "": false, heldID + "0": false, " " + heldID[1:]: false, strings.ToUpper(heldID): false,
	} {
		equal(t, id, kramdown.IsID(id), want)
	}
}
