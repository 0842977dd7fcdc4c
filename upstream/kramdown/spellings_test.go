package kramdown_test

import (
	"strings"

	"gatewayd/upstream/kramdown"
)

const (
	breakOut     = "</span></div></div>"
	foreignQuery = "select * from blocks where box='elsewhere'"
	databaseID   = "20260101000000-databas"
)

// spell fills in ID, QUERY and AV.
var spell = strings.NewReplacer("ID", foreignID, "QUERY", foreignQuery, "AV", databaseID).Replace

// escapeHTML spells markup as text. In bold text the kernel turns it into markup again.
var escapeHTML = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace

func domBlock(id, blockType, attrs, inner string) string {
	return `<div data-node-id="` + id + `" data-type="` + blockType + `"` + attrs + `>` + inner + `</div>`
}

func domParagraph(id, text string) string {
	return domBlock(id, "NodeParagraph", ` class="p"`, `<div contenteditable="true" spellcheck="false">`+text+`</div>`)
}

// takeovers are ways to give a block the id ID.
var takeovers = map[kramdown.Format][]string{
	kramdown.Markdown: {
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
		"**a " + escapeHTML(breakOut+domParagraph("ID", "twin")) + " a**",
		"twin\n{: name=\"a\" data-node-id=\"ID\"}",
		"<div data-node-id=\"ID\" data-type=\"NodeAttributeView\" data-av-id=\"AV\" data-av-type=\"table\"></div>",
	},
	kramdown.DOM: {
		domParagraph("ID", "twin"),
		strings.ReplaceAll(domParagraph("ID", "twin"), `"`, `'`),
		strings.Replace(domParagraph("ID", "twin"), `"ID"`, `ID`, 1),
		strings.Replace(domParagraph("ID", "twin"), `data-node-id=`, "DATA-NODE-id\n=\t", 1),
		domParagraph("&#50;"+foreignID[1:], "twin"),
		domParagraph(strings.Replace(foreignID, "-", "&#x2d;", 1), "twin"),
		domBlock(nthID(1), "NodeBlockquote", ` class="bq"`, domParagraph("ID", "twin")),
		domBlock(nthID(1), "NodeParagraph", ` id="ID"`, `<div contenteditable="true">twin</div>`),
		domParagraph(nthID(1), `<span data-type="strong">`+escapeHTML(breakOut+domParagraph("ID", "twin"))+`</span>`),
		"<!-- a -->" + domParagraph("ID", "twin"),
	},
}

// links are ways to write a ref to ID, an embed of QUERY or the database AV.
var links = map[kramdown.Format][]string{
	kramdown.Markdown: {
		"((ID))", "((ID 'a'))", `((ID "a"))`, "(( ID ))", "((ID  'a' ))", "((ID\n'a'))", "((ID 'a\nb'))", "(((ID)))",
		"**((ID 'a'))**", "[((ID 'a'))](b)", "<u>((ID))</u>", "<sup>((ID 'a'))</sup>", "\\`((ID))`", "` `` ` ((ID)) `", "$ ((ID)) $",
		refSpan("ID", "a"),
		`<span data-type="strong block-ref" data-id='ID'>a</span>`,
		`<span data-type="block-ref" DATA-id=ID>a</span>`,
		`<span data-type="block-ref" data-id="&#50;` + foreignID[1:] + `">a</span>`,
		`<span data-type="strong">&#40;&#40;ID&#41;&#41;</span>`,
		"**a " + escapeHTML("</span>"+refSpan("ID", "a")) + " a**",
		`<u><****/span><****span da****ta-type="block-ref" da****ta-id="ID">a</u>`,
		`<b>((` + foreignID[:4] + `<i></i>` + foreignID[4:] + `))</b>`,
		"<div><script>\n\n```\n</script>\n\n{{QUERY}}\n```",
		"|a|b|\n|-|-|\n|`|((ID))`|",
		"{{QUERY}}", "{{ QUERY }}  ", "   {{QUERY}}", "text\n{{QUERY}}", "{{QUERY}}\r\n", "> {{QUERY}}", "- {{QUERY}}", "- [ ] {{QUERY}}",
		"```\n```\n{{QUERY}}", "- ```\n{{QUERY}}\n```", "~~~ ~\n{{QUERY}}\n~~~",
		`<div data-type="NodeAttributeView" data-av-id="AV" data-av-type="table"></div>`,
		`> <div data-av-type="table" data-av-id="AV" data-type="NodeAttributeView"></div>`,
	},
	kramdown.DOM: {
		domParagraph(nthID(1), refSpan("ID", "a")),
		domParagraph(nthID(1), `<SPAN data-type=block-ref data-id=ID>a</SPAN>`),
		domParagraph(nthID(1), `<span data-type="block&#45;ref" data-id="ID">a</span>`),
		domParagraph(nthID(1), `<span data-type="em">`+escapeHTML("</span>"+refSpan("ID", "a"))+`</span>`),
		domBlock(nthID(1), "NodeBlockQueryEmbed", ` data-content="QUERY"`, "<div></div>"),
		domBlock(nthID(1), "NodeBlockQueryEmbe&#100;", ` data-content="QUERY"`, "<div></div>"),
		domBlock(nthID(1), "NodeAttributeView", ` data-av-id="AV" data-av-type="table"`, "<div></div>"),
	},
}

// mentions only speak of ids, refs, embeds and databases.
var mentions = map[kramdown.Format][]string{
	kramdown.Markdown: {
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
	kramdown.DOM: {
		domParagraph(heldID, "The block ID has data-node-id=\"ID\"."),
		domParagraph(heldID, "Write ((ID 'text')) or {{QUERY}} or {: id=\"ID\"} there."),
	},
}
