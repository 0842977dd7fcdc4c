package change

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"

	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

const tidyInterval = time.Minute

// Config sets up a Writer.
type Config struct {
	Notes    *notes.Notes
	Guard    *guard.Guard
	StateDir string
	// Limits is asked at each use.
	Limits func() Limits
	Logger *slog.Logger
}

// Writer applies plans, and keeps their records. It is safe for concurrent use.
type Writer struct {
	Notes  *notes.Notes
	Kernel *upstream.Client

	config Config
	store  store
	held   heldPlans
	// locks orders the writes to each document, and recordLocks the work on each record.
	locks, recordLocks namedLocks
	deleted            deletions
	batches            batcher
	notices            rate.Sometimes

	drain    context.CancelFunc
	draining <-chan struct{}
	tidier   sync.WaitGroup
}

// Open makes a Writer. A state folder that cannot be used shows only when a write needs it.
func Open(config Config) *Writer {
	w := &Writer{Notes: config.Notes, Kernel: config.Notes.Kernel, config: config}
	w.notices.Interval = noticeInterval
	w.store.dir, w.store.limits = filepath.Join(config.StateDir, "undo"), config.Limits
	if err := w.store.adoptAll(); err != nil {
		config.Logger.Error("some undo records of an earlier release cannot be used", "error", err)
	}
	if err := w.held.load(filepath.Join(config.StateDir, "held")); err != nil {
		config.Logger.Error("some writes that wait for approval cannot be read", "error", err)
	}
	ctx, drain := context.WithCancel(context.Background())
	w.drain, w.draining = drain, ctx.Done()
	w.tidier.Go(func() {
		for round := 0; ctx.Err() == nil; round++ {
			if w.dropLapsed(); round%10 == 0 {
				if err := w.store.tidy(); err != nil {
					config.Logger.Warn("the undo store cannot be tidied", "error", err)
				}
			}
			select {
			case <-ctx.Done():
			case <-time.After(tidyInterval):
			}
		}
	})
	return w
}

// Close ends the tidying.
func (w *Writer) Close() {
	w.drain()
	w.tidier.Wait()
}

// Receipt is embedded in the result of every write. Do fills it in.
type Receipt struct {
	OperationID   string `json:"operation_id,omitzero" doc:"For undo_operation. A dry run has none."`
	Undoable      bool   `json:"undoable"`
	UndoNote      string `json:"undo_note,omitzero" doc:"Why you cannot undo it."`
	DryRun        bool   `json:"dry_run,omitzero"`
	NeedsApproval bool   `json:"needs_approval,omitzero" doc:"The write would wait for the owner."`
	Diff          string `json:"diff,omitzero" doc:"What a dry run would change, as far as you may read it."`
}

// Call is one call of a writing tool or endpoint.
type Call struct {
	// Tool is the tool's name, or the endpoint's path.
	Tool string
	// Arguments are hashed to tell a retry from another call. A field that is added later must be omitzero,
	// or the keys that are stored already would no longer match.
	Arguments      any
	DryRun         bool
	IdempotencyKey string
}

func (c Call) digest() string {
	if c.IdempotencyKey == "" {
		return ""
	}
	return digest(c.Tool + string(problem.JSON(c.Arguments)))
}

// Planner makes the plan of an admitted call, and the result that the call has if the plan is applied.
// It only reads. What is known only afterwards is added with Operation.Report.
type Planner[Result any] func(context.Context, *Operation) (Plan, Result, error)

// Do plans an admitted call and applies the plan, once for each idempotency key. Result must embed Receipt.
// A call that is held for approval ends with an error of the code problem.PendingApproval.
func Do[Result any](ctx context.Context, w *Writer, grant *guard.Grant, call Call, planner Planner[Result]) (result Result, err error) {
	text, err := w.do(ctx, grant, call, func(ctx context.Context, op *Operation) (Plan, any, error) { return planner(ctx, op) })
	if err == nil {
		err = json.Unmarshal(text, &result, storing)
	}
	return result, err
}

