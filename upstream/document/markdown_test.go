package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/88250/lute/ast"
)

const SomeID = "20260101120000-abcdefg"

func mustParse(t testing.TB, markdown string) *ast.Node {
	t.Helper()
	parsed, err := ParseMarkdown(t.Context(), markdown)
	if err != nil {
		t.Fatalf("%q: %v", markdown, err)
	}
	return parsed.Root
}

// outline shows a tree without relying on the printer: type(content), with marks as «types:text».
func outline(n *ast.Node) string {
	var parts []string
	for _, s := range readSpans(n) {
		if !hasInlines(n) {
			break
		}
		if s.marks == 0 && s.extras == (extras{}) {
			parts = append(parts, s.text)
		} else if s.marks.has(markImage) {
			parts = append(parts, fmt.Sprintf("«img:%s→%s%s»", s.text, s.address, s.title))
		} else {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("«%s:%s→%s", strings.TrimSuffix(markNode(s).TextMarkType, " text"), s.text, s.address+s.title+s.memo), "→")+"»")
		}
	}
	for _, child := range Children(n) {
		parts = append(parts, outline(child))
	}
	if n.Type == ast.NodeTable {
		for _, row := range tableRows(n) {
			for _, cell := range row {
				parts = append(parts, outline(cell))
			}
			parts = append(parts, ";")
		}
	}
	if n.Type == ast.NodeDocument {
		return strings.Join(parts, "")
	}
	kind := Type(n) + strings.TrimPrefix(Subtype(n), "h") + Language(n) + n.CalloutTitle
	if n.Type == ast.NodeListItem {
		kind = "i" + strings.Trim(string(Task(n)), "\x00")
	}
	return kind + "(" + Source(n) + strings.Join(parts, "") + ")"
}

func TestPunctuationInProseStaysText(t *testing.T) {
	for _, text := range []string{
		"take 1~2 g per 100~200 ml", "2^10 and 3^4", "user:id:name", "costs $5 and $10", "Fixes #83 and PR#84", "a :smile: at 10:30:45",
		"$5-$10", "US$5 or 6$", "$HOME/$USER", "${a}${b}", "$PATH:$HOME", "from $5, or 10$.", "价格$5和$10", "$$ and $$$", "$$5 is a lot",
		"C# and F#", "#1 in C# today", "#fff, #000", "#hashtag and #other", "#12/#13", "issue #1,#2", "## ",
		"2*3*4", "5 * 3 * 2", "x**2 + y**2", "(a+b)*(c+d)*(e+f)", "*.go and *.md", "src/*/a/*/b", "src/**/*.go and lib/**/*.js",
		"COUNT(*) and MAX(*)", "rm *.tmp, ls (a*)", "x**y + z**w", "长*宽*高，单价*数量*折扣", "3米*4米*5米",
		"the __init__ method of __main__", "姓名：____年龄：____", "==> a <== b", "c!==d, i==j",
		"snake_case_name", "__init__.py", "a==b and c==d", "a == b == c", "~/a and ~/b", "~5 to ~10", "^_^ ^_^",
		"List<T> and Map<K, V>", "a <b> without an end", "x < y > z", "<script>alert(1)</script>", "<!-- note -->", "R&D; AT&T &note; a&copy=1",
		`C:\Users\me`, "{{date}}", "{{ user.name }} wrote", "{{{x}}}", "}}}", "{: not attributes}", "a[0] and b[1](as said above)", "[^1] note",
		"https://a.example/_x_/~y~/#a#b==c==", "((not a ref))", "a | b\n:", "caret ‸ here", "a \uFFFC b *", "one\n  two",
	} {
		want := "p(" + text + ")"
		if text == "## " {
			want = "h2()"
		}
		root := mustParse(t, text)
		if got := outline(root); got != want {
			t.Errorf("%q is stored as %s", text, got)
		}
		if printed := Markdown(false, root); outline(mustParse(t, printed)) != want {
			t.Errorf("%q is printed as %q, which reads otherwise", text, printed)
		}
	}
}

