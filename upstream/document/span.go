package document

import (
	"slices"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/editor"
	"github.com/88250/lute/html"
	"github.com/88250/lute/parse"
)

const (
	// zeroWidth is what the editor puts around code, tags and images so that the cursor can leave them.
	zeroWidth    = editor.Zwsp
	noBreakSpace = "\u00a0"
	// wordJoiner follows a < or & in bold text that gatewayd 0.1 wrote.
	wordJoiner = "\u2060"
)

// marks is a set of the types of a text mark that Markdown shows.
type marks uint16

// From the outermost in Markdown to the innermost.
const (
	markLink marks = 1 << iota
	markUnderline
	markHighlight
	markStrike
	markStrong
	markEmphasis
	markSup
	markSub
	markKbd
	markTag
	markCode
	markRef
	markFileRef
	markMath
	markImage

	// wholeMarks are those of a span that cannot be split or joined.
	wholeMarks = markRef | markFileRef | markMath | markImage
	// trimmedMarks are those whose text the kernel stores unescaped and without outer spaces.
	trimmedMarks = markHighlight | markStrike | markStrong | markEmphasis | markSup | markSub
)

// markNames are SiYuan's names for the marks, in their order.
var markNames = []string{"a", "u", "mark", "s", "strong", "em", "sup", "sub", "kbd", "tag", "code",
	"block-ref", "file-annotation-ref", "inline-math"}

func markNamed(name string) marks {
	if i := slices.Index(markNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

func (m marks) has(some marks) bool { return m&some != 0 }

// format is the part of a span's looks that Markdown shows.
type format struct {
	marks marks
	// address and title are a link's or an image's.
	address, title string
	// target is the id that a ref names.
	target  string
	dynamic bool
}

// extras is the part that Markdown leaves out.
type extras struct {
	types string // the text mark's other types, such as "text" for colours
	memo  string
	attrs string // as {: name="value"}
}

// span is a stretch of inline content with one look. All its strings are plain text: nothing in them is escaped.
type span struct {
	text string // also a formula, or an image's alternative text
	format
	extras
}

// readSpans gives the inline content of a paragraph, heading or table cell, in the fewest spans.
func readSpans(parent *ast.Node) []span {
	var spans []span
	for n := parent.FirstChild; n != nil; n = n.Next {
		if s := spanOf(n); s.text != "" || s.marks.has(wholeMarks) {
			spans = append(spans, s)
		}
	}
	return joinSpans(spans)
}

// joinSpans joins neighbours that look the same, in place. Two tags stay two.
func joinSpans(spans []span) []span {
	joined := spans[:0]
	for i := 0; i < len(spans); {
		first, end := spans[i], i+1
		for end < len(spans) && !first.marks.has(wholeMarks|markTag) && spans[end].format == first.format && spans[end].extras == first.extras {
			end++
		}
		if end > i+1 {
			first.text = spansText(spans[i:end])
		}
		joined, i = append(joined, first), end
	}
	return joined
}

func spansText(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.text)
	}
	return text.String()
}

// visibleSpans gives the inline content that Markdown shows: no extras, and no white space at the start or where a line ends.
func visibleSpans(parent *ast.Node) []span {
	spans := readSpans(parent)
	for i := range spans {
		spans[i].extras = extras{}
	}
	return tidySpans(spans)
}

// tidySpans gives the one spelling of spans that read the same.
func tidySpans(spans []span) []span {
	tidy := make([]span, 0, len(spans))
	for _, s := range joinSpans(spans) {
		before, inner, after := cutOuterSpace(s)
		for _, part := range []span{{text: before}, inner, {text: after}} {
			if part.text != "" || part.marks.has(wholeMarks) {
				tidy = append(tidy, part)
			}
		}
	}
	tidy = joinSpans(tidy)
	for i := range tidy {
		s := &tidy[i]
		if !s.marks.has(wholeMarks) {
			s.text = trimLineEnds(s.text)
		}
		if s.marks == 0 {
			if i == 0 {
				s.text = strings.TrimLeft(s.text, " \t\n")
			}
			if i == len(tidy)-1 {
				s.text = strings.TrimRight(s.text, " \t\n")
			}
		}
	}
	return slices.DeleteFunc(tidy, func(s span) bool { return s.text == "" && s.marks == 0 })
}

