package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gatewayd/server/notes/undo"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// attempt is what came of sending work to the kernel.
type attempt struct {
	err error
	// seen says that the document was read afterwards, as text and stored.
	seen   bool
	text   string
	stored kramdown.Document
	// applied has the edits that show in the document or, if it was not seen, those that the kernel accepted.
	applied []kramdown.Edit
	planned int
}

func (w *Writer) attempt(ctx context.Context, work work) attempt {
	a := attempt{planned: len(work.edits)}
	for _, call := range work.calls {
		var accepted int
		accepted, a.err = w.kernel.Edit(ctx, call)
		if a.applied = append(a.applied, call[:accepted]...); a.err != nil {
			break
		}
	}
	// A call that timed out may still be carried out, so no look at the document would be the last word.
	if upstream.Failed(a.err, upstream.TimedOut) || mayHaveWritten(a.err) && w.kernel.Settle(ctx) != nil {
		return a
	}
	text, err := w.kernel.Kramdown(ctx, work.before.ID)
	if err != nil {
		a.err = cmp.Or(a.err, err)
		return a
	}
	a.seen, a.text, a.stored = true, text, kramdown.Parse(text)
	missed := work.missedIn(a.stored)
	a.applied = slices.DeleteFunc(slices.Clone(work.edits), func(edit kramdown.Edit) bool { return missed[edit] })
	if len(missed) == 0 {
		a.err = nil
	} else {
		a.err = cmp.Or(settled(a.err), upstream.NothingHappened("the edit", fmt.Sprintf("%d of its %d steps do not show in the document", len(missed), a.planned)))
	}
	return a
}

// missedIn gives the edits that left no trace in stored. It compares no text with what was sent, since the kernel respells markup.
func (w work) missedIn(stored kramdown.Document) map[kramdown.Edit]bool {
	before, wanted, now := w.before.ByID(), w.wanted.ByID(), stored.ByID()
	wantedAfter, nowAfter := predecessors(w.wanted, now), predecessors(stored, wanted)
	missed := map[kramdown.Edit]bool{}
	for _, edit := range w.edits {
		id := edit.ID
		var shows bool
		switch {
		case id == w.before.ID:
			shows = stored.Kramdown() != w.before.Kramdown()
		case wanted[id] == nil:
			shows = now[id] == nil
		case before[id] == nil && edit.Kind != kramdown.Move:
			shows = slices.ContainsFunc(kramdown.ParseMarkdown(edit.Kramdown).IDs(), func(id string) bool { return now[id] != nil }) || now[id] != nil
		case edit.Kind == kramdown.Update && now[id] != nil:
			old := undo.Fingerprint(*before[id])
			shows = undo.Fingerprint(*now[id]) != old || undo.Fingerprint(*wanted[id]) == old || now[id].Attrs.Get("updated") != before[id].Attrs.Get("updated")
		default: // moved, or deleted in one place and written anew in another
			shows = now[id] != nil && nowAfter[id] == wantedAfter[id]
		}
		if !shows {
			missed[edit] = true
		}
	}
	return missed
}

// predecessors gives, for each block of document that is among others, its parent and the last such sibling before it.
func predecessors(document kramdown.Document, others map[string]*kramdown.Block) map[string][2]string {
	found := map[string][2]string{}
	var walk func(parentID string, blocks []kramdown.Block)
	walk = func(parentID string, blocks []kramdown.Block) {
		previousID := ""
		for _, block := range blocks {
			if others[block.ID] != nil {
				found[block.ID], previousID = [2]string{parentID, previousID}, block.ID
			}
			walk(block.ID, block.Children)
		}
	}
	walk("", document.Blocks)
	return found
}

// putBack takes back the part of a failed attempt that was applied, and gives the error for the caller.
func (op *Operation) putBack(ctx context.Context, failed attempt) error {
	if !failed.seen && len(failed.applied) == 0 && !mayHaveWritten(failed.err) {
		return failed.err
	}
	if failed.seen {
		if reverted, err := op.record.Patch.Revert(failed.stored, nil); err == nil {
			edits := kramdown.Restore(failed.stored, reverted)
			if len(edits) == 0 {
				return adding(failed.err, "The document is as it was")
			}
			if back, err := newWork(failed.stored, edits); err == nil && op.record.Final == "" {
				repair := op.attempt(ctx, back)
				if repair.err == nil {
					return adding(failed.err, "The document was put back as it was")
				}
				if len(repair.applied) > 0 {
					return unsettled{adding(failed.err, "%s. Putting it back then failed too, after %s. Call undo_operation with this operation_id to finish that",
						op.account(failed), op.list(repair.applied))}
				}
			}
		}
	}
	return unsettled{adding(failed.err, "%s. It could not be put back now; call undo_operation with this operation_id to do so", op.account(failed))}
}

func (op *Operation) account(failed attempt) string {
	verb := "were accepted by SiYuan"
	if failed.seen {
		verb = "were applied"
	}
	return fmt.Sprintf("Of the edit's %d steps, %d %s (%s)", failed.planned, len(failed.applied), verb, op.list(failed.applied))
}

// list names edits. Only a reader learns the blocks' ids.
func (op *Operation) list(edits []kramdown.Edit) string {
	const most = 50
	var names []string
	for _, edit := range edits[:min(len(edits), most)] {
		name := string(edit.Kind)
		if op.Grant.CanRead(op.record.NotebookID) {
			name += " " + edit.ID
		}
		names = append(names, name)
	}
	if len(edits) > most {
		names = append(names, fmt.Sprintf("%d more", len(edits)-most))
	} else if len(edits) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
