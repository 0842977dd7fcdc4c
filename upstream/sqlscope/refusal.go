package sqlscope

import "fmt"

// Reason classifies a Refusal.
type Reason string

// The reasons for a Refusal.
const (
	NotSelect   Reason = "not_select"   // not one read-only SELECT
	Invalid     Reason = "invalid"      // SQLite does not accept it
	OutOfScope  Reason = "out_of_scope" // reads something other than the scoped tables
	BadFunction Reason = "function"     // calls a function that is not allowed
	TooCostly   Reason = "too_costly"   // would take too much time or memory
	Failed      Reason = "failed"       // stopped with an error while it ran
)

// Refusal is a fault of the caller's statement. Its message names the cause and what to do instead,
// and holds nothing but the caller's own text.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
