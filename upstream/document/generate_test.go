package document

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
)

// author makes documents as SiYuan's editor would store them: from DOM, with text that no Markdown was asked about.
type author struct {
	*rand.Rand
	words int
}

func newAuthor(seed int) *author { return &author{Rand: rand.New(rand.NewPCG(uint64(seed), 1))} }

var awkward = []string{
	"*", "**", "_", "__", "~", "~~", "==", "^", "$", "$$", "#", "`", "``", "```", `\`, `\(`, `\)`, `\[`, `\]`, "[", "]", "(", ")", "](a.b)", "!", "|",
	"<", ">", "<b>", "</b>", "<br>", "<div>", "&", "&amp;", "&copy", `"`, "'", "{{", "}}", "}}}", `{: a="b"}`, "((" + SomeID + "))", "'))",
	"-", "+", "1.", "---", "[ ]", "[x]", "[!NOTE]", ":smile:", "https://a.example/_", "中文", "，", "😀", "5", "x", " ", " ", "  ", "\t", "\n", "\u3000",
}

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

// word gives a word that stands nowhere else in the document.
func (a *author) word() string {
	a.words++
	return fmt.Sprintf("w%dw", a.words)
}

func (a *author) text() string {
	var text strings.Builder
	for range 1 + a.IntN(4) {
		switch a.IntN(4) {
		case 0:
			text.WriteString(" " + a.word() + " ")
		case 1:
			text.WriteString(a.pick("a", "some text", "字"))
		default:
			text.WriteString(a.pick(awkward...))
		}
	}
	return text.String()
}

func (a *author) line() string { return strings.Join(strings.Fields(a.text()+" z"), " ") }

var esc = html.EscapeHTMLStr

func (a *author) inlines() string {
	var dom strings.Builder
	for range 1 + a.IntN(4) {
		text := esc(a.line())
		switch a.IntN(16) {
		case 0, 1:
			fmt.Fprintf(&dom, `<span data-type="%s">%s</span>`, a.pick("strong", "em", "s", "mark", "u", "sub", "kbd", "em strong", "strong u"), text)
		case 2:
			fmt.Fprintf(&dom, `<span data-type="%s">%s</span>`, a.pick("code", "tag", "code strong", "em tag"), text)
		case 3:
			fmt.Fprintf(&dom, `<span data-type="%s" style="color: %s;">%s</span>`, a.pick("text", "strong text", "code text"), a.pick("red", "blue"), text)
		case 4:
			fmt.Fprintf(&dom, `<span data-type="%s" data-inline-memo-content="%s">%s</span>`, a.pick("inline-memo", "inline-memo em"), esc(a.line()), text)
		case 5:
			fmt.Fprintf(&dom, `<span data-type="%s" data-href="https://a.example/%s" data-title="%s">%s</span>`,
				a.pick("a", "a strong"), esc(a.pick("", "a b", "(", "?a=1&copy=2", "_x_")), a.pick("", esc(a.line())), text)
		case 6:
			fmt.Fprintf(&dom, `<span data-type="%s" data-subtype="%s" data-id="%s">%s</span>`, a.pick("block-ref", "block-ref strong"), a.pick("s", "d"), SomeID, text)
		case 7:
			fmt.Fprintf(&dom, `<span data-type="inline-math" data-content="%s"></span>`, a.pick("x^2", "a&lt;b", text))
		case 8:
			fmt.Fprintf(&dom, `<span data-type="img"><span style="%s"><img data-src="assets/a b.png" alt="%s" title="%s"></span></span>`,
				a.pick("", "width: 50%;"), strings.ReplaceAll(text, "&quot;", ""), a.pick("", esc(a.line())))
		default:
			dom.WriteString(esc(a.text()))
		}
	}
	return dom.String()
}

