package change

import (
	"context"
	"slices"
	"time"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Snapshots lists one page, counted from 1.
func (w *Writer) Snapshots(ctx context.Context, page int) (upstream.SnapshotPage, error) {
	listed, err := w.Kernel.Snapshots(ctx, page)
	if upstream.Failed(err, upstream.Refused) {
		err = adding(err, "Snapshots need a data repo key, which the owner sets in SiYuan under Settings - Account & Sync - Data repo key")
	}
	return listed, err
}

func hasSnapshot(page upstream.SnapshotPage, id string) bool {
	return slices.ContainsFunc(page.Snapshots, func(snapshot upstream.Snapshot) bool { return snapshot.ID == id })
}

// snapshotsLock lets a new snapshot be told from the others.
const snapshotsLock = "snapshots"

// Snapshot is the step that saves the whole workspace.
type Snapshot struct {
	Memo string `json:"memo"`
	irreversible

	before upstream.SnapshotPage
}

// TakenSnapshot names the snapshot that holds the workspace as it is.
type TakenSnapshot struct {
	SnapshotID string `json:"snapshot_id,omitzero"`
	Created    bool   `json:"created" doc:"False when nothing has changed since that snapshot."`
}

// PlanSnapshot plans a snapshot. A result that embeds TakenSnapshot is told of it.
func PlanSnapshot(memo string) Plan {
	return Plan{Steps: Steps{&Snapshot{Memo: memo}}, Final: "a snapshot changes no note"}
}

func (s *Snapshot) Needs() []Need { return []Need{{Lock: snapshotsLock}} }

func (s *Snapshot) Check(ctx context.Context, op *Operation) (err error) {
	s.before, err = op.Snapshots(ctx, 1)
	return err
}

func (s *Snapshot) Send(ctx context.Context, op *Operation) error {
	// SiYuan tells a changed file by the second in which it was saved. Were a file saved both before and after
	// a snapshot within one second, no later snapshot or rollback would see the change.
	const clockLag = 20 * time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + clockLag)))
	return op.Kernel.CreateSnapshot(ctx, s.Memo)
}

func (s *Snapshot) Confirm(ctx context.Context, op *Operation) error {
	after, err := op.Kernel.Snapshots(ctx, 1)
	if err != nil {
		return err
	}
	if len(after.Snapshots) == 0 {
		return upstream.NothingHappened("the snapshot", "lists none")
	}
	op.Report(TakenSnapshot{after.Snapshots[0].ID, !hasSnapshot(s.before, after.Snapshots[0].ID)})
	return nil
}

func (s *Snapshot) Diff(context.Context, Viewer) (string, error) {
	return Section("take a snapshot", nil, []string{s.Memo}), nil
}

// Rollback is the step that begins to put the whole workspace back. The kernel does not say when that is done.
type Rollback struct {
	SnapshotID string `json:"snapshot_id"`
	irreversible
}

// PlanRollback plans a rollback.
func PlanRollback(snapshotID string) Plan {
	return Plan{Steps: Steps{&Rollback{SnapshotID: snapshotID}},
		Final: "a rollback is taken back by another, to the snapshot \"Backup before checkout\" that SiYuan takes first"}
}

func (r *Rollback) Needs() []Need {
	return []Need{{Permissions: audit.Destructive, Lock: snapshotsLock}}
}

func (r *Rollback) Check(ctx context.Context, op *Operation) error {
	for number := 1; ; number++ {
		page, err := op.Snapshots(ctx, number)
		if err != nil || hasSnapshot(page, r.SnapshotID) {
			return err
		}
		if number >= page.PageCount {
			return problem.Invalid("there is no snapshot %s; list_snapshots gives their ids", r.SnapshotID)
		}
	}
}

func (r *Rollback) Send(ctx context.Context, op *Operation) error {
	return op.Kernel.StartRollback(ctx, r.SnapshotID)
}

func (r *Rollback) Diff(context.Context, Viewer) (string, error) {
	return Section("roll back every notebook", nil, []string{"to the snapshot " + r.SnapshotID}), nil
}
