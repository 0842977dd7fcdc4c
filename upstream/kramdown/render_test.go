package kramdown_test

import (
	"strings"
	"testing"

	"gatewayd/upstream/kramdown"
)

func TestMarkdownSpellsMarks(t *testing.T) {
	for source, want := range map[string]string{
		`<span data-type="strong em">a</span>`:                                    "***a***",
		"\u200b<span data-type=\"tag\">a/b</span>\u200b":                          "#a/b#",
		"<span data-type=\"code\">a`b &lt;c&gt;</span>":                           "`` a`b <c> ``",
		`<span data-type="code"><T></span>`:                                       "`<T>`",
		`<span data-type="a" data-href="u?a&amp;b" data-title="t">[x]</span>`:     `[\[x\]](u?a&b "t")`,
		`<span data-type="inline-math" data-content="a&lt;b"></span>`:             "$a<b$",
		`<span data-type="inline-memo" data-inline-memo-content="a<b">x</span>`:   "x<sup>(a<b)</sup>",
		`<span data-type="text" style="color: red;">a</span>{: style="color: r"}`: "a",
		`![a](b.png){: style="width: 5px"}`:                                       "![a](b.png)",
		"`{: style=\"a\"}`":                                                       "`{: style=\"a\"}`",
		refSpan(heldID, "it's"):                                                   "((" + heldID + " 'it&apos;s'))",
	} {
		equal(t, source, stored(source).Markdown(false), want)
	}
}

func TestMarkdownKeepsTheStructure(t *testing.T) {
	for print, want := range map[string]string{
		"- @a\n  @\n@\n\n- @b\n  @\n@":          "- a\n\n* b",
		"- @ a\n  @\n  - @b\n    @\n  @\n@":     "- a\n  - b",
		"- @a\n  @\n@\n\n  b\n@":                "- a\n\nb",
		"# a\nb\n@":                             "# a<br>b",
		"a\n@\n\n@\n\nb\n@":                     "a\n\nb",
		"|a|b|\n| :------| ------: |\n|1|2|\n@": "|a|b|\n|:---|---:|\n|1|2|",
	} {
		equal(t, print, kramdown.Parse(strings.ReplaceAll(print, "@", stamp)).Markdown(false), want)
	}
}

func TestTextAndTags(t *testing.T) {
	quote := kramdown.ParseMarkdown("> # A **b** [c](u) #x#\n>\n> `#code#` \\*d &amp; ((" + heldID + " 'e')) #y/z# #x#\n>\n> ```\n> #f#\n> ```").Blocks[0]
	equal(t, "text", quote.Text(), "A b c #x# #code# *d & e #y/z# #x# #f#")
	equalLists(t, "tags", quote.Tags(), []string{"x", "y/z"})
}

func TestFlattenLeavesCodeAlone(t *testing.T) {
	const bold = `<span data-type="strong">a</span>`
	print := "- " + stamp + bold + "\n  " + stamp + "\n\n  ```\n  " + bold + "\n  ```\n  " + stamp + "\n" + stamp
	equal(t, "flattened", kramdown.Flatten(print), strings.Replace(print, bold, "**a**", 1))
}

func TestDiff(t *testing.T) {
	equal(t, "equal texts", kramdown.Diff("a", "a\n"), "")
	equal(t, "one line", kramdown.Diff("a\nb", "a\nc"), "--- before\n+++ after\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
	long := kramdown.Diff("", strings.Repeat("快照\n", kramdown.MaxDiff))
	equal(t, "cut, and says so", len(long) < kramdown.MaxDiff+100 && strings.Contains(long, "(diff cut: "), true)
	equal(t, "cut between characters", strings.ToValidUTF8(long, ""), long)
}
