package upstream

import (
	"context"
	"time"

	"gatewayd/upstream/document"
)

// Transact sends transactions in one call, and returns when the kernel has worked through them.
// It answers alike whether or not they succeed, so only reading back tells.
func (c *Client) Transact(ctx context.Context, transactions [][]document.Edit) error {
	type transaction struct {
		Operations []document.Edit `json:"doOperations"`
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
