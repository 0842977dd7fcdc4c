package change

import (
	"context"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Draft is a locked document, and what a planner wants to make of it.
type Draft struct {
	At upstream.Location
	// Stored must not be changed. Wanted starts as its copy.
	Stored, Wanted *ast.Node
	// Overwrites marks a draft that stands for the whole body. Held for approval, it fails once anything in the body has changed.
	Overwrites bool
}

// Open locks and reads the documents of blocks that the guard has located. It gives a draft for each id,
// and the same one for ids in one document.
func (op *Operation) Open(ctx context.Context, ids ...string) ([]*Draft, error) {
	return op.open(ctx, audit.Write, ids)
}

func (op *Operation) open(ctx context.Context, permission audit.Permissions, ids []string) ([]*Draft, error) {
	places := make([]upstream.Location, len(ids))
	for i, id := range ids {
		places[i] = op.Grant.Location(id)
	}
	drafts, err := op.openAt(ctx, permission, places)
	for i, draft := range drafts {
		if document.Find(draft.Stored, ids[i]) == nil {
			return nil, ErrChanged
		}
	}
	return drafts, err
}

// OpenAt is Open for documents that the planner has found itself.
func (op *Operation) OpenAt(ctx context.Context, places ...upstream.Location) ([]*Draft, error) {
	return op.openAt(ctx, audit.Write, places)
}

func (op *Operation) openAt(ctx context.Context, permission audit.Permissions, places []upstream.Location) ([]*Draft, error) {
	needs := make([]Need, len(places))
	for i, at := range places {
		needs[i] = Need{At: at, Permissions: permission, Use: Changes}
	}
	if err := op.Lock(ctx, needs...); err != nil {
		return nil, err
	}
	drafts, byPlace := make([]*Draft, len(places)), map[upstream.Location]*Draft{}
	for i, at := range places {
		if byPlace[at] == nil {
			root, err := op.Tree(ctx, at)
			if err != nil {
				return nil, err
			}
			byPlace[at] = &Draft{At: at, Stored: root, Wanted: document.Clone(root)}
		}
		drafts[i] = byPlace[at]
	}
	return drafts, nil
}

// Edited is what a planner tells its caller of an edit.
type Edited struct {
	// NewIDs are the added blocks, without those inside them. A dry run has none.
	NewIDs []string
	// Notes say where content is stored in another form than it was written.
	Notes []string
}

// Edit plans to make documents as their drafts want them. It checks what is new in them, and gives
// the new blocks, in the drafts themselves, their final ids.
func (op *Operation) Edit(ctx context.Context, dialect content.Dialect, drafts ...*Draft) (plan Plan, edited Edited, err error) {
	drafts = distinctDrafts(drafts)
	stored := forest{}
	for _, draft := range drafts {
		for id, block := range document.ByID(draft.Stored) {
			stored[id] = block
		}
	}
	for _, draft := range drafts {
		if err := op.admit(ctx, draft.Stored, draft.Wanted, stored, dialect, &edited); err != nil {
			return Plan{}, Edited{}, err
		}
	}
	plan, err = op.Move(ctx, drafts...)
	return plan, edited, err
}

// Move is Edit for drafts that hold no new content.
func (op *Operation) Move(ctx context.Context, drafts ...*Draft) (Plan, error) {
	return op.planEdit(ctx, &Edit{}, drafts)
}

// RemoveBlocks plans to delete blocks that the guard has located, with all inside them. It needs D, and no W.
func (op *Operation) RemoveBlocks(ctx context.Context, ids ...string) (Plan, error) {
	drafts, err := op.open(ctx, audit.Destructive, ids)
	for i, draft := range drafts {
		if err == nil && document.Find(draft.Wanted, ids[i]) != nil {
			err = document.Remove(draft.Wanted, ids[i])
		}
	}
	if err != nil {
		return Plan{}, err
	}
	return op.planEdit(ctx, &Edit{Deletion: true}, drafts)
}

func (op *Operation) planEdit(ctx context.Context, edit *Edit, drafts []*Draft) (Plan, error) {
	for _, draft := range distinctDrafts(drafts) {
		document.RetypeLists(draft.Stored, draft.Wanted)
		one := EditedDocument{At: draft.At}
		if draft.Overwrites {
			one.Body = document.Fingerprint(draft.Stored)
		}
		edit.Documents, edit.before, edit.after = append(edit.Documents, one), append(edit.before, draft.Stored), append(edit.after, draft.Wanted)
	}
	if edit.Patch = newPatch(edit.before, edit.after); len(edit.Patch) == 0 {
		return Plan{Needs: edit.Needs()}, nil
	}
	// An edit that cannot be sent is refused now, and not when it has been approved.
	if op.DryRun || op.Grant.Held() {
		if _, err := compile(edit.Patch.excerpts(edit.before, edit.after)); err != nil {
			return Plan{}, err
		}
	}
	var removed []*ast.Node
	for _, change := range edit.Patch {
		if change.After == nil {
			removed = append(removed, change.Before.Content.Node)
		}
	}
	rows, err := op.rowsBoundTo(ctx, removed)
	return Plan{Steps: append(rows, edit), About: drafts[0].At}, err
}

func distinctDrafts(drafts []*Draft) (distinct []*Draft) {
	seen := map[*Draft]bool{}
	return slices.DeleteFunc(slices.Clone(drafts), func(draft *Draft) bool {
		repeated := seen[draft]
		seen[draft] = true
		return repeated
	})
}

// admitNew is admit for written blocks that replace nothing.
func (op *Operation) admitNew(ctx context.Context, written *ast.Node, dialect content.Dialect) (edited Edited, err error) {
	return edited, op.admit(ctx, nil, written, nil, dialect, &edited)
}

// admit checks the new content of a document, and gives every block that is not among stored a fresh id from the kernel's clock.
// No written id survives that, so none can take over another document's block.
func (op *Operation) admit(ctx context.Context, before, after *ast.Node, stored forest, dialect content.Dialect, edited *Edited) error {
	now := op.Kernel.Now(ctx)
	for block := range document.Blocks(after) {
		if stored[block.ID] == nil {
			document.SetID(block, document.NewID(now))
			stamp(block, now)
		}
	}
	checked, err := op.Notes.Content.Check(ctx, op.Grant, before, after, dialect)
	if err != nil {
		return err
	}
	op.remember(checked.Needs.Targets, checked.Needs.Every)
	edited.Notes = append(edited.Notes, checked.Notes...)
	for block := range document.Blocks(after) {
		if stored[block.ID] == nil && (block.Parent == after || stored[block.Parent.ID] != nil) && !op.DryRun {
			edited.NewIDs = append(edited.NewIDs, block.ID)
		}
	}
	return nil
}
