package sample

import (
	"cmp"

	"github.com/88250/lute/ast"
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

func (a writeArgs) dom() string {
	if a.DataType == "markdown" {
		return domOfMarkdown(a.Data, true)
	}
	return a.Data
}

// write turns the arguments of a /api/block call into the operations of a transaction.
type write func(*Workspace, writeArgs) ([]*operation, error)

func single(operations write) func(*Workspace, writeArgs) (any, error) {
	return func(w *Workspace, args writeArgs) (any, error) {
		do, err := operations(w, args)
		if err != nil {
			return nil, err
		}
		return w.transactions(transactionArgs{[]transaction{{Do: do}}})
	}
}

func (w *Workspace) requireContainer(id nodeID) error {
	switch parent := w.blocks[id]; {
	case parent == nil:
		return refuse("parent block not found: %s", id)
	case !parent.IsContainerBlock():
		return refuse("block [%s] is a leaf block and cannot have children", id)
	}
	return nil
}

func (w *Workspace) insertBlock(args writeArgs) (do []*operation, err error) {
	if cmp.Or(args.NextID, args.PreviousID) == "" && args.ParentID != "" {
		err = w.requireContainer(args.ParentID)
	}
	return []*operation{{"insert", args.dom(), "", args.ParentID, args.PreviousID, args.NextID}}, err
}

func (w *Workspace) appendBlock(args writeArgs) ([]*operation, error) {
	return []*operation{{Action: "appendInsert", Data: args.dom(), ParentID: args.ParentID}}, w.requireContainer(args.ParentID)
}

func (w *Workspace) appendDailyNoteBlock(args writeArgs) ([]*operation, error) {
	doc, err := w.dailyNote(args.Notebook)
	if err != nil {
		return nil, err
	}
	args.ParentID = doc.id()
	return w.appendBlock(args)
}

// updateBlock gives the first block of the data the old one's id, or replaces a document's body.
func (w *Workspace) updateBlock(args writeArgs) (do []*operation, err error) {
	old := w.blocks[args.ID]
	if old == nil {
		return nil, refuse("get block failed: %v", errNoTree)
	}
	if old.Type == ast.NodeDocument {
		for _, b := range childBlocks(old.Node) {
			do = append(do, &operation{Action: "delete", ID: nodeID(b.ID)})
		}
		return append(do, &operation{Action: "appendInsert", Data: args.dom(), ParentID: args.ID}), nil
	}
	blocks, err := parseDOM(args.dom())
	if err != nil || blocks == nil {
		return nil, refuse("parse tree failed")
	}
	if old.Type == ast.NodeListItem && blocks[0].Type == ast.NodeList {
		blocks[0] = blocks[0].FirstChild
	}
	setID(blocks[0], args.ID)
	return []*operation{{Action: "update", Data: domOf(blocks[0]), ID: args.ID}}, nil
}

func (w *Workspace) deleteBlock(args writeArgs) ([]*operation, error) {
	return []*operation{{Action: "delete", ID: args.ID}}, nil
}
