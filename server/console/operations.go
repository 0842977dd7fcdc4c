package console

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"

	"gatewayd/audit/trail"
	"gatewayd/server/console/history"
	"gatewayd/server/console/places"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
)

// Operation is a write as the owner sees it.
type Operation struct {
	ID     string        `json:"id"`
	Tool   string        `json:"tool"`
	Agent  string        `json:"agent"`
	Time   time.Time     `json:"time"`
	Status change.Status `json:"status"`
	// Asked is when a write was held for approval, and Expires when it lapses if it still waits.
	Asked      time.Time `json:"asked,omitzero"`
	Expires    time.Time `json:"expires,omitzero"`
	DocumentID string    `json:"document_id,omitzero"`
	// DocumentPath is that document's path of titles today.
	DocumentPath string         `json:"document_path,omitzero"`
	NotebookID   string         `json:"notebook_id,omitzero"`
	Places       []places.Place `json:"places"`
	// Diff is left out of lists.
	Diff string `json:"diff"`
	// Final says why the write could not be undone once it is applied.
	Final    string `json:"final,omitzero"`
	Undoable bool   `json:"undoable"`
	Undone   bool   `json:"undone"`
	// Obstacle says why the write cannot be undone, and Reason is its sentence.
	Obstacle *problem.Problem `json:"obstacle,omitzero"`
	Reason   string           `json:"reason,omitzero"`
}

// OperationList is several writes.
type OperationList struct {
	Operations []Operation `json:"operations"`
}

func operationOf(write change.Record, obstacle *problem.Problem) Operation {
	operation := Operation{
		ID: write.ID, Tool: write.Tool, Agent: write.AgentName, Time: write.Time, Status: write.Status, Asked: write.Asked,
		DocumentID: write.DocumentID, NotebookID: write.NotebookID, Final: write.Final,
		Undoable: obstacle == nil, Undone: write.Status == change.Undone, Obstacle: obstacle,
	}
	if obstacle != nil {
		operation.Reason = obstacle.Detail
	}
	if write.Status == change.PendingApproval {
		operation.Expires = write.Asked.Add(change.HoldTime)
	}
	return operation
}

func (c *console) findWrite(operationID string) (change.Record, error) {
	write, err := c.Changes.Find(guard.Caller{Owner: true}, operationID)
	if err != nil && problem.From(err).Code == problem.NotOffered {
		err = problem.New(problem.NotFound, "the undo store holds no operation with this id; it keeps each for a limited time").WithReason(notKept)
	}
	return write, err
}

const notKept = "not_kept"

func (c *console) showOperation(r *http.Request) (Operation, error) {
	write, err := c.findWrite(chi.URLParam(r, "id"))
	if err != nil {
		return Operation{}, err
	}
	shown := operationOf(write, write.UndoRefusal())
	shown.Places = c.history.PlacesOf(r.Context(), []change.Record{write})[0]
	// A diff is of use without titles, so it does not wait long for them.
	ctx, cancel := context.WithTimeout(r.Context(), titlePatience)
	defer cancel()
	if write.DocumentID != "" {
		shown.DocumentPath, _ = c.Kernel.TitlePath(ctx, write.DocumentID)
	}
	shown.Diff, err = c.Changes.Diff(ctx, write.ID)
	return shown, err
}

// listApprovals calls no kernel, since every open console polls it. It names no places.
func (c *console) listApprovals(*http.Request) (list OperationList, _ error) {
	for _, write := range c.Changes.Held() {
		list.Operations = append(list.Operations, operationOf(write, write.UndoRefusal()))
	}
	return list, nil
}

// targetOf refuses a body with anything that Body lacks: a dry_run that went unnoticed would act for real.
func targetOf[Body any](c *console, r *http.Request) (operationID string, body Body, err error) {
	operationID = chi.URLParam(r, "id")
	if body, err = decode[Body](r); err == nil {
		_, err = c.findWrite(operationID)
	}
	return operationID, body, err
}

func (c *console) undoOperation(r *http.Request) (change.UndoResult, error) {
	id, _, err := targetOf[struct{}](c, r)
	if err != nil {
		return change.UndoResult{}, err
	}
	return c.Changes.Undo(r.Context(), guard.CallerOf(r.Context()), id, false)
}

