package upstream

import (
	"cmp"
	"context"
	"slices"

	"gatewayd/upstream/kramdown"
)

// blockWrite is the body of every call that changes a block.
type blockWrite struct {
	ID         string `json:"id,omitzero"`
	Notebook   string `json:"notebook,omitzero"`
	ParentID   string `json:"parentID,omitzero"`
	PreviousID string `json:"previousID,omitzero"`
	NextID     string `json:"nextID,omitzero"`
	DataType   string `json:"dataType"`
	Data       string `json:"data"`
}

type transaction struct {
	Operations []struct {
		ID       string `json:"id"`
		ParentID string `json:"parentID"`
		// Data is the block HTML of an insert or an update.
		Data any `json:"data"`
	} `json:"doOperations"`
}

// writeBlocks makes one call: to the batch endpoint if there are several writes.
func (c *Client) writeBlocks(ctx context.Context, path, batchPath string, writes []blockWrite) ([]transaction, error) {
	for i := range writes {
		writes[i].DataType = "markdown"
	}
	var arguments any = writes[0]
	if len(writes) > 1 {
		path, arguments = batchPath, struct {
			Blocks []blockWrite `json:"blocks"`
		}{writes}
	}
	return Write[[]transaction](ctx, c, path, arguments)
}

// Edit sends edits of one kind in order, and returns when the kernel has worked through those that it accepted.
// Updates and inserts take one call. The kernel skips, without a word, an edit that it cannot make.
func (c *Client) Edit(ctx context.Context, edits []kramdown.Edit) (accepted int, err error) {
	writes := make([]blockWrite, len(edits))
	for i, edit := range edits {
		writes[i] = blockWrite{ParentID: edit.ParentID, PreviousID: edit.PreviousID, NextID: edit.NextID, Data: edit.Kramdown}
		if edit.Kind != kramdown.Insert {
			writes[i].ID = edit.ID
		}
	}
	switch edits[0].Kind {
	case kramdown.Move:
		return c.writeEach(ctx, "/api/block/moveBlock", writes)
	case kramdown.Delete:
		// deleteBlock only queues its work.
		accepted, err = c.writeEach(ctx, "/api/block/deleteBlock", writes)
		return accepted, cmp.Or(err, c.Settle(ctx))
	case kramdown.Insert:
		_, err = c.writeBlocks(ctx, "/api/block/insertBlock", "/api/block/batchInsertBlock", writes)
	case kramdown.Update:
		_, err = c.writeBlocks(ctx, "/api/block/updateBlock", "/api/block/batchUpdateBlock", writes)
	}
	if err != nil {
		return 0, err
	}
	return len(edits), nil
}

func (c *Client) writeEach(ctx context.Context, path string, writes []blockWrite) (accepted int, err error) {
	for i, write := range writes {
		if _, err := Write[Ignored](ctx, c, path, write); err != nil {
			return i, err
		}
	}
	return len(writes), nil
}

// Addition is Markdown for the end of a document.
type Addition struct{ DocumentID, Markdown string }

// Added is what the kernel says that it appended.
type Added struct {
	DocumentID string
	// FirstID is empty when nothing was added. IDs has nested blocks too, and may name too many.
	FirstID string
	IDs     []string
}

// Append makes one call, and answers for each addition in turn. If the kernel refuses one, it makes none.
func (c *Client) Append(ctx context.Context, additions []Addition) ([]Added, error) {
	writes := make([]blockWrite, len(additions))
	for i, addition := range additions {
		writes[i] = blockWrite{ParentID: addition.DocumentID, Data: addition.Markdown}
	}
	transactions, err := c.writeBlocks(ctx, "/api/block/appendBlock", "/api/block/batchAppendBlock", writes)
	return addedBy(transactions, len(additions)), err
}

// AppendToDailyNote appends to a notebook's note for today, which it makes if need be.
func (c *Client) AppendToDailyNote(ctx context.Context, notebookID, markdown string) (Added, error) {
	transactions, err := c.writeBlocks(ctx, "/api/block/appendDailyNoteBlock", "", []blockWrite{{Notebook: notebookID, Data: markdown}})
	return addedBy(transactions, 1)[0], err
}

func addedBy(transactions []transaction, count int) []Added {
	added := make([]Added, count)
	for i, one := range transactions[:min(len(transactions), count)] {
		if len(one.Operations) > 0 {
			operation := one.Operations[0]
			dom, _ := operation.Data.(string)
			added[i] = Added{operation.ParentID, operation.ID, kramdown.Scan(dom, kramdown.DOM).IDs}
		}
	}
	return added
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
