package proxy

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/databases"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// A database's id is no target: which documents show it is found only once the call has been admitted.
// Ids are still checked for their form, since the kernel makes file names of them.

type readsDatabase struct {
	ID string `json:"id" validate:"required,id" target:"-"`
	ignoredFields
}

type databasePaging struct {
	Page     *int `json:"page,omitzero"`
	PageSize *int `json:"pageSize,omitzero"`
}

// readDatabase makes a call that reads one database, and takes out of the reply what the caller may not see.
// query is the text by which the kernel will select rows, if any.
func (x *exchange) readDatabase(id, query, path string, arguments any) (data any, err error) {
	reader := databases.NewReader(x.notes, x.grant)
	if err := reader.RequireRead(x.ctx, id); err != nil {
		return nil, err
	}
	view, err := reader.Open(x.ctx, id)
	switch {
	case err != nil:
		return nil, err
	case view.Unrestricted:
		return upstream.Read[jsontext.Value](x.ctx, x.kernel, path, arguments)
	case view.Selects(query):
		return nil, databases.ErrCannotClean
	}
	if data, err = upstream.Read[any](x.ctx, x.kernel, path, arguments); err == nil {
		err = view.Clean(data)
	}
	return data, err
}

func (x *exchange) answerDatabase(id, query string, arguments any) error {
	data, err := x.readDatabase(id, query, x.endpoint.Path, arguments)
	if err != nil {
		return err
	}
	return x.answer(data)
}

func getDatabase(x *exchange, arguments *readsDatabase) error {
	err := x.answerDatabase(arguments.ID, "", arguments)
	if isMissingDatabase(err) {
		return x.answer(jsontext.Value(`{"av":null}`))
	}
	return err
}

func isMissingDatabase(err error) bool {
	return err != nil && problem.From(err).Reason == databases.Missing
}

const renderingPath = "/api/av/renderAttributeView"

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
	InitialLayout string                    `json:"initialLayout,omitzero" validate:"omitempty,alpha"`
	CalendarRange jsonObject                `json:"calendarRange,omitzero"`
}

// renderDatabase never lets the read create a database, as the kernel would by default. That is a write of its own.
func renderDatabase(x *exchange, rendering *databaseRendering) error {
	mayCreate := rendering.Create == nil || *rendering.Create
	rendering.Create = new(false)
	err := x.answerDatabase(rendering.ID, rendering.Query, rendering)
	if !isMissingDatabase(err) || !mayCreate {
		return err
	}
	err = x.writeFirst(func(ctx context.Context, op *change.Operation) (change.Plan, error) {
		draft, err := op.OpenDatabase(ctx, rendering.ID, audit.Write)
		if !isMissingDatabase(err) {
			return change.Plan{}, err
		}
		return draft.Create(rendering.BlockID), nil
	})
	if err != nil {
		return withHint(err, "The database does not exist, and this call would create it.")
	}
	return x.answerDatabase(rendering.ID, rendering.Query, rendering)
}

// writeFirst makes a write that a read turns out to need. It has a decision and a record of its own.
func (x *exchange) writeFirst(plan func(context.Context, *change.Operation) (change.Plan, error)) error {
	request := guard.Request{Operation: x.endpoint.Path, Any: audit.Write, Writes: true, Holdable: true}
	_, err := guard.Do(x.ctx, x.guard, x.grant.Caller, request, func(ctx context.Context, grant *guard.Grant) (change.Receipt, error) {
		return change.Do(ctx, x.changes, grant, x.writeCall(), func(ctx context.Context, op *change.Operation) (change.Plan, change.Receipt, error) {
			planned, err := plan(ctx, op)
			return planned, change.Receipt{}, err
		})
	})
	return err
}

type primaryKeyQuery struct {
	readsDatabase
	databasePaging
	Keyword string   `json:"keyword,omitzero"`
	RowIDs  []string `json:"blockIDs,omitzero" validate:"max=1000,dive,id" target:"-"`
}

func getPrimaryKeys(x *exchange, query *primaryKeyQuery) error {
	data, err := x.readDatabase(query.ID, query.Keyword, x.endpoint.Path, query)
	if err == nil {
		err = x.keepReadableHosts(data)
	}
	if err != nil {
		return err
	}
	return x.answer(data)
}

