package write

import (
	"context"
	"slices"
	"strings"

	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream/kramdown"
)

// manyBlocks is where one flush of the index is cheaper than a lookup for each block that it may lack.
const manyBlocks = 32

// revision is a change to the blocks of one document, whose turn the operation holds.
type revision struct {
	notebookID string
	// text is what the kernel printed, and before its parse.
	text   string
	before kramdown.Document
	edits  []kramdown.Edit
	// whole makes the whole body the target, for the undo.
	whole bool
	// restores marks the edits of an undo, whose links were vetted when they were removed.
	restores bool
}

// openRevision takes the turn of a granted block's document, and reads it.
func (op *Operation) openRevision(ctx context.Context, id string) (r *revision, release func(), err error) {
	now, release, err := op.takeTurn(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if r, err = op.readRevision(ctx, now[id].Notebook, now[id].DocumentID()); err != nil {
		release()
	}
	return r, release, err
}

func (op *Operation) readRevision(ctx context.Context, notebookID, documentID string) (*revision, error) {
	text, err := op.kernel.Kramdown(ctx, documentID)
	r := &revision{notebookID: notebookID, text: text, before: kramdown.Parse(text)}
	if err == nil && r.before.ID != documentID {
		err = problem.New(problem.KernelFailed, "SiYuan's text of document %s does not end as a document does, so it cannot be edited safely", documentID)
	}
	return r, err
}

// revised is the outcome of a revision. In a dry run the document is as it was.
type revised struct {
	text   string
	stored kramdown.Document
	// newIDs are the blocks that were added beside existing ones, without the blocks inside them.
	newIDs []string
}

// revise makes the edits, or leaves the document as it was, or says what was applied.
func (op *Operation) revise(ctx context.Context, r *revision) (revised, error) {
	work, err := newWork(r.before, r.edits)
	if err != nil {
		return revised{}, err
	}
	patch, runs := undo.NewPatch(r.before, work.wanted)
	patch.Whole = r.whole
	intent := undo.Record{NotebookID: r.notebookID, DocumentID: r.before.ID, Patch: patch,
		Diff: kramdown.Diff(kramdown.Document{Blocks: runs.Before}.Markdown(false), kramdown.Document{Blocks: runs.After}.Markdown(false))}
	replaced := kramdown.Document{Blocks: runs.Replaced}
	if err := op.vet(ctx, r, work, replaced); err != nil {
		return revised{}, err
	}
	if intent.Final, err = op.vetInverse(ctx, r, replaced); err != nil {
		return revised{}, err
	}
	if op.dryRun && op.Grant.CanRead(r.notebookID) {
		if op.preview, err = op.shownDiff(ctx, r); err != nil {
			return revised{}, err
		}
	}

	result := revised{text: r.text, stored: r.before}
	err = op.perform(intent, func() error {
		if len(r.edits) > 0 {
			attempt := op.attempt(ctx, work)
			if attempt.err != nil {
				return op.putBack(ctx, attempt)
			}
			result.text, result.stored = attempt.text, attempt.stored
		}
		if op.outcome.Left = patch.Mark(result.stored); op.outcome.Left == nil {
			op.outcome.Final = "someone else edited the same place at the same moment"
			return nil
		}
		existed := kramdown.SetOf(kramdown.Document{Blocks: runs.Before}.IDs())
		result.newIDs = slices.DeleteFunc(slices.Clone(op.outcome.Left.BlockIDs), func(id string) bool { return existed[id] })
		return nil
	})
	return result, err
}

// vet looks at all the edits before the first is made. The ids that they name, and those that an undo
// would write again, must be the document's own, and the ids that they give out must be nobody's.
func (op *Operation) vet(ctx context.Context, r *revision, work work, replaced kramdown.Document) error {
	named := replaced.IDs()
	var texts []string
	for _, edit := range slices.Concat(work.calls...) {
		named = append(named, edit.ID, edit.PreviousID, edit.NextID, edit.ParentID)
		texts = append(texts, edit.Kramdown)
	}
	written := strings.Join(texts, "\n\n")
	links := kramdown.Scan(written, kramdown.Markdown)
	var err error
	if r.restores {
		err = op.notes.VetRefs(ctx, op.Grant, links, r.before.ID)
	} else if err = requireKeepable(written); err == nil {
		err = op.notes.Vet(ctx, op.Grant, links, r.before.ID)
	}
	if err != nil {
		return err
	}
	if !op.dryRun {
		op.notes.NoteRevision(work.before, work.wanted)
	}

	held := kramdown.SetOf(r.before.IDs())
	var own, fresh []string
	for id := range kramdown.SetOf(slices.Concat(named, links.IDs)) {
		switch {
		case !kramdown.IsID(id) || id == r.before.ID:
		case held[id]:
			own = append(own, id)
		default:
			fresh = append(fresh, id)
		}
	}
	if err := op.requireFree(ctx, r.before.ID, fresh); err != nil {
		return err
	}
	if len(own) > manyBlocks {
		if err := op.kernel.Flush(ctx); err != nil {
			return err
		}
	}
	return op.notes.RequireOwn(ctx, r.before.ID, own)
}

// requireFree proves that no other document holds any of ids.
func (op *Operation) requireFree(ctx context.Context, documentID string, ids []string) error {
	known, err := op.kernel.Existing(ctx, ids)
	if err != nil {
		return err
	}
	locations, err := op.kernel.Confirm(ctx, known)
	for _, location := range locations {
		if location.DocumentID() != documentID {
			return problem.New(problem.Conflict, "the edit would write a block whose id is now in use elsewhere, so nothing was changed")
		}
	}
	return err
}

// vetInverse says why the replaced blocks may not be written again: text that only reads like an embed would become one.
func (op *Operation) vetInverse(ctx context.Context, r *revision, replaced kramdown.Document) (obstacle string, err error) {
	links := kramdown.Scan(replaced.Kramdown(), kramdown.Markdown)
	if len(links.Embeds)+len(links.Databases) == 0 {
		return "", nil
	}
	err = op.Grant.VetLinks(ctx, links, r.before.ID)
	if err != nil && problem.From(err).Code == problem.NotOffered {
		return "the replaced text reads like an embed or a database, and would become one if it were written again", nil
	}
	return "", err
}

// shownDiff is made from text in which borrowed anchors are hidden, and from no other.
func (op *Operation) shownDiff(ctx context.Context, r *revision) (string, error) {
	document, err := op.notes.View(ctx, op.Grant, r.text)
	if err != nil {
		return "", err
	}
	edits := slices.Clone(r.edits)
	var anchors []kramdown.Ref
	for _, edit := range edits {
		anchors = append(anchors, kramdown.Anchors(edit.Kramdown, kramdown.Markdown)...)
	}
	hidden, err := op.notes.Judge(ctx, op.Grant, anchors)
	if err != nil {
		return "", err
	}
	for i := range edits {
		edits[i].Kramdown = kramdown.Hide(edits[i].Kramdown, kramdown.Markdown, hidden)
	}
	after, err := document.Shown.Apply(edits)
	return kramdown.Diff(document.Shown.Markdown(false), after.Markdown(false)), err
}
