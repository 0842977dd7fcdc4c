package trail

// Decision is whether a call was let through.
type Decision string

const (
	Allowed Decision = "allowed"
	Denied  Decision = "denied"
	// Undecided is a call that failed before its targets could be looked up, as when SiYuan is down.
	Undecided Decision = "undecided"
)

// Outcome is how a call ended.
type Outcome string

const (
	// OutcomePending is a write about to be forwarded. With no later record, its result is unknown.
	OutcomePending Outcome = "pending"
	OutcomeOK      Outcome = "ok"
	OutcomeError   Outcome = "error"
	OutcomeDenied  Outcome = "denied"
	OutcomeDryRun  Outcome = "dry_run"
	// OutcomeReplayed is a retry that got the first call's result.
	OutcomeReplayed Outcome = "replayed"
	// OutcomeHeld is a write that was stored to wait for the owner. A later record with the same OperationID ends
	// the wait: OutcomeOK or OutcomeError once it is approved, or else one of the next two.
	OutcomeHeld     Outcome = "held"
	OutcomeRejected Outcome = "rejected"
	// OutcomeExpired is a held write that waited too long, or whose token was revoked.
	OutcomeExpired Outcome = "expired"
)

// Outcomes lists every Outcome.
var Outcomes = []Outcome{
	OutcomeOK, OutcomeDenied, OutcomeError, OutcomePending, OutcomeDryRun, OutcomeReplayed, OutcomeHeld, OutcomeRejected, OutcomeExpired,
}

// Class is the coarse grouping of outcomes by which the console's chart and the metrics both count.
type Class string

const (
	ClassAllowed Class = "allowed"
	ClassDenied  Class = "denied"
	ClassFailed  Class = "failed"
	// ClassHeld is a write that waits for the owner.
	ClassHeld Class = "held"
	// ClassDropped is the end of a held write that was never applied.
	ClassDropped Class = "dropped"
)

// Class goes by the outcome alone, so that a count always agrees with the list that is filtered by that outcome.
func (o Outcome) Class() Class {
	switch o {
	case OutcomeDenied:
		return ClassDenied
	case OutcomeError:
		return ClassFailed
	case OutcomeHeld:
		return ClassHeld
	case OutcomeRejected, OutcomeExpired:
		return ClassDropped
	}
	return ClassAllowed
}
