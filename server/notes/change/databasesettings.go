package change

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
)

// Create plans the empty database that SiYuan makes when its block is first shown.
func (d *DatabaseDraft) Create(blockID string) Plan {
	d.step.Changes = []databaseChange{{
		Part: database.Part{Kind: database.WholePart}, From: database.StateOf(nil), To: database.StateOf(d.step.ID), Heading: "new", ToText: []string{"an empty database"},
	}}
	d.step.Do = []databaseCall{d.call("renderAttributeView", databaseArguments{ID: d.step.ID, BlockID: new(d.HostBlock(blockID))})}
	plan := d.Plan()
	plan.Final = "it only made the empty database of a block; remove that block instead"
	return plan
}

// emojiCode is the only form of icon that names no file or address.
var emojiCode = regexp.MustCompile(`^[0-9a-f-]*$`)

// AddColumn adds an empty column after another or, if that is empty, at the start.
func (d *DatabaseDraft) AddColumn(key database.Key, previousID string) error {
	switch {
	case d.View.Stored.Column(key.ID) != nil:
		return problem.New(problem.Conflict, "this database already has a column with that id")
	case !emojiCode.MatchString(key.Icon):
		return problem.Invalid(`a column's icon must be an emoji's code, such as "1f4c5"`)
	}
	d.note(database.Part{Kind: database.ColumnPart, ColumnID: key.ID}, database.ColumnState{Key: key}, "new column", nil, []string{key.Name + " (" + string(key.Type) + ")"})
	d.send([]databaseCall{d.addColumnCall(key, previousID)}, []databaseCall{d.call("removeAttributeViewKey", databaseArguments{ColumnID: key.ID})})
	return d.op.Notes.Content.CheckText(d.op.Grant, "the column's name", key.Name)
}

func (d *DatabaseDraft) addColumnCall(key database.Key, previousID string) databaseCall {
	call := d.call("addAttributeViewKey", databaseArguments{
		ColumnID: key.ID, ColumnName: &key.Name, ColumnType: string(key.Type), ColumnIcon: &key.Icon, PreviousColumn: &previousID,
	})
	call.Makes = database.Part{Kind: database.ColumnPart, ColumnID: key.ID}
	return call
}

// RemoveColumn removes a column with its cells and, with withOtherSide, the column that points back at a two-way relation.
func (d *DatabaseDraft) RemoveColumn(ctx context.Context, id string, withOtherSide bool) error {
	stored := d.View.Stored
	column := stored.Column(id)
	if column == nil || column.Key.Type == database.Title {
		return problem.Invalid("this database has no column with that id that can be removed")
	}
	key, cells := column.Key, stored.ColumnCells(column)
	if key.Relation != nil && key.Relation.TwoWay {
		err := d.useRelation(ctx, key)
		if err == nil && withOtherSide {
			_, err = d.reader.RequireChange(ctx, key.Relation.DatabaseID, audit.Destructive)
		}
		if err != nil {
			return err
		}
	}
	lines := []string{key.Name + " (" + string(key.Type) + ")"}
	var refill []cellUpdate
	for _, rowID := range slices.Sorted(maps.Keys(cells)) {
		refill = append(refill, cellUpdate{id, rowID, cells[rowID]})
		lines = append(lines, d.View.Title(rowID)+": "+string(problem.JSON(d.View.Plain(key, rowID, d.Now.Location()))))
	}
	d.note(database.Part{Kind: database.ColumnPart, ColumnID: id}, nil, "column removed", lines, nil)
	undo := []databaseCall{d.addColumnCall(key, predecessor(stored.View("").ColumnOrder(), id)), d.transaction(d.definition(key)...)}
	d.send([]databaseCall{d.call("removeAttributeViewKey", databaseArguments{ColumnID: id, RemoveOther: withOtherSide})}, append(undo, d.setCells(refill)...))
	return nil
}

