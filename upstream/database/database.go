// Package database is a SiYuan database (an "attribute view") as the kernel stores it. It does no I/O.
package database

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Database has the parts of the stored file that the gateway reads.
type Database struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Columns []*Column `json:"keyValues"`
	// ColumnOrder is the order in a row's own panel. It may leave columns out.
	ColumnOrder []string `json:"keyIDs"`
	CurrentView string   `json:"viewID"`
	Views       []*View  `json:"views"`
}

// Column is a field with its cells. A row is only an id that cells share.
type Column struct {
	Key    Key      `json:"key"`
	Values []*Value `json:"values"`

	byRow map[string]*Value
}

// Key is a column's definition.
type Key struct {
	ID           string    `json:"id"`
	Name         string    `json:"name"`
	Type         Type      `json:"type"`
	Icon         string    `json:"icon,omitzero"`
	Description  string    `json:"desc,omitzero"`
	Options      []Option  `json:"options,omitempty"`
	NumberFormat string    `json:"numberFormat,omitzero"`
	Template     string    `json:"template,omitzero"`
	Relation     *Relation `json:"relation,omitzero"`
	Rollup       *Rollup   `json:"rollup,omitzero"`
	Date         struct {
		AutoFillNow      bool `json:"autoFillNow"`
		FillSpecificTime bool `json:"fillSpecificTime"`
	} `json:"date,omitzero"`
}

// Option is a choice that a select column offers.
type Option struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"desc"`
}

// Relation says which database a column's cells point into.
type Relation struct {
	DatabaseID string `json:"avID"`
	TwoWay     bool   `json:"isTwoWay"`
	BackColumn string `json:"backKeyID"`
}

// Rollup says which column of a related database is summed up.
type Rollup struct {
	RelationColumn string         `json:"relationKeyID"`
	Column         string         `json:"keyID"`
	Calculation    jsontext.Value `json:"calc,omitzero"`
}

// View is one way to show the rows. Its rules stay as the kernel wrote them, so that they can be put back.
type View struct {
	ID       string         `json:"id"`
	Layout   string         `json:"type"`
	RowOrder []string       `json:"itemIds"`
	Filters  jsontext.Value `json:"filters,omitzero"`
	Sorts    jsontext.Value `json:"sorts,omitzero"`
	Group    jsontext.Value `json:"group,omitzero"`
	Table    layout         `json:"table,omitzero"`
	Gallery  layout         `json:"gallery,omitzero"`
	Kanban   layout         `json:"kanban,omitzero"`
}

type layout struct {
	Columns []layoutField `json:"columns,omitzero"`
	Fields  []layoutField `json:"fields,omitzero"`
}

type layoutField struct {
	ID string `json:"id"`
}

// ColumnOrder lists the ids of the view's columns.
func (v *View) ColumnOrder() (ids []string) {
	shown := map[string]layout{"table": v.Table, "gallery": v.Gallery, "kanban": v.Kanban}[v.Layout]
	for _, field := range slices.Concat(shown.Columns, shown.Fields) {
		ids = append(ids, field.ID)
	}
	return ids
}

// View gives the view with that id or, as the kernel does, the current one or the first.
func (d *Database) View(id string) *View {
	for _, wanted := range []string{id, d.CurrentView} {
		if at := slices.IndexFunc(d.Views, func(view *View) bool { return view.ID == wanted }); at >= 0 {
			return d.Views[at]
		}
	}
	if len(d.Views) == 0 {
		return &View{}
	}
	return d.Views[0]
}

// Column is nil for an unknown id.
func (d *Database) Column(id string) *Column {
	if at := slices.IndexFunc(d.Columns, func(column *Column) bool { return column.Key.ID == id }); at >= 0 {
		return d.Columns[at]
	}
	return nil
}

// Titles is the primary column, in which every row has a cell.
func (d *Database) Titles() *Column {
	if at := slices.IndexFunc(d.Columns, func(column *Column) bool { return column.Key.Type == Title }); at >= 0 {
		return d.Columns[at]
	}
	return &Column{Key: Key{Type: Title}}
}

// Value is nil where nothing is stored for the row.
func (c *Column) Value(rowID string) *Value {
	if c.byRow == nil {
		c.byRow = make(map[string]*Value, len(c.Values))
		for _, value := range slices.Backward(c.Values) {
			c.byRow[value.RowID] = value
		}
	}
	return c.byRow[rowID]
}

// Cell gives the row's cell in its full form. Where nothing is stored, it is the empty cell.
func (c *Column) Cell(rowID string) Cell {
	var stored Cell
	if value := c.Value(rowID); value != nil {
		stored = value.Cell
	}
	return stored.As(c.Key.Type)
}

// HasRow reports whether the row exists.
func (d *Database) HasRow(id string) bool { return d.Titles().Value(id) != nil }

// Rows lists the ids of all rows, in the order in which the owner has put them in a view.
func (d *Database) Rows(view *View) []string {
	var ids []string
	for _, value := range d.Titles().Values {
		ids = append(ids, value.RowID)
	}
	return inOrder(ids, view.RowOrder)
}

// ColumnIDs lists all columns, first those that order names.
func (d *Database) ColumnIDs(order []string) []string {
	var ids []string
	for _, column := range d.Columns {
		ids = append(ids, column.Key.ID)
	}
	return inOrder(ids, order)
}

func inOrder(ids, order []string) (sorted []string) {
	pending := make(map[string]bool, len(ids))
	for _, id := range ids {
		pending[id] = true
	}
	for _, id := range slices.Concat(order, ids) {
		if pending[id] {
			sorted, pending[id] = append(sorted, id), false
		}
	}
	return sorted
}
