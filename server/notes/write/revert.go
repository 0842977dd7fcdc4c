package write

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// Find gives a write that caller may know of: its own or, for the owner, anyone's.
func (w *Writer) Find(caller guard.Caller, operationID string) (undo.Record, error) {
	record, err := w.store.Find(operationID)
	switch {
	case errors.Is(err, undo.ErrNotFound) || err == nil && !caller.Owner && record.AgentID != caller.Agent.ID:
		return undo.Record{}, problem.New(problem.NotOffered, "no operation of yours has this id; it is mistyped, has expired or is another agent's")
	case err != nil:
		return undo.Record{}, storageProblem(err)
	}
	return record, nil
}

// UndoNeeds declares what taking a write back needs. Its targets are notebooks, since what the write made may be gone.
func UndoNeeds(record undo.Record) guard.Request {
	var request guard.Request
	need := func(notebookID string, permissions audit.Permissions) {
		if target := (guard.Target{Kind: guard.Notebook, ID: notebookID, Needs: permissions}); !slices.Contains(request.Targets, target) {
			request.Targets = append(request.Targets, target)
		}
	}
	switch {
	case record.Creation != nil:
		need(record.NotebookID, audit.Destructive)
	case record.Move != nil:
		need(record.NotebookID, audit.Destructive)
		for _, id := range slices.Sorted(maps.Keys(record.Move.From)) {
			need(record.Move.From[id].Notebook, audit.Write)
		}
	case record.Append || record.Patch != nil || record.Renaming != nil:
		need(record.NotebookID, audit.Write)
	default:
		request.Open = true // there is nothing to take back
	}
	return request
}

// Undo takes back a write for which UndoNeeds was granted.
func (op *Operation) Undo(ctx context.Context, granted undo.Record) error {
	operationID := granted.ID
	defer op.records.Take(operationID)()
	record, err := op.Find(op.Grant.Caller, operationID)
	if err != nil {
		return err
	}
	// A key whose write failed may have been used for another since.
	if !record.Time.Equal(granted.Time) {
		return errMoved
	}
	if obstacle := record.Obstacle(); obstacle != "" {
		return problem.New(problem.Conflict, "this operation cannot be undone: %s", obstacle)
	}
	if record.Move != nil {
		err = op.moveBack(ctx, record.Move)
	} else {
		err = op.revertDocument(ctx, record)
	}
	if errors.Is(err, undo.ErrChanged) {
		return problem.New(problem.Conflict, "the target of this operation has been changed, moved or removed since, so nothing was undone; undo the later writes first, or edit it by hand")
	}
	op.outcome.Final = "it is itself an undo; repeat the first write instead"
	if err != nil || op.dryRun {
		return err
	}
	// Without this note, a second undo is still refused, as its target has changed.
	if err := op.store.Amend(operationID, undo.Record{State: undo.Undone}); err != nil {
		op.logger.Error("an undo could not be noted in the undo store", "operation_id", operationID, "error", err)
	}
	return nil
}

func (op *Operation) revertDocument(ctx context.Context, record undo.Record) error {
	keys := []string{record.DocumentID}
	if record.Creation != nil {
		keys = append(keys, notes.PathKey(record.NotebookID, record.Creation.TitlePath))
	}
	defer op.notes.Turns.Take(keys...)()
	document, err := op.locate(ctx, record.DocumentID)
	switch {
	case err != nil:
		return err
	case document.Notebook != record.NotebookID || document.DocumentID() != record.DocumentID:
		return undo.ErrChanged
	case record.Creation != nil:
		return op.uncreate(ctx, document, record)
	case record.Renaming != nil:
		title, err := op.title(ctx, record.DocumentID)
		if err == nil && title != record.Renaming.To {
			err = undo.ErrChanged
		}
		if err != nil {
			return err
		}
		return op.rename(ctx, document, undo.Renaming{From: title, To: record.Renaming.From})
	}

	r, err := op.readRevision(ctx, record.NotebookID, record.DocumentID)
	if err != nil {
		return err
	}
	patch := record.Patch
	if record.Append {
		patch = &undo.Patch{}
	}
	reverted, err := patch.Revert(r.before, record.Left)
	if err != nil {
		return err
	}
	r.edits, r.restores = kramdown.Restore(r.before, reverted), true
	_, err = op.revise(ctx, r)
	return err
}

// uncreate removes a new document that nobody has touched, and the parents made for it that are still empty.
func (op *Operation) uncreate(ctx context.Context, document upstream.Location, record undo.Record) error {
	titlePath := record.Creation.TitlePath
	unchanged, err := op.standsAlone(ctx, document, titlePath, func(stored kramdown.Document) bool {
		return undo.DocumentFingerprint(stored) == record.Left.Fingerprint
	})
	if err == nil && !unchanged {
		err = undo.ErrChanged
	}
	if err == nil {
		err = op.remove(ctx, document, nil)
	}
	if err != nil || op.dryRun {
		return err
	}
	for range record.Creation.NewParents {
		document, titlePath = document.Parent(), path.Dir(titlePath)
		if !op.removeIfEmpty(ctx, document, titlePath) {
			break
		}
	}
	return nil
}

// removeIfEmpty is tidying: a parent that stays behind does no harm, so a failure is not the undo's.
func (op *Operation) removeIfEmpty(ctx context.Context, parent upstream.Location, titlePath string) bool {
	defer op.notes.Turns.Take(parent.DocumentID())()
	empty, err := op.standsAlone(ctx, parent, titlePath, func(stored kramdown.Document) bool {
		attrs := stored.Attrs.With("id", "").With("title", "").With("type", "").With("updated", "")
		return attrs == "" && stored.Markdown(false) == ""
	})
	return err == nil && empty && op.kernel.RemoveDocument(ctx, parent.DocumentID()) == nil
}

// standsAlone reports whether a document is still at titlePath, has none below it, and passes check.
func (w *Writer) standsAlone(ctx context.Context, document upstream.Location, titlePath string, check func(kramdown.Document) bool) (bool, error) {
	there, err := w.kernel.DocumentsAt(ctx, document.Notebook, titlePath)
	if err != nil || !slices.Contains(there, document.DocumentID()) {
		return false, err
	}
	children, err := w.kernel.ChildDocuments(ctx, document)
	if err != nil || len(children) > 0 {
		return false, err
	}
	stored, err := w.read(ctx, document.DocumentID())
	return err == nil && check(stored), err
}

// moveBack returns each document to its former parent, wherever in its notebook that now is.
func (op *Operation) moveBack(ctx context.Context, move *undo.Move) error {
	var ids []string
	for id, parent := range move.From {
		if ids = append(ids, id); parent.Path != "/" {
			ids = append(ids, parent.DocumentID())
		}
	}
	defer op.notes.Turns.Take(ids...)()
	now, err := op.kernel.Confirm(ctx, ids)
	if err != nil {
		return err
	}
	from, to := parents{}, parents{}
	for id, former := range move.From {
		home, parent := former, now[id].Parent()
		if former.Path != "/" {
			home = now[former.DocumentID()]
		}
		switch {
		case home.Notebook != former.Notebook || isWithin(home, id):
			return undo.ErrChanged
		case parent.Notebook == move.To.Notebook && parent.DocumentID() == move.To.DocumentID():
			from[id], to[id] = parent, home
		case parent != home: // an interrupted move may have left it at home
			return undo.ErrChanged
		}
	}
	if len(from) == 0 && len(move.From) > 0 {
		return undo.ErrChanged
	}
	return op.relocate(ctx, from, to, undo.Record{NotebookID: move.To.Notebook})
}
