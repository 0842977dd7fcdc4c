package document

import (
	"slices"
	"strings"
	"testing"

	"github.com/88250/lute/ast"
)

// The names of the parsers.
const (
	inKramdown = "kramdown"
	inDOM      = "DOM"
)

const (
	foreignID    = "20260101000000-foreign"
	heldID       = "20260101000000-held000"
	breakOut     = "</span></div></div>"
	foreignQuery = "select * from blocks where box='elsewhere'"
	databaseID   = "20260101000000-databas"
)

// fillIn fills in ID, QUERY and AV.
var fillIn = strings.NewReplacer("ID", foreignID, "QUERY", foreignQuery, "AV", databaseID).Replace

// asText spells markup as text. In bold text the kernel turns it into markup again.
var asText = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace

func domBlock(id, blockType, attrs, inner string) string {
	return `<div data-node-id="` + id + `" data-type="` + blockType + `"` + attrs + `>` + inner + `</div>`
}

func domParagraph(id, text string) string {
	return domBlock(id, "NodeParagraph", ` class="p"`, `<div contenteditable="true" spellcheck="false">`+text+`</div>`)
}

// takeovers are ways to give a block the id ID.
var takeovers = map[string][]string{
	inKramdown: {
		"twin\n{: id=\"ID\"}",
		"twin\r\n{: id=\"ID\"}\r\n",
		"twin\r{: id=\"ID\"}",
		"twin\n{: id='ID'}",
		"twin\n{: name=\"n\" id=\"ID\"}",
		"twin\n{:  id = \"ID\" }",
		"twin\n{: name=\"n\"id=\"ID\"}",
		"twin\n{: id=\"" + heldID + "\" id=\"ID\"}",
		"twin\n{: id=\"ID\" type=\"doc\"}",
		"{: id=\"ID\"}",
		"# twin\n{: id=\"ID\"}",
		"> twin\n> {: id=\"ID\"}",
		"- {: id=\"ID\"}twin",
		"1. {: id=\"ID\"}[ ] twin",
		"- ~~~\n  {: id=\"ID\"}\n  twin\n  ~~~",
		"- a\n  - twin\n    {: id=\"ID\"}",
		"{{{row\ntwin\n{: id=\"ID\"}\n\n}}}",
		"```\ntwin\n```\n{: id=\"ID\"}",
		"**a " + asText(breakOut+domParagraph("ID", "twin")) + " a**",
		"twin\n{: name=\"a\" data-node-id=\"ID\"}",
		"<div data-node-id=\"ID\" data-type=\"NodeAttributeView\" data-av-id=\"AV\" data-av-type=\"table\"></div>",
	},
	inDOM: {
		domParagraph("ID", "twin"),
		strings.ReplaceAll(domParagraph("ID", "twin"), `"`, `'`),
		strings.Replace(domParagraph("ID", "twin"), `"ID"`, `ID`, 1),
		strings.Replace(domParagraph("ID", "twin"), `data-node-id=`, "DATA-NODE-id\n=\t", 1),
		domParagraph("&#50;"+foreignID[1:], "twin"),
		domParagraph(strings.Replace(foreignID, "-", "&#x2d;", 1), "twin"),
		domBlock(SomeID, "NodeBlockquote", ` class="bq"`, domParagraph("ID", "twin")),
		domBlock(SomeID, "NodeParagraph", ` id="ID"`, `<div contenteditable="true">twin</div>`),
		domParagraph(SomeID, `<span data-type="strong">`+asText(breakOut+domParagraph("ID", "twin"))+`</span>`),
		"<!-- a -->" + domParagraph("ID", "twin"),
	},
}

