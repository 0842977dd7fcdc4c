package inert

import (
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"

	"gatewayd/upstream/document"
)

// plainNodes are the types whose own fields lute escapes or does not print. Their children are judged in their turn.
var plainNodes = func() (plain [ast.NodeTypeMaxVal]bool) {
	for _, types := range [][2]ast.NodeType{
		{ast.NodeDocument, ast.NodeListItem}, {ast.NodeCodeBlockFenceOpenMarker, ast.NodeLinkSpace}, {ast.NodeHTMLEntity, ast.NodeHTMLEntity},
		{ast.NodeTaskListItemMarker, ast.NodeTableCell}, {ast.NodeEmoji, ast.NodeEmoji}, {ast.NodeEmojiAlias, ast.NodeEmojiAlias},
		{ast.NodeMathBlock, ast.NodeBackslashContent}, {ast.NodeBlockRef, ast.NodeBlockRefDynamicText},
		{ast.NodeMark, ast.NodeSubCloseMarker}, {ast.NodeKbd, ast.NodeBr}, {ast.NodeFileAnnotationRef, ast.NodeFileAnnotationRefText},
	} {
		for nodeType := types[0]; nodeType <= types[1]; nodeType++ {
			plain[nodeType] = true
		}
	}
	return plain
}()

var markTypes = strings.Fields("a block-ref code em file-annotation-ref inline-math inline-memo kbd mark s strong sub sup tag text u")

var (
	tagStart  = pattern(`<(?:[a-zA-Z/!?]|[^\x00-\x7f])`)
	lineBreak = pattern(`<br ?/?>`)
)

// Node judges one node without its children. A callout's title is Markdown, which the caller parses and judges too.
func Node(node *ast.Node) []Hazard {
	var f findings
	for _, attribute := range node.KramdownIAL {
		f.quoted(attribute[1])
		f.attribute(attribute[0], html.UnescapeAttrVal(attribute[1]))
	}
	switch node.Type {
	case ast.NodeTextMark:
		f.mark(node)
	case ast.NodeHTMLBlock, ast.NodeInlineHTML, ast.NodeIFrame, ast.NodeVideo, ast.NodeAudio, ast.NodeEmojiImg:
		f.html(string(node.Tokens))
	case ast.NodeEmojiUnicode:
		f.unescaped(string(node.Tokens))
	case ast.NodeImage:
		f.load(childText(node, ast.NodeLinkDest))
		f.text(childText(node, ast.NodeLinkText))
		f.text(childText(node, ast.NodeLinkTitle))
	case ast.NodeLink:
		f.link(childText(node, ast.NodeLinkDest))
		f.text(childText(node, ast.NodeLinkTitle))
	case ast.NodeCodeBlock:
		f.code(document.Language(node), document.Source(node))
	case ast.NodeMathBlockContent, ast.NodeInlineMathContent:
		f.formula(string(node.Tokens))
	case ast.NodeBlockQueryEmbedScript:
		if all := readings(string(node.Tokens)); strings.Contains(all[len(all)-1], "//!js") {
			f.refuse("an embed that is JavaScript; use {{SELECT * FROM blocks WHERE id='<block id>'}}", string(node.Tokens))
		}
	case ast.NodeSuperBlockLayoutMarker, ast.NodeBlockRefID:
		f.word(string(node.Tokens))
	case ast.NodeFileAnnotationRefID:
		f.link(string(node.Tokens))
	case ast.NodeAttributeView:
		f.word(node.AttributeViewID + node.AttributeViewType)
	case ast.NodeCallout:
		f.unescaped(node.CalloutType)
		f.text(node.CalloutType)
		if node.CalloutIconType == 0 {
			f.unescaped(node.CalloutIcon)
		} else {
			f.load(node.CalloutIcon)
		}
	default:
		if node.Type < 0 || node.Type >= ast.NodeTypeMaxVal || !plainNodes[node.Type] {
			f.refuse("a widget or another kind of block ("+node.Type.String()+") that could run; only the owner can add one", string(node.Tokens))
		}
	}
	return f
}

func childText(node *ast.Node, childType ast.NodeType) string {
	if child := node.ChildByType(childType); child != nil {
		return string(child.Tokens)
	}
	return ""
}

func (f *findings) mark(node *ast.Node) {
	for markType := range strings.FieldsSeq(node.TextMarkType) {
		if !slices.Contains(markTypes, markType) {
			f.refuse("a span with a data-type that SiYuan does not have", node.TextMarkType)
		}
	}
	f.unescaped(node.TextMarkTextContent)
	f.word(node.TextMarkBlockRefID + node.TextMarkBlockRefSubtype)
	f.text(node.TextMarkATitle)
	if node.TextMarkAHref != "" {
		f.link(node.TextMarkAHref)
	}
	if node.TextMarkFileAnnotationRefID != "" {
		f.link(node.TextMarkFileAnnotationRefID)
	}
	if node.TextMarkInlineMathContent != "" {
		f.formula(node.TextMarkInlineMathContent)
	}
	f.quoted(node.TextMarkInlineMemoContent)
	f.text(node.TextMarkInlineMemoContent)
}

// unescaped judges a field that lute prints into an element as it is.
func (f *findings) unescaped(field string) {
	if strings.Contains(field, "<") && tagStart().MatchString(lineBreak().ReplaceAllString(field, "")) {
		f.refuse("formatted text that SiYuan would store as HTML; put it in a code span", field)
	}
}

// quoted judges a field that lute prints between double quotes as it is.
func (f *findings) quoted(field string) {
	if strings.Contains(field, `"`) {
		f.refuse("an attribute with a bare double quote in its value; write &quot;", field)
	}
}

func (f *findings) word(field string) {
	if !isWord(field) {
		f.refuse("a block or a ref with a malformed id or type", field)
	}
}
