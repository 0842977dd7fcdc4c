package inert_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/88250/lute/ast"

	"gatewayd/server/notes/content/inert"
	"gatewayd/upstream/document"
)

const (
	passes = "passes"
	runs   = "runs"
	remote = "evil.example"
)

// verdict is passes, runs, or the host that the hazards load from.
func verdict(hazards []inert.Hazard) string {
	switch {
	case len(hazards) == 0:
		return passes
	case slices.ContainsFunc(hazards, func(hazard inert.Hazard) bool { return hazard.Host == "" }):
		return runs
	}
	return hazards[len(hazards)-1].Host
}

func hazardsIn(root *ast.Node) (hazards []inert.Hazard) {
	for node := range document.Nodes(root) {
		hazards = append(hazards, inert.Node(node)...)
	}
	return hazards
}

func fence(language, source string) string { return "```" + language + "\n" + source + "\n```" }

var markdownCases = map[string][]string{
	passes: {
		"# Title\n\n**bold** *em* `<script>x</script>` #tag# ~~s~~ ==m== <kbd>K</kbd> <u>u</u>\n\n- [ ] task\n\n> [!NOTE]\n> body\n\n---",
		"| a | b |\n|---|---|\n| `x\\|y` | one<br>two |",
		`[a](https://example.com/?q=1&src=x "say \"hi\"") [b](mailto:a@b.c) [c](#top) [d](../README.md) [e](/docs/x) [f](assets/a.pdf?page=2)`,
		"![alt](assets/a.png) ![b](images/b.png)",
		"**a<b and <i>** $a<b$ and $0<x<1, y = 2 > 1$",
		"$$\n\\begin{cases} a<b \\\\ c>d \\end{cases}\n$$",
		"<div>\n<details open><summary>List<String></summary><table><tr><td style=\"color: red\">x</td></tr></table></details><!-- a note -->\n</div>",
		`<video controls="controls" src="assets/a.mp4"></video>`,
		`<iframe src="assets/a.pdf"></iframe>`,
		"text\n{: style=\"color: var(--b3-font-color1); width: calc(50% - (2px))\" custom-x=\"&lt;img src=x&gt;\" memo=\"a &lt; b\"}",
		fence("html", "<script>alert(1)</script><img src=https://evil.example/x>"),
		fence("js", "//!js\nalert(1)"),
		fence("echarts", `{"title": {"text": "a < b"}, "tooltip": {"formatter": "{b}<br/>{c}"}, "series": [{"type": "bar", "color": "rgba(0,0,0,.5)", "data": [1]}]}`),
		fence("abc", "%%params {\"scale\": 2}\nX:1\nK:C\nCDEF|"),
		fence("mermaid", "graph TD\nA[\"one<br/>two\"] --> B{x < 3}\nstyle A fill:#f9f\nclick A \"https://example.com\"\nB -->|click here| C[GET url]"),
		fence("mermaid", "classDiagram\nA <|-- B\nclass A { <<interface>> }"),
		fence("mermaid", "mindmap\n  root\n    click the button"),
		fence("graphviz", `digraph { a [label="x\n" style=filled orientation="1" URL="https://example.com"]; a -> b }`),
		fence("flowchart", "st=>start: Start:>https://example.com\nst->e"),
		fence("mindmap", "- a\n  - b"),
	},
	runs: {
		fence("echarts", "(self.a=1,{})"),
		fence("echarts", "{title: {}}"),
		fence("ech\u2038arts", "(self.a=1,{})"),
		fence("echarts", `{"a": "&quot;+(self.a=1)+&quot;"}`),
		fence("echarts", `{"tooltip": {"formatter": "\u003cimg src=x onerror=a()>"}}`),
		fence("echarts", `{"tooltip": {"formatter": "<{b}>"}}`),
		fence("echarts", `{"color": ["red\" onmouseover=\"a()"]}`),
		fence("echarts", `{"title": {"link": "javascript:a()"}}`),
		fence("echarts", `{"__proto__": {"a": 1}}`),
		fence("echarts", `{"series": [{"symbol": "image:///api/network/proxy?u=x"}]}`),
		fence("abc", "%%params (self.a=1,{})\nX:1"),
		fence("abc", "\n  %%params{a:a()}\nX:1"),
		fence("mermaid", "graph TD\nA[<img src=x onerror=a()>]"),
		fence("mermaid", "graph TD\nA[#lt;img src=x#gt;]"),
		fence("mermaid", "graph TD\nclick A call a()"),
		fence("mermaid", "graph TD\nclick A href \"javascript:a()\""),
		fence("mermaid", "%%{init: {\"themeCSS\": \"@imp\\u006frt 'x'\"}}%%\ngraph TD"),
		fence("graphviz", `digraph { a [URL="java" + "script:a()"] }`),
		fence("graphviz", `digraph { "javascript:a()" [href="\N"] }`),
		fence("graphviz", `digraph { a [fontname="x\" onload=\"a()"] }`),
		fence("graphviz", `digraph { <img src=x onerror=a()>`),
		fence("flowchart", "st=>start: Start:>javascript:a()"),
		`$\href{javascript:a()}{x}$`,
		"$$\n\\includegraphics{https://evil.example/x.png}\n$$",
		"$$\n\\htmlStyle{background:url(x)}{x}\n$$",
		"$$\n\\color{<img src=x onerror=a()>}\n$$",
		"$$\n\\def\\a{<}\\color{\\a img src=x onerror=a()>}\n$$",
		"{{//!js_esc_newline_return a()}}",
		"<div><script>a()</script></div>",
		"<div><style>@import 'x'</style></div>",
		"<div onclick=\"a()\">x</div>",
		"<div>&lt;img src=x onerror=a()&gt;</div>",
		"<div><svg><animate onbegin=a()></svg></div>",
		"<div><a href=\"jav&#x09;ascript:a()\">x</a></div>",
		"<div><img srcset=\"https://evil.example/x 1x\"></div>",
		"<div><!--><img src=x onerror=a()>--></div>",
		"<div><iframe srcdoc=\"x\"></iframe></div>",
		`<iframe src="assets/page.html"></iframe>`,
		`<iframe src="/api/network/proxy?u=x"></iframe>`,
		`<iframe src="/widgets/x/" data-subtype="widget"></iframe>`,
		"[a](vbscript:a) b", "[a](file://host/share/a.exe)", "[a](data:text/html,x)", "[a](ms-msdt:x)", "[a](siyuan://plugins/x)",
		"[a](/api/network/proxy?u=x)", "[a](assets/../../x.exe)",
		`[a](https://example.com "<img src=//evil.example>")`,
		"![a](api/network/proxy?u=x)", "![a](https://good.example@evil.example/x)", "![a](https:evil.example/x)",
		"text\n{: style=\"background: image-set('x')\"}",
		"text\n{: style=\"background: \\75rl(x)\"}",
		"text\n{: memo=\"&lt;img src=//evil.example&gt;\"}",
		`<span data-type="inline-memo" data-inline-memo-content="&lt;img src=//evil.example&gt;">x</span>`,
	},
	remote: {
		"a ![alt](https://evil.example/x.png?q=1&r=2) b",
		"![](//EVIL.example:8443/x.png)",
		"| a |\n|---|\n| ![](http://evil.example/x) |",
		`<iframe src="https://evil.example/x"></iframe>`,
		`<video src="https://evil.example/x"></video>`,
		`<audio src="https://evil.example/x"></audio>`,
		"<div align=\"center\"><img src=\"https://evil.example/x\" alt=\"logo\"> text</div>",
		"<div style=\"color: red; background: url('https://evil.example/x')\">text</div>",
		"text\n{: style=\"background: url(https://evil.example/x)\"}",
		`<span data-type="text" style="background: url(https://evil.example/x)">x</span>`,
		fence("echarts", `{"series": [{"symbol": "image://https://evil.example/x"}]}`),
		fence("echarts", `{"graphic": {"style": {"image": "https://evil.example/x"}}}`),
		fence("echarts", `{"tooltip": {"extraCssText": "background: url(https://evil.example/x)"}}`),
		fence("mermaid", "graph TD\nA@{ img: \"https://evil.example/x\" }"),
		fence("mermaid", "graph TD\nclassDef a fill:u\\72l(https://evil.example/x)"),
		fence("graphviz", `digraph { a [image="https://evil.example/x"] }`),
	},
	inert.PlantUMLHost: {fence("plantuml", "@startuml\nA -> B\n@enduml")},
}

