package proxy

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

// A database belongs to no notebook, and any document can mirror it. So its endpoints have an "every" rule,
// and its ids are no targets. They are still checked, since the kernel makes file names of them.

type readsDatabase struct {
	ID string `json:"id" validate:"required,id" target:"-"`
	ignoredFields
}

type databasePaging struct {
	Page     *int `json:"page,omitzero"`
	PageSize *int `json:"pageSize,omitzero"`
}

type databaseRendering struct {
	readsDatabase
	databasePaging
	BlockID       string                    `json:"blockID,omitzero" validate:"omitempty,id" target:"-"`
	ViewID        string                    `json:"viewID,omitzero"`
	Query         string                    `json:"query,omitzero"`
	GroupPaging   map[string]databasePaging `json:"groupPaging,omitzero"`
	Create        *bool                     `json:"createIfNotExist,omitzero"`
	IgnoreRows    bool                      `json:"ignoreRows,omitzero"`
	TargetItemID  string                    `json:"targetItemID,omitzero"`
	TargetGroupID string                    `json:"targetGroupID,omitzero"`
}

// renderDatabase reads first, since the kernel would by default create a database that is missing.
func renderDatabase(x *exchange, rendering *databaseRendering) error {
	reading := *rendering
	reading.Create = new(false)
	err := x.relay(&reading)
	if _, refused := errors.AsType[*kernelRefusal](err); !refused || (rendering.Create != nil && !*rendering.Create) {
		return err
	}
	data, err := fetchWithSecondDecision[jsontext.Value](x, guard.Request{Every: audit.Write}, rendering)
	if err != nil {
		return withHint(err, "The database could not be read, and this call would create it.")
	}
	return x.answer(data)
}

type primaryKeyQuery struct {
	readsDatabase
	databasePaging
	Keyword string `json:"keyword,omitzero"`
}

type viewQuery struct {
	readsDatabase
	BlockID string `json:"blockID" validate:"omitempty,id" target:"-"`
}

type databaseSearch struct {
	Keyword    string   `json:"keyword"`
	Excludes   []string `json:"excludes,omitempty"`
	DatabaseID string   `json:"avID,omitzero" validate:"omitempty,id" target:"-"`
	BlockID    string   `json:"blockID,omitzero" validate:"omitempty,id" target:"block R"`
	ignoredFields
}

type foundDatabase struct {
	BlockID string     `json:"blockID"`
	Rest    jsonObject `json:",embed"`
}

// searchDatabases leaves out, before the kernel's limit, every database that a hidden notebook shows.
func searchDatabases(x *exchange, search *databaseSearch) error {
	elsewhere, err := upstream.Query[struct {
		Markdown string `json:"markdown"`
	}](x.ctx, x.kernel, sqlscope.Scope{Unrestricted: true}.Wrap(
		"SELECT markdown FROM blocks WHERE type = 'av' AND NOT "+x.grant.Scope().Readable("box")))
	if err != nil {
		return err
	}
	for _, row := range elsewhere {
		search.Excludes = append(search.Excludes, kramdown.Scan(row.Markdown, kramdown.Markdown).Databases...)
	}
	search.DatabaseID = ""
	found, err := fetch[struct {
		Results []foundDatabase `json:"results"`
	}](x, search)
	if err != nil {
		return err
	}
	ids := make([]string, len(found.Results))
	for i, result := range found.Results {
		ids[i] = result.BlockID
	}
	readable, err := x.readableIDs(ids)
	if err != nil {
		return err
	}
	found.Results = slices.DeleteFunc(found.Results, func(result foundDatabase) bool { return !readable[result.BlockID] })
	return x.answer(found)
}

type changesDatabase struct {
	DatabaseID string `json:"avID" validate:"required,id" target:"-"`
	ignoredFields
}

type cell struct {
	KeyID  string     `json:"keyID" validate:"required"`
	ItemID string     `json:"itemID" validate:"required"`
	Value  jsonObject `json:"value" validate:"required"`
}

type cellChange struct {
	changesDatabase
	cell
}

// setCell shows the stored value, which may be a bound block's text, only to a caller who could read it anyway.
func setCell(x *exchange, change *cellChange) error {
	everything, err := x.grant.ReadsEverything(x.ctx)
	if err != nil {
		return err
	}
	stored, err := fetch[jsonObject](x, change)
	switch {
	case err != nil:
		return err
	case stored == nil:
		return x.nothingHappened("set no value")
	case !everything:
		return x.answer(nil)
	}
	return x.answer(stored)
}

type cellChanges struct {
	changesDatabase
	Values []cell `json:"values" validate:"required,min=1,dive"`
}

type newRows struct {
	changesDatabase
	Sources []struct {
		ID       string `json:"id,omitzero" validate:"required_if=Detached false,omitempty,id" target:"-"`
		ItemID   string `json:"itemID,omitzero" validate:"omitempty,id" target:"-"`
		Detached bool   `json:"isDetached"`
		Content  string `json:"content,omitzero"`
	} `json:"srcs" validate:"required,min=1,max=1000,dive"`
	BlockID           string `json:"blockID,omitzero" validate:"omitempty,id" target:"-"`
	ViewID            string `json:"viewID,omitzero"`
	GroupID           string `json:"groupID,omitzero"`
	PreviousID        string `json:"previousID,omitzero"`
	IgnoreDefaultFill bool   `json:"ignoreDefaultFill,omitzero"`
}

// declare adds the bound blocks, whose text the kernel copies into the database.
func (r *newRows) declare(request *guard.Request) error {
	for _, source := range r.Sources {
		if !source.Detached {
			request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: source.ID, Needs: audit.Read | audit.Write})
		}
	}
	return nil
}

type rowRemoval struct {
	changesDatabase
	RowIDs []string `json:"srcIDs" validate:"required,min=1"`
}

type changesField struct {
	changesDatabase
	KeyID string `json:"keyID" validate:"required"`
}

type fieldOrder struct {
	changesField
	PreviousKeyID string `json:"previousKeyID"`
}

type viewFieldOrder struct {
	fieldOrder
	ViewID string `json:"viewID,omitzero"`
}

type newField struct {
	fieldOrder
	Name *string `json:"keyName" validate:"required"`
	Type string  `json:"keyType" validate:"required"`
	Icon string  `json:"keyIcon"`
}

type fieldRemoval struct {
	changesField
	RemoveRelation bool `json:"removeRelationDest,omitzero"`
}

type changesView struct {
	changesDatabase
	BlockID string `json:"blockID" validate:"omitempty,id" target:"-"`
}

type viewRules struct {
	changesView
	Rules []jsonObject `json:"data" validate:"required"`
}

type viewGrouping struct {
	changesView
	Group jsonObject `json:"group" validate:"required"`
}

type viewLayout struct {
	changesView
	Layout string `json:"layoutType" validate:"required,oneof=table gallery kanban"`
}
