// Package document handles SiYuan's documents as trees of lute, SiYuan's own parser. It does no I/O.
//
// A tree has the shape of a .sy file: every block has an ID, attributes are in KramdownIAL (read and set them with
// IALAttr and SetIALAttr), and inline content is a flat row of text, text marks and images.
// A function changes its argument only where it says so.
package document

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
)

// Block types, named as in SiYuan's index.
const (
	TypeDocument   = "d"
	TypeParagraph  = "p"
	TypeHeading    = "h"
	TypeList       = "l"
	TypeItem       = "i"
	TypeQuote      = "b"
	TypeSuperBlock = "s"
	TypeCallout    = "callout"
	TypeCode       = "c"
	TypeMath       = "m"
	TypeTable      = "t"
	TypeBreak      = "tb"
	TypeHTML       = "html"
	TypeEmbed      = "query_embed"
	TypeDatabase   = "av"
	TypeIFrame     = "iframe"
	TypeWidget     = "widget"
	TypeVideo      = "video"
	TypeAudio      = "audio"
)

var typeNames = map[ast.NodeType]string{
	ast.NodeDocument: TypeDocument, ast.NodeParagraph: TypeParagraph, ast.NodeHeading: TypeHeading,
	ast.NodeList: TypeList, ast.NodeListItem: TypeItem, ast.NodeBlockquote: TypeQuote,
	ast.NodeSuperBlock: TypeSuperBlock, ast.NodeCallout: TypeCallout, ast.NodeCodeBlock: TypeCode,
	ast.NodeMathBlock: TypeMath, ast.NodeTable: TypeTable, ast.NodeThematicBreak: TypeBreak,
	ast.NodeHTMLBlock: TypeHTML, ast.NodeBlockQueryEmbed: TypeEmbed, ast.NodeAttributeView: TypeDatabase,
	ast.NodeIFrame: TypeIFrame, ast.NodeWidget: TypeWidget, ast.NodeVideo: TypeVideo, ast.NodeAudio: TypeAudio,
}

// Unknown is the Type of a node from a newer SiYuan than this lute. Its TypeStr holds the name.
const Unknown ast.NodeType = -1

// The values of ListData.Typ.
const (
	bulletList  = 0
	orderedList = 1
	taskList    = 3
)

// Type names a block's type as the index does. It is "" for a type that the index of 3.7 does not have.
func Type(block *ast.Node) string { return typeNames[block.Type] }

// Subtype is h1 to h6 for a heading; u, o or t for a list or an item; and a callout's kind.
func Subtype(block *ast.Node) string {
	switch block.Type {
	case ast.NodeHeading:
		return "h" + strconv.Itoa(block.HeadingLevel)
	case ast.NodeList, ast.NodeListItem:
		switch listKind(block) {
		case orderedList:
			return "o"
		case taskList:
			return "t"
		}
		return "u"
	}
	return block.CalloutType
}

func listKind(block *ast.Node) int {
	if block.ListData == nil {
		return bulletList
	}
	return block.ListData.Typ
}

// IsBlock reports whether n is a block, also of an unknown type.
func IsBlock(n *ast.Node) bool {
	if n.Type == Unknown {
		return n.ID != ""
	}
	return n.IsBlock() && n.Type != ast.NodeKramdownBlockIAL
}

// IsContainer reports whether n holds other blocks.
func IsContainer(n *ast.Node) bool {
	return n.IsContainerBlock() || n.Type == Unknown && len(Children(n)) > 0
}

// IsEmpty reports whether n is a paragraph with nothing to see, which Markdown cannot show.
func IsEmpty(n *ast.Node) bool {
	return n.Type == ast.NodeParagraph && len(visibleSpans(n)) == 0
}

// Children lists the blocks directly inside n.
func Children(n *ast.Node) []*ast.Node {
	var blocks []*ast.Node
	for child := n.FirstChild; child != nil; child = child.Next {
		if IsBlock(child) {
			blocks = append(blocks, child)
		}
	}
	return blocks
}

// Nodes yields n and every node below it, inline ones too, in reading order. The loop must not unlink nodes.
func Nodes(n *ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) { walk(n, false, yield) }
}

// Blocks yields n, unless it is a document, and every block below it in reading order. The loop must not unlink blocks.
func Blocks(n *ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) {
		walk(n, true, func(block *ast.Node) bool { return block.Type == ast.NodeDocument || yield(block) })
	}
}

