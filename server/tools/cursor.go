package tools

import (
	"strconv"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
)

// Paged is embedded in the arguments of a tool whose result is a list that may be cut short.
type Paged struct {
	Cursor string `json:"cursor,omitzero" doc:"From next_cursor; keep the other arguments."`
}

// More is embedded in such a result.
type More struct {
	NextCursor string `json:"next_cursor,omitzero" doc:"Present when there is more: pass it as cursor."`
}

// offset reads the cursor. It counts only what the caller was shown, so it tells nothing of the rest.
func (p Paged) offset() (int, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	offset, err := strconv.ParseUint(p.Cursor, 10, 24)
	if err != nil {
		return 0, content.ErrBadCursor
	}
	return int(offset), nil
}

// cut takes one page from items, which start at offset in the whole list. The page has at most limit items,
// and no more than fit in content.PageBytes, but always one.
func cut[Item any](items []Item, offset, limit int) ([]Item, More) {
	for i, room := 0, content.PageBytes; i < min(limit, len(items)); i++ {
		if room -= len(problem.JSON(items[i])) + len(","); room < 0 {
			limit = max(i, 1)
		}
	}
	if len(items) <= limit {
		return items, More{}
	}
	return items[:limit], More{strconv.Itoa(offset + limit)}
}
