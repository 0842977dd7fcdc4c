package guard

import (
	"time"

	"gatewayd/audit"
	"gatewayd/audit/trail"
	"gatewayd/server/metrics"
	"gatewayd/server/problem"
)

func newRecord(caller Caller, request Request) trail.Record {
	return trail.Record{
		Time: time.Now(), RequestID: caller.RequestID, Agent: caller.Agent.Name,
		Surface: string(caller.Surface), Operation: request.Operation, Targets: withTargets(nil, request.Targets),
	}
}

// withTargets adds the targets' ids that ids does not have yet.
func withTargets(ids []string, targets []Target) []string {
	seen := map[string]bool{"": true}
	for _, id := range ids {
		seen[id] = true
	}
	for _, target := range targets {
		if !seen[target.ID] {
			seen[target.ID], ids = true, append(ids, target.ID)
		}
	}
	return ids
}

// Note records a step that needs no decision, such as the rejection or expiry of a held call.
func (g *Guard) Note(caller Caller, operation, operationID string, outcome trail.Outcome, targets ...string) error {
	record := newRecord(caller, Request{Operation: operation})
	record.Decision, record.Outcome, record.OperationID, record.Targets = trail.Allowed, outcome, operationID, targets
	g.countDecision(&record)
	return g.recorded(g.config.Trail.AppendSynced(&record))
}

// Refuse records and counts the denial of a call that no permission could allow, and gives the error to send.
// targets must be free of the caller's own text.
func (g *Guard) Refuse(caller Caller, operation string, refusal error, targets ...string) error {
	if err := g.pace(caller, operation); err != nil {
		return err
	}
	record := newRecord(caller, Request{Operation: operation})
	record.Targets = targets
	g.countDenial(caller, audit.Decision{Operation: operation})
	return g.deny(&record, refusal)
}

// Reject counts and records a request that is turned away for its token, Host, Origin or rate.
func (g *Guard) Reject(caller Caller, operation string, rejection *problem.Problem) {
	g.config.Metrics.Rejections.WithLabelValues(string(rejection.Code), caller.Agent.Name).Inc()
	if g.rejections.Allow() {
		record := newRecord(caller, Request{Operation: operation})
		g.deny(&record, rejection)
	}
}

func (g *Guard) deny(record *trail.Record, cause error) error {
	record.Decision, record.Outcome = trail.Denied, trail.OutcomeDenied
	if g.describe(record, cause); record.Status >= 499 {
		record.Decision, record.Outcome = trail.Undecided, trail.OutcomeError
	}
	g.countDecision(record)
	record.DurationMS = millisecondsSince(record.Time)
	if err := g.recorded(g.config.Trail.Append(record)); err != nil {
		return err
	}
	return cause
}

// describe puts an error's code in the record, and never its sentence, which may quote notes.
func (g *Guard) describe(record *trail.Record, err error) {
	failure := problem.From(err)
	record.Status, record.Code = failure.Status, string(failure.Code)
	if failure.Code == problem.NotOffered && len(record.Reasons) == 0 {
		record.Reasons = []audit.Reason{{Kind: audit.NotOffered}}
	}
	if failure.Code == problem.Internal || failure.Code == problem.StorageUnavailable {
		g.config.Logger.Error("a call failed", "request_id", record.RequestID, "operation", record.Operation, "error", failure.Cause)
	}
}

func (g *Guard) countDecision(record *trail.Record) {
	g.config.Metrics.Decisions.WithLabelValues(record.Operation, record.Surface, string(record.Outcome.Class()), record.Agent).Inc()
}

func (g *Guard) countDenial(caller Caller, decision audit.Decision) {
	count := func(notebook string, missing audit.Permissions) {
		g.config.Metrics.Denials.WithLabelValues(decision.Operation, notebook, missing.String(), caller.Agent.Name).Inc()
	}
	shortfalls := decision.Shortfalls()
	for _, short := range shortfalls {
		count(short.ID, short.Missing)
	}
	if len(shortfalls) == 0 {
		count(metrics.Unknown, decision.Missing)
	}
}

// recorded turns the failure to write a record into the refusal of the call.
func (g *Guard) recorded(err error) error {
	if err == nil {
		return nil
	}
	g.config.Metrics.AuditWriteFailures.Inc()
	g.failureLog.Do(func() { g.config.Logger.Error("the audit log cannot be written; calls are refused", "error", err) })
	return problem.New(problem.AuditUnavailable,
		"the audit log cannot be written, so the call is refused; the owner must check the disk and the gateway's state folder").Because(err)
}
