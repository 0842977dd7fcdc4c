package proxy

import (
	"cmp"

	"github.com/88250/lute/ast"

	"gatewayd/server/notes/change"
	"gatewayd/upstream/document"
)

// transaction is how the kernel answers a block write.
type transaction struct {
	Timestamp int         `json:"timestamp"`
	Do        []operation `json:"doOperations"`
	Undo      []operation `json:"undoOperations"`
}

type operation struct {
	Action     string  `json:"action"`
	Data       *string `json:"data"`
	ID         string  `json:"id"`
	ParentID   string  `json:"parentID"`
	PreviousID string  `json:"previousID"`
	NextID     string  `json:"nextID"`
	Result     *string `json:"retData"`
}

// echo is an edit as the reply will tell it, once the plan has given new blocks their ids.
type echo struct {
	draft  *change.Draft
	action string
	// id is the block that was updated or deleted, or the document whose body was replaced.
	id string
	// blocks were inserted, before nextID if that is set.
	blocks []*ast.Node
	nextID string
}

func blocksOf(root *ast.Node, ids []string) (blocks []*ast.Node) {
	for _, id := range ids {
		if block := document.Find(root, id); block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// transactions gives the reply for edits. The kernel makes a transaction of each insertion, and one of all updates.
func (x *exchange) transactions(echoes []echo) (reply []transaction, err error) {
	var shown []*ast.Node
	copies := make([]*ast.Node, len(echoes))
	for i, one := range echoes {
		if copies[i] = document.New(); x.grant.Reads(one.draft.At) {
			for _, block := range one.written() {
				copies[i].AppendChild(document.Clone(block))
			}
			shown = append(shown, copies[i])
		}
	}
	if err := x.notes.Content.Show(x.ctx, x.grant, shown...); err != nil {
		return nil, err
	}
	for i, one := range echoes {
		told := one.operation(x.grant.Reads(one.draft.At))
		if one.action != "delete" {
			dom, err := document.DOM(copies[i])
			if err != nil {
				return nil, err
			}
			told.Data = &dom
		}
		if reply == nil || one.id == "" {
			reply = append(reply, transaction{})
		}
		reply[len(reply)-1].Do = append(reply[len(reply)-1].Do, told)
	}
	return reply, nil
}

// written gives the blocks that the edit has left.
func (e echo) written() []*ast.Node {
	switch e.id {
	case "":
		return e.blocks
	case e.draft.At.DocumentID():
		return document.Children(e.draft.Wanted)
	}
	return blocksOf(e.draft.Wanted, []string{e.id})
}

// operation names no stored block that the caller did not, unless it can read the document.
func (e echo) operation(readable bool) operation {
	told, written := operation{Action: e.action, ID: e.id, NextID: e.nextID}, e.written()
	if e.action != "insert" || len(written) == 0 {
		return told
	}
	first := written[0]
	if told.ParentID = e.draft.At.DocumentID(); !readable {
		told.ID = cmp.Or(e.id, first.ID)
		return told
	}
	told.ID, told.ParentID = first.ID, cmp.Or(first.Parent.ID, told.ParentID)
	if first.Previous != nil && e.nextID == "" {
		told.PreviousID = first.Previous.ID
	}
	return told
}
