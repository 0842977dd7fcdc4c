package sample

import (
	"cmp"
	"slices"
)

type writeArgs struct {
	ID         nodeID `json:"id"`
	Notebook   nodeID `json:"notebook"`
	ParentID   nodeID `json:"parentID"`
	PreviousID nodeID `json:"previousID"`
	NextID     nodeID `json:"nextID"`
	Data       string `json:"data"`
	DataType   string `json:"dataType"`
}

// blocks gives at least an empty paragraph.
func (a writeArgs) blocks() []*block {
	if a.DataType == "markdown" {
		return parseMarkdown(a.Data)
	}
	return parseMarkdown(markdownOfDOM(a.Data))
}

type batchArgs struct {
	Blocks []writeArgs `json:"blocks"`
}

type operation struct {
	Action     string `json:"action"`
	Data       any    `json:"data"`
	ID         nodeID `json:"id"`
	ParentID   nodeID `json:"parentID"`
	PreviousID nodeID `json:"previousID"`
	NextID     nodeID `json:"nextID"`
}

type transaction struct {
	Timestamp int         `json:"timestamp"`
	Do        []operation `json:"doOperations"`
	Undo      []operation `json:"undoOperations"`
}

// write is a change to blocks that answers with a transaction.
type write func(*Workspace, writeArgs) ([]operation, error)

func single(apply write) func(*Workspace, writeArgs) (any, error) {
	return func(w *Workspace, args writeArgs) (any, error) {
		return batch(apply)(w, batchArgs{[]writeArgs{args}})
	}
}

func batch(apply write) func(*Workspace, batchArgs) (any, error) {
	return func(w *Workspace, args batchArgs) (any, error) {
		var transactions []transaction
		for _, one := range args.Blocks {
			operations, err := apply(w, one)
			if err != nil {
				return nil, err
			}
			transactions = append(transactions, transaction{Do: operations})
		}
		return transactions, nil
	}
}

// splice puts blocks into a container. A list takes only items, so it unwraps
// a list that it is given and wraps anything else.
func (w *Workspace) splice(doc *document, parent *block, at int, blocks []*block) []*block {
	var fitted []*block
	for _, b := range blocks {
		switch {
		case parent.Kind != kindList || b.Kind == kindItem:
			fitted = append(fitted, b)
		case b.Kind == kindList:
			fitted = append(fitted, b.Children...)
		default:
			item := newBlock(newID(), kindItem)
			item.Subtype, item.Text, item.Children = parent.Subtype, "- ", []*block{b}
			fitted = append(fitted, item)
		}
	}
	parent.Children = slices.Insert(parent.Children, at, fitted...)
	w.save(doc, fitted...)
	return fitted
}

// unlink takes a block out, along with a list that it leaves empty.
func (w *Workspace) unlink(p *place) {
	parent, at := p.parents[0], p.position()
	parent.Children = slices.Delete(parent.Children, at, at+1)
	switch {
	case len(parent.Children) > 0 || parent.Kind == kindDocument:
	case parent.Kind == kindList:
		w.unlink(&place{parent, p.doc, p.parents[1:]})
	default:
		parent.Children = parseMarkdown("")
	}
}

func (w *Workspace) container(id nodeID) (*place, error) {
	parent := w.find(id)
	if parent == nil {
		return nil, refuse("parent block not found: %s", id)
	}
	if !parent.isContainer() {
		return nil, refuse("block [%s] is a leaf block and cannot have children", id)
	}
	return parent, nil
}

// insertBlock answers code 0, with an empty id, when it finds no place.
func (w *Workspace) insertBlock(args writeArgs) ([]operation, error) {
	blocks := args.blocks()
	op := operation{"insert", dom(blocks, true), "", args.ParentID, args.PreviousID, args.NextID}
	if siblingID := cmp.Or(args.NextID, args.PreviousID); siblingID != "" {
		switch sibling := w.find(siblingID); {
		case sibling == nil:
		case sibling.Kind == kindDocument:
			op.ID = blocks[0].ID // looks done, and is lost
		case args.NextID != "":
			op.ID = w.splice(sibling.doc, sibling.parents[0], sibling.position(), blocks)[0].ID
		default:
			op.ID = w.splice(sibling.doc, sibling.parents[0], sibling.position()+1, blocks)[0].ID
		}
	} else if args.ParentID != "" {
		parent, err := w.container(args.ParentID)
		if err != nil {
			return nil, err
		}
		op.ID = w.splice(parent.doc, parent.block, 0, blocks)[0].ID
	}
	return []operation{op}, nil
}

