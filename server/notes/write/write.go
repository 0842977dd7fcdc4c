// Package write is the one path by which tools change the workspace. A write takes its turn, plans, stops there
// if it is a dry run, puts its undo record on disk, calls the kernel, and confirms by looking again.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// Writer makes the writes of all tools. It is safe for concurrent use.
type Writer struct {
	notes  *notes.Notes
	kernel *upstream.Client
	store  *undo.Store
	logger *slog.Logger

	// records orders the work on each undo record, by operation id.
	records notes.Turns
	// lanes gathers the appends that wait for one document, and shipments those that wait for the kernel.
	lanes     batcher[*addition]
	shipments batcher[[]*addition]
	// dailyNotes has the id of each notebook's last daily note. It only says whose turn to take.
	dailyNotes sync.Map
}

// New makes a Writer.
func New(notes *notes.Notes, store *undo.Store, logger *slog.Logger) *Writer {
	return &Writer{notes: notes, kernel: notes.Kernel, store: store, logger: logger}
}

// Receipt is embedded in the result of every writing tool.
type Receipt struct {
	OperationID string `json:"operation_id,omitzero" doc:"For undo_operation. A dry run has none."`
	Undoable    bool   `json:"undoable"`
	UndoNote    string `json:"undo_note,omitzero" doc:"Why you cannot undo it."`
	DryRun      bool   `json:"dry_run,omitzero"`
	Diff        string `json:"diff,omitzero" doc:"What a dry run would change, as far as you may read it."`
}

func (r *Receipt) receipt() *Receipt { return r }

// Receipted is a pointer to a result that embeds Receipt.
type Receipted[Result any] interface {
	*Result
	receipt() *Receipt
}

// Call is one call of a writing tool.
type Call struct {
	Tool           string
	Arguments      any
	DryRun         bool
	IdempotencyKey string
}

// digest tells a retry from another call with the same key.
func (c Call) digest() string {
	if c.IdempotencyKey == "" {
		return ""
	}
	return undo.Digest(c.Tool + string(problem.JSON(c.Arguments)))
}

// Operation is an admitted call on its way. Its methods are the changes that it can make, and it makes one.
type Operation struct {
	*Writer
	Grant   *guard.Grant
	dryRun  bool
	decided decision
	// record is on disk once begun is set, and outcome is what it lacks.
	record, outcome undo.Record
	begun           bool
	// preview is a dry run's diff.
	preview string
}

// Do runs change once for each idempotency key, and completes its result's Receipt.
func Do[Result any, R Receipted[Result]](ctx context.Context, w *Writer, grant *guard.Grant, call Call, change func(context.Context, *Operation) (Result, error)) (Result, error) {
	var none Result
	agent := grant.Caller.Agent
	op := &Operation{Writer: w, Grant: grant, dryRun: call.DryRun, decided: decision(time.Now())}
	if call.DryRun {
		result, err := change(ctx, op)
		*R(&result).receipt() = op.receipt()
		return result, err
	}

	op.record = undo.Record{ID: undo.NewID(agent.ID, call.IdempotencyKey), Tool: call.Tool, AgentID: agent.ID, AgentName: agent.Name, Arguments: call.digest()}
	defer w.records.Take(op.record.ID)()
	if call.IdempotencyKey != "" {
		if first, err := w.store.Find(op.record.ID); err == nil {
			return replay[Result](op, first)
		} else if !errors.Is(err, undo.ErrNotFound) {
			return none, storageProblem(err)
		}
	}

	// A caller that hangs up must not leave a write half made or unrecorded.
	result, err := change(context.WithoutCancel(ctx), op)
	if err != nil {
		return none, op.fail(err)
	}
	grant.SetOperationID(op.record.ID)
	receipt := R(&result).receipt()
	*receipt = op.receipt()
	op.outcome.State, op.outcome.Result = undo.Done, problem.JSON(result)
	if err := w.store.Amend(op.record.ID, op.outcome); err != nil {
		w.logger.Error("a finished write could not be noted in the undo store", "operation_id", op.record.ID, "error", err)
		receipt.Undoable, receipt.UndoNote = false, "the write was made, but the undo store could not note its outcome"
	}
	return result, nil
}

func replay[Result any](op *Operation, first undo.Record) (result Result, err error) {
	if first.Arguments != op.record.Arguments {
		return result, problem.New(problem.Conflict, "this idempotency key was used for another call, or with other arguments; use a new key for a new write")
	}
	op.Grant.SetOperationID(first.ID)
	if first.Result == nil {
		failure := problem.New(problem.Conflict,
			"the first call with this idempotency key was interrupted, and may have been applied in whole or in part; read before you repeat it with a new key")
		failure.OperationID = first.ID
		return result, failure
	}
	op.Grant.MarkReplayed()
	return result, json.Unmarshal(first.Result, &result)
}

// Earlier finds the write that call repeats, finished or not.
func (w *Writer) Earlier(caller guard.Caller, call Call) (undo.Record, bool) {
	if call.IdempotencyKey == "" || call.DryRun {
		return undo.Record{}, false
	}
	first, err := w.store.Find(undo.NewID(caller.Agent.ID, call.IdempotencyKey))
	return first, err == nil && first.Arguments == call.digest()
}

// perform is the only way to the kernel. It runs change once intent is on disk, and never in a dry run.
func (op *Operation) perform(intent undo.Record, change func() error) error {
	call := op.record
	intent.ID, intent.Tool, intent.AgentID, intent.AgentName, intent.Arguments = call.ID, call.Tool, call.AgentID, call.AgentName, call.Arguments
	intent.Time = time.Now()
	op.record = intent
	if op.dryRun {
		return nil
	}
	if err := op.store.Begin(intent); err != nil {
		return storageProblem(err)
	}
	op.begun = true
	return change()
}

// show makes diff the dry run's preview, if it is of notebooks that the caller can read.
func (op *Operation) show(diff string, notebookIDs ...string) {
	for _, id := range notebookIDs {
		if !op.Grant.CanRead(id) {
			return
		}
	}
	op.preview = diff
}

func (op *Operation) receipt() Receipt {
	receipt := Receipt{OperationID: op.record.ID, UndoNote: cmp.Or(op.outcome.Final, op.record.Final)}
	if op.dryRun {
		receipt.DryRun, receipt.Diff = true, op.preview
	}
	if receipt.UndoNote != "" {
		return receipt
	}
	for _, target := range UndoNeeds(op.record).Targets {
		if !op.Grant.On(target.ID).Has(target.Needs) {
			receipt.UndoNote = fmt.Sprintf("undoing it needs %s on notebook %s, so only the owner can", target.Needs, target.ID)
		}
	}
	receipt.Undoable = receipt.UndoNote == ""
	return receipt
}