// definition gives the operations that turn a new column into the one that key describes.
func (d *DatabaseDraft) definition(key database.Key) []databaseArguments {
	operations := []databaseArguments{{Action: "setAttrViewColDesc", ID: key.ID, Data: &key.Description}}
	add := func(wanted bool, operation databaseArguments) {
		if operation.ID = cmp.Or(operation.ID, key.ID); wanted {
			operations = append(operations, operation)
		}
	}
	add(len(key.Options) > 0, databaseArguments{Action: "updateAttrViewColOptions", Data: key.Options})
	add(key.NumberFormat != "", databaseArguments{Action: "updateAttrViewColNumberFormat", Type: key.Type, Format: key.NumberFormat})
	add(key.Template != "", databaseArguments{Action: "updateAttrViewColTemplate", Type: key.Type, Data: key.Template})
	add(key.Date.AutoFillNow, databaseArguments{Action: "setAttrViewColDateFillCreated", Data: true})
	add(key.Date.FillSpecificTime, databaseArguments{Action: "setAttrViewColDateFillSpecificTime", Data: true})
	if rollup := key.Rollup; rollup != nil {
		add(true, databaseArguments{Action: "updateAttrViewColRollup", ParentID: rollup.RelationColumn, ColumnID: rollup.Column, Data: struct {
			Calculation jsontext.Value `json:"calc,omitzero"`
		}{rollup.Calculation}})
	}
	if relation := key.Relation; relation != nil {
		backName := ""
		if other := d.View.Related(key); other != nil && other.Stored.Column(relation.BackColumn) != nil {
			backName = other.Stored.Column(relation.BackColumn).Key.Name
		}
		add(true, databaseArguments{
			Action: "updateAttrViewColRelation", ID: relation.DatabaseID, ColumnID: key.ID, Format: key.Name,
			TwoWay: relation.TwoWay, BackColumn: relation.BackColumn, Name: backName,
		})
	}
	return operations
}

func predecessor(ids []string, id string) string {
	if at := slices.Index(ids, id); at > 0 {
		return ids[at-1]
	}
	return ""
}

// view gives the view that a block shows, and the block by which calls then name it.
func (d *DatabaseDraft) view(ctx context.Context, blockID string) (*database.View, *string, error) {
	blockID = d.HostBlock(blockID)
	viewID, err := viewShownBy(ctx, d.op.Kernel, d.View.Stored, blockID)
	d.step.View = &databaseView{blockID, viewID}
	return d.View.Stored.View(viewID), &blockID, err
}

// MoveColumn puts a column after another or at the start: in a row's panel or, with inView, in the view that a block shows.
func (d *DatabaseDraft) MoveColumn(ctx context.Context, id, previousID string, inView bool, blockID string) error {
	name, part, order := "sortAttributeViewKey", database.Part{Kind: database.OrderPart}, d.View.Stored.ColumnIDs(d.View.Stored.ColumnOrder)
	arguments := databaseArguments{ColumnID: id, PreviousColumn: &previousID}
	if inView {
		view, block, err := d.view(ctx, blockID)
		if err != nil {
			return err
		}
		// The kernel reads this call's viewID as a block's id.
		name, part.ViewID, order, arguments.ViewID = "sortAttributeViewViewKey", view.ID, view.ColumnOrder(), *block
	}
	if !slices.Contains(order, id) || previousID == id || previousID != "" && !slices.Contains(order, previousID) {
		return problem.Invalid("keyID and previousKeyID must be two columns of this database")
	}
	wanted := slices.DeleteFunc(slices.Clone(order), func(other string) bool { return other == id })
	wanted = slices.Insert(wanted, slices.Index(wanted, previousID)+1, id)
	d.note(part, wanted, "column order", d.columnNames(order), d.columnNames(wanted))
	back := arguments
	back.PreviousColumn = new(predecessor(order, id))
	calls := []databaseCall{d.call(name, arguments)}
	if !inView && !slices.Equal(order, d.View.Stored.ColumnOrder) {
		// The kernel completes a stored order at random, so each column must be put in its place.
		calls = nil
		for _, column := range wanted {
			calls = append(calls, d.call(name, databaseArguments{ColumnID: column, PreviousColumn: new(predecessor(wanted, column))}))
		}
	}
	d.send(calls, []databaseCall{d.call(name, back)})
	return nil
}

func (d *DatabaseDraft) columnNames(ids []string) []string {
	var names []string
	for _, id := range ids {
		if column := d.View.Stored.Column(id); column != nil {
			names = append(names, column.Key.Name)
		}
	}
	return []string{string(problem.JSON(names))}
}