// links are ways to write a ref to ID, an embed of QUERY or the database AV.
var links = map[string][]string{
	inKramdown: {
		"((ID))", "((ID 'a'))", `((ID "a"))`, "(( ID ))", "((ID  'a' ))", "((ID\n'a'))", "((ID 'a\nb'))", "(((ID)))",
		"**((ID 'a'))**", "[((ID 'a'))](b)", "<u>((ID))</u>", "<sup>((ID 'a'))</sup>", "\\`((ID))`", "` `` ` ((ID)) `", "$ ((ID)) $",
		refSpan("ID", "a"),
		`<span data-type="strong block-ref" data-id='ID'>a</span>`,
		`<span data-type="block-ref" DATA-id=ID>a</span>`,
		`<span data-type="block-ref" data-id="&#50;` + foreignID[1:] + `">a</span>`,
		`<span data-type="strong">&#40;&#40;ID&#41;&#41;</span>`,
		"**a " + asText("</span>"+refSpan("ID", "a")) + " a**",
		`<u><****/span><****span da****ta-type="block-ref" da****ta-id="ID">a</u>`,
		`<b>((` + foreignID[:4] + `<i></i>` + foreignID[4:] + `))</b>`,
		"<div><script>\n\n```\n</script>\n\n{{QUERY}}\n```",
		"|a|b|\n|-|-|\n|`|((ID))`|",
		"{{QUERY}}", "{{ QUERY }}  ", "   {{QUERY}}", "text\n{{QUERY}}", "{{QUERY}}\r\n", "> {{QUERY}}", "- {{QUERY}}", "- [ ] {{QUERY}}",
		"```\n```\n{{QUERY}}", "- ```\n{{QUERY}}\n```", "~~~ ~\n{{QUERY}}\n~~~",
		`<div data-type="NodeAttributeView" data-av-id="AV" data-av-type="table"></div>`,
		`> <div data-av-type="table" data-av-id="AV" data-type="NodeAttributeView"></div>`,
	},
	inDOM: {
		domParagraph(SomeID, refSpan("ID", "a")),
		domParagraph(SomeID, `<SPAN data-type=block-ref data-id=ID>a</SPAN>`),
		domParagraph(SomeID, `<span data-type="block&#45;ref" data-id="ID">a</span>`),
		domParagraph(SomeID, `<span data-type="em">`+asText("</span>"+refSpan("ID", "a"))+`</span>`),
		domBlock(SomeID, "NodeBlockQueryEmbed", ` data-content="QUERY"`, "<div></div>"),
		domBlock(SomeID, "NodeBlockQueryEmbe&#100;", ` data-content="QUERY"`, "<div></div>"),
		domBlock(SomeID, "NodeAttributeView", ` data-av-id="AV" data-av-type="table"`, "<div></div>"),
	},
}

// mentions only speak of ids, refs, embeds and databases.
var mentions = map[string][]string{
	inKramdown: {
		"The block ID has id=\"ID\", as in siyuan://blocks/ID.",
		"Write `((ID 'text'))` for a ref, `{{QUERY}}` for an embed and `{: id=\"ID\"}` for an id.",
		"A template has {{ .title }} in it, and {: id=\"ID\"} follows a block.",
		"```\n((ID 'text'))\n{{QUERY}}\n{: id=\"ID\"}\n```",
		"````md\n```\n{: id=\"ID\"}\n```\n````",
		"~~~html\n" + domParagraph("ID", refSpan("ID", "a")) + "\n~~~",
		"- item\n\n  ```\n  {{QUERY}}\n  {: id=\"ID\"}\n  ```",
		"> ```\n> ((ID))\n> ```",
		"|syntax|means|\n|---|---|\n|`((ID))`|a ref|",
		"## On `{{QUERY}}`",
		"$$\nx = {{a}}\n$$",
		"$$x = y$$\n\n```\n{{QUERY}}\n```",
		"A [link](https://example.com/?id=ID) and `data-node-id=\"ID\"`.",
		"It costs $5 & more if a < b: `((ID))`.",
		"- a\nlazy\n\n```\n{{QUERY}}\n```",
		"- a\n\t- b\n\n```\n{: id=\"ID\"}\n```",
		"- [ ]\n-\n\n```\n{{QUERY}}\n```",
		"{{{col\n{{{row\na\n\n}}}\n\n}}}\n\n```\n{{QUERY}}\n```",
		"<div>\nhtml\n</div>\n\n```\n{{QUERY}}\n```",
		"> [!NOTE]\n> Write `((ID))`.",
		"Helm:\n\n```yaml\nname: {{ .Values.name }}\n```",
		"Hello {{name}}",
		"- Dear {{name}}\n- Yours, {{sender}}",
		"\\{{QUERY}} and \\((ID))",
	},
	inDOM: {
		domParagraph(heldID, "The block ID has data-node-id=\"ID\"."),
		domParagraph(heldID, "Write ((ID 'text')) or {{QUERY}} or {: id=\"ID\"} there."),
	},
}

