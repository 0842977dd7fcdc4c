package proxy

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/upstream/database"
)

func databaseRows() []*Endpoint {
	reading := Rule{Any: audit.Read, Note: "R on a document that shows the database. Restricted: borrowed cells are hidden."}
	return []*Endpoint{
		row("/api/av/searchAttributeView", ifRestricted(searchDatabases), Rule{Any: audit.Read, Note: "Restricted: only databases that a readable document shows."}),
		row(renderingPath, renderDatabase, Rule{Any: audit.Read, Note: reading.Note + " Creating a missing database needs W on them all."}),
		row("/api/av/getAttributeView", getDatabase, reading),
		row("/api/av/getAttributeViewKeys", ifRestricted(getRowCells), reading),
		row("/api/av/getAttributeViewPrimaryKeyValues", getPrimaryKeys, reading),
		row("/api/av/getAttributeViewFilterSort", getViewRules, reading),

		databaseWrite[newField]("addAttributeViewKey", audit.Write),
		databaseWrite[fieldOrder]("sortAttributeViewKey", audit.Write),
		databaseWrite[viewFieldOrder]("sortAttributeViewViewKey", audit.Write),
		databaseWrite[newRows]("addAttributeViewBlocks", audit.Write),
		databaseWrite[detachedRows]("appendAttributeViewDetachedBlocksWithValues", audit.Write),
		databaseWrite[cellChange]("setAttributeViewBlockAttr", audit.Write),
		databaseWrite[cellChanges]("batchSetAttributeViewBlockAttrs", audit.Write),
		databaseWrite[viewFilters]("setAttrViewFilters", audit.Write),
		databaseWrite[viewSorts]("setAttrViewSorts", audit.Write),
		databaseWrite[viewGrouping]("setAttrViewGroup", audit.Write),
		databaseWrite[viewLayout]("changeAttrViewLayout", audit.Write),
		databaseWrite[rowRemoval]("removeAttributeViewBlocks", audit.Destructive),
		databaseWrite[fieldRemoval]("removeAttributeViewKey", audit.Destructive),
	}
}

// databaseChange is the arguments of a call that changes a database. draft gives the data of the reply.
type databaseChange[Arguments any] interface {
	*Arguments
	databaseID() string
	draft(context.Context, *change.DatabaseDraft) (data any, err error)
}

// rendersAfter is the data of a call whose reply is the view that a block then shows.
type rendersAfter struct{ blockID string }

func databaseWrite[Arguments any, Change databaseChange[Arguments]](name string, needs audit.Permissions) *Endpoint {
	return writeRow("/api/av/"+name, func(x *exchange, op *change.Operation, arguments *Arguments) (change.Plan, any, error) {
		id := Change(arguments).databaseID()
		draft, err := op.OpenDatabase(x.ctx, id, needs)
		if err != nil {
			return change.Plan{}, nil, err
		}
		data, err := Change(arguments).draft(x.ctx, draft)
		plan := draft.Plan()
		if view, renders := data.(rendersAfter); renders {
			data, plan.Then = nil, func(context.Context) {
				// The write stands even if the view cannot be shown to this caller.
				rendering := databaseRendering{readsDatabase: readsDatabase{ID: id}, BlockID: draft.HostBlock(view.blockID), Create: new(false)}
				if draft.View.Readable {
					if rendered, err := x.readDatabase(id, "", renderingPath, rendering); err == nil {
						op.ReportData(rendered)
					}
				}
			}
		}
		return plan, data, err
	}, Rule{Any: needs, Note: needs.String() + " on every document that shows the database."})
}

type changesDatabase struct {
	DatabaseID string `json:"avID" validate:"required,id" target:"-"`
	ignoredFields
}

func (c *changesDatabase) databaseID() string { return c.DatabaseID }

