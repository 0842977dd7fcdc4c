package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// apply is the only way to the kernel: lock, check, store the plan from which the inverse follows, send, read back.
// A dry run and a call that must wait for approval leave after the check.
func (op *Operation) apply(ctx context.Context, plan Plan) (result []byte, err error) {
	needs := plan.allNeeds()
	early := Plan{Steps: slices.DeleteFunc(slices.Clone(plan.Steps), plan.checkedLate), Needs: plan.Needs}
	if err := op.require(ctx, needs); err != nil {
		return nil, err
	}
	if err := op.lock(ctx, early.allNeeds()); err != nil {
		return nil, op.explain(err)
	}
	if op.approved && !op.Resuming {
		if err := op.Grant.Require(ctx, guard.Request{Targets: plan.Targets}); err != nil {
			return nil, err
		}
	}
	due, err := op.check(ctx, plan)
	if err != nil {
		return nil, op.explain(err)
	}
	if !op.Resuming {
		plan.Steps = due
	}
	if err := op.reportBrokenLinks(ctx, due); err != nil {
		return nil, err
	}
	if err := op.describe(plan, needs); err != nil {
		return nil, err
	}

	switch {
	case op.DryRun:
		if plan.Then != nil {
			plan.Then(ctx)
		}
		receipt := op.receipt()
		receipt.DryRun, receipt.NeedsApproval = true, op.Grant.Held()
		receipt.Diff, err = op.Viewer().diff(ctx, plan, maxPreviewBytes)
		op.Report(receipt)
		return op.record.Result, err
	case op.Grant.Held() && !op.approved:
		return nil, op.hold(ctx)
	}

	// What an earlier attempt may have left is not this one's to put back.
	unsettled := op.record.Status == Started || op.undoes != nil && op.Resuming
	op.record.Status, op.record.Reason = Started, ""
	if err := op.store.put(op.record); err != nil {
		return nil, err
	}
	op.deleted.note(op.record)
	if err := op.send(ctx, due, plan.checkedLate, unsettled); err != nil {
		return nil, op.fail(err)
	}
	if plan.Then != nil {
		plan.Then(ctx)
	}
	op.finish(plan)
	return op.record.Result, nil
}

// check gives the steps that have work to do.
func (op *Operation) check(ctx context.Context, plan Plan) (due Steps, err error) {
	for _, step := range plan.Steps {
		if plan.checkedLate(step) {
			due = append(due, step)
			continue
		}
		switch err := step.Check(ctx, op); {
		case err == nil:
			due = append(due, step)
		// What someone else has done meanwhile is neither the undo nor the write that the owner was shown.
		case !errors.Is(err, ErrApplied) || !op.Resuming && (op.undoes != nil || op.approved):
			return nil, err
		}
	}
	return due, nil
}

// describe completes the record.
func (op *Operation) describe(plan Plan, needs []Need) (err error) {
	record := &op.record
	if plan.About == (upstream.Location{}) && record.NotebookID == "" && len(needs) > 0 {
		plan.About = needs[0].At
	}
	if plan.About.Notebook != "" {
		record.NotebookID, record.DocumentID = plan.About.Notebook, documentOf(plan.About)
	}
	record.Time, record.Needs, record.Final, record.Deleted = time.Now(), needs, plan.Final, deletedBy(plan)
	record.UndoNeeds = plan.undoNeeds()
	if record.Plan, err = json.Marshal(plan, storing); err != nil {
		return err
	}
	return op.store.requireFit(int64(len(record.Plan)))
}

// sendFailure is the failure of a write, and what it has left.
type sendFailure struct {
	cause error
	// sent says that the kernel has, or may have, taken some of the write. putBack says that no trace of that shows now.
	sent, putBack bool
}

// send makes the steps. If one fails, it takes back those before it, and whatever that one has done.
func (op *Operation) send(ctx context.Context, steps Steps, checkedLate func(Step) bool, unsettled bool) *sendFailure {
	for i, step := range steps {
		var traces bool
		var err error
		if checkedLate(step) {
			if err = op.Lock(ctx, step.Needs()...); err == nil {
				err = step.Check(ctx, op)
			}
		}
		if err == nil {
			traces, err = op.sendStep(ctx, step)
		}
		if err == nil || errors.Is(err, ErrApplied) {
			continue
		}
		failure, sent := &sendFailure{cause: err}, steps[:i]
		if traces {
			sent = steps[:i+1]
		}
		failure.sent = len(sent) > 0 || unsettled
		// A call that timed out may still be carried out, so no look at the workspace would be the last word.
		if len(sent) > 0 && !unsettled && !upstream.Failed(err, upstream.TimedOut) && (op.record.Final == "" || op.undoes != nil) {
			failure.putBack = op.putBack(ctx, sent)
		}
		return failure
	}
	return nil
}