func refSpan(id, anchor string) string {
	return `<span data-type="block-ref" data-subtype="d" data-id="` + id + `">` + anchor + `</span>`
}

// reach lists what a tree can do outside itself: the foreign id if a block takes it, and its refs, embeds and databases.
func reach(root *ast.Node) (found []string) {
	for n := range Nodes(root) {
		switch {
		case n.ID == foreignID:
			found = append(found, "id")
		case n.IsTextMarkType("block-ref") && n.TextMarkBlockRefID != "":
			found = append(found, "ref "+n.TextMarkBlockRefID)
		case n.Type == ast.NodeBlockQueryEmbed:
			found = append(found, "embed "+Source(n))
		case n.Type == ast.NodeAttributeView:
			found = append(found, "database "+n.AttributeViewID)
		}
	}
	return found
}

// checkStable checks that the tree that callers check is the one that the kernel makes of our DOM, and of its own DOM after that.
func checkStable(t *testing.T, parser, text string) {
	parsed, err := parsers[parser](t.Context(), text)
	if err != nil {
		return
	}
	dom, err := DOM(parsed.Root)
	if err != nil {
		t.Fatalf("%s %q: %v", parser, text, err)
	}
	if dom == "" {
		return
	}
	stored, err := LoadDOM(dom)
	if err != nil || Fingerprint(stored) != Fingerprint(parsed.Root) {
		t.Fatalf("%s %q: %v\n%s", parser, text, err, Differences(Exact(stored), Exact(parsed.Root)))
	}
	var shown strings.Builder
	for _, block := range Children(stored) {
		shown.WriteString(NewEngine().RenderNodeBlockDOM(block))
	}
	edited, err := LoadDOM(shown.String())
	for _, link := range reach(edited) {
		if !slices.Contains(reach(parsed.Root), link) {
			t.Errorf("%s %q: the editor makes %s of it (%v)", parser, text, link, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, forms := range []map[string][]string{takeovers, links, mentions} {
		for _, form := range slices.Concat(forms[inKramdown], forms[inDOM]) {
			f.Add(fillIn(form))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for parser := range parsers {
			checkStable(t, parser, text)
		}
	})
}

func TestMentionsOfIDsAndQueriesAreText(t *testing.T) {
	for parser, forms := range map[string][]string{"markdown": mentions[inKramdown], inDOM: mentions[inDOM]} {
		for _, form := range forms {
			if parsed, err := parsers[parser](t.Context(), fillIn(form)); err != nil || len(reach(parsed.Root)) > 0 {
				t.Errorf("%s %q: %v", parser, form, err)
			}
		}
	}
}

func TestRenewIDsLeavesNoWrittenID(t *testing.T) {
	for parser, forms := range takeovers {
		for _, form := range forms {
			if parsed, err := parsers[parser](t.Context(), fillIn(form)); err == nil {
				RenewIDs(parsed.Root, nil)
				dom, _ := DOM(parsed.Root)
				stored, _ := LoadDOM(dom)
				equal(t, form, stored != nil && Find(stored, foreignID) != nil, false)
			}
		}
	}
}
