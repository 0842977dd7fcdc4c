package sample

import (
	"html"
	"strconv"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
)

// kinds has the index's name for each type of block, and its place in the sort order.
var kinds = map[ast.NodeType]struct {
	name string
	sort int
}{
	ast.NodeDocument: {"d", 0}, ast.NodeHeading: {"h", 5}, ast.NodeParagraph: {"p", 10},
	ast.NodeCodeBlock: {"c", 10}, ast.NodeMathBlock: {"m", 10}, ast.NodeTable: {"t", 10}, ast.NodeHTMLBlock: {"html", 10},
	ast.NodeList: {"l", 20}, ast.NodeListItem: {"i", 20}, ast.NodeBlockquote: {"b", 20}, ast.NodeCallout: {"callout", 20},
	ast.NodeSuperBlock: {"s", 30}, ast.NodeAttributeView: {"av", 30},
	ast.NodeBlockQueryEmbed: {"query_embed", 100}, ast.NodeThematicBreak: {"tb", 100}, ast.NodeIFrame: {"iframe", 100},
	ast.NodeVideo: {"video", 100}, ast.NodeAudio: {"audio", 100}, ast.NodeWidget: {"widget", 100},
}

func subtypeOf(b *ast.Node) string {
	switch b.Type {
	case ast.NodeHeading:
		return "h" + strconv.Itoa(b.HeadingLevel)
	case ast.NodeList, ast.NodeListItem:
		return map[int]string{0: "u", 1: "o", 3: "t"}[b.ListData.Typ]
	}
	return b.CalloutType
}

// contentOf is a block's words, in which tags keep their signs. The index has the addresses of links too, and anchors do not.
func contentOf(b *ast.Node, addresses bool) string {
	if b.Type == ast.NodeDocument {
		return b.IALAttr("title")
	}
	var out strings.Builder
	for n := range nodesIn(b) {
		switch n.Type {
		case ast.NodeText, ast.NodeBackslashContent, ast.NodeCodeBlockCode, ast.NodeMathBlockContent, ast.NodeHTMLBlock, ast.NodeLinkTitle:
			out.Write(n.Tokens)
		case ast.NodeLinkText, ast.NodeLinkDest:
			if addresses || !strings.HasPrefix(n.TokensStr(), "assets/") {
				out.WriteString(n.TokensStr() + " ")
			}
		case ast.NodeTextMark:
			out.WriteString(contentOfMark(n, addresses))
		case ast.NodeTableCell:
			if out.Len() > 0 && !strings.HasSuffix(out.String(), " ") {
				out.WriteByte(' ')
			}
		case ast.NodeCallout:
			title := parse.Inline("", []byte(n.CalloutTitle), indexLute.ParseOptions).Root.Content()
			out.WriteString(" " + n.CalloutType + " " + n.CalloutIcon + " " + title + " ")
		case ast.NodeList, ast.NodeListItem, ast.NodeBlockquote, ast.NodeSuperBlock:
			if n == b || !n.Parent.IsContainerBlock() || n != n.Parent.FirstChild {
				out.WriteByte(' ')
			}
		}
	}
	return withoutZeroWidth.Replace(out.String())
}

func contentOfMark(mark *ast.Node, addresses bool) string {
	text := mark.Content()
	if mark.IsTextMarkType("block-ref") {
		text = html.UnescapeString(text)
	}
	if mark.IsTextMarkType("tag") {
		text = "#" + text + "#"
	}
	if mark.IsTextMarkType("a") && addresses {
		text += " " + html.UnescapeString(strings.TrimSpace(mark.TextMarkATitle+" "+mark.TextMarkAHref))
	}
	return text
}

func indexedMarkdown(b *ast.Node) string {
	if b.Type == ast.NodeDocument {
		return ""
	}
	return markdownOf(b)
}

func embedQuery(embed *ast.Node) string {
	script := embed.ChildByType(ast.NodeBlockQueryEmbedScript).TokensStr()
	return html.UnescapeString(strings.ReplaceAll(script, "_esc_newline_", "\n"))
}

// tagsOf lists every use of a tag in a block, or a document's own tags.
func tagsOf(b *ast.Node) (labels []string) {
	if b.Type == ast.NodeDocument {
		return splitTags(b.IALAttr("tags"))
	}
	for n := range nodesIn(b) {
		if n.IsTextMarkType("tag") {
			labels = append(labels, n.Content())
		}
	}
	return labels
}
