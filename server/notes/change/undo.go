package change

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/88250/lute/ast"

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
	record, _ := w.Find(caller, operationID)
	return requestFor(record.UndoNeeds)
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
	return w.undo(ctx, caller, operationID, dryRun, nil)
}

func (w *Writer) undo(ctx context.Context, caller guard.Caller, operationID string, dryRun bool, assumed *preview) (UndoResult, error) {
	request := w.UndoNeeds(caller, operationID)
	request.Operation, request.Writes, request.DryRun = UndoTool, true, dryRun
	return guard.Do(ctx, w.config.Guard, caller, request, func(ctx context.Context, grant *guard.Grant) (UndoResult, error) {
		return Do(ctx, w, grant, Call{Tool: UndoTool, DryRun: dryRun}, func(ctx context.Context, op *Operation) (Plan, UndoResult, error) {
			plan, result, err := op.PlanUndo(ctx, operationID)
			if assumed != nil {
				assumed.plan, op.assumed = plan, assumed.trees
			}
			return plan, result, err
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
func (w *Writer) UndoSince(ctx context.Context, owner guard.Caller, agentName string, since time.Time, only []string, dryRun bool) ([]UndoOutcome, error) {
	records, err := w.store.list(Filter{AgentName: agentName, Since: since})
	if err != nil {
		return nil, storageProblem(err)
	}
	var outcomes []UndoOutcome
	var assumed *preview
	if dryRun {
		assumed = &preview{trees: map[string]*ast.Node{}, unknown: map[string]bool{}}
	}
	for _, record := range records {
		if record.Tool == UndoTool || record.Status != Done && record.Status != Started || only != nil && !slices.Contains(only, record.ID) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return outcomes, err
		}
		outcome := UndoOutcome{Record: record, Obstacle: record.UndoRefusal()}
		if outcome.Obstacle == nil {
			_, err := w.undo(ctx, owner, record.ID, dryRun, assumed)
			if dryRun {
				err = assumed.judge(record, err)
			}
			if err != nil {
				outcome.Obstacle = problem.From(err)
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// preview carries from one dry run to the next what the undos so far would have made of the documents.
type preview struct {
	// trees has the documents after block edits. unknown has those after any other step, which cannot be played through.
	trees   map[string]*ast.Node
	unknown map[string]bool
	// plan is the undo that was tried last.
	plan Plan
}

// judge takes in the dry run of an undo, and gives its error unless that may be due to a later write which would be gone by then.
func (p *preview) judge(record Record, err error) error {
	ids := slices.AppendSeq([]string{record.DocumentID}, maps.Keys(record.Deleted))
	for _, need := range record.Needs {
		ids = append(ids, documentOf(need.At))
	}
	onlyEdits := !slices.ContainsFunc(p.plan.Steps, func(step Step) bool { _, isEdit := step.(*Edit); return !isEdit })
	unsure := slices.ContainsFunc(ids, func(id string) bool { return id != "" && (p.unknown[id] || !onlyEdits && p.trees[id] != nil) })
	if err != nil && !(unsure && (errors.Is(err, ErrChanged) || errors.Is(err, ErrApplied))) {
		return err
	}
	if err != nil || !onlyEdits {
		for _, id := range ids {
			p.unknown[id] = true
		}
		return nil
	}
	for _, step := range p.plan.Steps {
		for _, root := range step.(*Edit).after {
			p.trees[root.ID] = root
		}
	}
	return nil
}
