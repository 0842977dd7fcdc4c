package sample

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/88250/lute/ast"
)

// nodeID is the id of a block, a document or a notebook.
type nodeID string

const idLength = len("20060102150405-abcdefg")

var (
	errMalformedID = refuse("invalid ID argument")
	idPattern      = regexp.MustCompile(`^\d{14}-[a-z0-9]{7}$`)
)

func newID() nodeID { return nodeID(ast.NewNodeID()) }

func (id nodeID) wellFormed() bool { return idPattern.MatchString(string(id)) }

// UnmarshalText lets an empty id through, since it stands for an absent one.
func (id *nodeID) UnmarshalText(text []byte) error {
	if *id = nodeID(text); *id != "" && !id.wellFormed() {
		return errMalformedID
	}
	return nil
}

type idArgs struct {
	ID nodeID `json:"id"`
}

func newBlock(kind ast.NodeType, id nodeID) *ast.Node {
	b := &ast.Node{Type: kind}
	setID(b, id)
	touch(b)
	return b
}

func setID(b *ast.Node, id nodeID) {
	b.ID = string(id)
	b.SetIALAttr("id", b.ID)
}

// setAttr removes the attribute when the value is empty.
func setAttr(b *ast.Node, name, value string) {
	if b.RemoveIALAttr(name); value != "" {
		b.SetIALAttr(name, value)
	}
}

func created(b *ast.Node) string {
	stamp, _, _ := strings.Cut(b.ID, "-")
	return stamp
}

// touch marks a block and those around it as updated now.
func touch(b *ast.Node) {
	for ; b != nil; b = b.Parent {
		b.SetIALAttr("updated", time.Now().Format("20060102150405"))
	}
}

// nodesIn yields a node and everything inside it, in reading order.
func nodesIn(top *ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) { walk(top, false, yield) }
}

// blocksIn is nodesIn without markers and inline nodes.
func blocksIn(top *ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) { walk(top, true, yield) }
}

func walk(n *ast.Node, blocksOnly bool, yield func(*ast.Node) bool) bool {
	more := yield(n)
	for child := n.FirstChild; more && child != nil; child = child.Next {
		more = blocksOnly && !child.IsBlock() || walk(child, blocksOnly, yield)
	}
	return more
}

// blocksFrom lists a node and its later siblings, without markers.
func blocksFrom(n *ast.Node) (blocks []*ast.Node) {
	for ; n != nil; n = n.Next {
		if n.IsBlock() {
			blocks = append(blocks, n)
		}
	}
	return blocks
}

func childBlocks(parent *ast.Node) []*ast.Node { return blocksFrom(parent.FirstChild) }

func firstLeaf(b *ast.Node) *ast.Node {
	for inner := range blocksIn(b) {
		if !inner.IsContainerBlock() {
			return inner
		}
	}
	return b
}

// section is what follows a heading, up to the next one of its rank.
func section(heading *ast.Node) []*ast.Node {
	rest := blocksFrom(heading.Next)
	if end := slices.IndexFunc(rest, func(b *ast.Node) bool { return b.Type == ast.NodeHeading && b.HeadingLevel <= heading.HeadingLevel }); end >= 0 {
		return rest[:end]
	}
	return rest
}

// place is a block and its document.
type place struct {
	*ast.Node
	doc *document
}

// docOf gives the document that last wrote the id, and nil for an unknown one.
func (w *Workspace) docOf(id nodeID) *document {
	if p := w.blocks[id]; p != nil {
		return p.doc
	}
	return nil
}

// register makes a document the owner of every id in a block, whoever had them before.
func (w *Workspace) register(doc *document, top *ast.Node) {
	for b := range blocksIn(top) {
		w.blocks[nodeID(b.ID)] = &place{b, doc}
		doc.claimed = append(doc.claimed, nodeID(b.ID))
	}
}

// release forgets a document's ids. One that it had taken over is left with no owner.
func (w *Workspace) release(doc *document) {
	for _, id := range doc.claimed {
		if w.docOf(id) == doc {
			delete(w.blocks, id)
		}
	}
	doc.claimed = nil
	w.markStale(doc)
}

// save makes a document's present ids resolve to it, and queues it for the index.
func (w *Workspace) save(doc *document) {
	// The kernel drops empty containers whenever it loads a file.
	for _, b := range slices.Backward(slices.Collect(blocksIn(doc.Root.Node))) {
		if b.IsContainerBlock() && b.Parent != nil && childBlocks(b) == nil {
			b.Unlink()
		}
	}
	if doc.Root.FirstChild == nil {
		doc.Root.AppendChild(newBlock(ast.NodeParagraph, newID()))
	}
	w.release(doc)
	w.register(doc, doc.Root.Node)
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
