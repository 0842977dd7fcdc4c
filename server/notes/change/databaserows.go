package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/databases"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
)

const setCellsPath = "/api/av/batchSetAttributeViewBlockAttrs"

type cellUpdate struct {
	ColumnID string        `json:"keyID"`
	RowID    string        `json:"itemID"`
	Cell     database.Cell `json:"value"`
}

type detachedCell struct {
	ColumnID string `json:"keyID"`
	RowID    string `json:"blockID"`
	database.Cell
}

// Row is a row to add or to change. Cells are by column id, and in full form.
type Row struct {
	// ID may be empty for a new row.
	ID    string
	Cells map[string]database.Cell
}

func (d *DatabaseDraft) setCells(cells []cellUpdate) []databaseCall {
	if len(cells) == 0 {
		return nil
	}
	return []databaseCall{d.call("batchSetAttributeViewBlockAttrs", databaseArguments{Cells: cells})}
}

// Column gives the definition of a column that can be written.
func (d *DatabaseDraft) Column(id string) (database.Key, error) {
	column := d.View.Stored.Column(id)
	if column == nil || !column.Key.Type.Writable() {
		return database.Key{}, problem.Invalid("this database has no column with the id %.40q that can be written", id)
	}
	return column.Key, nil
}

// claimRow refuses a row that is not as the change needs it, or that this call has named before.
func (d *DatabaseDraft) claimRow(part database.Part, exists bool) error {
	switch {
	case exists && !d.View.Stored.HasRow(part.RowID):
		return problem.Invalid("this database has no row %.40q; get_database gives the ids of its rows", part.RowID)
	case !exists && (d.View.Stored.HasRow(part.RowID) || !document.IsID(part.RowID)):
		return problem.Invalid("a new row's id must be a SiYuan id that is not in use")
	case slices.ContainsFunc(d.step.Changes, func(earlier databaseChange) bool {
		return earlier.Part.RowID == part.RowID && (earlier.Part == part || earlier.Part.Kind != part.Kind)
	}):
		return problem.Invalid("row %s is changed twice in one call", part.RowID)
	}
	return nil
}

// admitCell decides on all that writing a cell reaches.
func (d *DatabaseDraft) admitCell(ctx context.Context, key database.Key, cell, old database.Cell) error {
	if err := cmp.Or(d.checkCell(cell, old), d.useRelation(ctx, key)); err != nil {
		return err
	}
	if other := d.View.Related(key); cell.Relation != nil {
		for _, id := range cell.Relation.RowIDs {
			if other == nil || !other.Stored.HasRow(id) && !slices.Contains(old.Relation.RowIDs, id) {
				return problem.Invalid("the related database has no row %.40q", id)
			}
		}
	}
	if err := d.useBlock(ctx, old.BoundBlock()); err != nil {
		return err
	}
	return d.useBlock(ctx, cell.BoundBlock())
}

