package upstream

import (
	"context"
	"time"
)

// BlockOperation is one operation of a transaction.
type BlockOperation struct {
	Action     string `json:"action"`
	ID         string `json:"id,omitzero"`
	ParentID   string `json:"parentID,omitzero"`
	PreviousID string `json:"previousID,omitzero"`
	NextID     string `json:"nextID,omitzero"`
	// Data is DOM or, for setAttrs, a JSON object.
	Data string `json:"data,omitzero"`
}

// Transact sends transactions in one call, and returns when the kernel has worked through them.
// It answers alike whether or not they succeed, so only reading back tells.
func (c *Client) Transact(ctx context.Context, transactions [][]BlockOperation) error {
	type transaction struct {
		Operations []BlockOperation `json:"doOperations"`
	}
	arguments := struct {
		Transactions []transaction `json:"transactions"`
		// The kernel orders its queue by this time, as it does the editor's own requests.
		Time int64 `json:"reqId"`
	}{Time: time.Now().UnixMilli()}
	for _, operations := range transactions {
		arguments.Transactions = append(arguments.Transactions, transaction{operations})
	}
	_, err := Write[Ignored](ctx, c, "/api/transactions", arguments)
	return err
}
