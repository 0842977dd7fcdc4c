package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// operationHeader names the write in list_operations and undo_operation.
const operationHeader = "X-Operation-Id"

// planner turns an admitted call into a plan, and gives the data of its reply. It sends nothing.
type planner[Arguments any] func(*exchange, *change.Operation, *Arguments) (plan change.Plan, data any, err error)

// writeResult is what is stored of a write. The caller gets Data and Message.
type writeResult struct {
	Data    jsontext.Value `json:"data"`
	Message string         `json:"msg,omitzero"`
	change.Receipt
}

// writeRow makes the row of an endpoint that writes, which it can do only through the write path.
func writeRow[Arguments any](path string, plan planner[Arguments], rule Rule) *Endpoint {
	endpoint := row(path, func(x *exchange, arguments *Arguments) error {
		result, err := change.Do(x.ctx, x.changes, x.grant, x.writeCall(), func(ctx context.Context, op *change.Operation) (change.Plan, writeResult, error) {
			x.ctx = ctx
			planned, data, err := plan(x, op, arguments)
			if err != nil {
				return planned, writeResult{}, err
			}
			encoded, err := json.Marshal(data, kernelJSON)
			return planned, writeResult{Data: encoded, Message: x.message}, err
		})
		if err != nil {
			return x.failedWrite(err)
		}
		x.w.Header().Set(operationHeader, result.OperationID)
		return x.answerWith(result.Message, result.Data)
	}, rule)
	endpoint.Writes = true
	return endpoint
}

func (c *Call) writeCall() change.Call {
	return change.Call{Tool: c.endpoint.Path, Arguments: c.arguments, IdempotencyKey: c.idempotencyKey}
}

// failedWrite names a write that is held or half done. Otherwise a refusal by the kernel keeps the kernel's shape.
func (x *exchange) failedWrite(err error) error {
	if x.form != nil && x.form.err != nil && x.form.err != io.EOF {
		return x.form.err
	}
	if id := problem.From(err).OperationID; id != "" {
		x.w.Header().Set(operationHeader, id)
	} else if refusal, ok := errors.AsType[*upstream.Error](err); ok && refusal.Failure == upstream.Refused {
		return &kernelRefusal{http.StatusOK, problem.JSON(envelope{Code: refusal.Code, Message: refusal.Detail}), err}
	}
	return err
}

// forwardedPlan sends the call itself, for what cannot be undone. The kernel's reply becomes the caller's.
func (x *exchange) forwardedPlan(op *change.Operation, step *change.KernelCall, final string) (change.Plan, any, error) {
	step.Path, step.Arguments = x.endpoint.Path, problem.JSON(x.arguments)
	plan := change.Of(step)
	plan.Final, plan.Then = final, func(context.Context) { op.ReportData(step.Reply) }
	return plan, nil, nil
}
