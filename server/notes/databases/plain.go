package databases

import (
	"fmt"
	"slices"
	"time"

	"gatewayd/server/notes/content"
	"gatewayd/upstream/database"
)

// NamedColumn is a column under a name that no other column of its database has.
type NamedColumn struct {
	Name string
	*database.Column
}

// Columns lists all columns in the order of a view. Namesakes are numbered, in the order in which they were made.
func (v *View) Columns(viewID string) (columns []NamedColumn) {
	names, taken := map[string]string{}, map[string]bool{}
	for _, column := range v.Stored.Columns {
		name := column.Key.Name
		for number := 2; taken[name]; number++ {
			name = fmt.Sprintf("%s (%d)", column.Key.Name, number)
		}
		names[column.Key.ID], taken[name] = name, true
	}
	for _, id := range v.Stored.ColumnIDs(v.Stored.View(viewID).ColumnOrder()) {
		columns = append(columns, NamedColumn{names[id], v.Stored.Column(id)})
	}
	return columns
}

type (
	// period is a date with an end.
	period struct {
		Start string `json:"start"`
		End   string `json:"end"`
	}
	relatedRow struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
)

const dateLayout, minuteLayout = "2006-01-02", "2006-01-02T15:04"

// Plain gives a stored cell as a plain JSON value, without borrowed text. An empty cell is nil.
func (v *View) Plain(key database.Key, rowID string, zone *time.Location) any {
	if key.Type == database.Title {
		return v.Title(rowID)
	}
	return v.PlainCell(key, v.Stored.Column(key.ID).Cell(rowID), zone)
}

// PlainCell is Plain for a cell that need not be stored. It takes a title as it is.
func (v *View) PlainCell(key database.Key, cell database.Cell, zone *time.Location) any {
	if cell.IsEmpty(key.Type) && key.Type != database.Checkbox {
		return nil
	}
	cell = cell.As(key.Type)
	var list []any
	switch key.Type {
	case database.Title:
		return cell.Title.Content
	case database.Number:
		return cell.Number.Content
	case database.Checkbox:
		return cell.Checkbox.Checked
	case database.Date:
		return plainDate(*cell.Date, zone)
	case database.Select:
		return cell.Choices[0].Name
	case database.MultiSelect:
		for _, choice := range cell.Choices {
			list = append(list, choice.Name)
		}
	case database.Assets:
		for _, asset := range cell.Assets {
			list = append(list, asset.Address)
		}
	case database.Related:
		other := v.Related(key)
		if other == nil {
			return content.Placeholder
		}
		for _, id := range slices.DeleteFunc(cell.Relation.RowIDs, func(id string) bool { return !other.Stored.HasRow(id) }) {
			list = append(list, relatedRow{id, other.Title(id)})
		}
	default:
		return (*textOf(&cell, key.Type)).Content
	}
	if list == nil {
		return nil
	}
	return list
}

// textOf gives the member of a cell that a text, url, email or phone column uses.
func textOf(cell *database.Cell, columnType database.Type) **database.TextValue {
	return map[database.Type]**database.TextValue{
		database.Text: &cell.Text, database.URL: &cell.URL, database.Email: &cell.Email, database.Phone: &cell.Phone,
	}[columnType]
}

func plainDate(date database.DateValue, zone *time.Location) any {
	layout := minuteLayout
	if date.DateOnly {
		layout = dateLayout
	}
	start := time.UnixMilli(date.Start).In(zone).Format(layout)
	if date.HasEnd && date.EndSet {
		return period{start, time.UnixMilli(date.End).In(zone).Format(layout)}
	}
	return start
}

// plainComputed gives a value that the kernel has rendered, for a column that borrows nothing.
func plainComputed(value *database.Value, zone *time.Location) any {
	switch {
	case value == nil:
	case value.Template != nil && value.Template.Content != "":
		return value.Template.Content
	case value.Created != nil && value.Created.Set:
		return plainDate(*value.Created, zone)
	case value.Updated != nil && value.Updated.Set:
		return plainDate(*value.Updated, zone)
	case value.Rollup != nil && len(value.Rollup.Contents) > 0:
		var list []any
		for _, one := range value.Rollup.Contents {
			list = append(list, plainComputed(one, zone))
		}
		return list
	case value.Type == database.Related && value.Relation != nil:
		return value.Relation.RowIDs
	case value.Type.Writable():
		return (&View{}).PlainCell(database.Key{Type: value.Type}, value.Cell, zone)
	}
	return nil
}
