package change

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// irreversible is embedded in a step whose plan is Final, and whose Send sees its own outcome.
type irreversible struct{}

func (irreversible) Check(context.Context, *Operation) error   { return nil }
func (irreversible) Confirm(context.Context, *Operation) error { return nil }
func (irreversible) Inverse() []Step                           { return nil }

// Impossible stands for the inverse of a step whose outcome is unknown.
type Impossible struct {
	At  upstream.Location `json:"at"`
	Why string            `json:"why"`
	irreversible
}

func (i *Impossible) Needs() []Need { return []Need{{At: i.At, Permissions: audit.Write}} }

func (i *Impossible) Check(context.Context, *Operation) error {
	return problem.New(problem.Conflict, "this operation cannot be undone: %s", i.Why).WithReason("not_undoable")
}

func (i *Impossible) Send(ctx context.Context, op *Operation) error { return i.Check(ctx, op) }
func (i *Impossible) Diff(context.Context, Viewer) (string, error)  { return "", nil }
