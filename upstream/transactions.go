package upstream

import (
	"context"
	"slices"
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

// Existing gives those of ids that an open notebook holds. A block that went when its container was updated may linger among them.
func (c *Client) Existing(ctx context.Context, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	exists, err := Read[map[string]bool](ctx, c, "/api/block/checkBlocksExist", struct {
		IDs []string `json:"ids"`
	}{ids})
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !exists[id] }), err
}
