package tools

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream/sqlscope"
)

const sqlRowsPerPage = 1000

type sqlArguments struct {
	Statement string `json:"stmt" validate:"required" doc:"One SQLite SELECT. Without a LIMIT it gives 64 rows a page."`
	Paged
}

type sqlRows struct {
	Columns []string    `json:"columns"`
	Rows    []query.Row `json:"rows"`
	More
}

func (t *Table) querySQL() *Tool {
	return define(About{
		Name: "query_sql", Somewhere: audit.Read,
		Summary: "Run a read-only SELECT on SiYuan's index, which holds only what you can read.",
		Details: "Tables: blocks(id, parent_id, root_id, box, path, hpath, name, alias, memo, tag, content, markdown, type, subtype, ial, created, updated), " +
			"refs(block_id, root_id, def_block_id, def_block_root_id, content), attributes(block_id, name, value), spans, assets. " +
			"box is the notebook, root_id the document.",
		Keywords: "siyuan sql, select, count blocks, 思源 SQL 查询, 统计块",
	}, always[sqlArguments](guard.Request{Any: audit.Read}), func(ctx context.Context, grant *guard.Grant, arguments *sqlArguments) (sqlRows, error) {
		offset, err := arguments.offset()
		if err != nil {
			return sqlRows{}, err
		}
		reader := t.notes.Index.For(grant)
		selection, err := reader.Select(ctx, arguments.Statement, sqlscope.Limits{MaxRows: sqlRowsPerPage, MaxBytes: content.PageBytes, Offset: offset})
		if err == nil && len(selection.Rows) == 0 && selection.Cut == sqlscope.CutByMaxBytes {
			selection, err = reader.Select(ctx, arguments.Statement, sqlscope.Limits{MaxRows: 1, Offset: offset})
			if len(selection.Rows) == 0 {
				return sqlRows{}, cmp.Or(err, error(problem.New(problem.TooLarge, "one row alone is too large; select a part of its text with substr()")))
			}
			shorten(selection.Rows[0])
		}
		rows := sqlRows{Columns: selection.Columns}
		if rows.Rows, rows.More = cut(selection.Rows, offset, sqlRowsPerPage); selection.Cut != sqlscope.NotCut {
			rows.NextCursor = strconv.Itoa(offset + len(rows.Rows))
		}
		return rows, err
	})
}

// shorten makes a row fit on a page, and says in each value where it has cut it.
func shorten(row query.Row) {
	long := 0
	for _, value := range row {
		if len(value) > content.PageBytes/len(row) {
			long++
		}
	}
	for column, value := range row {
		var text string
		if share := content.PageBytes / (long + 1); json.Unmarshal(value, &text) == nil && len(text) > share {
			kept := strings.ToValidUTF8(text[:share], "")
			row[column] = problem.JSON(fmt.Sprintf("%s… [truncated: substr(…, %d) gives the rest]", kept, utf8.RuneCountInString(kept)+1))
		}
	}
}
