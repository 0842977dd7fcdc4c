package change

import (
	"context"
	"maps"
	"slices"

	"gatewayd/audit"
	"gatewayd/upstream"
)

// Restore is the step that brings back deleted documents from their files, so with every id and attribute.
type Restore struct{ Subtree }

func (r *Restore) Needs() []Need {
	needs := []Need{{At: r.At, Permissions: audit.Write, Subtree: true, Use: Creates, Lock: titlesLock(r.At.Notebook).Lock}}
	// The parent only has to be there. A rule on the document itself may be what allowed its deletion.
	return append(needs, Need{At: r.At.Parent()})
}

func (r *Restore) Check(ctx context.Context, op *Operation) error {
	parent := op.Where(r.At.Parent())
	if err := op.requireOpen(ctx, r.At.Notebook); err != nil {
		return err
	}
	if parent.Notebook == "" || slices.ContainsFunc(r.Files, func(file File) bool { return file.Text == nil }) {
		return ErrChanged
	}
	if parent != r.At.Parent() {
		r.At = parent.Child(r.At.DocumentID())
		if err := op.require(ctx, r.Needs()); err != nil {
			return ErrChanged
		}
	}
	known, err := op.Kernel.Existing(ctx, r.blockIDs())
	if err != nil || len(known) == 0 {
		return err
	}
	paths := r.titlePaths()
	there := slices.DeleteFunc(known, func(id string) bool { return paths[id] == "" })
	switch {
	case !op.Resuming || len(there) == 0:
		return ErrChanged
	case len(there) == len(paths):
		return ErrApplied
	}
	return nil
}

func (r *Restore) Send(ctx context.Context, op *Operation) error {
	there, err := op.Kernel.Existing(ctx, slices.Collect(maps.Keys(r.titlePaths())))
	if err != nil {
		return err
	}
	// The kernel takes a removed document out of its index a moment later, and would take the restored one with it.
	if err := op.Kernel.Flush(ctx); err != nil {
		return err
	}
	var places []upstream.Location
	children := map[upstream.Location][]string{}
	for _, file := range r.Files {
		at := file.under(r.At)
		if children[at.Parent()] = append(children[at.Parent()], at.DocumentID()); slices.Contains(there, at.DocumentID()) {
			continue
		}
		if err := op.Kernel.PutDocumentFile(ctx, at, file.Text); err != nil && len(places) > 0 {
			return Partly(err)
		} else if err != nil {
			return err
		}
		places = append(places, at)
	}
	if err := op.Kernel.IndexDocuments(ctx, places); err != nil || r.Earlier == nil {
		return Partly(err)
	}
	return Partly(r.restoreOrder(ctx, op, children))
}

// restoreOrder puts the documents back in the owner's order, which the kernel forgets with them.
func (r *Restore) restoreOrder(ctx context.Context, op *Operation, children map[upstream.Location][]string) error {
	order, err := op.Kernel.CustomOrder(ctx, r.At.Notebook)
	if err != nil {
		return err
	}
	siblings, err := op.childrenInOrder(ctx, r.At.Parent(), order)
	if err != nil {
		return err
	}
	siblings = slices.DeleteFunc(siblings, func(id string) bool { return id == r.At.DocumentID() })
	place := 0
	for _, earlier := range slices.Backward(*r.Earlier) {
		if place = slices.Index(siblings, earlier) + 1; place > 0 {
			break
		}
	}
	children[r.At.Parent()] = slices.Insert(siblings, place, r.At.DocumentID())
	for parent, ids := range children {
		if len(ids) > 1 && err == nil {
			err = op.Kernel.SortDocuments(ctx, parent, ids)
		}
	}
	return err
}

func (r *Restore) Confirm(ctx context.Context, op *Operation) error {
	found, err := op.Kernel.Existing(ctx, slices.Collect(maps.Keys(r.titlePaths())))
	if err == nil && len(found) < len(r.Files) {
		return upstream.NothingHappened("the restored files", "does not know all their documents")
	}
	return err
}

func (r *Restore) Inverse() []Step { return []Step{&Delete{Subtree: r.Subtree}} }

func (r *Restore) Diff(ctx context.Context, viewer Viewer) (string, error) {
	return Section("restore documents", nil, r.listing(ctx, viewer)), nil
}
