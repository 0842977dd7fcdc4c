package guard

import (
	"context"
	"net/http"
	"slices"
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Grant is an allowed call. It shows the rules as they stood at the decision.
type Grant struct {
	Caller Caller

	guard       *Guard
	access      audit.Access
	locations   map[string]upstream.Location
	contentHint string
	// permitted has the content's links that passed on the caller's own permissions.
	permitted map[link]bool

	record trail.Record
	// success is the outcome if no error comes.
	success          trail.Outcome
	writes, finished bool
}

// On gives the caller's permissions on a notebook.
func (g *Grant) On(notebookID string) audit.Permissions { return g.access.On(notebookID) }

// CanRead reports whether a reply may show content of the notebook.
func (g *Grant) CanRead(notebookID string) bool {
	return notebookID != "" && g.On(notebookID).Has(audit.Read)
}

// Location gives where a block target was at the decision. It is zero for a notebook target.
func (g *Grant) Location(id string) upstream.Location { return g.locations[id] }

// Scope confines SQL to the notebooks that the caller can read.
func (g *Grant) Scope() sqlscope.Scope {
	ids, allExcept := g.access.Readable()
	return sqlscope.Scope{Notebooks: ids, AllExcept: allExcept}
}

// ReadsEverything reports whether no notebook at all is hidden from the caller.
func (g *Grant) ReadsEverything(ctx context.Context) (bool, error) {
	if ids, allExcept := g.access.Readable(); allExcept {
		return len(ids) == 0, nil
	}
	if slices.ContainsFunc(g.access.Rules.List(), func(rule audit.Rule) bool { return !g.CanRead(rule.ID) }) {
		return false, nil
	}
	live, err := g.guard.listNotebooks(ctx)
	return audit.Decide(audit.Requirement{Every: audit.Read}, g.access, live).Allowed, err
}

// SetOperationID links the record to a write in the undo store.
func (g *Grant) SetOperationID(id string) { g.record.OperationID = id }

// MarkReplayed notes that the call changed nothing, and got the result of an earlier one.
func (g *Grant) MarkReplayed() { g.success = trail.OutcomeReplayed }

// Finish records the outcome, once. It returns an error only when the reply must be withheld,
// which is never so for a write: that has happened, and the caller must hear the truth.
func (g *Grant) Finish(outcome error) error {
	if g.finished {
		return nil
	}
	g.finished = true
	g.record.Outcome, g.record.Status = g.success, http.StatusOK
	if outcome != nil {
		g.record.Outcome = trail.OutcomeError
		g.guard.describe(&g.record, outcome)
		// What no permission could allow may show only once the work is under way, as with SQL.
		if g.record.Code == string(problem.NotOffered) {
			g.record.Decision, g.record.Outcome = trail.Denied, trail.OutcomeDenied
			g.guard.countDenial(g.Caller, audit.Decision{Operation: g.record.Operation})
		}
	}
	g.guard.countDecision(&g.record)
	g.record.DurationMS = millisecondsSince(g.record.Time)
	if err := g.guard.recorded(g.guard.config.Trail.Append(&g.record)); !g.writes {
		return err
	}
	return nil
}

// abandon records a handler that panicked.
func (g *Grant) abandon() {
	if !g.finished {
		g.Finish(problem.New(problem.Internal, "the handler did not finish"))
	}
}

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1000
}
