package database

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Part names one thing in a database that a write can change. Stored plans keep it, so its names must stay.
type Part struct {
	Kind     PartKind `json:"kind"`
	RowID    string   `json:"row,omitzero"`
	ColumnID string   `json:"column,omitzero"`
	ViewID   string   `json:"view,omitzero"`
}

// PartKind says which ids of a Part count.
type PartKind string

const (
	WholePart  PartKind = "database"
	RowPart    PartKind = "row"
	CellPart   PartKind = "cell"
	ColumnPart PartKind = "column"
	// OrderPart is the order of the columns in a view or, with no ViewID, in a row's panel.
	OrderPart   PartKind = "order"
	FiltersPart PartKind = "filters"
	SortsPart   PartKind = "sorts"
	GroupPart   PartKind = "group"
	LayoutPart  PartKind = "layout"
)

// ColumnState is the state of a ColumnPart: its definition, and the cells that hold something, by row.
type ColumnState struct {
	Key   Key             `json:"key"`
	Cells map[string]Cell `json:"cells"`
}

// State gives what a part holds, and null if it does not exist, as when d is nil. Equal states have equal text.
func (d *Database) State(part Part) jsontext.Value {
	if d == nil {
		return StateOf(nil)
	}
	column, view := d.Column(part.ColumnID), d.View(part.ViewID)
	var state any
	switch {
	case part.Kind == WholePart:
		state = d.ID
	case part.RowID != "" && !d.HasRow(part.RowID), part.ColumnID != "" && column == nil, part.ViewID != "" && view.ID != part.ViewID:
	case part.Kind == RowPart:
		state = d.RowCells(part.RowID)
	case part.Kind == CellPart:
		state = column.Cell(part.RowID)
	case part.Kind == ColumnPart:
		state = ColumnState{column.Key, d.ColumnCells(column)}
	case part.Kind == OrderPart && part.ViewID == "":
		state = d.ColumnIDs(d.ColumnOrder)
	case part.Kind == OrderPart:
		state = view.ColumnOrder()
	case part.Kind == LayoutPart:
		state = view.Layout
	default:
		if rule := map[PartKind]jsontext.Value{FiltersPart: view.Filters, SortsPart: view.Sorts, GroupPart: view.Group}[part.Kind]; len(rule) > 0 {
			state = rule
		}
	}
	return StateOf(state)
}

// RowCells gives a row's title and its other cells that hold something, by column.
func (d *Database) RowCells(rowID string) map[string]Cell {
	cells := map[string]Cell{}
	for _, column := range d.Columns {
		if cell := column.Cell(rowID); column.Key.Type == Title || !cell.IsEmpty(column.Key.Type) {
			cells[column.Key.ID] = cell
		}
	}
	return cells
}

// ColumnCells gives the cells of a column that hold something, by row.
func (d *Database) ColumnCells(column *Column) map[string]Cell {
	cells := map[string]Cell{}
	for _, value := range column.Values {
		if cell := column.Cell(value.RowID); d.HasRow(value.RowID) && !cell.IsEmpty(column.Key.Type) {
			cells[value.RowID] = cell
		}
	}
	return cells
}

// chosenByKernel leaves out of a state what the kernel fills in by itself: an option's colour, and a bound title that was sent empty.
var chosenByKernel = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalToFunc(func(to *jsontext.Encoder, choice Choice) error {
		return json.MarshalEncode(to, map[string]string{"content": choice.Name})
	}),
	json.MarshalToFunc(func(to *jsontext.Encoder, title *TitleValue) error {
		fields := map[string]string{"id": title.BlockID, "content": title.Content}
		if title.BlockID != "" && title.Content == "" {
			delete(fields, "content")
		}
		return json.MarshalEncode(to, fields)
	}),
))

// StateOf gives the state that a part would have if it held value.
func StateOf(value any) jsontext.Value {
	state, err := json.Marshal(value, chosenByKernel, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // All values are this package's own types, or JSON that has been decoded once.
	}
	return state
}

// Shows reports whether a state has all that was wanted. The kernel may add to it, such as a new row's default cells.
func Shows(state, wanted jsontext.Value) bool {
	var have, want any
	lenient := jsontext.AllowInvalidUTF8(true)
	return json.Unmarshal(state, &have, lenient) == nil && json.Unmarshal(wanted, &want, lenient) == nil && includes(have, want)
}

func includes(have, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, isObject := have.(map[string]any)
		for name, value := range want {
			isObject = isObject && includes(members[name], value)
		}
		return isObject
	case []any:
		items, _ := have.([]any)
		same := len(items) == len(want)
		for i := 0; same && i < len(want); i++ {
			same = includes(items[i], want[i])
		}
		return same
	}
	// The kernel leaves out empty members.
	return reflect.DeepEqual(have, want) || have == nil && reflect.ValueOf(want).IsZero()
}
