package write

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// UploadAsset stores a file for a granted document, and gives the path by which notes link to it.
func (op *Operation) UploadAsset(ctx context.Context, documentID, filename string, content []byte) (stored string, err error) {
	// With a fresh id in its name, the file can neither replace an asset nor show that another notebook has the same one.
	extension := path.Ext(filename)
	name := strings.TrimSuffix(filename, extension) + "-" + kramdown.NewID(time.Now()) + extension
	diff := kramdown.Diff("", fmt.Sprintf("%s (%d bytes)", filename, len(content)))
	op.show(diff)
	err = op.perform(undo.Record{NotebookID: op.Grant.Location(documentID).Notebook, DocumentID: documentID, Diff: diff,
		Final: "any note may link to an asset once it is stored; the owner can clear unused assets in SiYuan",
	}, func() (err error) {
		stored, err = op.kernel.UploadAsset(ctx, documentID, name, content)
		return err
	})
	return stored, err
}

// Snapshots lists one page, counted from 1.
func (w *Writer) Snapshots(ctx context.Context, page int) (upstream.SnapshotPage, error) {
	listed, err := w.kernel.Snapshots(ctx, page)
	if upstream.Failed(err, upstream.Refused) {
		err = adding(err, "Snapshots need a data repo key, which the owner sets in SiYuan under Settings - Account & Sync - Data repo key")
	}
	return listed, err
}

const (
	// snapshotsKey is the turn under which a new snapshot can be told from the others.
	snapshotsKey = "snapshots"
	// fileClockLag is how far the clock that dates files may trail ours.
	fileClockLag = 20 * time.Millisecond
)

// CreateSnapshot gives the snapshot that holds the workspace as it is, and whether that one is new.
func (op *Operation) CreateSnapshot(ctx context.Context, memo string) (snapshotID string, created bool, err error) {
	defer op.notes.Turns.Take(snapshotsKey)()
	before, err := op.Snapshots(ctx, 1)
	if err != nil {
		return "", false, err
	}
	err = op.perform(undo.Record{Final: "a snapshot changes no note"}, func() error {
		// SiYuan tells a changed file by the second in which it was saved. Were a file saved both before and after
		// a snapshot within one second, no later snapshot or rollback would see the change.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + fileClockLag)))
		if err := op.kernel.CreateSnapshot(ctx, memo); err != nil {
			return err
		}
		after, err := op.kernel.Snapshots(ctx, 1)
		if err != nil {
			return unconfirmed(err)
		}
		if len(after.Snapshots) == 0 {
			return upstream.NothingHappened("the snapshot", "lists none")
		}
		snapshotID = after.Snapshots[0].ID
		created = !hasSnapshot(before, snapshotID)
		return nil
	})
	return snapshotID, created, err
}

func hasSnapshot(page upstream.SnapshotPage, id string) bool {
	return slices.ContainsFunc(page.Snapshots, func(snapshot upstream.Snapshot) bool { return snapshot.ID == id })
}

// StartRollback begins to put the whole workspace back. The kernel does not say when that is done.
func (op *Operation) StartRollback(ctx context.Context, snapshotID string) error {
	defer op.notes.Turns.Take(snapshotsKey)()
	for number := 1; ; number++ {
		page, err := op.Snapshots(ctx, number)
		if err != nil {
			return err
		}
		if hasSnapshot(page, snapshotID) {
			break
		}
		if number >= page.PageCount {
			return problem.Invalid("there is no snapshot %s; list_snapshots gives their ids", snapshotID)
		}
	}
	return op.perform(undo.Record{Final: "a rollback is taken back by another, to the snapshot \"Backup before checkout\" that SiYuan takes first"},
		func() error { return op.kernel.StartRollback(ctx, snapshotID) })
}