// SetFilters replaces the filters of the view that a block shows.
func (d *DatabaseDraft) SetFilters(ctx context.Context, blockID string, filters []database.Filter) error {
	if len(filters) != 1 || filters[0].Combination == "" && len(filters[0].Filters) == 0 {
		filters = []database.Filter{{Combination: "and", Filters: filters}} // The kernel keeps one group at the top.
	}
	if err := d.checkFilters(filters); err != nil {
		return err
	}
	return d.setRule(ctx, blockID, database.FiltersPart, filters)
}

var filterOperator = regexp.MustCompile(`^(?:[A-Za-z ]*|!?=|[<>]=?)$`)

func (d *DatabaseDraft) checkFilters(filters []database.Filter) (err error) {
	for _, filter := range filters {
		if !filterOperator.MatchString(filter.Operator) {
			return problem.Invalid("%q is not one of SiYuan's filter operators", filter.Operator)
		}
		err = cmp.Or(err, d.checkFilterValue(filter.Value), d.checkFilters(filter.Filters))
	}
	return err
}

func (d *DatabaseDraft) checkFilterValue(value *database.FilterValue) error {
	if value == nil {
		return nil
	}
	err := cmp.Or(d.checkCell(value.Cell, database.Cell{}), d.checkCell(database.Cell{Text: value.Template}, database.Cell{}))
	for i := 0; value.Rollup != nil && i < len(value.Rollup.Contents); i++ {
		err = cmp.Or(err, d.checkFilterValue(&value.Rollup.Contents[i]))
	}
	return err
}

// SetSorts replaces the sort order of the view that a block shows.
func (d *DatabaseDraft) SetSorts(ctx context.Context, blockID string, sorts []database.Sort) error {
	return d.setRule(ctx, blockID, database.SortsPart, sorts)
}

// SetGroup groups the view that a block shows, or ends its grouping if group names no column.
func (d *DatabaseDraft) SetGroup(ctx context.Context, blockID string, group database.Group) error {
	if group.ColumnID == "" {
		return d.setRule(ctx, blockID, database.GroupPart, nil)
	}
	return d.setRule(ctx, blockID, database.GroupPart, group)
}

// SetLayout makes the view that a block shows a table, a gallery or a kanban.
func (d *DatabaseDraft) SetLayout(ctx context.Context, blockID, layout string) error {
	view, block, err := d.view(ctx, blockID)
	if err == nil {
		// A kanban groups a view that was not grouped.
		d.send(nil, []databaseCall{d.ruleCall(database.GroupPart, block, d.View.Stored.State(database.Part{Kind: database.GroupPart, ViewID: view.ID}))})
		err = d.setRule(ctx, blockID, database.LayoutPart, layout)
	}
	return err
}

func (d *DatabaseDraft) setRule(ctx context.Context, blockID string, kind database.PartKind, wanted any) error {
	view, block, err := d.view(ctx, blockID)
	if err != nil {
		return err
	}
	part := database.Part{Kind: kind, ViewID: view.ID}
	old, rule := d.View.Stored.State(part), jsontext.Value(problem.JSON(wanted))
	oldText := []string{string(old)}
	if !d.View.Complete {
		oldText = nil // A stored filter can hold the text of a related row.
	}
	d.note(part, wanted, "the view's "+string(kind), oldText, []string{string(rule)})
	d.send([]databaseCall{d.ruleCall(kind, block, rule)}, []databaseCall{d.ruleCall(kind, block, old)})
	return nil
}

func (d *DatabaseDraft) ruleCall(kind database.PartKind, block *string, rule jsontext.Value) databaseCall {
	arguments := databaseArguments{BlockID: block}
	switch {
	case kind == database.LayoutPart:
		_ = json.Unmarshal(rule, &arguments.Layout) // A layout's state is a string.
		return d.call("changeAttrViewLayout", arguments)
	case kind == database.GroupPart && rule.Kind() == 'n':
		arguments.Action = "removeAttrViewGroup"
		return d.transaction(arguments)
	case kind == database.GroupPart:
		arguments.Group = rule
		return d.call("setAttrViewGroup", arguments)
	}
	if arguments.Data = rule; rule.Kind() == 'n' {
		arguments.Data = jsontext.Value("[]")
	}
	return d.call(map[database.PartKind]string{database.FiltersPart: "setAttrViewFilters", database.SortsPart: "setAttrViewSorts"}[kind], arguments)
}