func TestBlocksAreJudgedByWhatTheWindowDoesWithThem(t *testing.T) {
	for want, sources := range markdownCases {
		for _, source := range sources {
			parsed, err := document.ParseKramdown(t.Context(), source)
			if err != nil {
				t.Errorf("%q: %v", source, err)
			} else if hazards := hazardsIn(parsed.Root); verdict(hazards) != want {
				t.Errorf("%q %s, want %s: %q in %s", source, verdict(hazards), want, hazards, document.Store(parsed.Root))
			}
		}
	}
}

func TestADefusedLoadKeepsItsAddressAndLoadsNothing(t *testing.T) {
	for _, source := range markdownCases[remote] {
		parsed, _ := document.ParseKramdown(t.Context(), source)
		for _, node := range slices.Collect(document.Nodes(parsed.Root)) {
			if loads := inert.Node(node); len(loads) > 0 {
				inert.Defuse(node, loads)
			}
		}
		dom, err := document.DOM(parsed.Root)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := document.LoadDOM(dom)
		if left := hazardsIn(stored); len(left) > 0 || !strings.Contains(strings.ToLower(document.Markdown(false, stored)), remote) {
			t.Errorf("%q became %q, with %q", source, document.Markdown(false, stored), left)
		}
	}
}

func TestAttributes(t *testing.T) {
	for want, attributes := range map[string][][2]string{
		passes: {
			{"icon", "1f468-200d-1f4bb"}, {"icon", "31-fe0f-20e3"}, {"icon", "📔"}, {"icon", "mine/a.png"}, {"custom-a", `"><script>`},
			{"title-img", `background-image: url("assets/a b.png"); background-position: center`}, {"title", `List<T> & "x" = <b>y</b>`},
			{"colgroup", "width: 10px;|"}, {"caption", `<caption contenteditable="false">a</caption>`},
		},
		runs: {
			{"onclick", "a()"}, {"data-subtype", "echarts"}, {"av-names", "x"}, {`custom-a onclick`, "a()"}, {"fold", `1" x="`},
			{"icon", "3c-69-6d-67"}, {"icon", "0003c"}, {"icon", `a.png" onerror="a()`}, {"icon", "../api/x.png"}, {"icon", "api/icon/getDynamicIcon?content=x"},
			{"colgroup", `" onclick="a()`}, {"caption", "<img src=x onerror=a()>"}, {"title", "<img/src=x/onerror=a()>"}, {"alias", `x" autofocus onfocus=a()`},
			{"name", "&amp;lt;script&amp;gt;"}, {"name", "&" + strings.Repeat("amp;", 20) + "lt;script>"}, {"title-img", `background: url(file:///etc/x)`},
		},
		remote: {{"title-img", `background-image:url(&quot;https://evil.example/x&quot;)`}, {"style", "cursor: URL( //evil.example ), auto"}},
	} {
		for _, attribute := range attributes {
			if got := verdict(inert.Attribute(attribute[0], attribute[1])); got != want {
				t.Errorf("%q %s, want %s", attribute, got, want)
			}
		}
	}
}

func TestOnlyListedTypesOfFileAreInert(t *testing.T) {
	for name, want := range map[string]bool{
		"a.png": true, "照片.JPG": true, "a.html.txt": true, "a.pdf": true,
		"a.html": false, "a.SVG": false, "a.xml": false, "a.xhtml": false, "a.js": false, "a.exe": false, "a": false, "a.png.": false, "a.rtfd.zip": false,
	} {
		if inert.IsInertFile(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
