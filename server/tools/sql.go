package tools

import (
	"context"
	"strconv"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/upstream/sqlscope"
)

// A page of rows must fit a model's context.
const (
	sqlRowsPerPage  = 1000
	sqlBytesPerPage = 1 << 20
)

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
		selection, err := t.notes.Index.For(grant).Select(ctx, arguments.Statement, sqlscope.Limits{MaxRows: sqlRowsPerPage, MaxBytes: sqlBytesPerPage, Offset: offset})
		rows := sqlRows{Columns: selection.Columns, Rows: selection.Rows}
		if selection.Cut != sqlscope.NotCut {
			rows.NextCursor = strconv.Itoa(offset + len(selection.Rows))
		}
		return rows, err
	})
}