// sendStep also says whether a step that failed may have changed something.
func (op *Operation) sendStep(ctx context.Context, step Step) (traces bool, err error) {
	err = step.Send(ctx, op)
	if clear(op.trees); err == nil {
		return true, step.Confirm(ctx, op)
	}
	// Only the reply may have been lost.
	if upstream.Failed(err, upstream.Interrupted) && op.record.Final == "" && op.Kernel.Flush(ctx) == nil && step.Confirm(ctx, op) == nil {
		return true, nil
	}
	return leftTraces(err), err
}

func (op *Operation) putBack(ctx context.Context, sent Steps) bool {
	op.Resuming = true
	if op.Kernel.Flush(ctx) != nil {
		return false
	}
	for _, step := range (Plan{Steps: sent}).inverse().Steps {
		// The steps may have moved, made or removed documents.
		clear(op.places)
		clear(op.trees)
		op.decided = time.Time{}
		err := op.locate(ctx, step.Needs())
		if err == nil {
			err = step.Check(ctx, op)
		}
		if err == nil {
			_, err = op.sendStep(ctx, step)
		}
		if err != nil && !errors.Is(err, ErrApplied) {
			return false
		}
	}
	return true
}

// fail settles the record of a failed write. One that reached the kernel keeps its idempotency key even if nothing shows:
// a kernel that is shutting down may have stored what it can no longer find.
func (op *Operation) fail(failure *sendFailure) error {
	told := problem.From(op.explain(failure.cause))
	switch {
	case !failure.sent && !op.approved && !op.Resuming:
		op.noted(removeFile(op.store.path(op.record.AgentID, op.record.ID)))
		return op.explain(failure.cause)
	case !failure.sent || failure.putBack:
		told = adding(op.explain(certain(failure.cause)), "Everything is as it was")
		op.noted(op.store.amend(op.record, Record{Status: Failed, Reason: told.Detail}))
		return told
	case op.record.Final == "":
		told = adding(told, "The write may have been applied in whole or in part. A retry with the same idempotency key finishes it, "+
			"and undo_operation with this operation_id takes it back")
	case !leftTraces(failure.cause):
		told = adding(told, "SiYuan had accepted the write: read before you repeat it")
	}
	op.noted(op.store.amend(op.record, Record{Reason: told.Detail}))
	op.Grant.SetOperationID(op.record.ID)
	told.OperationID = op.record.ID
	return told
}

// finish notes the outcome. The caller hears the truth about the write even if that fails.
func (op *Operation) finish(plan Plan) {
	op.Grant.SetOperationID(op.record.ID)
	outcome := Record{Status: Done, DocumentID: op.record.DocumentID}
	confirmed, err := json.Marshal(plan, storing)
	if !bytes.Equal(confirmed, op.record.Plan) {
		op.record.UndoNeeds = plan.undoNeeds()
		outcome.Plan, outcome.UndoNeeds = confirmed, op.record.UndoNeeds
	}
	op.Report(op.receipt())
	outcome.Result = op.record.Result
	if !op.noted(cmp.Or(err, op.store.amend(op.record, outcome))) {
		op.Report(Receipt{UndoNote: "the write was made, but the undo store could not note its outcome"})
	}
	// Without this note, a second undo is still refused, as its target has changed.
	if op.undoes != nil {
		op.noted(op.store.amend(*op.undoes, Record{Status: Undone}))
	}
}

func (op *Operation) noted(err error) bool {
	if err != nil {
		op.config.Logger.Error("the outcome of a write could not be noted in the undo store", "operation_id", op.record.ID, "error", err)
	}
	return err == nil
}

func (op *Operation) receipt() Receipt {
	receipt := Receipt{OperationID: op.record.ID, UndoNote: op.record.Final}
	for _, need := range op.record.UndoNeeds {
		if need.At.Notebook != "" && need.Permissions != audit.None && !op.Grant.At(need.At).Has(need.Permissions) {
			receipt.UndoNote = fmt.Sprintf("undoing it needs %s in notebook %s, so only the owner can", need.Permissions, need.At.Notebook)
		}
	}
	receipt.Undoable = receipt.UndoNote == ""
	return receipt
}