func trimLineEnds(text string) string {
	if !strings.Contains(text, " \n") && !strings.Contains(text, "\t\n") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range len(lines) - 1 {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	return strings.Join(lines, "\n")
}

// cutOuterSpace takes out of a marked span the spaces and line ends that the kernel would move or drop.
func cutOuterSpace(s span) (before string, inner span, after string) {
	if s.marks.has(wholeMarks) || s.marks == 0 && s.extras == (extras{}) {
		return "", s, ""
	}
	outer := func(r rune) bool { return r == '\n' || s.marks.has(trimmedMarks) && unicode.IsSpace(r) }
	rest := strings.TrimLeftFunc(s.text, outer)
	before, s.text = s.text[:len(s.text)-len(rest)], strings.TrimRightFunc(rest, outer)
	return before, s, rest[len(s.text):]
}

// spanOf reads one inline node.
func spanOf(n *ast.Node) span {
	var s span
	switch n.Type {
	case ast.NodeKramdownSpanIAL, ast.NodeHeadingC8hMarker, ast.NodeTaskListItemMarker:
		return s
	case ast.NodeText:
		s.text = strings.ReplaceAll(string(n.Tokens), noBreakSpace, " ") // as the kernel stores it on the next write
	case ast.NodeBr, ast.NodeSoftBreak, ast.NodeHardBreak:
		s.text = "\n"
	case ast.NodeImage:
		s.marks, s.text = markImage, html.UnescapeString(childText(n, ast.NodeLinkText))
		s.address, s.title = childText(n, ast.NodeLinkDest), html.UnescapeString(childText(n, ast.NodeLinkTitle))
	case ast.NodeTextMark:
		s = spanOfMark(n)
	default:
		s.text = n.Content()
	}
	s.attrs = spanAttrs(n)
	s.text = strings.ReplaceAll(s.text, zeroWidth, "")
	return s
}

// spanAttrs leaves out empty attributes, which old versions of SiYuan stored and the kernel drops.
func spanAttrs(n *ast.Node) string {
	attrs := slices.DeleteFunc(slices.Clone(n.KramdownIAL), func(attr []string) bool { return attr[1] == "" })
	if len(attrs) == 0 {
		return ""
	}
	sortAttrs(attrs)
	return string(parse.IAL2Tokens(attrs))
}

func spanOfMark(n *ast.Node) span {
	s := span{text: html.UnescapeString(n.TextMarkTextContent)}
	if strings.Contains(s.text, wordJoiner) {
		s.text = strings.NewReplacer("<"+wordJoiner, "<", "&"+wordJoiner, "&").Replace(s.text)
	}
	for name := range strings.FieldsSeq(n.TextMarkType) {
		if mark := markNamed(name); mark != 0 {
			s.marks |= mark
		} else if name == "inline-memo" {
			s.memo = unescapeAttr(n.TextMarkInlineMemoContent)
		} else if name != "text" || spanAttrs(n) != "" {
			s.types = strings.TrimSpace(s.types + " " + name)
		}
	}
	if s.marks.has(markLink) {
		s.address, s.title = html.UnescapeString(n.TextMarkAHref), html.UnescapeString(n.TextMarkATitle)
	}
	switch {
	case s.marks.has(markRef):
		s.target, s.dynamic = n.TextMarkBlockRefID, n.TextMarkBlockRefSubtype == "d"
	case s.marks.has(markFileRef):
		s.target = n.TextMarkFileAnnotationRefID
	case s.marks.has(markMath):
		s.text = unescapeAttr(n.TextMarkInlineMathContent)
	}
	return s
}

func unescapeAttr(stored string) string {
	return html.UnescapeString(strings.ReplaceAll(stored, editor.IALValEscNewLine, "\n"))
}

func childText(n *ast.Node, childType ast.NodeType) string {
	if child := n.ChildByType(childType); child != nil {
		return string(child.Tokens)
	}
	return ""
}

// appendSpan adds the nodes for s to a paragraph, heading or table cell, spelt so that the kernel stores and shows that text.
func appendSpan(parent *ast.Node, s span) {
	switch {
	case s.marks.has(markImage):
		appendWithAttrs(parent, imageNode(s), s.attrs)
	case s.marks == 0 && s.extras == extras{}:
		appendText(parent, s.text)
	case s.marks.has(wholeMarks):
		appendWithAttrs(parent, markNode(s), s.attrs)
	default:
		before, inner, after := cutOuterSpace(s)
		appendText(parent, before)
		if inner.text != "" {
			appendWithAttrs(parent, markNode(inner), s.attrs)
		}
		appendText(parent, after)
	}
}

func appendWithAttrs(parent, n *ast.Node, attrs string) {
	parent.AppendChild(n)
	if attrs != "" {
		n.KramdownIAL = parse.Tokens2IAL([]byte(attrs))
		parent.AppendChild(&ast.Node{Type: ast.NodeKramdownSpanIAL, Tokens: []byte(attrs)})
	}
}

func textNode(text string) *ast.Node { return &ast.Node{Type: ast.NodeText, Tokens: []byte(text)} }

func appendText(parent *ast.Node, text string) {
	for text != "" {
		end := len(text)
		// In a table the kernel puts a visible backslash before a | that does not come as an escape.
		if i := strings.IndexAny(text, "|\n"); i >= 0 && parent.Type == ast.NodeTableCell {
			if end = i; text[i] == '|' && (i-len(strings.TrimRight(text[:i], `\`)))%2 == 1 {
				end++
			}
		}
		switch last := parent.LastChild; {
		case end == 0 && text[0] == '\n':
			parent.AppendChild(&ast.Node{Type: ast.NodeBr})
		case end == 0:
			escape := &ast.Node{Type: ast.NodeBackslash}
			escape.AppendChild(textNode(text[:1]))
			parent.AppendChild(escape)
		case last != nil && last.Type == ast.NodeText:
			last.Tokens = append(last.Tokens, text[:end]...)
		default:
			parent.AppendChild(textNode(text[:end]))
		}
		text = text[max(end, 1):]
	}
}

func markNode(s span) *ast.Node {
	n := &ast.Node{Type: ast.NodeTextMark, TextMarkTextContent: html.EscapeHTMLStr(s.text)}
	var types []string
	for i, name := range markNames {
		if s.marks.has(1 << i) {
			types = append(types, name)
		}
	}
	types = append(types, strings.Fields(s.types)...)
	if s.memo != "" {
		types, n.TextMarkInlineMemoContent = append(types, "inline-memo"), escapeAttr(s.memo)
	}
	if len(types) == 0 {
		types = append(types, "text")
	}
	n.TextMarkType = strings.Join(types, " ")
	if s.marks.has(markLink) {
		n.TextMarkAHref, n.TextMarkATitle = html.EscapeHTMLStr(s.address), html.EscapeHTMLStr(s.title)
	}
	switch {
	case s.marks.has(markRef):
		n.TextMarkBlockRefID, n.TextMarkBlockRefSubtype = s.target, "s"
		if s.dynamic {
			n.TextMarkBlockRefSubtype = "d"
		}
	case s.marks.has(markFileRef):
		n.TextMarkFileAnnotationRefID = s.target
	case s.marks.has(markMath):
		n.TextMarkTextContent, n.TextMarkInlineMathContent = "", escapeAttr(s.text)
	}
	if storesUnescaped(n) {
		n.TextMarkTextContent = escapeMarkup(s.text)
	}
	return n
}

// storesUnescaped reports whether the kernel stores a mark's text as the DOM showed it. It later shows that text as HTML.
func storesUnescaped(mark *ast.Node) bool {
	return mark.ContainTextMarkTypes("strong", "em", "s", "mark", "sup", "sub") && !mark.IsTextMarkType("code")
}

// escapeMarkup escapes only what a browser would take for an entity or a tag, so that most text is stored as it reads.
func escapeMarkup(text string) string {
	text = escapeEntities(text)
	var escaped strings.Builder
	for i := range len(text) {
		if text[i] == '<' && i+1 < len(text) && (isLetter(text[i+1]) || strings.IndexByte("/!?", text[i+1]) >= 0) {
			escaped.WriteString("&lt;")
		} else {
			escaped.WriteByte(text[i])
		}
	}
	return escaped.String()
}

// escapeEntities makes text survive one unescaping.
func escapeEntities(text string) string {
	if html.UnescapeString(text) == text {
		return text
	}
	return strings.ReplaceAll(text, "&", "&amp;")
}

func escapeAttr(text string) string {
	return strings.ReplaceAll(escapeEntities(text), "\n", editor.IALValEscNewLine)
}

func imageNode(s span) *ast.Node {
	image := &ast.Node{Type: ast.NodeImage}
	add := func(nodeType ast.NodeType, text string) {
		image.AppendChild(&ast.Node{Type: nodeType, Tokens: []byte(text)})
	}
	add(ast.NodeBang, "")
	add(ast.NodeOpenBracket, "")
	add(ast.NodeLinkText, strings.ReplaceAll(escapeEntities(s.text), `"`, "&quot;"))
	add(ast.NodeCloseBracket, "")
	add(ast.NodeOpenParen, "")
	add(ast.NodeLinkDest, strings.NewReplacer(`"`, "%22", "<", "%3C", ">", "%3E").Replace(s.address))
	if s.title != "" {
		add(ast.NodeLinkSpace, "")
		add(ast.NodeLinkTitle, strings.ReplaceAll(escapeEntities(s.title), `"`, "&quot;"))
	}
	add(ast.NodeCloseParen, "")
	return image
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isASCIIPunct(r rune) bool {
	return ' ' < r && r < 0x7f && !isDigit(byte(r)) && !isLetter(byte(r))
}