// patched gives a cell as the kernel would have it after merging patch into old. Clients send back whole rendered values,
// so members that the kernel derives are ignored, and only the typed cell goes on.
func patched(key database.Key, old database.Cell, patch jsontext.Value) (database.Cell, error) {
	var given database.Cell
	err := json.Unmarshal(patch, &given)
	cell := old.As(key.Type)
	if err != nil || json.Unmarshal(patch, &cell) != nil || !given.Fits(key.Type) {
		return cell, problem.Invalid("a value does not fit its column, whose type is %s", key.Type)
	}
	// The kernel would store nothing for a number or a date that lacks isNotEmpty, and report success.
	if cell.Number != nil && old.IsEmpty(key.Type) && cell.Number.Content != 0 {
		cell.Number.Set = true
	}
	if cell.Date != nil && old.IsEmpty(key.Type) && cell.Date.Start != 0 {
		cell.Date.Set = true
	}
	return cell.As(key.Type), nil
}

type cellPatch struct {
	KeyID  string         `json:"keyID" validate:"required"`
	ItemID string         `json:"itemID" validate:"required"`
	Value  jsontext.Value `json:"value" validate:"required"`
}

func (p cellPatch) row(draft *change.DatabaseDraft) (change.Row, error) {
	key, err := draft.Column(p.KeyID)
	if err != nil {
		return change.Row{}, err
	}
	old := draft.View.Stored.Column(key.ID).Cell(p.ItemID)
	if key.Type == database.Title {
		old.Title.Content = draft.View.Title(p.ItemID)
	}
	cell, err := patched(key, old, p.Value)
	return change.Row{ID: p.ItemID, Cells: map[string]database.Cell{key.ID: cell}}, err
}

type cellChange struct {
	changesDatabase
	cellPatch
}

func (c *cellChange) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	row, err := c.row(draft)
	if err == nil {
		err = draft.Update(ctx, []change.Row{row})
	}
	if err != nil || !draft.View.Readable {
		return nil, err
	}
	key := draft.View.Stored.Column(c.KeyID).Key
	return struct {
		Value database.Value `json:"value"`
	}{database.Value{ColumnID: key.ID, RowID: row.ID, Type: key.Type, Cell: row.Cells[key.ID]}}, nil
}

type cellChanges struct {
	changesDatabase
	Values []cellPatch `json:"values" validate:"required,min=1,max=5000,dive"`
}

func (c *cellChanges) draft(ctx context.Context, draft *change.DatabaseDraft) (_ any, err error) {
	rows := make([]change.Row, len(c.Values))
	for i, patch := range c.Values {
		if rows[i], err = patch.row(draft); err != nil {
			return nil, err
		}
	}
	return nil, draft.Update(ctx, rows)
}

type detachedRows struct {
	changesDatabase
	Rows [][]jsontext.Value `json:"blocksValues" validate:"required,min=1,max=1000,dive,min=1"`
}

func (r *detachedRows) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	rows := make([]change.Row, len(r.Rows))
	for i, values := range r.Rows {
		rows[i].Cells = map[string]database.Cell{}
		for position, value := range values {
			var named database.Value
			if json.Unmarshal(value, &named) != nil {
				return nil, problem.Invalid("each of blocksValues must be a list of cell values")
			}
			key, err := draft.Column(named.ColumnID)
			if err == nil {
				rows[i].Cells[key.ID], err = patched(key, database.Cell{}, value)
			}
			if err != nil {
				return nil, err
			}
			if position == 0 {
				rows[i].ID = named.RowID
			}
		}
	}
	_, err := draft.Append(ctx, rows)
	return nil, err
}

type newRows struct {
	changesDatabase
	Sources []struct {
		BlockID  string `json:"id,omitzero" validate:"required_if=Detached false,omitempty,id" target:"-"`
		RowID    string `json:"itemID,omitzero" validate:"omitempty,id" target:"-"`
		Detached bool   `json:"isDetached"`
		Content  string `json:"content,omitzero"`
	} `json:"srcs" validate:"required,min=1,max=1000,dive"`
	BlockID           string `json:"blockID,omitzero" validate:"omitempty,id" target:"-"`
	ViewID            string `json:"viewID,omitzero"`
	GroupID           string `json:"groupID,omitzero"`
	PreviousID        string `json:"previousID,omitzero"`
	IgnoreDefaultFill bool   `json:"ignoreDefaultFill,omitzero"`
}

