package change

import (
	"context"
	"errors"
	"slices"
	"time"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// UndoTool is the name under which an undo is decided and recorded, whoever asks for it.
const UndoTool = "undo_operation"

// UndoResult is the result of an undo.
type UndoResult struct {
	UndoneID   string `json:"undone_operation_id"`
	DocumentID string `json:"document_id,omitzero"`
	BrokenLinks
	Receipt
}

// UndoNeeds declares what taking a write back needs. An id that the caller may not know needs nothing,
// so that its refusal, which comes from PlanUndo, is on record too.
func (w *Writer) UndoNeeds(caller guard.Caller, operationID string) guard.Request {
	var plan Plan
	if record, err := w.Find(caller, operationID); err == nil && record.Final == "" {
		plan, _ = record.plan()
	}
	return requestFor(plan.inverse().allNeeds())
}

// PlanUndo plans to take back a write.
func (op *Operation) PlanUndo(ctx context.Context, operationID string) (Plan, UndoResult, error) {
	record, err := op.claimUndo(operationID)
	if err != nil {
		return Plan{}, UndoResult{}, err
	}
	plan, err := record.plan()
	inverse := plan.inverse()
	inverse.Undoes = record.ID
	if record.DocumentID != "" {
		inverse.About = upstream.Location{Notebook: record.NotebookID, Path: "/" + record.DocumentID + ".sy"}
	}
	return inverse, UndoResult{UndoneID: record.ID, DocumentID: record.DocumentID}, err
}

// claimUndo makes this the only operation that works on a write's record, and refuses a write that cannot be undone.
func (op *Operation) claimUndo(operationID string) (Record, error) {
	// The first look keeps a caller from waiting on a record that is not its own, or on that of an undo, such as this one.
	record, err := op.Find(op.Grant.Caller, operationID)
	if err == nil && record.Final == "" {
		op.lockRecord(operationID)
		record, err = op.Find(op.Grant.Caller, operationID)
	}
	if refusal := record.UndoRefusal(); err == nil && refusal != nil {
		err = refusal
	}
	op.undoes, op.Resuming = &record, record.Status == Started
	return record, err
}

// UndoRefusal is Obstacle as a problem. It is nil if there is none.
func (r Record) UndoRefusal() *problem.Problem {
	if r.Obstacle() == "" {
		return nil
	}
	reason := "not_undoable"
	if r.Status == Undone {
		reason = "already_undone"
	}
	return problem.New(problem.Conflict, "this operation cannot be undone: %s", r.Obstacle()).WithReason(reason)
}

// Undo decides on an undo and makes it, as undo_operation would for caller.
func (w *Writer) Undo(ctx context.Context, caller guard.Caller, operationID string, dryRun bool) (UndoResult, error) {
	request := w.UndoNeeds(caller, operationID)
	request.Operation, request.Writes, request.DryRun = UndoTool, true, dryRun
	return guard.Do(ctx, w.config.Guard, caller, request, func(ctx context.Context, grant *guard.Grant) (UndoResult, error) {
		return Do(ctx, w, grant, Call{Tool: UndoTool, DryRun: dryRun}, func(ctx context.Context, op *Operation) (Plan, UndoResult, error) {
			return op.PlanUndo(ctx, operationID)
		})
	})
}

// UndoOutcome is what became, or in a preview would become, of one write.
type UndoOutcome struct {
	Record Record
	// Obstacle says why the write stays. It is nil if it is undone.
	Obstacle *problem.Problem
}

// UndoSince takes back, newest first, the writes of the agents of one name since a time, and goes on past those that it cannot.
// It leaves out undos and the writes that are undone already. A non-nil only limits it to the writes that a preview showed.
func (w *Writer) UndoSince(ctx context.Context, owner guard.Caller, agentName string, since time.Time, only []string, preview bool) ([]UndoOutcome, error) {
	records, err := w.store.list(Filter{AgentName: agentName, Since: since})
	if err != nil {
		return nil, storageProblem(err)
	}
	var outcomes []UndoOutcome
	// A preview leaves the later writes in place, so it cannot hold a change to their documents against an earlier one.
	undoneFirst := map[string]bool{}
	for _, record := range records {
		if record.Tool == UndoTool || record.Status != Done && record.Status != Started || only != nil && !slices.Contains(only, record.ID) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return outcomes, err
		}
		outcome := UndoOutcome{Record: record, Obstacle: record.UndoRefusal()}
		documents := documentsOf(record)
		if outcome.Obstacle == nil {
			_, err := w.Undo(ctx, owner, record.ID, preview)
			excused := preview && (errors.Is(err, ErrChanged) || errors.Is(err, ErrApplied)) &&
				slices.ContainsFunc(documents, func(id string) bool { return undoneFirst[id] })
			if err != nil && !excused {
				outcome.Obstacle = problem.From(err)
			}
		}
		for _, id := range documents {
			undoneFirst[id] = undoneFirst[id] || outcome.Obstacle == nil
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// documentsOf gives the documents that a write needed or removed.
func documentsOf(record Record) (ids []string) {
	for _, need := range record.Needs {
		if id := documentOf(need.At); id != "" {
			ids = append(ids, id)
		}
	}
	for id := range record.Deleted {
		ids = append(ids, id)
	}
	return ids
}
