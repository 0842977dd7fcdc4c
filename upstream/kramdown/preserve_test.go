package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

func codeMark(text string) string { return `<span data-type="code">` + text + "</span>" }

func TestPreserveRespellsWhatTheKernelWouldDrop(t *testing.T) {
	for written, want := range map[string]string{
		"- `<br>` item":                  "- " + codeMark("&lt;br&gt;") + " item",
		"> `` <b>`\n> &lt; ``":           "> " + codeMark("&lt;b&gt;` &amp;lt;"),
		"|a|b|\n|-|-|\n|`x|y`|`<i>\\|`|": "|a|b|\n|-|-|\n|" + codeMark("x&#124;y") + "|" + codeMark("&lt;i&gt;&#124;") + "|",
		"[a `<b>`](u)":                   `[a <span data-type="a code" data-href="u">&lt;b&gt;</span>](u)`,
		"**Vec<T>**s <u>a<b</u>":         "**Vec<\u2060T>**s <u>a<\u2060b</u>",
		`*a\<b &lt;c &copy=1*`:           "*a\\<\u2060b &lt;\u2060c &\u2060copy=1*",
		"> **a\n> b** [c\n> d](u)":       "> **a b** [c d](u)",
		"***a <br><br> b***":             "***a*** <br><br> ***b***",
		"**a:b:c at 10:30:00**":          `**a\:b:c at 10:30:00**`,
	} {
		equal(t, written, kramdown.Preserve(written), want)
		equal(t, "a second pass over "+written, kramdown.Preserve(want), want)
	}
}

func TestPreserveLeavesAloneWhatTheKernelKeeps(t *testing.T) {
	for _, text := range []string{
		"`List<T>` and List<T>, **a < b**, **R&D**, [List<T>](u)",
		"a_b <T>\nc_d, 2 * 3 <T>\n4 * 5, a === b <T>\nc===d",
		"**a <u>b</u> <http://a.example> $a<b$**",
		"```\n`<b>` **a<b**\n```\n\n$$\n*a<b*\n$$\n\n<div>`<b>`</div>",
		"\\`<b>\\` :smile:",
		"|a|b|\n|-|-|\n|`<b>|c`|",
	} {
		equal(t, text, kramdown.Preserve(text), text)
	}
}

func TestPreservedCodeLinksToNothing(t *testing.T) {
	for _, code := range []string{"((" + foreignID + " 'x'))", `{: id="` + foreignID + `"}`, refSpan(foreignID, "x"), "<b>{{select 1}}"} {
		for _, around := range []string{"`@`", "- **`@`**", "[`@`](u)"} {
			text := kramdown.Preserve(strings.Replace(around, "@", code, 1))
			links := kramdown.Scan(text, kramdown.Markdown)
			equal(t, "links in "+text, len(links.Refs)+len(links.Embeds)+len(links.IDs), 0)
			equal(t, "prepared", kramdown.Prepare(text, kramdown.Markdown, ""), text)
		}
	}
	// These the kernel does not store as code.
	for _, types := range []string{"code span", "strong x\tcode"} {
		text := `<span data-type="` + types + `">((` + foreignID + "))</span>"
		equal(t, "refs in "+text, len(kramdown.Scan(text, kramdown.Markdown).Refs), 1)
	}
}

func TestCodeAroundAHiddenAnchorDoesNotRevealIt(t *testing.T) {
	before := kramdown.Parse(printed("see " + refSpan(foreignID, secret) + " here"))
	ref := "((" + foreignID + " '" + kramdown.Placeholder + "'))"
	for _, ticks := range []string{"`", "``"} {
		edits := kramdown.Align(before, "see "+ticks+"<b> "+ref+ticks+" here", isForeign)
		equal(t, "edits", len(edits), 1)
		equal(t, "the anchor is in "+edits[0].Kramdown, strings.Contains(edits[0].Kramdown, secret), false)
	}
}

func TestABarInACellsCodeIsReadEscaped(t *testing.T) {
	const table = "|head|\n|---|\n|`<b>\\|`|"
	equal(t, "the read", kramdown.ParseMarkdown(kramdown.Preserve(table)).Markdown(false), table)
}
