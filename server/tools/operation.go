package tools

import "time"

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
func (t *Table) Operation(id string) (Operation, bool) { return Operation{}, false }
