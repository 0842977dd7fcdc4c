package sample

import (
	"cmp"
	"slices"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json"
)

type operation struct {
	Action     string `json:"action"`
	Data       any    `json:"data"`
	ID         nodeID `json:"id"`
	ParentID   nodeID `json:"parentID"`
	PreviousID nodeID `json:"previousID"`
	NextID     nodeID `json:"nextID"`
}

type transaction struct {
	Timestamp int          `json:"timestamp"`
	Do        []*operation `json:"doOperations"`
	Undo      []*operation `json:"undoOperations"`
}

type transactionArgs struct {
	Transactions []transaction `json:"transactions"`
}

// transactions answers code 0 whether or not they worked. One that fails changes nothing.
func (w *Workspace) transactions(args transactionArgs) (any, error) {
	for _, t := range args.Transactions {
		e := edit{w: w, before: map[*document]*ast.Node{}}
		failed := slices.ContainsFunc(performed(t.Do), func(op *operation) bool { return e.apply(op) != nil })
		for _, doc := range e.docs {
			if failed {
				doc.Root.Node, e.written = e.before[doc], nil
			}
			w.save(doc)
		}
		w.refreshAnchors(e.written)
	}
	return args.Transactions, nil
}

// performed leaves out what the kernel loses from 32 or more operations that are
// inserts but for the first and the last: those two, unless they insert or delete.
func performed(do []*operation) []*operation {
	if len(do) < 32 || slices.ContainsFunc(do[1:len(do)-1], func(op *operation) bool { return op.Action != "insert" }) {
		return do
	}
	return filter(do, func(op *operation) bool { return op.Action == "insert" || op.Action == "delete" })
}

// edit is a transaction under way.
type edit struct {
	w       *Workspace
	docs    []*document
	before  map[*document]*ast.Node
	written []*ast.Node
}

// find gives nil for an unknown id, and otherwise makes the block's document part of the transaction.
func (e *edit) find(id nodeID) *place {
	p := e.w.blocks[id]
	if p != nil && e.before[p.doc] == nil {
		e.docs, e.before[p.doc] = append(e.docs, p.doc), clone(p.doc.Root.Node)
	}
	return p
}

func (e *edit) apply(op *operation) error {
	data, _ := op.Data.(string)
	if op.Action == "insert" || op.Action == "appendInsert" {
		return e.insert(op, data)
	}
	target := e.find(op.ID)
	switch {
	case op.Action == "delete":
		e.delete(target)
	case target == nil:
		return errNoBlock
	case op.Action == "update":
		return e.update(target, data)
	case op.Action == "move":
		return e.move(target, op)
	case op.Action == "foldHeading":
		foldHeading(target.Node, "1")
	case op.Action == "unfoldHeading":
		foldHeading(target.Node, "")
	case op.Action == "setAttrs":
		var attrs map[string]string
		if err := json.Unmarshal([]byte(data), &attrs, lenient); err != nil {
			return err
		}
		return setAttrs(target.Node, attrs)
	}
	return nil
}

func foldHeading(heading *ast.Node, value string) {
	setAttr(heading, "fold", value)
	for _, top := range section(heading) {
		for b := range blocksIn(top) {
			setAttr(b, "fold", value)
			setAttr(b, "heading-fold", value)
		}
	}
}

// withFolded is a block and, for a folded heading, the blocks that the kernel treats as part of it.
func withFolded(b *ast.Node) []*ast.Node {
	if b.Type != ast.NodeHeading || b.IALAttr("fold") != "1" {
		return []*ast.Node{b}
	}
	return append([]*ast.Node{b}, section(b)...)
}

// link puts blocks into a container, before the given child or else last.
func (e *edit) link(doc *document, parent, next *ast.Node, blocks []*ast.Node) {
	for _, b := range blocks {
		if next != nil {
			next.InsertBefore(b)
		} else {
			parent.AppendChild(b)
		}
		e.w.register(doc, b)
	}
	touch(blocks[0])
	e.written = append(e.written, blocks...)
}

func (e *edit) unlink(b *ast.Node) {
	touch(b.Parent)
	b.Unlink()
	for inner := range blocksIn(b) {
		delete(e.w.blocks, nodeID(inner.ID))
	}
}

