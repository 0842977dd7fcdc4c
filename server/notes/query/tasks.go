package query

import (
	"context"
	"fmt"

	"gatewayd/upstream/sqlscope"
)

// Task is an item of a task list.
type Task struct {
	ID         string `json:"id"`
	DocumentID string `json:"root_id"`
	TitlePath  string `json:"hpath"`
	// Text is that of the item's first block. It is empty if that holds borrowed text.
	Text string `json:"text"`
	Done int    `json:"done"`
}

// TaskFilter picks tasks. An empty id is no condition.
type TaskFilter struct {
	NotebookID, DocumentID string
	Open, Done             bool
}

// Tasks gives count tasks from offset on, document by document, and oldest first within each.
func (r *Reader) Tasks(ctx context.Context, filter TaskFilter, offset, count int) ([]Task, error) {
	if err := r.CatchUp(ctx); err != nil {
		return nil, err
	}
	// An item's Markdown starts with its list marker and its box, which are never borrowed.
	const done = "(substr(t.markdown, instr(t.markdown, '[') + 1, 1) <> ' ')"
	conditions := fmt.Sprintf("t.subtype = 't' AND t.type = 'i' AND iif(%s, %t, %t)", done, filter.Done, filter.Open)
	if filter.NotebookID != "" {
		conditions += " AND t.box = " + sqlscope.Literal(filter.NotebookID)
	}
	if filter.DocumentID != "" {
		conditions += " AND t.root_id = " + sqlscope.Literal(filter.DocumentID)
	}
	// An item's row is blanked for borrowed text anywhere in it, also in a sub-item. Its first block may still show.
	return Lookup[Task](ctx, r, fmt.Sprintf(`SELECT page.id, page.root_id, page.hpath, page.done,
			coalesce((SELECT nullif(b.fcontent, '') FROM blocks b WHERE b.id = page.id),
				(SELECT c.content FROM blocks c WHERE c.parent_id = page.id AND c.content = page.fcontent), '') AS text
		FROM (SELECT t.id, t.root_id, t.hpath, t.fcontent, %s AS done FROM unchecked_blocks t WHERE %s
			GROUP BY +t.id ORDER BY t.hpath, t.root_id, t.created, t.rowid LIMIT %d OFFSET %d) page`, done, conditions, count, offset))
}