// Append adds rows that are bound to no block at the end, and gives their ids.
func (d *DatabaseDraft) Append(ctx context.Context, rows []Row) (ids []string, _ error) {
	var values [][]detachedCell
	var relations []cellUpdate
	titles := d.View.Stored.Titles().Key.ID
	for _, row := range rows {
		id, cells := cmp.Or(row.ID, document.NewID(d.Now)), maps.Clone(row.Cells)
		title := cells[titles]
		title.Detached = new(true)
		cells[titles] = title.As(database.Title)
		if err := d.noteNewRow(ctx, id, cells); err != nil {
			return nil, err
		}
		var own []detachedCell
		for _, columnID := range slices.Sorted(maps.Keys(cells)) {
			// Only the call that sets a cell also writes the other side of a two-way relation.
			if cells[columnID].Relation != nil {
				relations = append(relations, cellUpdate{columnID, id, cells[columnID]})
			} else {
				own = append(own, detachedCell{columnID, id, cells[columnID]})
			}
		}
		ids, values = append(ids, id), append(values, own)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	add := d.call("appendAttributeViewDetachedBlocksWithValues", databaseArguments{Rows: values})
	add.Makes = database.Part{Kind: database.RowPart, RowID: ids[0]}
	unrelated := slices.Clone(relations)
	for i := range unrelated {
		unrelated[i].Cell = database.Cell{}.As(database.Related)
	}
	d.send(append([]databaseCall{add}, d.setCells(relations)...),
		append(d.setCells(unrelated), d.call("removeAttributeViewBlocks", databaseArguments{RowIDs: ids})))
	return ids, nil
}

// noteNewRow checks a new row's cells, and drops the empty ones from them.
func (d *DatabaseDraft) noteNewRow(ctx context.Context, id string, cells map[string]database.Cell) error {
	part := database.Part{Kind: database.RowPart, RowID: id}
	if err := d.claimRow(part, false); err != nil {
		return err
	}
	for columnID, cell := range cells {
		key, err := d.Column(columnID)
		if err == nil && key.Type != database.Title && cell.IsEmpty(key.Type) {
			delete(cells, columnID)
		} else if err == nil {
			err = d.admitCell(ctx, key, cell, database.Cell{}.As(key.Type))
		}
		if err != nil {
			return err
		}
	}
	d.note(part, cells, "new row", nil, d.lines(cells))
	return nil
}

// lines words cells for a diff.
func (d *DatabaseDraft) lines(cells map[string]database.Cell) (lines []string) {
	for _, column := range d.View.Columns("") {
		if cell, given := cells[column.Key.ID]; given {
			value := d.View.PlainCell(column.Key, cell, d.Now.Location())
			if cell.BoundBlock() != "" && cell.Title.Content == "" {
				value = "block " + cell.BoundBlock()
			}
			lines = append(lines, column.Name+": "+string(problem.JSON(value)))
		}
	}
	return lines
}

// shownCells gives a stored row's cells with its title as the caller may see it.
func (d *DatabaseDraft) shownCells(rowID string) map[string]database.Cell {
	cells := d.View.Stored.RowCells(rowID)
	cells[d.View.Stored.Titles().Key.ID] = database.Cell{Title: &database.TitleValue{Content: d.View.Title(rowID)}}
	return cells
}

// Insertion is rows to add as SiYuan's window adds them: at a place, and with the defaults of a view or a group.
type Insertion struct {
	Sources    []RowSource `json:"srcs"`
	DatabaseID string      `json:"avID"`
	BlockID    string      `json:"blockID,omitzero"`
	ViewID     string      `json:"viewID,omitzero"`
	GroupID    string      `json:"groupID,omitzero"`
	PreviousID string      `json:"previousID,omitzero"`
	NoDefaults bool        `json:"ignoreDefaultFill,omitzero"`
}

// RowSource is a block to bind, or the title of a detached row.
type RowSource struct {
	BlockID  string `json:"id,omitzero"`
	RowID    string `json:"itemID"`
	Detached bool   `json:"isDetached"`
	Content  string `json:"content,omitzero"`
}

func (d *DatabaseDraft) insertCall(insertion Insertion) databaseCall {
	insertion.DatabaseID = d.step.ID
	return databaseCall{"/api/av/addAttributeViewBlocks", problem.JSON(insertion), database.Part{Kind: database.RowPart, RowID: insertion.Sources[0].RowID}}
}

// Insert adds rows. As in SiYuan, a block that has a row already gets no second one.
func (d *DatabaseDraft) Insert(ctx context.Context, insertion Insertion) error {
	titles, bound := d.View.Stored.Titles(), map[string]bool{}
	for _, title := range titles.Values {
		bound[title.BoundBlock()] = true
	}
	var ids []string
	sources := insertion.Sources
	insertion.Sources, insertion.BlockID = nil, d.HostBlock(insertion.BlockID)
	for _, source := range sources {
		if !source.Detached {
			if err := d.useBlock(ctx, source.BlockID); err != nil {
				return err
			}
			if source.Content = ""; bound[source.BlockID] {
				continue
			}
			bound[source.BlockID] = true
		}
		source.RowID = cmp.Or(source.RowID, document.NewID(d.Now))
		title := database.Cell{Detached: &source.Detached, Title: &database.TitleValue{BlockID: source.BlockID, Content: source.Content}}
		if err := d.noteNewRow(ctx, source.RowID, map[string]database.Cell{titles.Key.ID: title.As(database.Title)}); err != nil {
			return err
		}
		ids, insertion.Sources = append(ids, source.RowID), append(insertion.Sources, source)
	}
	// The kernel's defaults are copied from the view's filters and from a neighbouring row, which could hold borrowed text.
	insertion.NoDefaults = insertion.NoDefaults || !d.View.Complete
	if len(ids) > 0 {
		d.send([]databaseCall{d.insertCall(insertion)}, []databaseCall{d.call("removeAttributeViewBlocks", databaseArguments{RowIDs: ids})})
	}
	return nil
}

// HostBlock gives id if that block shows this database, and otherwise "". The kernel would take any block's word for the view.
func (d *DatabaseDraft) HostBlock(id string) string {
	if slices.ContainsFunc(d.Hosts, func(host databases.Host) bool { return host.BlockID == id }) {
		return id
	}
	return ""
}

// Update sets cells of existing rows.
func (d *DatabaseDraft) Update(ctx context.Context, rows []Row) error {
	var do, undo []cellUpdate
	for _, row := range rows {
		if err := d.claimRow(database.Part{Kind: database.CellPart, RowID: row.ID}, true); err != nil {
			return err
		}
		for _, columnID := range slices.Sorted(maps.Keys(row.Cells)) {
			key, err := d.Column(columnID)
			part := database.Part{Kind: database.CellPart, RowID: row.ID, ColumnID: columnID}
			if err = cmp.Or(err, d.claimRow(part, true)); err != nil {
				return err
			}
			cell, old := row.Cells[columnID], d.View.Stored.Column(columnID).Cell(row.ID)
			shown := d.shownCells(row.ID)[columnID]
			// Compared with the stored title, a guess at hidden text would be confirmed.
			if key.Type == database.Title && cell.BoundBlock() == old.BoundBlock() && cell.Title.Content == shown.Title.Content {
				continue
			}
			if key.Type == database.Title {
				old.Title.Content = shown.Title.Content
			}
			if err := d.admitCell(ctx, key, cell, old); err != nil {
				return err
			}
			if key.Type != database.Title && bytes.Equal(database.StateOf(cell), database.StateOf(old)) {
				continue
			}
			if old, err = d.restoring(ctx, key, row.ID, cell); err != nil {
				return err
			}
			if cell.BoundBlock() != "" {
				cell.Title.Content = strings.TrimSpace(cell.Title.Content)
			}
			d.note(part, cell, "row "+d.View.Title(row.ID), d.lines(map[string]database.Cell{columnID: shown}), d.lines(map[string]database.Cell{columnID: cell}))
			do, undo = append(do, transition(part, old, cell)...), append(undo, transition(part, cell, old)...)
		}
	}
	d.send(d.setCells(do), d.setCells(undo))
	return nil
}

// restoring gives the cell that takes a row back from cell to what is stored. Written as a title, the text that a bound row has
// copied from its block would become the row's own, so a row that had no title of its own is sent none.
func (d *DatabaseDraft) restoring(ctx context.Context, key database.Key, rowID string, cell database.Cell) (old database.Cell, err error) {
	old = d.View.Stored.Column(key.ID).Cell(rowID)
	if old.BoundBlock() != "" && old.BoundBlock() == cell.BoundBlock() {
		old.Title.Content, err = databases.OwnTitle(ctx, d.op.Kernel, d.step.ID, old.BoundBlock())
	}
	return old, err
}

// transition sets a cell. In one call the kernel either adds to or removes from the other side of a relation, so that takes two.
func transition(part database.Part, from, to database.Cell) (updates []cellUpdate) {
	if to.Relation != nil {
		kept := from.As(database.Related)
		kept.Relation.RowIDs = slices.DeleteFunc(kept.Relation.RowIDs, func(id string) bool { return !slices.Contains(to.Relation.RowIDs, id) })
		updates = append(updates, cellUpdate{part.ColumnID, part.RowID, kept})
	}
	return append(updates, cellUpdate{part.ColumnID, part.RowID, to})
}

// Remove takes rows out. That needs W on a bound block that still exists, since the kernel rewrites its attributes.
func (d *DatabaseDraft) Remove(ctx context.Context, ids []string) error {
	var blocks []string
	for _, id := range ids {
		blocks = append(blocks, d.View.Stored.Titles().Cell(id).BoundBlock())
	}
	places, err := d.op.Kernel.Confirm(ctx, blocks)
	for _, at := range places {
		if d.step.Blocks = append(d.step.Blocks, at); err == nil {
			err = d.op.Require(ctx, guard.Request{Targets: []guard.Target{{Kind: guard.Place, Claimed: at, Needs: audit.Write}}})
		}
	}
	return cmp.Or(err, d.remove(ids))
}

func (d *DatabaseDraft) remove(ids []string) error {
	stored, removed := d.View.Stored, map[string]bool{}
	for _, id := range ids {
		part := database.Part{Kind: database.RowPart, RowID: id}
		if err := d.claimRow(part, true); err != nil {
			return err
		}
		d.note(part, nil, "row removed", d.lines(d.shownCells(id)), nil)
		removed[id] = true
	}
	// Rows come back from the top, so that each finds its predecessor. They come without a title at first: a bound one may be borrowed.
	var undo []databaseCall
	var cells []cellUpdate
	previous := ""
	for _, id := range stored.Rows(stored.View("")) {
		if removed[id] {
			undo = append(undo, d.insertCall(Insertion{Sources: []RowSource{{RowID: id, Detached: true}}, PreviousID: previous, NoDefaults: true}))
			for _, column := range stored.Columns {
				if cell := column.Cell(id); !cell.IsEmpty(column.Key.Type) || column.Key.Date.AutoFillNow {
					cells = append(cells, cellUpdate{column.Key.ID, id, cell})
				}
			}
		}
		previous = id
	}
	if len(ids) > 0 {
		d.send([]databaseCall{d.call("removeAttributeViewBlocks", databaseArguments{RowIDs: ids})}, append(undo, d.setCells(cells)...))
	}
	return nil
}

// rowsBoundTo gives the steps that remove the rows of blocks which are about to go. The kernel would remove them unasked,
// so they need D on their databases, and an undo brings them back.
func (op *Operation) rowsBoundTo(ctx context.Context, blocks []*ast.Node) (steps Steps, _ error) {
	bound := map[string][]string{}
	for _, block := range blocks {
		for id := range strings.SplitSeq(block.IALAttr("custom-avs"), ",") {
			bound[id] = append(bound[id], block.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(bound)) {
		stored, err := op.Kernel.Database(ctx, id)
		if err != nil {
			return nil, err
		}
		var rows []string
		for i := 0; stored != nil && i < len(stored.Titles().Values); i++ {
			if title := stored.Titles().Values[i]; slices.Contains(bound[id], title.BoundBlock()) {
				rows = append(rows, title.RowID)
			}
		}
		if len(rows) == 0 {
			continue
		}
		draft, err := op.draftDatabase(ctx, id, audit.Destructive)
		if denial, _ := errors.AsType[*problem.Problem](err); denial != nil && denial.Code == problem.PermissionDenied {
			// The guard's sentence is for a call on the database, which this caller has not named.
			denial.Detail = op.Grant.Request().Operation + " denied: what it removes is also a row of a database, " +
				"so it requires D on every document that shows that database. Ask the owner if you need this access."
		}
		if err == nil {
			err = draft.read(ctx)
		}
		if err == nil {
			err = draft.remove(rows)
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, draft.step)
	}
	return steps, nil
}