func TestMarkupIsStoredAndReadBack(t *testing.T) {
	for _, c := range []struct{ written, stored, read string }{
		{"H<sub>2</sub>O x<sup>2</sup>", "p(H«sub:2»O x«sup:2»)", ""},
		{"$x^2$ and $a<b$, $n$th", "p(«inline-math:x^2» and «inline-math:a<b», «inline-math:n»th)", ""},
		{`so \(x^2\) and $$y$$`, "p(so «inline-math:x^2» and «inline-math:y»)", "so $x^2$ and $y$"},
		{"#tag# #two words# 和#标签#了", "p(«tag:tag» «tag:two words» 和«tag:标签»了)", ""},
		{`#R&D# #a_b_c# #C\## #a/b<c>#`, "p(«tag:R&D» «tag:a_b_c» «tag:C#» «tag:a/b<c>»)", ""},
		{"#a##b#", "p(«tag:a» «tag:b»)", "#a# #b#"},
		{"**a** *b* ~~c~~ ==d== <u>e</u> <kbd>f</kbd>", "p(«strong:a» «em:b» «s:c» «mark:d» «u:e» «kbd:f»)", ""},
		{"__a__, _b_. <b>c</b>", "p(«strong:a», «em:b». «strong:c»)", "**a**, *b*. **c**"},
		{"**a *b* c**", "p(«strong:a» «strong em:b» «strong:c»)", "**a** ***b*** **c**"},
		{"**注意：**这里**“引”**用", "p(«strong:注意：»这里«strong:“引”»用)", ""},
		{"这是*重点*。<em>.NET</em>", "p(这是«em:重点»。«em:.NET»)", "这是<em>重点</em>。<em>.NET</em>"},
		{"这是<em>斜体</em>文字", "p(这是«em:斜体»文字)", ""},
		{"*see count(*) here*", "p(«em:see count(*) here»)", `*see count(\*) here*`},
		{`<a href="https://a.example"><img src="assets/b.png" alt="b"></a>`, "p(«img:b→assets/b.png»«a:https://a.example→https://a.example»)",
			"![b](assets/b.png)[https://a.example](https://a.example)"},
		{"**Note:**text un**believ**able", "p(«strong:Note:»text un«strong:believ»able)", ""},
		{"**List<T> &amp;lt; R&D**", "p(«strong:List<T> &lt; R&D»)", `**List\<T> \&lt; R&D**`},
		{"<u>a_b_ \\*c\\* \\<i></u>", "p(«u:a_b_ *c* <i>»)", ""},
		{"`<b>x</b> ((" + SomeID + ")) {: a=\"b\"} &amp;`", "p(«code:<b>x</b> ((" + SomeID + ")) {: a=\"b\"} &amp;»)", ""},
		{"``a`b`` **`c`**", "p(«code:a`b» «strong code:c»)", ""},
		{`\<b>x\</b> a\*b\*c`, "p(<b>x</b> a*b*c)", ""},
		{`a\\` + "`b`", `p(a\«code:b»)`, ""},
		{`[a](https://a.example/?x=1&copy=2#_y_ "t")`, "p(«a:a→https://a.example/?x=1&copy=2#_y_t»)", ""},
		{"<https://a.example>", "p(«a:https://a.example→https://a.example»)", "[https://a.example](https://a.example)"},
		{`![a "b" & c](assets/a.png?x=1&y=2 "t & <u>")`, `p(«img:a "b" & c→assets/a.png?x=1&y=2t & <u>»)`, ""},
		{"((" + SomeID + ` "it's <a> \"b"))`, `p(«block-ref:it's <a> "b»)`, "((" + SomeID + ` "it's <a> "b"))`},
		{"((" + SomeID + "))", "p(«block-ref:" + SomeID + "»)", "((" + SomeID + " '" + SomeID + "'))"},
		{`<span data-type="inline-memo" data-inline-memo-content="a &amp;lt; &quot;b">m</span>`, `p(«inline-memo:m→a &lt; "b»)`, "m"},
		{"a\n\\[\nx^2\n- y\n\\]\nb", "p(a)m(x^2\n- y)p(b)", "a\n\n$$\nx^2\n- y\n$$\n\nb"},
		{"- \\[ x^2 \\]\n\n\\[1\\]", "lu(i(m(x^2)))p([1])", "- $$\n  x^2\n  $$\n\n[1]"},
		{"$$\na $$ b\n$$", "m(a $$ b)", ""},
		{"```{=math}\n$$\na\n$$\n```", "m($$\na\n$$)", ""},
		{"$$x$$ and more\n\nnext", "p(«inline-math:x» and more)p(next)", "$x$ and more\n\nnext"},
		{"---\ntitle: a\ntags:\n  - b\n---\ntext", "cyaml(title: a\ntags:\n  - b)p(text)", "```yaml\ntitle: a\ntags:\n  - b\n```\n\ntext"},
		{"---\n\na: b\n\n---", "tb()p(a: b)tb()", ""},
		{"````md\n```\n$$\n\\[\n{{x}}\n```\n````", "cmd(```\n$$\n\\[\n{{x}}\n```)", ""},
		{"{{select * from blocks where id='" + SomeID + "'}}", "query_embed(select * from blocks where id='" + SomeID + "')", ""},
		{"- [ ] a\n- [x] b\n  - c\n\n1. d", "lt(i (p(a))ix(p(b)lu(i(p(c)))))lo(i(p(d)))", ""},
		{"- [1] a\n- [x](b.c)", "lu(i(p([1] a))i(p(«a:x→b.c»)))", ""},
		{"- a\n\n* b", "lu(i(p(a)))lu(i(p(b)))", ""},
		{"| a | b |\n| :-: | --: |\n| `x\\|y` | c\\|d<br>e |", "t((a)(b);(«code:x|y»)(c|d\ne);)", ""},
		{"x\n| a |\n|-|\n| b | c |\ny", "p(x)t((a)();(b)(c);)p(y)", "x\n\n| a |  |\n| --- | --- |\n| b | c |\n\ny"},
		{"> [!TIP] Take care\n> a\n>\n> b", "calloutTIPTake care(p(a)p(b))", ""},
		{"> [!TIP] 1~2 and 3~4\n> a", `calloutTIP1\~2 and 3\~4(p(a))`, "> [!TIP] 1\\~2 and 3\\~4\n> a"},
		{"> [!NOTE]\n>\n> - a", "calloutNOTENote(lu(i(p(a))))", ""},
		{"{{{col\na\n\n```\n}}}\n```\n\n}}}", "s(p(a)c(}}}))", ""},
		{"- ```\n  {: a=\"b\"} c\n  ```", `lu(i(c({: a="b"} c)))`, ""},
		{"a\n{: id=\"intro\"}", "p(a)", "a"},
		{"<div>\n$$\n&amp;</div>", "html(<div>\n$$\n&amp;</div>)", ""},
		{"1\\. a\n\\- b\n\\# c\n\\> d\n\\---", "p(1. a\n- b\n# c\n> d\n---)", ""},
	} {
		root := mustParse(t, c.written)
		if got := outline(root); got != c.stored {
			t.Errorf("%q is stored as\n%s, want\n%s", c.written, got, c.stored)
		}
		if c.read == "" {
			c.read = c.written
		}
		if got := Markdown(false, root); got != c.read {
			t.Errorf("%q reads back as\n%s, want\n%s", c.written, got, c.read)
		}
		again := mustParse(t, Markdown(true, root))
		if got, want := strings.Join(IDs(again), " "), strings.Join(IDs(root), " "); got != want {
			t.Errorf("%q: ids do not survive\n%s", c.written, Markdown(true, root))
		}
	}
}

func TestFrontMatterComesWithANotice(t *testing.T) {
	parsed, err := ParseMarkdown(t.Context(), "---\r\ntitle: a\r\n---\r\n")
	if err != nil || len(parsed.Notices) != 1 || !strings.Contains(parsed.Notices[0], "front matter") {
		t.Fatalf("notices %q, error %v", parsed.Notices, err)
	}
}

func TestABareRefInACalloutTitleIsKept(t *testing.T) {
	title := mustParse(t, "> [!NOTE] see (("+SomeID+"))\n> a").FirstChild.CalloutTitle
	equal(t, title, strings.Contains(title, `data-id="`+SomeID), true)
}
