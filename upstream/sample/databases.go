package sample

import (
	"slices"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/upstream/database"
)

// The sample's databases have rows, cells and one plain table view. It computes no cell, and keeps no view rule or two-way relation.

type databaseArgs struct {
	ID         string `json:"id"`
	DatabaseID string `json:"avID"`
	Create     *bool  `json:"createIfNotExist"`

	ColumnID   string        `json:"keyID"`
	ColumnName string        `json:"keyName"`
	ColumnType database.Type `json:"keyType"`

	PreviousID string `json:"previousID"`
	Sources    []struct {
		BlockID  string `json:"id"`
		RowID    string `json:"itemID"`
		Detached bool   `json:"isDetached"`
		Content  string `json:"content"`
	} `json:"srcs"`
	RowIDs []string            `json:"srcIDs"`
	Rows   [][]*database.Value `json:"blocksValues"`
	Cells  []struct {
		ColumnID string         `json:"keyID"`
		RowID    string         `json:"itemID"`
		Patch    jsontext.Value `json:"value"`
	} `json:"values"`
}

// inDatabase runs a change on a copy, which is kept only if the change works.
func inDatabase(change func(*Workspace, *database.Database, databaseArgs) error) func(*Workspace, databaseArgs) (any, error) {
	return func(w *Workspace, args databaseArgs) (any, error) {
		var stored *database.Database
		if json.Unmarshal(w.Databases[args.DatabaseID], &stored) != nil {
			return nil, refuse("view not found")
		}
		if err := change(w, stored, args); err != nil {
			return nil, err
		}
		return nil, w.saveDatabase(stored)
	}
}

func (w *Workspace) saveDatabase(stored *database.Database) (err error) {
	if w.Databases == nil {
		w.Databases = map[string]jsontext.Value{}
	}
	w.Databases[stored.ID], err = json.Marshal(stored)
	return err
}

func (w *Workspace) getAttributeView(args databaseArgs) (any, error) {
	if stored, found := w.Databases[args.ID]; found {
		return map[string]jsontext.Value{"av": stored}, nil
	}
	return map[string]any{"av": nil}, nil
}

func (w *Workspace) renderAttributeView(args databaseArgs) (any, error) {
	if w.Databases[args.ID] == nil {
		if args.Create != nil && !*args.Create {
			return nil, refuse("attribute view not found")
		}
		view := &database.View{ID: ast.NewNodeID(), Layout: "table"}
		if err := w.saveDatabase(&database.Database{ID: args.ID, CurrentView: view.ID, Views: []*database.View{view}, Columns: []*database.Column{
			{Key: database.Key{ID: ast.NewNodeID(), Name: "Primary Key", Type: database.Title}},
			{Key: database.Key{ID: ast.NewNodeID(), Name: "Select", Type: database.Select}},
		}}); err != nil {
			return nil, err
		}
	}
	var stored database.Database
	err := json.Unmarshal(w.Databases[args.ID], &stored)
	var rows []map[string]any
	for _, id := range stored.Rows(stored.View("")) {
		var cells []map[string]any
		for _, column := range stored.Columns {
			cells = append(cells, map[string]any{"value": column.Value(id)})
		}
		rows = append(rows, map[string]any{"id": id, "cells": cells})
	}
	return map[string]any{"id": stored.ID, "name": stored.Name, "view": map[string]any{"rows": rows}}, err
}

// getMirrorDatabaseBlocks is the kernel's register at its worst: it has missed every block.
func (*Workspace) getMirrorDatabaseBlocks(databaseArgs) (any, error) {
	return map[string][]struct{}{"refDefs": {}}, nil
}

func (*Workspace) addColumn(stored *database.Database, args databaseArgs) error {
	stored.Columns = append(stored.Columns, &database.Column{Key: database.Key{ID: args.ColumnID, Name: args.ColumnName, Type: args.ColumnType}})
	return nil
}

func (w *Workspace) addRows(stored *database.Database, args databaseArgs) error {
	view, titles := stored.View(""), stored.Titles()
	for _, source := range slices.Backward(args.Sources) {
		title := &database.Value{ColumnID: titles.Key.ID, RowID: source.RowID, Type: database.Title}
		title.Detached, title.Title = new(source.Detached), &database.TitleValue{Content: source.Content}
		if !source.Detached {
			bound := w.blocks[nodeID(source.BlockID)]
			if bound == nil {
				return errNoBlock
			}
			title.Title = &database.TitleValue{BlockID: source.BlockID, Content: bound.IALAttr("title") + firstLeaf(bound.Node).Content()}
			w.setBinding(title, stored.ID)
		}
		titles.Values = append(titles.Values, title)
		view.RowOrder = slices.Insert(view.RowOrder, slices.Index(view.RowOrder, args.PreviousID)+1, source.RowID)
	}
	return nil
}

func (w *Workspace) setBinding(title *database.Value, databaseID string) {
	if bound := w.blocks[nodeID(title.BoundBlock())]; bound != nil {
		setAttr(bound.Node, "custom-avs", databaseID)
		w.save(bound.doc)
	}
}

func (*Workspace) appendRows(stored *database.Database, args databaseArgs) error {
	for _, row := range args.Rows {
		for _, value := range row {
			column := stored.Column(value.ColumnID)
			if column == nil {
				return refuse("key [%s] not found", value.ColumnID)
			}
			value.Type, value.Detached = column.Key.Type, new(true)
			column.Values = append(column.Values, value)
			addOptions(column, value)
		}
		stored.View("").RowOrder = append(stored.View("").RowOrder, row[0].RowID)
	}
	return nil
}

func addOptions(column *database.Column, value *database.Value) {
	for _, choice := range value.Choices {
		if !slices.ContainsFunc(column.Key.Options, func(option database.Option) bool { return option.Name == choice.Name }) {
			column.Key.Options = append(column.Key.Options, database.Option{Name: choice.Name, Color: "1"})
		}
	}
}

// setCells merges each patch into the old cell, as the kernel does.
func (w *Workspace) setCells(stored *database.Database, args databaseArgs) error {
	for _, cell := range args.Cells {
		column := stored.Column(cell.ColumnID)
		if column == nil {
			return nil
		}
		value := first(column.Values, func(value *database.Value) bool { return value.RowID == cell.RowID })
		if value == nil {
			value = &database.Value{ColumnID: cell.ColumnID, RowID: cell.RowID, Type: column.Key.Type}
			column.Values = append(column.Values, value)
		}
		w.setBinding(value, "")
		if err := json.Unmarshal(cell.Patch, value); err != nil {
			return err
		}
		w.setBinding(value, stored.ID)
		addOptions(column, value)
	}
	return nil
}

func (w *Workspace) removeRows(stored *database.Database, args databaseArgs) error {
	for _, column := range stored.Columns {
		column.Values = slices.DeleteFunc(column.Values, func(value *database.Value) bool {
			removed := slices.Contains(args.RowIDs, value.RowID)
			if removed {
				w.setBinding(value, "")
			}
			return removed
		})
	}
	view := stored.View("")
	view.RowOrder = slices.DeleteFunc(view.RowOrder, func(id string) bool { return slices.Contains(args.RowIDs, id) })
	return nil
}
