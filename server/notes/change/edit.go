package change

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Edit is the step that adds, changes, moves and removes blocks, in one document or across several.
type Edit struct {
	Documents []EditedDocument `json:"documents"`
	Patch     Patch            `json:"patch"`
	// Deletion marks a removal that was allowed by D, and so needs no W. Its inverse does.
	Deletion bool `json:"deletion,omitzero"`

	// before and after are the documents as the step finds and will leave them, once it has been planned or checked.
	before, after []*ast.Node
}

// EditedDocument is a document of an Edit.
type EditedDocument struct {
	At upstream.Location `json:"at"`
	// Body, if set, is the fingerprint that the whole body must have: an overwrite is no longer what was meant once any of it has changed.
	Body string `json:"body,omitzero"`
	// Diff hides nothing, and is for the owner alone.
	Diff string `json:"diff,omitzero"`
}

// Needs is W on each document. A block that leaves its notebook needs D there, and must not become readable by its move.
func (e *Edit) Needs() (needs []Need) {
	places, permission := map[string]upstream.Location{}, audit.Write
	if e.Deletion {
		permission = audit.Destructive
	}
	for _, one := range e.Documents {
		places[one.At.DocumentID()] = one.At
		needs = append(needs, Need{At: one.At, Permissions: permission, Use: Changes})
	}
	for _, change := range e.Patch {
		if change.Before == nil || change.After == nil || change.Before.Slot == nil {
			continue
		}
		from, to := places[change.Before.Slot.DocumentID], places[change.After.Slot.DocumentID]
		if from.Notebook != to.Notebook {
			needs = append(needs, Need{At: from, Permissions: audit.Destructive, Into: to})
		} else if from != to {
			needs = append(needs, Need{At: from, Permissions: audit.Write, Into: to})
		}
	}
	return needs
}

func (e *Edit) trees(ctx context.Context, op *Operation) (roots []*ast.Node, err error) {
	roots = make([]*ast.Node, len(e.Documents))
	for i, one := range e.Documents {
		if roots[i], err = op.Tree(ctx, one.At); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

func (e *Edit) Check(ctx context.Context, op *Operation) error {
	roots, err := e.trees(ctx, op)
	if err != nil {
		return err
	}
	// The documents that it was planned on, under the same locks, need no second look.
	if !slices.Equal(roots, e.before) {
		if err := e.replan(ctx, op, roots); err != nil {
			return err
		}
	}
	before, after := e.Patch.excerpts(e.before, e.after)
	for i := range e.Documents {
		if e.Documents[i].Diff == "" {
			e.Documents[i].Diff = document.Diff(before[i], after[i])
		}
	}
	return nil
}

// replan applies the patch to the documents as they are now.
func (e *Edit) replan(ctx context.Context, op *Operation, roots []*ast.Node) error {
	e.before, e.after = roots, make([]*ast.Node, len(roots))
	for i, root := range roots {
		if body := e.Documents[i].Body; body != "" && !op.Resuming && body != document.Fingerprint(root) {
			return ErrChanged
		}
		e.after[i] = document.Clone(root)
	}
	if err := e.Patch.apply(e.after, op.Resuming); err != nil {
		return err
	}
	if len(newPatch(e.before, e.after)) == 0 {
		return ErrApplied
	}

	had := forestOf(e.before...)
	var added []string
	for _, change := range e.Patch {
		if change.After != nil && had[change.ID] == nil {
			added = append(added, change.ID)
		}
	}
	for i := range roots {
		if _, err := op.Notes.Content.KeepClosedRefs(ctx, e.before[i], e.after[i]); err != nil {
			return err
		}
	}
	return op.requireFree(ctx, added, had)
}

// requireFree proves that no document but those of own holds any of ids. The kernel would let them be taken over.
func (op *Operation) requireFree(ctx context.Context, ids []string, own forest) error {
	known, err := op.Kernel.Existing(ctx, ids)
	if err != nil {
		return err
	}
	holders, err := op.Kernel.Confirm(ctx, known)
	for _, holder := range holders {
		if own[holder.DocumentID()] == nil {
			return ErrChanged
		}
	}
	return err
}

func (e *Edit) Send(ctx context.Context, op *Operation) error {
	now, wanted := op.Kernel.Now(ctx), forestOf(e.after...)
	for _, change := range e.Patch {
		if change.After != nil && change.After.Content.Node != nil {
			stamp(wanted[change.ID], now)
		}
	}
	transactions, err := compile(e.Patch.excerpts(e.before, e.after))
	if err != nil || len(transactions) == 0 {
		return err
	}
	job := &batchJob{transactions: transactions, located: op.located}
	for _, one := range e.Documents {
		job.places = append(job.places, op.Where(one.At))
	}
	return op.batches.send(ctx, op.Kernel, job)
}

// stamp dates a block. The kernel keeps the date that it is sent, and gives it to the document.
func stamp(block *ast.Node, now time.Time) { block.SetIALAttr("updated", now.Format("20060102150405")) }

func (e *Edit) Confirm(ctx context.Context, op *Operation) error {
	roots, err := e.trees(ctx, op)
	if err != nil {
		return err
	}
	stored, missed := forestOf(roots...), 0
	wanted := forestOf(e.after...)
	isStray := func(block *ast.Node) bool { return wanted[block.ID] == nil }
	for _, change := range e.Patch {
		if block := stored[change.ID]; !change.shows(block) || change.Before == nil && slices.ContainsFunc(document.Children(block), isStray) {
			missed++
		}
	}
	if missed > 0 {
		return upstream.NothingHappened("the edit", fmt.Sprintf("%d of its %d blocks do not read back as they were sent", missed, len(e.Patch)))
	}
	return nil
}

// shows reports whether block is as the change leaves it. If the kernel has only respelled it, the change takes on
// the stored form, by which an undo will know it.
func (c BlockChange) shows(block *ast.Node) bool {
	if c.After != nil && c.After.Content.Node != nil && block != nil {
		untouched := c.Before != nil && sameContent(c.Before.Content.Node, block)
		if stored := contentOf(block); !untouched && !sameContent(c.After.Content.Node, block) && sameWords(c.After.Content.Node, stored.Node) {
			c.After.Content = stored
		}
	}
	return c.After.holds(block, true)
}

func (e *Edit) Inverse() []Step {
	inverse := &Edit{Patch: e.Patch.reversed()}
	for _, one := range e.Documents {
		inverse.Documents = append(inverse.Documents, EditedDocument{At: one.At})
	}
	return []Step{inverse}
}

func (e *Edit) Diff(ctx context.Context, viewer Viewer) (text string, err error) {
	before, after := e.Patch.excerpts(e.before, e.after)
	for i, one := range e.Documents {
		diff := one.Diff
		if viewer.Grant != nil {
			if diff, err = viewer.treeDiff(ctx, one.At, before[i], after[i]); err != nil {
				return "", err
			}
		}
		if diff != "" {
			text += headingLine(viewer.Name(ctx, one.At)) + diff
		}
	}
	return text, nil
}

func (e *Edit) removes() (ids []string) {
	for _, change := range e.Patch {
		if change.After == nil {
			ids = append(ids, change.ID)
		}
	}
	return ids
}
