package databases

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatewayd/server/notes/content"
	"gatewayd/upstream"
	"gatewayd/upstream/database"
)

// Row is a row in plain JSON.
type Row struct {
	ID string `json:"id"`
	// BlockID is the block that the row is bound to, unless its text is hidden.
	BlockID string `json:"block_id,omitzero"`
	// Values are by column name. Their types depend on the columns, and an empty cell is left out.
	Values map[string]any `json:"values"`
}

// Find gives the rows whose visible, stored cells hold every word of query, in the order of the host's view and whatever its filters.
func (v *View) Find(host Host, query string, zone *time.Location) (rows []Row) {
	columns, words := v.Columns(host.ViewID), strings.Fields(strings.ToLower(query))
	for _, id := range v.Stored.Rows(v.Stored.View(host.ViewID)) {
		row, text := Row{ID: id, Values: map[string]any{}}, ""
		if v.Title(id) != content.Placeholder {
			row.BlockID = v.Stored.Titles().Cell(id).BoundBlock()
		}
		for _, column := range columns {
			if value := v.Plain(column.Key, id, zone); value != nil {
				row.Values[column.Name] = value
				if len(words) > 0 && value != content.Placeholder {
					text += strings.ToLower(fmt.Sprintln(value))
				}
			}
		}
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// AddComputed adds to rows the cells that only the kernel can work out, or the placeholder where those borrow.
func (r *Reader) AddComputed(ctx context.Context, view *View, host Host, rows []Row, zone *time.Location) error {
	var rendered map[string]map[string]*database.Value
	for _, column := range view.Columns(host.ViewID) {
		if column.Key.Type.Writable() || column.Key.Type == database.LineNumber {
			continue
		}
		if view.Borrows(column.Key) {
			for _, row := range rows {
				row.Values[column.Name] = content.Placeholder
			}
			continue
		}
		if rendered == nil {
			var err error
			if rendered, err = r.render(ctx, view, host, rows); err != nil {
				return err
			}
		}
		for _, row := range rows {
			if value := plainComputed(rendered[row.ID][column.Key.ID], zone); value != nil {
				row.Values[column.Name] = value
			}
		}
	}
	return nil
}

type renderedCell struct {
	Value *database.Value `json:"value"`
}

type renderedView struct {
	Rows []struct {
		Cells []renderedCell `json:"cells"`
	} `json:"rows"`
	Cards []struct {
		Cells []renderedCell `json:"values"`
	} `json:"cards"`
	Groups []renderedView `json:"groups"`
}

func (v renderedView) cells() (cells []renderedCell) {
	for _, row := range v.Rows {
		cells = append(cells, row.Cells...)
	}
	for _, card := range v.Cards {
		cells = append(cells, card.Cells...)
	}
	for _, group := range v.Groups {
		cells = append(cells, group.cells()...)
	}
	return cells
}

// render gives rendered values by row and column. The host's view gives most in one call; a row that it filters out costs its own.
func (r *Reader) render(ctx context.Context, view *View, host Host, rows []Row) (map[string]map[string]*database.Value, error) {
	values := map[string]map[string]*database.Value{}
	note := func(value *database.Value) {
		if value != nil {
			if values[value.RowID] == nil {
				values[value.RowID] = map[string]*database.Value{}
			}
			values[value.RowID][value.ColumnID] = value
		}
	}
	whole, err := upstream.Read[struct {
		View renderedView `json:"view"`
	}](ctx, r.notes.Kernel, "/api/av/renderAttributeView", struct {
		ID       string `json:"id"`
		BlockID  string `json:"blockID"`
		PageSize int    `json:"pageSize"`
		Create   bool   `json:"createIfNotExist"`
	}{ID: host.DatabaseID, BlockID: host.BlockID, PageSize: len(view.Stored.Titles().Values) + 1})
	for _, cell := range whole.View.cells() {
		note(cell.Value)
	}
	for _, row := range rows {
		if err != nil || values[row.ID] != nil {
			continue
		}
		var single []database.Database
		single, err = upstream.Read[[]database.Database](ctx, r.notes.Kernel, "/api/av/getAttributeViewKeys", struct {
			ID         string `json:"id"`
			DatabaseID string `json:"avID"`
			RowID      string `json:"itemID"`
		}{row.ID, host.DatabaseID, row.ID})
		for _, one := range single {
			for _, column := range one.Columns {
				note(column.Value(row.ID))
			}
		}
	}
	return values, err
}
