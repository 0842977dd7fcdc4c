package write

import (
	"context"
	"time"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// decision is when the guard found a call's targets.
type decision time.Time

// isStale reports whether the call has waited, so that its targets must be looked up again.
// A lookup parses the whole document, and the limit is less than any write or move holds a turn.
func (d decision) isStale() bool { return time.Since(time.Time(d)) > 20*time.Millisecond }

// errMoved is for a target that is no longer where the decision found it.
var errMoved = problem.New(problem.Conflict, "the target was moved or removed while the call waited, so nothing was changed; try again")

// takeTurn waits for the documents of the granted targets, and gives where those are now.
func (op *Operation) takeTurn(ctx context.Context, ids ...string) (now map[string]upstream.Location, release func(), err error) {
	now = map[string]upstream.Location{}
	documentIDs := make([]string, len(ids))
	for i, id := range ids {
		now[id] = op.Grant.Location(id)
		documentIDs[i] = now[id].DocumentID()
	}
	release = op.notes.Turns.Take(documentIDs...)
	if op.decided.isStale() {
		now, err = op.kernel.Confirm(ctx, ids)
	}
	for i, id := range ids {
		if err == nil && (now[id].Notebook == "" || now[id].Notebook != op.Grant.Location(id).Notebook || now[id].DocumentID() != documentIDs[i]) {
			err = errMoved
		}
	}
	if err != nil {
		release()
	}
	return now, release, err
}

// locate gives the zero Location for an id that the kernel does not know.
func (w *Writer) locate(ctx context.Context, id string) (upstream.Location, error) {
	found, err := w.kernel.Confirm(ctx, []string{id})
	return found[id], err
}
