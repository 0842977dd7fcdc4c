package databases

import (
	"slices"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
)

// ErrCannotClean refuses a reply of the kernel's whose order, selection or sums would tell of borrowed text.
var ErrCannotClean = problem.New(problem.NotOffered,
	"this database has cells from notes that you cannot read, and the view or the query selects, orders, groups or sums by them; get_database reads it without them")

// Selects reports whether a query of the kernel's could match borrowed text.
func (v *View) Selects(query string) bool {
	return query != "" && slices.ContainsFunc(v.Stored.Columns, func(column *database.Column) bool { return v.Borrows(column.Key) })
}

// Clean takes borrowed text out of a reply of the kernel's about this database, which has been decoded as untyped JSON.
// The replies differ by endpoint, layout and release, but each cell is an object with a keyID and a blockID.
func (v *View) Clean(reply any) error { return v.clean(reply, false) }

// viewRules are the members under which a view names the columns that decide which rows show, and where.
var viewRules = []string{"filters", "sorts", "group", "groupKey"}

func (v *View) clean(reply any, inRule bool) error {
	switch reply := reply.(type) {
	case string:
		if inRule && v.borrowsByID(reply) {
			return ErrCannotClean
		}
	case []any:
		for _, item := range reply {
			if err := v.clean(item, inRule); err != nil {
				return err
			}
		}
	case map[string]any:
		if id, _ := reply["id"].(string); reply["calc"] != nil && v.borrowsByID(id) {
			return ErrCannotClean
		}
		if columnID, _ := reply["keyID"].(string); !inRule && reply["blockID"] != nil && v.borrowsByID(columnID) {
			v.cleanCell(v.Stored.Column(columnID).Key, reply)
			return nil
		}
		for name, member := range reply {
			// A card's cover is the whole of its bound block, with whatever that borrows.
			if name == "coverContent" || name == "coverURL" {
				reply[name] = ""
			}
			if err := v.clean(member, inRule || slices.Contains(viewRules, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *View) borrowsByID(columnID string) bool {
	column := v.Stored.Column(columnID)
	return column != nil && v.Borrows(column.Key)
}

// cleanCell keeps what identifies a cell, and builds the rest anew from what the caller may see.
func (v *View) cleanCell(key database.Key, cell map[string]any) {
	rowID, _ := cell["blockID"].(string)
	for name := range cell {
		if !slices.Contains([]string{"id", "keyID", "blockID", "type", "isDetached"}, name) {
			delete(cell, name)
		}
	}
	switch other := v.Related(key); {
	case key.Type == database.Title:
		cell["block"] = v.shownTitle(rowID).Title
	case key.Type == database.Template:
		cell["template"] = database.TextValue{Content: content.Placeholder}
	case key.Type == database.Related && other != nil:
		var relation struct {
			RowIDs   []string         `json:"blockIDs"`
			Contents []database.Value `json:"contents"`
		}
		for _, id := range v.Stored.Column(key.ID).Cell(rowID).Relation.RowIDs {
			relation.RowIDs = append(relation.RowIDs, id)
			relation.Contents = append(relation.Contents, database.Value{RowID: id, Type: database.Title, Cell: other.shownTitle(id)})
		}
		cell["relation"] = relation
	default:
		cell[string(key.Type)] = struct{}{}
	}
}

func (v *View) shownTitle(rowID string) database.Cell {
	cell := v.Stored.Titles().Cell(rowID)
	if cell.Title.Content = v.Title(rowID); cell.Title.Content == content.Placeholder {
		cell.Title.BlockID = ""
	}
	return cell
}
