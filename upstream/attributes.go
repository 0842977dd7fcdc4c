package upstream

import (
	"context"

	"github.com/go-json-experiment/json"

	"gatewayd/upstream/document"
)

// SetAttributes changes attributes, given by block id and name, within one document. An empty value removes one.
func (c *Client) SetAttributes(ctx context.Context, documentID string, byBlock map[string]map[string]string) error {
	var operations []document.Edit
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
		operations = append(operations, document.Edit{Action: "setAttrs", ID: id, Data: string(data)})
	}
	err := c.Transact(ctx, [][]document.Edit{operations})
	if err == nil {
		// An open editor does not follow such a transaction. The write stands whether or not it reloads.
		_, _ = Read[Ignored](ctx, c, "/api/ui/reloadProtyle", IDArgument{documentID})
	}
	return err
}
