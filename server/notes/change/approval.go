package change

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"gatewayd/audit/trail"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// hold stores the checked plan for the owner, and gives the answer for the agent.
func (op *Operation) hold(ctx context.Context) error {
	if op.record.Status != "" {
		return problem.New(problem.Conflict, "the first call with this idempotency key did not finish, and such writes now need approval; read, then use a new key")
	}
	op.record.Status, op.record.Asked = PendingApproval, op.record.Time
	if err := op.held.add(op.record); err != nil {
		return err
	}
	op.Grant.SetOperationID(op.record.ID)
	op.notices.Do(func() { op.notify(ctx) })
	return problem.Pending(op.record.ID)
}

// noticeInterval keeps a busy agent from covering the owner's window.
const noticeInterval = 5 * time.Second

// notify tells the owner in SiYuan's window. The text is fixed, since the window may show it as HTML.
// The console lists the write whether or not this arrives.
func (w *Writer) notify(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = upstream.Read[upstream.Ignored](ctx, w.Kernel, "/api/notification/pushMsg", struct {
		Text         string `json:"msg"`
		Milliseconds int    `json:"timeout"`
	}{"gatewayd: a write is waiting for your approval. See Approvals in the console, or run: gatewayd approvals", 15_000})
}

// Held lists the writes that wait for approval, oldest first. It checks no permission.
func (w *Writer) Held() []Record {
	w.dropLapsed()
	return w.held.list()
}

// lapse says why a held write can no longer be approved. It is nil while it can.
func (w *Writer) lapse(record Record) *problem.Problem {
	if _, valid := w.config.Guard.CallerFor(record.AgentID, guard.Admin, ""); !valid {
		return problem.New(problem.Conflict, "the write was dropped, as its agent's token was revoked or has expired").WithReason("token_revoked")
	}
	if time.Since(record.Asked) > HoldTime {
		return problem.New(problem.Conflict, "the write has expired, as the owner did not decide on it within a day").WithReason("expired")
	}
	return nil
}

func (w *Writer) dropLapsed() {
	for _, record := range w.held.list() {
		if w.lapse(record) != nil {
			unlock := w.recordLocks.takeOne(record.ID)
			_, _ = w.waiting(record.ID) // It settles the write, and says that it has.
			unlock()
		}
	}
}

// waiting gives a write that can be decided on, and settles one that has lapsed. The caller holds the record's lock.
func (w *Writer) waiting(operationID string) (Record, error) {
	record, err := w.find("", operationID)
	switch {
	case errors.Is(err, errNotFound):
		return record, problem.New(problem.NotFound, "no write with this id waits for approval")
	case err != nil:
		return record, storageProblem(err)
	case record.Status != PendingApproval:
		// A crash may have left the held file beside the record of the outcome.
		return record, cmp.Or(storageProblem(w.held.remove(operationID)),
			error(problem.New(problem.Conflict, "this write does not wait for approval: its status is %s", record.Status).WithReason("already_decided")))
	}
	if lapse := w.lapse(record); lapse != nil {
		agent := guard.Caller{Surface: guard.Admin, RequestID: record.ID}
		agent.Agent.Name = record.AgentName
		_ = w.noteDecision(agent, "expire", trail.OutcomeExpired, record) // The guard counts a failure, and the write lapses all the same.
		w.settle(record, Expired, lapse.Detail)
		return record, lapse
	}
	return record, nil
}

// settle ends the wait of a write that is not applied. That takes effect even if the disk is full.
func (w *Writer) settle(record Record, status Status, reason string) {
	record.Status, record.Reason, record.Time, record.Deleted = status, reason, time.Now(), nil
	record, err := record.withPlan()
	if err := errors.Join(err, w.store.put(record), w.held.remove(record.ID)); err != nil {
		w.config.Logger.Error("the end of a held write could not be stored", "operation_id", record.ID, "error", err)
	}
}

// Reject drops a held write. The agent is told the reason.
func (w *Writer) Reject(owner guard.Caller, operationID, reason string) error {
	defer w.recordLocks.takeOne(operationID)()
	record, err := w.waiting(operationID)
	if err != nil {
		return err
	}
	_ = w.noteDecision(owner, "reject", trail.OutcomeRejected, record) // The guard counts a failure, and a no must not depend on the disk.
	w.settle(record, Rejected, cmp.Or(reason, "the owner rejected it"))
	return nil
}