func (a *author) block(kind, attrs, inner string) string {
	if a.IntN(4) == 0 {
		attrs += fmt.Sprintf(` %s="%s"`, a.pick("name", "memo", "custom-a", "bookmark"), esc(a.line()))
	}
	return fmt.Sprintf(`<div data-node-id="20260101000000-%07x" data-type="Node%s"%s>%s</div>`, a.IntN(1<<28), kind, attrs, inner)
}

func editable(inner string) string {
	return `<div contenteditable="true">` + strings.ReplaceAll(inner, "&lt;br&gt;", "&lt;\u200bbr&gt;") + `</div>`
}

func (a *author) blocks(depth int) string {
	var dom strings.Builder
	for range 1 + a.IntN(4-depth) {
		switch kind := a.IntN(16 - 3*depth); kind {
		case 0:
			dom.WriteString(a.block("Heading", a.pick(` data-subtype="h1"`, ` data-subtype="h2"`), editable(a.inlines())))
		case 1:
			dom.WriteString(a.block("Paragraph", "", editable("")))
		case 2:
			dom.WriteString(a.block("MathBlock", ` data-content="`+esc(a.pick("a $$ ", "$$\n", "")+a.line()+a.pick("", "\n$$\nb", " $$"))+`"`, ""))
		case 3:
			code := `<div class="protyle-action"><span>go</span></div><div class="hljs"><div>` + esc(a.text()+"\n"+a.text()) + "\n</div></div>"
			dom.WriteString(a.block("CodeBlock", a.pick("", ` linewrap="true"`), code))
		case 4:
			dom.WriteString(a.table())
		case 10, 14, 15, 9:
			dom.WriteString(a.list(depth))
		case 11:
			dom.WriteString(a.block("Blockquote", "", a.blocks(depth+1)))
		case 12:
			dom.WriteString(a.block("SuperBlock", ` data-sb-layout="col"`, a.blocks(depth+1)+a.block("ThematicBreak", "", "")))
		case 13:
			title := `<div class="callout-info"><span class="callout-icon">` + a.pick("💡", "😀") + `</span><span class="callout-title">` + a.pick("Tip", a.word()) + `</span></div>`
			dom.WriteString(a.block("Callout", ` data-subtype="TIP"`, title+`<div class="callout-content">`+a.blocks(depth+1)+`</div>`))
		default:
			dom.WriteString(a.block("Paragraph", "", editable(strings.Replace(a.inlines(), " z</span>", "\nz</span>", a.IntN(2)))))
		}
	}
	return dom.String()
}

func (a *author) list(depth int) string {
	kind, items := ` data-subtype="`+a.pick("u", "o", "t")+`"`, ""
	for i := range 1 + a.IntN(3) {
		inner := a.block("Paragraph", "", editable(a.inlines()))
		if a.IntN(3) == 0 {
			inner = a.pick(inner, inner, "") + a.blocks(depth+1)
		}
		items += a.block("ListItem", fmt.Sprintf(`%s data-marker="%d." data-task="%s"`, kind, i+1, a.pick(" ", "X", "/")), `<div class="protyle-action"></div>`+inner)
	}
	return a.block("List", kind, items)
}

func (a *author) table() string {
	cell := func(tag, attrs string) string { return "<" + tag + attrs + ">" + a.inlines() + "</" + tag + ">" }
	body := cell("td", ` align="center"`) + cell("td", a.pick("", ` style="color: red;"`))
	if a.IntN(2) == 0 {
		body = cell("td", ` align="center" colspan="2"`) + `<td class="fn__none"></td>`
	}
	return a.block("Table", "", `<div><table><colgroup><col style="width: 9px;"><col></colgroup><thead><tr>`+
		cell("th", ` align="center"`)+cell("th", "")+"</tr></thead><tbody><tr>"+body+"</tr></tbody></table></div>")
}

// Generate makes the document for a seed.
func Generate(t testing.TB, seed int) *ast.Node {
	t.Helper()
	root, err := LoadDOM(newAuthor(seed).blocks(0))
	if err != nil {
		t.Fatal(err)
	}
	if root, err = newConverter().stabilizeAll(root); err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	return root
}
