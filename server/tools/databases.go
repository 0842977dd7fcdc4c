package tools

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/databases"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
)

type databaseQuery struct {
	BlockID string `json:"block_id" validate:"required,id"`
	Query   string `json:"query,omitzero" validate:"max=500" doc:"Only rows that hold all these words."`
	Limit   int    `json:"limit,omitzero" validate:"min=0,max=1000" doc:"Default 50."`
	Paged
}

type databaseColumn struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Options  []string `json:"options,omitzero"`
	ReadOnly bool     `json:"read_only,omitzero"`
}

type databasePage struct {
	Name     string           `json:"name"`
	Columns  []databaseColumn `json:"columns"`
	Rows     []databases.Row  `json:"rows"`
	RowCount int              `json:"row_count" doc:"On all pages."`
	More
}

func (t *Table) getDatabase() *Tool {
	return define(About{
		Name: "get_database", Somewhere: audit.Read,
		Summary:  "Read a database's columns and rows. get_document_content gives its block_id.",
		Keywords: "siyuan database rows, attribute view, 思源数据库, 属性视图",
	}, func(arguments *databaseQuery, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.BlockID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *databaseQuery) (page databasePage, err error) {
		offset, err := arguments.offset()
		if err != nil {
			return page, err
		}
		reader := databases.NewReader(t.notes, grant)
		host, err := reader.HostAt(ctx, arguments.BlockID)
		if err != nil {
			return page, err
		}
		view, err := reader.Open(ctx, host.DatabaseID)
		if err != nil {
			return page, err
		}
		zone := t.kernel.Now(ctx).Location()
		rows, limit := view.Find(host, arguments.Query, zone), cmp.Or(arguments.Limit, 50)
		page = databasePage{Name: view.Stored.Name, Columns: describeColumns(view.Columns(host.ViewID)), RowCount: len(rows)}
		rows = rows[min(offset, len(rows)):min(offset+limit+1, len(rows))]
		err = reader.AddComputed(ctx, view, host, rows, zone)
		page.Rows, page.More = cut(rows, offset, limit)
		return page, err
	})
}

func describeColumns(columns []databases.NamedColumn) (described []databaseColumn) {
	for _, column := range columns {
		one := databaseColumn{Name: column.Name, Type: string(column.Key.Type), ReadOnly: !column.Key.Type.Writable()}
		for _, option := range column.Key.Options {
			one.Options = append(one.Options, option.Name)
		}
		described = append(described, one)
	}
	return described
}

// rowValues are plain JSON values by column name.
type rowValues = map[string]jsontext.Value

type databaseEdit struct {
	BlockID string      `json:"block_id" validate:"required,id"`
	Add     []rowValues `json:"add,omitzero" validate:"max=500"`
	Update  []struct {
		ID     string    `json:"id" validate:"required"`
		Values rowValues `json:"values" validate:"required"`
	} `json:"update,omitzero" validate:"max=500,dive"`
	Remove []string `json:"remove,omitzero" validate:"max=500" doc:"Row ids. Needs D."`
	WriteOptions
}

func (e *databaseEdit) needs() (needs audit.Permissions) {
	if len(e.Add)+len(e.Update) > 0 {
		needs = audit.Write
	}
	if len(e.Remove) > 0 {
		needs |= audit.Destructive
	}
	return needs
}

type editedDatabase struct {
	AddedIDs []string `json:"added_ids"`
	change.Receipt
}

func (t *Table) editDatabase() *Tool {
	return definePlan(t, About{
		Name: "edit_database", Effect: Altering, Somewhere: audit.Write,
		Summary: "Add, change or remove a database's rows.",
		Details: `Values go by column name, as get_database gives them: {"Task": "Call", "Due": "2026-03-01", "Tags": ["a"], "Done": true}. ` +
			"A relation takes row titles or ids; null empties a cell.",
		Keywords: "edit siyuan database rows, attribute view, 编辑思源数据库, 添加行",
	}, func(arguments *databaseEdit, _ guard.Caller) (guard.Request, error) {
		if arguments.needs() == audit.None {
			return guard.Request{}, problem.Invalid("give at least one of add, update and remove")
		}
		return on(guard.Block, arguments.BlockID, arguments.needs()), nil
	}, func(ctx context.Context, op *change.Operation, arguments *databaseEdit) (plan change.Plan, result editedDatabase, err error) {
		host, err := databases.NewReader(t.notes, op.Grant).HostAt(ctx, arguments.BlockID)
		if err != nil {
			return plan, result, err
		}
		draft, err := op.OpenDatabase(ctx, host.DatabaseID, arguments.needs())
		if err != nil {
			return plan, result, err
		}
		parse := func(id string, values rowValues) change.Row {
			var cells map[string]database.Cell
			if err == nil {
				cells, err = draft.View.ParseRow(id, values, draft.Now.Location())
			}
			return change.Row{ID: id, Cells: cells}
		}
		var added, updated []change.Row
		for _, values := range arguments.Add {
			added = append(added, parse("", values))
		}
		for _, row := range arguments.Update {
			updated = append(updated, parse(row.ID, row.Values))
		}
		if err == nil {
			result.AddedIDs, err = draft.Append(ctx, added)
		}
		if err == nil {
			err = draft.Update(ctx, updated)
		}
		if err == nil {
			err = draft.Remove(ctx, arguments.Remove)
		}
		return draft.Plan(), result, err
	})
}