func walk(n *ast.Node, blocksOnly bool, yield func(*ast.Node) bool) bool {
	if !yield(n) {
		return false
	}
	for child := n.FirstChild; child != nil; child = child.Next {
		if (!blocksOnly || IsBlock(child)) && !walk(child, blocksOnly, yield) {
			return false
		}
	}
	return true
}

// IDs lists the ids of Blocks(n).
func IDs(n *ast.Node) []string {
	var ids []string
	for block := range Blocks(n) {
		ids = append(ids, block.ID)
	}
	return ids
}

// ByID indexes n and every block below it.
func ByID(n *ast.Node) map[string]*ast.Node {
	blocks := map[string]*ast.Node{n.ID: n}
	for block := range Blocks(n) {
		blocks[block.ID] = block
	}
	delete(blocks, "")
	return blocks
}

// Find gives n or the block below it with this id, or nil.
func Find(n *ast.Node, id string) (found *ast.Node) {
	walk(n, true, func(block *ast.Node) bool {
		if block.ID == id && id != "" {
			found = block
		}
		return found == nil
	})
	return found
}

// Section lists a heading and the blocks after it, up to the next heading of its level or a higher one.
func Section(heading *ast.Node) []*ast.Node {
	blocks := []*ast.Node{heading}
	for next := heading.Next; next != nil && heading.Type == ast.NodeHeading; next = next.Next {
		if next.Type == ast.NodeHeading && next.HeadingLevel <= heading.HeadingLevel {
			break
		}
		if IsBlock(next) {
			blocks = append(blocks, next)
		}
	}
	return blocks
}

// Attrs gives a block's attributes, unescaped.
func Attrs(block *ast.Node) map[string]string { return parse.IAL2Map(block.KramdownIAL) }

// Clone copies n and all below it. The copy has no parent or siblings.
func Clone(n *ast.Node) *ast.Node {
	clone := cloneAlone(n)
	for child := n.FirstChild; child != nil; child = child.Next {
		clone.AppendChild(Clone(child))
	}
	return clone
}

func cloneAlone(n *ast.Node) *ast.Node {
	clone := *n
	clone.Parent, clone.Previous, clone.Next, clone.FirstChild, clone.LastChild = nil, nil, nil, nil, nil
	clone.Tokens, clone.KramdownIAL = slices.Clip(n.Tokens), cloneAttrs(n.KramdownIAL)
	if n.ListData != nil {
		clone.ListData = new(*n.ListData)
	}
	return &clone
}

func cloneAttrs(attrs [][]string) [][]string {
	attrs = slices.Clone(attrs)
	for i := range attrs {
		attrs[i] = slices.Clone(attrs[i])
	}
	return attrs
}

func sortAttrs(attrs [][]string) {
	slices.SortStableFunc(attrs, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
}

// New makes a document without an id that holds blocks. It takes them out of the tree they were in.
func New(blocks ...*ast.Node) *ast.Node {
	root := &ast.Node{Type: ast.NodeDocument}
	for _, block := range blocks {
		root.AppendChild(block)
	}
	return root
}

// NewParagraph makes an empty paragraph with a fresh id.
func NewParagraph() *ast.Node { return newBlock(ast.NodeParagraph) }

func newBlock(nodeType ast.NodeType) *ast.Node {
	block := &ast.Node{Type: nodeType}
	renewID(block)
	return block
}

// SetID changes a block's id, which lute keeps in two places.
func SetID(block *ast.Node, id string) {
	block.ID = id
	block.SetIALAttr("id", id)
}

func renewID(block *ast.Node) {
	SetID(block, NewID(time.Now()))
	block.SetIALAttr("updated", block.ID[:len(stampLayout)])
}

// RenewIDs gives a fresh id to each of Blocks(n) whose id is malformed, repeated or refused by keep. A nil keep keeps none.
// Written content must pass through it or through Align: the kernel lets a block take over any id, in any notebook.
func RenewIDs(n *ast.Node, keep func(id string) bool) {
	taken := map[string]bool{}
	for block := range Blocks(n) {
		if keep == nil || !IsID(block.ID) || taken[block.ID] || !keep(block.ID) {
			renewID(block)
		}
		taken[block.ID] = true
	}
}

// RootOf gives the top of the tree that a node is in.
func RootOf(n *ast.Node) *ast.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// AppendBlock adds a last block to a container. In a super block it goes before the closing marker.
func AppendBlock(container, block *ast.Node) {
	if last := container.LastChild; last != nil && last.Type == ast.NodeSuperBlockCloseMarker {
		last.InsertBefore(block)
	} else {
		container.AppendChild(block)
	}
}