// keepReadableHosts filters the list of a database's blocks in a reply that has been decoded for cleaning.
func (x *exchange) keepReadableHosts(data any) error {
	members, _ := data.(map[string]any)
	listed, _ := members["blockIDs"].([]any)
	var ids []string
	for _, id := range listed {
		text, _ := id.(string)
		ids = append(ids, text)
	}
	places, err := x.kernel.Confirm(x.ctx, ids)
	if members != nil {
		members["blockIDs"] = slices.DeleteFunc(ids, func(id string) bool { return !x.grant.Reads(places[id]) })
	}
	return err
}

type viewQuery struct {
	readsDatabase
	BlockID string `json:"blockID" validate:"omitempty,id" target:"-"`
}

func getViewRules(x *exchange, query *viewQuery) error { return x.answerDatabase(query.ID, "", query) }

// rowQuery names a row by its database or, with only id, all the rows that are bound to a block.
type rowQuery struct {
	ID         string `json:"id,omitzero" validate:"required_without=DatabaseID,omitempty,id" target:"-"`
	DatabaseID string `json:"avID,omitzero" validate:"omitempty,id" target:"-"`
	RowID      string `json:"itemID,omitzero" validate:"omitempty,id" target:"-"`
	ValueID    string `json:"valueID,omitzero" validate:"omitempty,id" target:"-"`
	ignoredFields
}

func (q *rowQuery) declare(request *guard.Request) error {
	if q.DatabaseID == "" || q.RowID+q.ValueID == "" {
		request.Targets = []guard.Target{{Kind: guard.Block, ID: q.ID, Needs: audit.Read}}
	}
	return nil
}

// getRowCells leaves out the rows of databases that the caller cannot read.
func getRowCells(x *exchange, query *rowQuery) error {
	reader := databases.NewReader(x.notes, x.grant)
	if len(x.request.Targets) == 0 {
		if err := reader.RequireRead(x.ctx, query.DatabaseID); err != nil {
			return err
		}
	}
	rows, err := fetch[[]map[string]any](x, query)
	if err != nil {
		return err
	}
	shown := []map[string]any{}
	for _, row := range rows {
		id, _ := row["avID"].(string)
		readable, err := reader.CanRead(x.ctx, id)
		if readable {
			var view *databases.View
			if view, err = reader.Open(x.ctx, id); err == nil {
				err = cmp.Or(view.Clean(row), x.keepReadableHosts(row))
			}
			shown = append(shown, row)
		}
		if err != nil {
			return err
		}
	}
	return x.answer(shown)
}

type databaseSearch struct {
	Keyword     string   `json:"keyword"`
	Excludes    []string `json:"excludes,omitempty"`
	DatabaseID  string   `json:"avID,omitzero" validate:"omitempty,id" target:"-"`
	BlockID     string   `json:"blockID,omitzero" validate:"omitempty,id" target:"block R"`
	ViewMatches bool     `json:"includeViewMatches,omitzero"`
	ignoredFields
}

// foundDatabase is a database or, among the Children, one of its views, with one block that shows it.
type foundDatabase struct {
	DatabaseID string          `json:"avID"`
	BlockID    string          `json:"blockID"`
	Path       string          `json:"hPath"`
	Children   []foundDatabase `json:"children,omitzero"`
	Rest       jsonObject      `json:",embed"`
}

// searchDatabases leaves out, before the kernel's limit, the databases that only hidden documents show,
// and names each of the others by a block that the caller can read.
func searchDatabases(x *exchange, search *databaseSearch) error {
	reader := databases.NewReader(x.notes, x.grant)
	hidden, err := reader.HiddenInIndex(x.ctx)
	if err != nil {
		return err
	}
	search.Excludes, search.DatabaseID = append(search.Excludes, hidden...), ""
	found, err := fetch[struct {
		Results []foundDatabase `json:"results"`
	}](x, search)
	if err != nil {
		return err
	}
	results := found.Results
	found.Results = []foundDatabase{}
	for _, result := range results {
		hosts, err := reader.Hosts(x.ctx, result.DatabaseID)
		if at := slices.IndexFunc(hosts, func(host databases.Host) bool { return x.grant.Reads(host.At) }); at >= 0 {
			result.BlockID = hosts[at].BlockID
			result.Path, err = upstream.Read[string](x.ctx, x.kernel, "/api/filetree/getFullHPathByID", upstream.IDArgument{ID: result.BlockID})
			for i := range result.Children {
				result.Children[i].BlockID, result.Children[i].Path = result.BlockID, result.Path
			}
			found.Results = append(found.Results, result)
		}
		if err != nil {
			return err
		}
	}
	return x.answer(found)
}
