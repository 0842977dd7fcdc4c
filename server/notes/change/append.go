package change

import (
	"context"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Append is the step that adds blocks to the end of a document. Unlike an Edit it does not read the document first,
// so appends to one document need not take turns.
type Append struct {
	At upstream.Location `json:"at"`
	// Blocks holds the new blocks, under the document's id.
	Blocks document.Stored `json:"blocks"`

	sent *batchJob
}

// Append plans to add written blocks to the end of the document at a place.
func (op *Operation) Append(ctx context.Context, at upstream.Location, written *ast.Node, dialect content.Dialect) (Plan, Edited, error) {
	edited, err := op.admitNew(ctx, written, dialect)
	written.ID = at.DocumentID()
	return Of(&Append{At: at, Blocks: document.Stored{Node: written}}), edited, err
}

func (a *Append) Needs() []Need { return []Need{{At: a.At, Permissions: audit.Write, Use: Appends}} }

func (a *Append) Check(ctx context.Context, op *Operation) error {
	if !op.Resuming {
		return nil
	}
	// The kernel makes an append whole or not at all.
	root, err := op.Tree(ctx, a.At)
	if err == nil && slices.ContainsFunc(document.IDs(a.Blocks.Node), func(id string) bool { return document.Find(root, id) != nil }) {
		return ErrApplied
	}
	return err
}

func appendEdit(documentID string, blocks *ast.Node) (document.Edit, error) {
	dom, err := document.DOM(blocks)
	return document.Edit{Action: "appendInsert", ParentID: documentID, Data: dom}, err
}

func (a *Append) Send(ctx context.Context, op *Operation) error {
	edit, err := appendEdit(a.At.DocumentID(), a.Blocks.Node)
	if err != nil {
		return err
	}
	a.sent = &batchJob{transactions: [][]document.Edit{{edit}}, located: op.located, places: []upstream.Location{a.At}, appendsTo: a.At}
	return op.batches.send(ctx, op.Kernel, a.sent)
}

func (a *Append) Confirm(context.Context, *Operation) error {
	root, err := a.sent.readBack()
	if err != nil {
		return err
	}
	return confirmAdded(a.Blocks.Node, root)
}

// confirmAdded looks for the blocks of sent in a stored document.
func confirmAdded(sent, root *ast.Node) error {
	stored := forestOf(root)
	for _, block := range document.Children(sent) {
		if !readsBack(block, stored[block.ID]) {
			return upstream.NothingHappened("the new blocks", "they do not read back as they were sent")
		}
	}
	return nil
}

func (a *Append) Inverse() []Step {
	without, with := document.New(), a.Blocks.Node
	without.ID = with.ID
	return []Step{&Edit{Documents: []EditedDocument{{At: a.At}}, Patch: newPatch([]*ast.Node{with}, []*ast.Node{without})}}
}

func (a *Append) Diff(ctx context.Context, viewer Viewer) (string, error) {
	return additionDiff("append to "+viewer.Name(ctx, a.At), a.Blocks.Node), nil
}

// additionDiff shows blocks that the caller has sent itself, so it hides nothing.
func additionDiff(heading string, blocks *ast.Node) string {
	// The first line would say where in an empty document the blocks go.
	_, lines, _ := strings.Cut(document.Diff(nil, blocks), "\n")
	return headingLine(heading) + lines
}
