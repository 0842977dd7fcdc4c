package tools

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
)

type undoArguments struct {
	OperationID string `json:"operation_id" validate:"required,max=100" doc:"From the result of one of your own writes."`
	WriteOptions
}

func (t *Table) undoOperation() *Tool {
	return definePlan(t, About{
		Name: change.UndoTool, Effect: Altering, Somewhere: audit.Write,
		Summary:  "Take back one of your own writes.",
		Details:  "It refuses if the blocks that it touched have changed since. Undoing a create or a move needs D.",
		Keywords: "undo, revert, take back, mistake, 撤销, 撤回, 还原修改",
	}, func(arguments *undoArguments, caller guard.Caller) (guard.Request, error) {
		return t.changes.UndoNeeds(caller, arguments.OperationID), nil
	}, func(ctx context.Context, op *change.Operation, arguments *undoArguments) (change.Plan, change.UndoResult, error) {
		return op.PlanUndo(ctx, arguments.OperationID)
	})
}

const (
	operationsPerPage = 15
	// longestWait ends a wait before the usual timeout of a client does.
	longestWait = 55 * time.Second
)

type listOperationsArguments struct {
	OperationID string `json:"operation_id" validate:"max=100" doc:"Just this one, with its result."`
	WaitSeconds int    `json:"wait_seconds" validate:"min=0" doc:"Wait up to this long, 55 at most, for the owner's decision."`
	Cursor      string `json:"cursor" validate:"max=100"`
}

type listedOperation struct {
	OperationID string                    `json:"operation_id"`
	Tool        string                    `json:"tool"`
	Status      change.Status             `json:"status" doc:"pending_approval, done, rejected, expired, failed or undone."`
	Time        time.Time                 `json:"time"`
	DocumentID  string                    `json:"document_id,omitzero"`
	Reason      string                    `json:"reason,omitzero"`
	Result      map[string]jsontext.Value `json:"result,omitzero"`
}

type operationList struct {
	Operations []listedOperation `json:"operations"`
	NextCursor string            `json:"next_cursor,omitzero"`
}

func (t *Table) listOperations() *Tool {
	return define(About{
		Name:     "list_operations",
		Summary:  "List your own writes, newest first, or wait for one that needs the owner's approval.",
		Keywords: "my writes, pending approval, wait for approval, operation status, 操作记录, 等待批准, 审批",
	}, always[listOperationsArguments](guard.Request{Open: true}), func(ctx context.Context, grant *guard.Grant, arguments *listOperationsArguments) (list operationList, err error) {
		wait := time.Duration(min(arguments.WaitSeconds, int(longestWait/time.Second))) * time.Second
		if err := t.changes.Await(ctx, grant.Caller, arguments.OperationID, wait); err != nil {
			return list, err
		}
		if arguments.OperationID != "" {
			record, err := t.changes.Find(grant.Caller, arguments.OperationID)
			one := listedOf(record)
			if one.Status == change.Done && err == nil {
				err = json.Unmarshal(record.Result, &one.Result)
			}
			return operationList{Operations: []listedOperation{one}}, err
		}

		filter := change.Filter{AgentID: grant.Caller.Agent.ID, Limit: operationsPerPage + 1}
		if arguments.Cursor != "" && filter.Before.UnmarshalText([]byte(arguments.Cursor)) != nil {
			return list, problem.Invalid("argument \"cursor\" must be a next_cursor that this tool gave")
		}
		records, err := t.changes.Records(filter)
		if len(records) > operationsPerPage {
			records = records[:operationsPerPage]
			list.NextCursor = records[operationsPerPage-1].Time.UTC().Format(time.RFC3339Nano)
		}
		for _, record := range records {
			if !t.changes.UnderWay(record) {
				list.Operations = append(list.Operations, listedOf(record))
			}
		}
		return list, err
	})
}

func listedOf(record change.Record) listedOperation {
	one := listedOperation{
		OperationID: record.ID, Tool: record.Tool, Status: record.Status, Time: record.Time.Truncate(time.Second), DocumentID: record.DocumentID,
	}
	switch record.Status {
	case change.Started:
		one.Status, one.Reason = change.Failed, "SiYuan has not confirmed it, so it may have been applied in whole or in part"
	case change.Rejected, change.Expired, change.Failed:
		one.Reason = record.Reason
	}
	return one
}
