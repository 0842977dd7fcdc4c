package tools

import (
	"context"
	"time"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/undo"
	"gatewayd/server/notes/write"
)

// Operation is a write as the owner sees it.
type Operation struct {
	ID         string    `json:"id"`
	Tool       string    `json:"tool"`
	Agent      string    `json:"agent"`
	Time       time.Time `json:"time"`
	DocumentID string    `json:"document_id,omitzero"`
	NotebookID string    `json:"notebook_id,omitzero"`
	Diff       string    `json:"diff"`
	Undoable   bool      `json:"undoable"`
	// Reason says why the write cannot be undone.
	Reason string `json:"reason,omitzero"`
	Undone bool   `json:"undone"`
}

// Operation finds a write that the undo store still holds. It is for the owner: it checks no permission.
func (t *Table) Operation(id string) (Operation, bool) {
	record, err := t.writer.Find(guard.Caller{Owner: true}, id)
	if err != nil {
		return Operation{}, false
	}
	obstacle := record.Obstacle()
	return Operation{
		ID: record.ID, Tool: record.Tool, Agent: record.AgentName, Time: record.Time, DocumentID: record.DocumentID, NotebookID: record.NotebookID,
		Diff: record.Diff, Undoable: obstacle == "", Reason: obstacle, Undone: record.State == undo.Undone,
	}, true
}

type undoArguments struct {
	OperationID string `json:"operation_id" validate:"required,max=100" doc:"From the result of one of your own writes."`
	WriteOptions

	// found is the write that the decision was made for. Without one, unknown is the refusal.
	found   undo.Record
	unknown error
}

type undoneOperation struct {
	UndoneID   string `json:"undone_operation_id"`
	DocumentID string `json:"document_id,omitzero"`
	write.Receipt
}

func (t *Table) undoOperation() *Tool {
	return defineWrite(t, About{
		Name: "undo_operation", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Take back one of your own writes: a create, append, edit, rename, move or block deletion.",
		Details:  "It refuses if the target has changed since. Undoing a create or a move needs D.",
		Keywords: "undo, revert, take back, mistake, 撤销, 撤回, 还原修改",
	}, func(arguments *undoArguments, caller guard.Caller) (guard.Request, error) {
		// An unknown id goes through the guard too, so that it is on record.
		arguments.found, arguments.unknown = t.writer.Find(caller, arguments.OperationID)
		return write.UndoNeeds(arguments.found), nil
	}, func(ctx context.Context, op *write.Operation, arguments *undoArguments) (undoneOperation, error) {
		if arguments.unknown != nil {
			return undoneOperation{}, arguments.unknown
		}
		return undoneOperation{UndoneID: arguments.found.ID, DocumentID: arguments.found.DocumentID}, op.Undo(ctx, arguments.found)
	})
}