func (w *Workspace) prependBlock(args writeArgs) ([]operation, error) {
	args.PreviousID, args.NextID = "", ""
	return w.insertBlock(args)
}

func (w *Workspace) appendBlock(args writeArgs) ([]operation, error) {
	parent, err := w.container(args.ParentID)
	if err != nil {
		return nil, err
	}
	blocks, end := args.blocks(), len(parent.Children)
	op := operation{Action: "insert", Data: dom(blocks, true), ParentID: parent.ID}
	if end > 0 {
		op.PreviousID = parent.Children[end-1].ID
	}
	op.ID = w.splice(parent.doc, parent.block, end, blocks)[0].ID
	return []operation{op}, nil
}

func (w *Workspace) appendDailyNoteBlock(args writeArgs) ([]operation, error) {
	doc, err := w.dailyNote(args.Notebook)
	if err != nil {
		return nil, err
	}
	args.ParentID = doc.Root.ID
	return w.appendBlock(args)
}

var errNoBlockToUpdate = refuse("get block failed: %v", errNoTree)

// updateBlock on anything but a document keeps only the first block given, and none of the old attributes.
func (w *Workspace) updateBlock(args writeArgs) ([]operation, error) {
	old := w.find(args.ID)
	if old == nil {
		return nil, errNoBlockToUpdate
	}
	blocks := args.blocks()
	if old.Kind == kindDocument {
		var operations []operation
		for _, b := range old.Children {
			operations = append(operations, operation{Action: "delete", ID: b.ID})
		}
		old.Children = nil
		w.splice(old.doc, old.block, 0, blocks)
		return append(operations, operation{Action: "appendInsert", Data: dom(blocks, true), ID: blocks[0].ID, ParentID: old.ID}), nil
	}
	if old.Kind == kindItem && blocks[0].Kind == kindList {
		blocks[0] = blocks[0].Children[0]
	}
	blocks[0].ID = old.ID
	blocks[0].Attrs["updated"] = timestamp()
	w.fillKnownAnchors(blocks[0])
	old.parents[0].Children[old.position()] = blocks[0]
	w.save(old.doc, blocks[0])
	return []operation{{Action: "update", Data: dom(blocks, true), ID: old.ID}}, nil
}

// batchUpdateBlock changes nothing if one id is unknown, and answers with one transaction.
func (w *Workspace) batchUpdateBlock(args batchArgs) (any, error) {
	if slices.ContainsFunc(args.Blocks, func(one writeArgs) bool { return w.owners[one.ID] == nil }) {
		return nil, errNoBlockToUpdate
	}
	var all transaction
	for _, one := range args.Blocks {
		operations, _ := w.updateBlock(one) // an earlier update may have removed this block, which the kernel passes over
		all.Do = append(all.Do, operations...)
	}
	return []transaction{all}, nil
}

// deleteBlock answers the same for a document or an unknown id, and does nothing.
func (w *Workspace) deleteBlock(args writeArgs) ([]operation, error) {
	if p := w.find(args.ID); p != nil && p.Kind != kindDocument {
		w.unlink(p)
		w.save(p.doc)
	}
	return []operation{{Action: "delete", ID: args.ID}}, nil
}

// moveBlock lets previousID beat parentID, across notebooks too.
func (w *Workspace) moveBlock(args writeArgs) (any, error) {
	moved := w.find(args.ID)
	if moved == nil {
		return nil, refuse("block not found [id=%s]", args.ID)
	}
	anchor := w.find(args.PreviousID)
	if args.PreviousID == "" {
		var err error
		if anchor, err = w.container(args.ParentID); err != nil {
			return nil, err
		}
	} else if anchor == nil || anchor.Kind == kindDocument {
		return nil, refuse("`previousID` can not be the ID of a document")
	}
	ontoItself := anchor.block == moved.block || slices.Contains(anchor.parents, moved.block)
	emptiesAnchor := slices.Contains(moved.parents, anchor.block) && anchor.Kind == kindList && len(anchor.Children) == 1
	if moved.Kind == kindDocument || ontoItself || emptiesAnchor {
		return nil, nil
	}
	w.unlink(moved)
	if args.PreviousID == "" {
		w.splice(anchor.doc, anchor.block, 0, []*block{moved.block})
	} else {
		w.splice(anchor.doc, anchor.parents[0], anchor.position()+1, []*block{moved.block})
	}
	w.save(moved.doc)
	return nil, nil
}