// approving starts the name of the lock that is held while a write is being approved.
const approving = "approving:"

// Approve decides again on a held write, as its agent and under today's rules, and applies exactly its plan.
// A write whose target or rules have changed fails for good. One that cannot reach SiYuan, its notebook or the disk goes on waiting.
func (w *Writer) Approve(ctx context.Context, owner guard.Caller, operationID string) (Record, error) {
	defer w.recordLocks.takeOne(operationID)()
	record, err := w.waiting(operationID)
	if err != nil {
		return record, err
	}
	plan, err := record.plan()
	if err == nil {
		err = w.noteDecision(owner, "approve", trail.OutcomeOK, record)
	}
	if err != nil {
		return record, err
	}

	// Until it has an outcome, the agent sees the write as still waiting.
	applied := sync.OnceFunc(w.recordLocks.takeOne(approving + operationID))
	defer applied()
	agent, valid := w.config.Guard.CallerFor(record.AgentID, guard.Admin, owner.RequestID)
	if !valid {
		return w.waiting(operationID)
	}
	request := requestFor(record.Needs)
	request.Operation, request.Writes, request.Approved = record.Tool, true, true
	_, err = guard.Do(context.WithoutCancel(ctx), w.config.Guard, agent, request, func(ctx context.Context, grant *guard.Grant) ([]byte, error) {
		op := w.newOperation(grant, false)
		defer op.release()
		op.record, op.approved = record, true
		grant.SetOperationID(record.ID)
		if plan.Undoes != "" {
			if _, err := op.claimUndo(plan.Undoes); err != nil {
				return nil, err
			}
		}
		if err := op.requireTopsOpen(ctx, plan.Steps); err != nil {
			return nil, err
		}
		return op.apply(ctx, plan)
	})

	applied()
	if stored, findErr := w.store.find(record.AgentID, record.ID); findErr == nil {
		_ = w.held.remove(record.ID) // Should the file stay, the record of the outcome counts for more.
		return stored, err
	}
	failure := problem.From(err)
	if failure.Code == problem.PermissionDenied {
		failure.Reason = "rules_changed"
	}
	if failure.Status < http.StatusInternalServerError && failure.Reason != notebookClosed {
		record.Status, record.Reason = Failed, failure.Detail
		w.settle(record, record.Status, record.Reason)
	}
	return record, failure
}

// requireTopsOpen covers the steps that write at the top of a notebook, where no missing document shows that it has been closed.
func (op *Operation) requireTopsOpen(ctx context.Context, steps Steps) error {
	for _, need := range Of(steps...).allNeeds() {
		if need.At.Path != "/" {
			continue
		}
		if err := op.requireOpen(ctx, need.At.Notebook); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) noteDecision(by guard.Caller, operation string, outcome trail.Outcome, record Record) error {
	return w.config.Guard.Note(by, operation, record.ID, outcome, cmp.Or(record.DocumentID, record.NotebookID))
}

// Await returns when the owner has decided on one of the caller's held writes, or after wait. With no id, any of them counts.
// It returns at once if there is none.
func (w *Writer) Await(ctx context.Context, caller guard.Caller, operationID string, wait time.Duration) error {
	own := func() (ids []string) {
		for _, record := range w.Held() {
			if record.AgentID == caller.Agent.ID && cmp.Or(operationID, record.ID) == record.ID {
				ids = append(ids, record.ID)
			}
		}
		return ids
	}
	timeout, settled := time.After(wait), w.held.nextSettled()
	for awaited := own(); len(awaited) > 0; {
		select {
		case <-settled:
			settled = w.held.nextSettled()
		case <-timeout:
			return nil
		case <-w.draining:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		if still := own(); slices.ContainsFunc(awaited, func(id string) bool { return !slices.Contains(still, id) }) {
			break
		}
	}
	return nil
}

// Drain ends every Await, so that the daemon can stop.
func (w *Writer) Drain() { w.drain() }