// start is the child before which a container's first block goes.
func start(container *ast.Node) *ast.Node {
	n := container.FirstChild
	for n != nil && !n.IsBlock() && n.Type != ast.NodeSuperBlockCloseMarker {
		n = n.Next
	}
	return n
}

// insert skips an operation whose anchor is unknown.
func (e *edit) insert(op *operation, dom string) error {
	anchor := e.find(cmp.Or(op.NextID, op.PreviousID, op.ParentID))
	if anchor == nil {
		return nil
	}
	blocks, err := parseDOM(dom)
	if err != nil || blocks == nil {
		return errNoBlock
	}
	for _, name := range []string{"custom-avs", "custom-riff-decks"} {
		blocks[0].RemoveIALAttr(name)
	}
	blocks[0].RemoveIALAttrsByPrefix("custom-sy-av-s-text")
	parent, next := anchor.Parent, anchor.Node
	switch {
	case op.NextID != "":
	case op.PreviousID != "" || !anchor.IsContainerBlock():
		folded := withFolded(anchor.Node)
		next = folded[len(folded)-1].Next
	case op.Action == "appendInsert":
		parent, next = anchor.Node, anchor.ChildByType(ast.NodeSuperBlockCloseMarker)
	default:
		parent, next = anchor.Node, start(anchor.Node)
	}
	if op.ID = nodeID(blocks[0].ID); parent == nil {
		return nil // beside a document: it looks done, and is lost
	}
	if parent.Type == ast.NodeList {
		blocks = asItems(blocks, parent)
	}
	e.link(anchor.doc, parent, next, blocks)
	if previous := blocks[0].Previous; op.Action == "appendInsert" && previous != nil {
		op.PreviousID = nodeID(previous.ID)
	}
	op.Action, op.ParentID = "insert", nodeID(parent.ID)
	return nil
}

// asItems fits blocks to a list: it unwraps a list, and wraps anything else.
func asItems(blocks []*ast.Node, list *ast.Node) (items []*ast.Node) {
	for _, b := range blocks {
		switch b.Type {
		case ast.NodeListItem:
			items = append(items, b)
		case ast.NodeList:
			items = append(items, childBlocks(b)...)
		default:
			item := newBlock(ast.NodeListItem, newID())
			item.ListData = &ast.ListData{Typ: list.ListData.Typ}
			item.AppendChild(b)
			items = append(items, item)
		}
	}
	return items
}

// update keeps only the first block given, and none of the old attributes.
func (e *edit) update(old *place, dom string) error {
	blocks, err := parseDOM(dom)
	if err != nil || blocks == nil || old.Parent == nil {
		return errNoBlock
	}
	parent, next := old.Parent, old.Next
	if parent.Type == ast.NodeList && blocks[0].Type == ast.NodeList {
		blocks[0] = blocks[0].FirstChild
	}
	setAnchors(blocks[0], e.w.anchors)
	e.unlink(old.Node)
	e.link(old.doc, parent, next, blocks[:1])
	return nil
}

// delete does nothing to a document or an unknown id.
func (e *edit) delete(p *place) {
	if p == nil || p.Parent == nil {
		return
	}
	parent := p.Parent
	if e.unlink(p.Node); parent.Type == ast.NodeListItem && parent.FirstChild == nil {
		parent.AppendChild(newBlock(ast.NodeParagraph, newID()))
	}
}

// move lets previousID beat parentID, across notebooks too.
func (e *edit) move(moved *place, op *operation) error {
	anchor := e.find(cmp.Or(op.PreviousID, op.ParentID))
	if anchor == nil || moved.Parent == nil || op.PreviousID != "" && anchor.Parent == nil {
		return errNoBlock
	}
	blocks := withFolded(moved.Node)
	for b := anchor.Node; b != nil; b = b.Parent {
		if slices.Contains(blocks, b) {
			return nil
		}
	}
	for _, b := range blocks {
		e.unlink(b)
	}
	parent, next := anchor.Node, start(anchor.Node)
	if op.PreviousID != "" {
		folded := withFolded(anchor.Node)
		parent, next = anchor.Parent, folded[len(folded)-1].Next
	}
	e.link(anchor.doc, parent, next, blocks)
	return nil
}
