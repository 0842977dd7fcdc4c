package change

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Delete is the step that removes a document with all below it, if none of them has changed.
type Delete struct {
	Subtree
	// NewParents were made for the document, outermost first. They go too if they are still empty.
	NewParents []Created `json:"new_parents,omitzero"`

	// readIn is the round of locks under which Subtree was read.
	readIn int
	// missing counts the document and its innermost NewParents that do not exist.
	missing int
}

// Removed is a document that a deletion removes.
type Removed struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

// Delete plans to remove documents that the guard has located, and lists those that go, as far as the caller may read them.
// A document with others below it is refused unless withChildren is set.
func (op *Operation) Delete(ctx context.Context, withChildren bool, ids ...string) (plan Plan, removed []Removed, err error) {
	var steps []*Delete
	var needs []Need
	for i, id := range ids {
		at := op.Grant.Location(id)
		goesAnyway := func(other string) bool {
			return strings.Contains(at.Path, "/"+op.Grant.Location(other).DocumentID()+"/")
		}
		repeated := func(other string) bool { return op.Grant.Location(other) == at }
		if !slices.ContainsFunc(ids, goesAnyway) && !slices.ContainsFunc(ids[:i], repeated) {
			step := &Delete{Subtree: Subtree{At: at}}
			steps, needs = append(steps, step), append(needs, step.Needs()...)
		}
	}
	if err := op.Lock(ctx, needs...); err != nil {
		return plan, nil, err
	}
	for _, step := range steps {
		var bound []*ast.Node
		step.readIn = op.lockRounds
		step.Subtree, err = op.readSubtree(ctx, step.At, func(at upstream.Location, root *ast.Node) error {
			if at != step.At && !withChildren {
				return problem.New(problem.Conflict,
					"other documents stand below %s and would be deleted too; move them away, or pass with_children if that is what you mean", step.At.DocumentID())
			}
			for _, block := range document.ByID(root) {
				if block.IALAttr("custom-avs") != "" {
					bound = append(bound, contentOf(block).Node)
				}
			}
			return op.requireUnlocked(root)
		})
		if err != nil {
			return plan, nil, err
		}
		rows, err := op.rowsBoundTo(ctx, bound)
		if err != nil {
			return plan, nil, err
		}
		plan.Steps, plan.About = append(append(plan.Steps, rows...), step), steps[0].At
		for _, file := range step.Files {
			if at := file.under(step.At); op.Grant.Reads(at) {
				removed = append(removed, Removed{at.DocumentID(), file.TitlePath})
			}
		}
	}
	return plan, removed, nil
}

func (op *Operation) requireUnlocked(root *ast.Node) error {
	if root.IALAttr(lockedAttribute) == "true" && !op.Grant.Caller.Owner {
		return op.refuseLocked(root.ID)
	}
	return nil
}

func (d *Delete) Needs() []Need {
	return []Need{{At: d.At, Permissions: audit.Destructive, Subtree: true, Use: Changes}}
}

func (d *Delete) Check(ctx context.Context, op *Operation) error {
	switch now := op.Where(d.At); {
	case d.readIn == op.lockRounds:
		return nil
	case now.Notebook == "":
		return d.checkGone(ctx, op)
	case now != d.At:
		return ErrChanged
	}
	planned := map[upstream.Location]Outline{}
	for _, file := range d.Files {
		planned[file.under(d.At)] = file.Outline
	}
	present, err := op.readSubtree(ctx, d.At, func(at upstream.Location, root *ast.Node) error {
		// A create that was interrupted may have left its document blank.
		if outline, known := planned[at]; !known || outline != outlineOf(root) && !(op.Resuming && isBlank(root)) {
			return ErrChanged
		}
		return nil
	})
	if err == nil && len(present.Files) != len(d.Files) && !op.Resuming {
		return ErrChanged
	}
	if err == nil {
		d.Subtree = present
	}
	return err
}

// checkGone looks at the files of a document that the kernel does not know, as a kernel that is stopping knows none.
// A create that was interrupted may also have made only parents, which are then still to go.
func (d *Delete) checkGone(ctx context.Context, op *Operation) error {
	at := d.At
	for i := range len(d.NewParents) + 1 {
		file, err := op.Kernel.DocumentFile(ctx, at)
		if err != nil {
			return err
		}
		if file != nil {
			known, err := op.Kernel.Existing(ctx, []string{at.DocumentID()})
			if err == nil && (i == 0 || len(known) == 0) {
				err = &upstream.Error{Failure: upstream.IndexClosed}
			}
			d.missing = i
			return err
		}
		at = at.Parent()
	}
	return ErrApplied
}

func (d *Delete) Send(ctx context.Context, op *Operation) error {
	if d.missing == 0 {
		if err := op.Kernel.RemoveDocument(ctx, d.At.DocumentID()); err != nil {
			return err
		}
	}
	// This is tidying: a parent that stays behind does no harm, so a failure is not the undo's.
	at := d.At
	for i, parent := range slices.Backward(d.NewParents) {
		if at = at.Parent(); len(d.NewParents)-i < d.missing {
			continue
		}
		if !op.isUnused(ctx, at, parent.Title) || op.Kernel.RemoveDocument(ctx, at.DocumentID()) != nil {
			break
		}
	}
	return nil
}

// isUnused reports whether a document is as it was made: blank, with no attributes and nothing below it, and not being written.
func (op *Operation) isUnused(ctx context.Context, at upstream.Location, title string) bool {
	made := document.New()
	made.SetIALAttr("title", title)
	subtree, err := op.ReadSubtree(ctx, at)
	return err == nil && len(subtree.Files) == 1 && subtree.Files[0].Outline == outlineOf(made) &&
		op.Grant.At(at).Has(audit.Destructive) && op.locks.users(at.DocumentID()) <= 1
}

func (d *Delete) Confirm(ctx context.Context, op *Operation) error {
	remains, err := op.Kernel.Existing(ctx, slices.Collect(maps.Keys(d.titlePaths())))
	if len(remains) > 0 {
		return upstream.NothingHappened("the deletion", "the document is still there")
	}
	return err
}

func (d *Delete) Inverse() []Step { return []Step{&Restore{d.Subtree}} }

func (d *Delete) Diff(ctx context.Context, viewer Viewer) (string, error) {
	return Section("delete documents", d.listing(ctx, viewer), nil), nil
}

func (d *Delete) deletes() map[string]string { return d.titlePaths() }
func (d *Delete) removes() []string          { return d.blockIDs() }
