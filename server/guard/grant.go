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
)

// Grant is an allowed call. It shows the rules as they stood at the decision.
type Grant struct {
	Caller Caller

	guard   *Guard
	access  audit.Access
	request Request
	// ask has the letters, of all that the call has needed so far, that wait for the owner.
	ask       audit.Permissions
	locations map[string]upstream.Location

	record trail.Record
	// success is the outcome if no error comes.
	success  trail.Outcome
	finished bool
}

// Access gives the caller's rules and grants.
func (g *Grant) Access() audit.Access { return g.access }

// Request gives the request that was admitted.
func (g *Grant) Request() Request { return g.request }

// At gives the caller's permissions at a place. The zero Location has none.
func (g *Grant) At(location upstream.Location) audit.Permissions {
	return g.access.At(audit.Place(location))
}

// Reads reports whether a reply may show content of the place.
func (g *Grant) Reads(location upstream.Location) bool { return g.At(location).Has(audit.Read) }

// Held reports whether the call must wait for the owner's approval, or as a dry run would have to.
// Ask after the last Require.
func (g *Grant) Held() bool { return g.ask != audit.None && !g.request.Approved }

// Require decides further needs that the handler has found, on the call's own record.
// It takes only the needs from more. The handler returns its error as it is.
func (g *Grant) Require(ctx context.Context, more Request) error {
	g.record.Targets = withTargets(g.record.Targets, more.Targets)
	more.Open = true
	return g.decide(ctx, more)
}

// ReadablePages gives the documents that the caller can read although it cannot read their parent.
// It may see the titles on the way to them. With no such rule or grant, this costs no call.
func (g *Grant) ReadablePages(ctx context.Context) ([]upstream.Location, error) {
	places, err := g.guard.locatePages(ctx, g.access.Openings(audit.Read))
	var pages []upstream.Location
	for _, place := range places {
		if g.access.At(place).Has(audit.Read) && !g.access.At(place.Parent()).Has(audit.Read) {
			pages = append(pages, upstream.Location(place))
		}
	}
	return pages, err
}

func (g *Grant) writes() bool { return g.request.Writes && !g.request.DryRun }

// Location gives where a block target was at the decision. It is zero for a notebook target.
func (g *Grant) Location(id string) upstream.Location { return g.locations[id] }

// ReadsEverything reports whether no notebook or page at all is hidden from the caller.
func (g *Grant) ReadsEverything(ctx context.Context) (bool, error) {
	layers := g.access.ReadLayers()
	if !slices.ContainsFunc(layers, func(layer audit.ReadLayer) bool { return !layer.HidesNothing() }) {
		return true, nil
	}
	// Only grants that name every notebook are worth asking SiYuan for its list.
	ungranted := func(rule audit.Rule) bool { return !g.Reads(upstream.Location{Notebook: rule.ID}) }
	if !layers[0].HidesNothing() || slices.ContainsFunc(g.access.Rules.List(), ungranted) {
		return false, nil
	}
	live, err := g.guard.listNotebooks(ctx)
	return audit.Decide(audit.Requirement{Every: audit.Read}, g.access, audit.Workspace{Notebooks: live}).Allowed, err
}

// SetOperationID links the record to a write in the undo store.
func (g *Grant) SetOperationID(id string) { g.record.OperationID = id }

// Blame records why the handler is about to refuse the call, where Require does not.
func (g *Grant) Blame(reason audit.Reason) { g.record.Reasons = append(g.record.Reasons, reason) }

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
		// A denial may come only once the work is under way, as with SQL or Require.
		switch problem.Code(g.record.Code) {
		case problem.NotOffered:
			g.guard.countDenial(g.Caller, audit.Decision{Operation: g.record.Operation})
			fallthrough
		case problem.PermissionDenied:
			g.record.Decision, g.record.Outcome = trail.Denied, trail.OutcomeDenied
		}
		if g.record.Status == http.StatusAccepted {
			g.record.Outcome = trail.OutcomeHeld
		}
	}
	g.guard.countDecision(&g.record)
	g.record.DurationMS = millisecondsSince(g.record.Time)
	if err := g.guard.recorded(g.guard.config.Trail.Append(&g.record)); !g.writes() {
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