func (r *newRows) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	insertion := change.Insertion{BlockID: r.BlockID, ViewID: r.ViewID, GroupID: r.GroupID, PreviousID: r.PreviousID, NoDefaults: r.IgnoreDefaultFill}
	for _, source := range r.Sources {
		insertion.Sources = append(insertion.Sources, change.RowSource(source))
	}
	return nil, draft.Insert(ctx, insertion)
}

type rowRemoval struct {
	changesDatabase
	RowIDs []string `json:"srcIDs" validate:"required,min=1,max=5000"`
}

func (r *rowRemoval) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.Remove(ctx, r.RowIDs)
}

type fieldOrder struct {
	changesDatabase
	KeyID         string `json:"keyID" validate:"required,id" target:"-"`
	PreviousKeyID string `json:"previousKeyID"`
}

func (o *fieldOrder) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.MoveColumn(ctx, o.KeyID, o.PreviousKeyID, false, "")
}

type viewFieldOrder struct {
	fieldOrder
	// BlockID has the name that the kernel gives it.
	BlockID string `json:"viewID,omitzero"`
}

func (o *viewFieldOrder) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.MoveColumn(ctx, o.KeyID, o.PreviousKeyID, true, o.BlockID)
}

type newField struct {
	fieldOrder
	Name    *string       `json:"keyName" validate:"required,max=1000"`
	Type    database.Type `json:"keyType" validate:"oneof=text number date select mSelect url email phone mAsset template created updated checkbox relation rollup lineNumber"`
	Icon    string        `json:"keyIcon"`
	BlockID ignored       `json:"blockID,omitzero"`
}

func (f *newField) draft(_ context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.AddColumn(database.Key{ID: f.KeyID, Name: *f.Name, Type: f.Type, Icon: f.Icon}, f.PreviousKeyID)
}

type fieldRemoval struct {
	changesDatabase
	KeyID         string `json:"keyID" validate:"required"`
	WithOtherSide bool   `json:"removeRelationDest,omitzero"`
}

func (r *fieldRemoval) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.RemoveColumn(ctx, r.KeyID, r.WithOtherSide)
}

type changesView struct {
	changesDatabase
	BlockID string `json:"blockID" validate:"omitempty,id" target:"-"`
}

type viewFilters struct {
	changesView
	Filters jsontext.Value `json:"data" validate:"required"`
}

// draft ignores unknown members, as patched does and for the same reason.
func (v *viewFilters) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	var top database.Filter
	if json.Unmarshal(v.Filters, &top.Filters) != nil {
		return nil, problem.Invalid(`argument "data" must be a list of filters`)
	}
	if err := strict.Validate(&top); err != nil {
		return nil, err
	}
	return nil, draft.SetFilters(ctx, v.BlockID, top.Filters)
}

type viewSorts struct {
	changesView
	Sorts []database.Sort `json:"data" validate:"required,max=100,dive"`
}

func (v *viewSorts) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return nil, draft.SetSorts(ctx, v.BlockID, v.Sorts)
}

type viewGrouping struct {
	changesView
	Group      *database.Group `json:"group" validate:"required"`
	IgnoreRows ignored         `json:"ignoreRows,omitzero"`
}

func (v *viewGrouping) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return rendersAfter{v.BlockID}, draft.SetGroup(ctx, v.BlockID, *v.Group)
}

type viewLayout struct {
	changesView
	Layout string `json:"layoutType" validate:"required,oneof=table gallery kanban"`
}

func (v *viewLayout) draft(ctx context.Context, draft *change.DatabaseDraft) (any, error) {
	return rendersAfter{v.BlockID}, draft.SetLayout(ctx, v.BlockID, v.Layout)
}
