package document

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/editor"
)

func hasInlines(n *ast.Node) bool {
	return n.Type == ast.NodeParagraph || n.Type == ast.NodeHeading || n.Type == ast.NodeTableCell
}

// Text gives the plain text of a document, a block or an inline node. Blocks and table cells are on lines of their own.
func Text(n *ast.Node) string {
	if !IsBlock(n) && !hasInlines(n) {
		return spanOf(n).text
	}
	var lines []string
	for node := range Nodes(n) {
		if hasInlines(node) {
			lines = append(lines, spansText(readSpans(node)))
		} else if node.Type == ast.NodeCodeBlock || node.Type == ast.NodeMathBlock {
			lines = append(lines, Source(node))
		}
	}
	return strings.Join(lines, "\n")
}

// Source gives what a code block, formula, embed, HTML block, frame or player holds.
func Source(block *ast.Node) string {
	switch block.Type {
	case ast.NodeCodeBlock:
		// The kernel puts a joiner before three backticks in code.
		return strings.TrimSuffix(strings.ReplaceAll(childText(block, ast.NodeCodeBlockCode), editor.Zwj+"```", "```"), "\n")
	case ast.NodeMathBlock:
		return strings.TrimSpace(childText(block, ast.NodeMathBlockContent))
	case ast.NodeBlockQueryEmbed:
		return strings.ReplaceAll(childText(block, ast.NodeBlockQueryEmbedScript), editor.IALValEscNewLine, "\n")
	case ast.NodeHTMLBlock, ast.NodeIFrame, ast.NodeWidget, ast.NodeVideo, ast.NodeAudio, ast.NodeCustomBlock, Unknown:
		return strings.TrimSpace(string(block.Tokens))
	}
	return ""
}

// Language gives a code block's language.
func Language(code *ast.Node) string {
	if info := code.ChildByType(ast.NodeCodeBlockFenceInfoMarker); info != nil {
		return string(info.CodeBlockInfo)
	}
	return ""
}

// Task gives the character in an item's check box, or 0 if it has none. All but a space mean done.
func Task(item *ast.Node) byte {
	box := item.ChildByType(ast.NodeTaskListItemMarker)
	switch {
	case box == nil:
		return 0
	case box.TaskListItemMarker == 'X' || box.TaskListItemMarker == 0 && box.TaskListItemChecked:
		return 'x'
	}
	return max(box.TaskListItemMarker, ' ')
}

// Fingerprint identifies the ids, attributes and content of n and all below it, however they are spelt in the file.
// It leaves out what changes without an edit: update times, folding, and the text of dynamic anchors.
// Of a document it covers only the body.
func Fingerprint(n *ast.Node) string {
	hash := sha256.New()
	var buffer []byte
	for block := range Blocks(n) {
		buffer = appendFields(buffer[:0], block.ID, strconv.Itoa(len(Children(block))))
		buffer = appendAttrs(buffer, block, "fold", "heading-fold")
		if block.Type != ast.NodeList { // the kernel changes a list's kind to that of its first item
			buffer = appendContent(buffer, block, false)
		}
		hash.Write(buffer)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func appendFields(buffer []byte, fields ...string) []byte {
	for _, field := range fields {
		buffer = append(append(strconv.AppendInt(buffer, int64(len(field)), 10), ':'), field...)
	}
	return buffer
}

// derivedAttrs are kept up by the kernel, and say nothing about a block's content.
var derivedAttrs = []string{"id", "updated", "refcount", "av-names", "parent-heading"}

func appendAttrs(buffer []byte, n *ast.Node, ignored ...string) []byte {
	attrs := slices.DeleteFunc(slices.Clone(n.KramdownIAL), func(attr []string) bool {
		return slices.Contains(derivedAttrs, attr[0]) || slices.Contains(ignored, attr[0]) ||
			attr[1] == "" || attr[0] == "colgroup" && strings.Trim(attr[1], "|") == ""
	})
	sortAttrs(attrs)
	for _, attr := range attrs {
		buffer = appendFields(buffer, attr[0], n.IALAttr(attr[0]))
	}
	return append(buffer, ';')
}

// appendContent encodes what a block holds apart from its attributes and child blocks.
func appendContent(buffer []byte, block *ast.Node, withAnchors bool) []byte {
	buffer = appendFields(buffer, block.Type.String(), block.TypeStr, Source(block))
	switch block.Type {
	case ast.NodeListItem:
		if buffer = append(buffer, Task(block)); listKind(block) == orderedList {
			buffer = strconv.AppendInt(buffer, int64(block.ListData.Num), 10)
		}
	case ast.NodeCodeBlock:
		buffer = appendFields(buffer, Language(block))
	case ast.NodeSuperBlock:
		buffer = appendFields(buffer, childText(block, ast.NodeSuperBlockLayoutMarker))
	case ast.NodeAttributeView:
		buffer = appendFields(buffer, block.AttributeViewID)
	case ast.NodeCallout:
		buffer = appendFields(buffer, block.CalloutIcon, block.CalloutTitle)
	case ast.NodeParagraph, ast.NodeHeading:
		buffer = appendSpans(buffer, readSpans(block), withAnchors)
	case ast.NodeTable:
		for _, row := range tableRows(block) {
			for _, cell := range row {
				buffer = appendAttrs(append(buffer, byte(cell.TableCellAlign)), cell)
				buffer = appendSpans(buffer, readSpans(cell), withAnchors)
			}
			buffer = append(buffer, '\n')
		}
	}
	return appendFields(buffer, Subtype(block))
}

func appendSpans(buffer []byte, spans []span, withAnchors bool) []byte {
	for _, s := range spans {
		if s.dynamic && !withAnchors {
			s.text = ""
		}
		buffer = appendFields(buffer, s.text)
		if s.format != (format{}) || s.extras != (extras{}) {
			buffer = appendFields(buffer, strconv.Itoa(int(s.marks)), s.address, s.title, s.target, strconv.FormatBool(s.dynamic), s.memo, s.attrs)
		}
		buffer = append(buffer, ',')
	}
	return append(buffer, ';')
}

// tableRows lists the cells of each row, the head's first.
func tableRows(table *ast.Node) [][]*ast.Node {
	var rows [][]*ast.Node
	for n := range Nodes(table) {
		if n.Type == ast.NodeTableRow {
			rows = append(rows, nil)
		} else if n.Type == ast.NodeTableCell && len(rows) > 0 {
			rows[len(rows)-1] = append(rows[len(rows)-1], n)
		}
	}
	return rows
}
