package write

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// parents has, by document id, where each document stands or is to go.
type parents = map[string]upstream.Location

// MoveDocuments puts granted documents under a granted parent or, with none, at the top of a notebook.
// It counts those that got a new parent: one that is there already, or follows another, does not count.
func (op *Operation) MoveDocuments(ctx context.Context, documentIDs []string, parentID, notebookID string) (moved int, err error) {
	targets := documentIDs
	if parentID != "" {
		targets = append(slices.Clone(documentIDs), parentID)
	}
	now, release, err := op.takeTurn(ctx, targets...)
	if err != nil {
		return 0, err
	}
	defer release()
	move := &undo.Move{From: parents{}, To: upstream.Location{Notebook: notebookID, Path: "/"}}
	if parentID != "" {
		move.To = now[parentID]
	}
	for _, id := range documentIDs {
		if isWithin(move.To, id) {
			return 0, problem.Invalid("document %s cannot be moved under itself or under a document below it", id)
		}
		parent := now[id].Parent()
		if parent != move.To && !slices.ContainsFunc(documentIDs, func(other string) bool { return isWithin(parent, other) }) {
			move.From[id] = parent
		}
	}
	return len(move.From), op.relocate(ctx, move.From, allTo(move), undo.Record{NotebookID: move.To.Notebook, Move: move})
}

func isWithin(location upstream.Location, documentID string) bool {
	return strings.Contains(location.Path, "/"+documentID)
}

func allTo(move *undo.Move) parents {
	to := parents{}
	for id := range move.From {
		to[id] = move.To
	}
	return to
}

// relocate moves documents from one set of parents to another, all or none.
func (op *Operation) relocate(ctx context.Context, from, to parents, intent undo.Record) (err error) {
	var notebookIDs []string
	for id := range from {
		if notebookIDs = append(notebookIDs, from[id].Notebook, to[id].Notebook); len(from) == 1 {
			intent.DocumentID = id
		}
	}
	intent.Diff = kramdown.Diff(placesOf(from), placesOf(to))
	op.show(intent.Diff, notebookIDs...)
	return op.perform(intent, func() error {
		arrived, seen, err := op.move(ctx, from, to)
		switch {
		case err == nil || !seen && mayHaveWritten(err):
			return err
		case !seen:
			return unconfirmed(err)
		case len(arrived) == 0:
			return adding(err, "No document was moved")
		}
		back, seen, backErr := op.move(ctx, arrived, from)
		if backErr == nil {
			return adding(err, "The documents that had moved were put back")
		}
		maps.DeleteFunc(arrived, func(id string, _ upstream.Location) bool { return seen && back[id].Notebook != "" })
		return unsettled{adding(err, "Only these were moved, and could not be put back: %s", strings.Join(slices.Sorted(maps.Keys(arrived)), ", "))}
	})
}

// placesOf writes a line for each document. It holds ids only, and so no note text.
func placesOf(documents parents) string {
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(documents)) {
		lines = append(lines, path.Join("/", documents[id].Notebook, strings.TrimSuffix(documents[id].Path, ".sy"), id))
	}
	return strings.Join(lines, "\n")
}

// move makes one call for each destination, and then sees which documents have arrived.
func (w *Writer) move(ctx context.Context, from, to parents) (arrived parents, seen bool, err error) {
	byDestination := map[upstream.Location][]string{}
	for id, parent := range from {
		byDestination[to[id]] = append(byDestination[to[id]], path.Join(strings.TrimSuffix(parent.Path, ".sy"), id+".sy"))
	}
	sent := false
	for destination, storagePaths := range byDestination {
		err = w.kernel.MoveDocuments(ctx, storagePaths, destination)
		if upstream.Failed(err, upstream.TimedOut) {
			return nil, false, err
		}
		if sent = sent || !upstream.Failed(err, upstream.Unreachable); err != nil {
			break
		}
	}
	if !sent {
		return nil, true, err
	}
	now, lookErr := w.kernel.Confirm(ctx, slices.Collect(maps.Keys(from)))
	if lookErr != nil {
		return nil, false, cmp.Or(err, lookErr)
	}
	arrived = parents{}
	for id, location := range now {
		if location.Parent() == to[id] {
			arrived[id] = to[id]
		}
	}
	if len(arrived) == len(from) {
		return arrived, true, nil
	}
	return arrived, true, cmp.Or(settled(err), upstream.NothingHappened("the move", "not every document arrived"))
}
