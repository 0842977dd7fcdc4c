package upstream

import (
	"context"

	"github.com/go-json-experiment/json"
)

// SetAttributes changes attributes, given by block id and name, within one document. An empty value removes one.
func (c *Client) SetAttributes(ctx context.Context, documentID string, byBlock map[string]map[string]string) error {
	type operation struct {
		Action string `json:"action"`
		ID     string `json:"id"`
		Data   string `json:"data"`
	}
	var operations []operation
	for id, values := range byBlock {
		// Only this endpoint refreshes anchors and the document tree, but it saves the whole document for each block.
		if len(byBlock) == 1 {
			_, err := Write[Ignored](ctx, c, "/api/attr/setBlockAttrs", struct {
				ID     string            `json:"id"`
				Values map[string]string `json:"attrs"`
			}{id, values})
			return err
		}
		data, err := json.Marshal(values)
		if err != nil {
			return err
		}
		operations = append(operations, operation{"setAttrs", id, string(data)})
	}
	_, err := Write[Ignored](ctx, c, "/api/transactions", map[string]any{"reqId": 0, "transactions": []map[string][]operation{{"doOperations": operations}}})
	if err == nil {
		// An open editor does not follow such a transaction. The write stands whether or not it reloads.
		_, _ = Read[Ignored](ctx, c, "/api/ui/reloadProtyle", IDArgument{documentID})
	}
	return err
}