func (w *Writer) do(ctx context.Context, grant *guard.Grant, call Call, planner Planner[any]) (result []byte, err error) {
	op := w.newOperation(grant, call.DryRun)
	defer op.release()
	if !call.DryRun {
		agent := grant.Caller.Agent
		op.record = Record{ID: newID(agent.ID, call.IdempotencyKey), Tool: call.Tool, AgentID: agent.ID, AgentName: agent.Name, Arguments: call.digest()}
		op.lockRecord(op.record.ID)
		// A caller that hangs up must not leave a write half made or unrecorded.
		ctx = context.WithoutCancel(ctx)
	}
	if !call.DryRun && call.IdempotencyKey != "" {
		if first, err := w.find(op.record.AgentID, op.record.ID); err == nil {
			return op.repeat(ctx, first)
		} else if !errors.Is(err, errNotFound) {
			return nil, storageProblem(err)
		}
	}
	plan, planned, err := planner(ctx, op)
	if err != nil {
		return nil, op.explain(err)
	}
	plan.Needs, plan.Targets = append(plan.Needs, op.callNeeds()...), slices.Concat(grant.Request().Targets, op.required.Targets)
	op.record.Result = problem.JSON(planned)
	return op.apply(ctx, plan)
}

// repeat answers a call whose idempotency key has a record. A write that was interrupted is finished from its stored plan,
// whose ids are fixed, so that what it has already made is not made twice.
func (op *Operation) repeat(ctx context.Context, first Record) (result []byte, err error) {
	if first.Arguments != op.record.Arguments {
		return nil, problem.New(problem.Conflict, "this idempotency key was used for another call, or with other arguments; use a new key for a new write")
	}
	op.Grant.SetOperationID(first.ID)
	var refusal *problem.Problem
	switch {
	case first.Status == Done || first.Status == Undone:
		op.Grant.MarkReplayed()
		return first.Result, nil
	case first.Status == PendingApproval:
		return nil, problem.Pending(first.ID)
	case first.Status != Started && !first.Asked.IsZero():
		refusal = problem.New(problem.Conflict, "the first call with this idempotency key was held and not applied: %s. To ask again, use a new key", first.Reason)
	case first.Status == Started && first.Final != "" || first.Result == nil:
		refusal = problem.New(problem.Conflict,
			"the first call with this idempotency key was interrupted, and may have been applied in whole or in part; read before you repeat it with a new key")
	default:
		plan, err := first.plan()
		if err != nil {
			return nil, err
		}
		op.record, op.Resuming, op.approved = first, true, !first.Asked.IsZero()
		return op.apply(ctx, plan)
	}
	refusal.OperationID = first.ID
	return nil, refusal
}

// Declare gives what a call that goes to Do needs. That is request, unless the call repeats an earlier one: its target may be gone
// by now, so it is judged at the places that the first call needed.
func (w *Writer) Declare(caller guard.Caller, call Call, request guard.Request) guard.Request {
	if request.Holdable = true; call.IdempotencyKey == "" || call.DryRun {
		return request
	}
	first, err := w.find(caller.Agent.ID, newID(caller.Agent.ID, call.IdempotencyKey))
	if err != nil || first.Arguments != call.digest() || request.Any != 0 {
		return request
	}
	repeated := requestFor(first.Needs)
	repeated.Operation, repeated.Writes, repeated.Holdable = request.Operation, request.Writes, true
	repeated.Every |= request.Every
	return repeated
}

// find gives a held or a stored record of one agent or, for no agent id, of any.
func (w *Writer) find(agentID, id string) (Record, error) {
	record, err := w.held.find(agentID, id)
	// The outcome of a held write counts once it has one. That covers a crash before the held file was removed.
	stored, storeErr := w.store.find(agentID, id)
	if errors.Is(err, errNotFound) || storeErr == nil && !(stored.Status == Started && w.recordLocks.users(approving+id) > 0) {
		return stored, storeErr
	}
	return record, err
}
