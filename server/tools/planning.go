package tools

import (
	"context"

	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
)

// definePlan makes the row of a writing tool, which only plans: the write path applies the plan.
// Arguments embeds WriteOptions, and Result embeds change.Receipt.
func definePlan[Arguments, Result any](t *Table, about About, declare needs[Arguments],
	plan func(context.Context, *change.Operation, *Arguments) (change.Plan, Result, error)) *Tool {
	callOf := func(arguments *Arguments) change.Call {
		options := any(arguments).(interface{ writeOptions() *WriteOptions }).writeOptions()
		return change.Call{Tool: about.Name, Arguments: arguments, DryRun: options.DryRun, IdempotencyKey: options.IdempotencyKey}
	}
	return define(about, func(arguments *Arguments, caller guard.Caller) (guard.Request, error) {
		request, err := declare(arguments, caller)
		if err != nil {
			return request, err
		}
		return t.changes.Declare(caller, callOf(arguments), request), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *Arguments) (Result, error) {
		return change.Do(ctx, t.changes, grant, callOf(arguments), func(ctx context.Context, op *change.Operation) (change.Plan, Result, error) {
			return plan(ctx, op, arguments)
		})
	})
}

// Changes gives the write path, which the proxy and the console share with the tools.
func (t *Table) Changes() *change.Writer { return t.changes }