func (c *console) approveOperation(r *http.Request) (Operation, error) {
	id, _, err := targetOf[struct{}](c, r)
	if err != nil {
		return Operation{}, err
	}
	write, err := c.Changes.Approve(r.Context(), guard.CallerOf(r.Context()), id)
	return operationOf(write, write.UndoRefusal()), err
}

// Rejection is the body of a request to reject a held write.
type Rejection struct {
	// Reason is told to the agent.
	Reason string `json:"reason" validate:"max=500"`
}

func (c *console) rejectOperation(r *http.Request) (Operation, error) {
	id, body, err := targetOf[Rejection](c, r)
	if err != nil {
		return Operation{}, err
	}
	// It is read first, since a full disk may keep no record of the rejection.
	write, _ := c.findWrite(id)
	write.Status = change.Rejected
	return operationOf(write, write.UndoRefusal()), c.Changes.Reject(guard.CallerOf(r.Context()), id, body.Reason)
}

// UndoRequest selects the writes of one agent.
type UndoRequest struct {
	Agent string `json:"agent" validate:"required"`
	Since string `json:"since" validate:"required"`
	Until string `json:"until,omitzero"`
	// OperationIDs limits the undo to the writes that a preview showed.
	OperationIDs []string `json:"operation_ids,omitzero"`
	DryRun       bool     `json:"dry_run,omitzero"`
}

// undoWrites lists, newest first, each selected write that still stood: as undone, or with what kept it.
func (c *console) undoWrites(r *http.Request) (list OperationList, err error) {
	body, err := decode[UndoRequest](r)
	if err != nil {
		return list, err
	}
	filter := trail.Filter{Agent: body.Agent}
	if filter.Since, filter.Until, err = parsePeriod(body.Since, body.Until); err != nil {
		return list, err
	}
	selected := func(write change.Record) bool {
		return (filter.Until.IsZero() || write.Time.Before(filter.Until)) && (body.OperationIDs == nil || slices.Contains(body.OperationIDs, write.ID))
	}
	stored, err := c.Changes.Records(change.Filter{AgentName: body.Agent, Since: filter.Since})
	if err != nil {
		return list, err
	}
	only := []string{}
	for _, write := range stored {
		if selected(write) {
			only = append(only, write.ID)
		}
	}
	outcomes, err := c.droppedWrites(r.Context(), filter, selected)
	if err != nil {
		return list, explainQuery(err)
	}
	tried, err := c.Changes.UndoSince(r.Context(), guard.CallerOf(r.Context()), body.Agent, filter.Since, only, body.DryRun)
	outcomes = append(outcomes, tried...)
	slices.SortStableFunc(outcomes, func(a, b change.UndoOutcome) int { return b.Record.Time.Compare(a.Record.Time) })

	writes := make([]change.Record, len(outcomes))
	for i, outcome := range outcomes {
		if writes[i] = outcome.Record; outcome.Obstacle == nil && !body.DryRun {
			writes[i].Status = change.Undone
		}
		list.Operations = append(list.Operations, operationOf(writes[i], outcome.Obstacle))
	}
	for i, named := range c.history.PlacesOf(r.Context(), writes) {
		list.Operations[i].Places = named
	}
	return list, err
}

// droppedWrites finds the writes that the log has and the undo store no longer does, so that none goes unmentioned.
func (c *console) droppedWrites(ctx context.Context, filter trail.Filter, selected func(change.Record) bool) ([]change.UndoOutcome, error) {
	var dropped []change.UndoOutcome
	filter.Outcome = trail.OutcomeOK
	err := trail.Each(ctx, c.StateDir, filter, func(record trail.Record) {
		write := history.WriteOf(record)
		if write.ID == "" || write.Tool == change.UndoTool || !selected(write) {
			return
		}
		if _, err := c.findWrite(write.ID); err != nil && problem.From(err).Reason == notKept {
			dropped = append(dropped, change.UndoOutcome{Record: write, Obstacle: problem.From(err)})
		}
	})
	return dropped, err
}
