package change

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/databases"
	"gatewayd/server/problem"
	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
)

// DatabaseDraft gathers the changes that one call makes to a database.
type DatabaseDraft struct {
	View  *databases.View
	Hosts []databases.Host
	// Now is the kernel's time, in the zone in which dates are read and written.
	Now time.Time

	op     *Operation
	reader *databases.Reader
	step   *EditDatabase
}

// OpenDatabase has the guard decide on changing a database, and reads it under its lock.
// If the error is that it does not exist, the draft is still good for Create.
func (op *Operation) OpenDatabase(ctx context.Context, id string, needs audit.Permissions) (*DatabaseDraft, error) {
	draft, err := op.draftDatabase(ctx, id, needs)
	if err == nil {
		err = op.Lock(ctx, draft.step.Needs()...)
	}
	if err != nil {
		return nil, err
	}
	return draft, draft.read(ctx)
}

func (op *Operation) draftDatabase(ctx context.Context, id string, needs audit.Permissions) (draft *DatabaseDraft, err error) {
	draft = &DatabaseDraft{op: op, reader: databases.NewReader(op.Notes, op.Grant), Now: op.Kernel.Now(ctx)}
	draft.step = &EditDatabase{ID: id, Permissions: needs, decided: true}
	draft.Hosts, err = draft.reader.RequireChange(ctx, id, needs)
	for _, host := range draft.Hosts {
		if !slices.Contains(draft.step.Hosts, host.At) {
			draft.step.Hosts = append(draft.step.Hosts, host.At)
		}
	}
	return draft, err
}

func (d *DatabaseDraft) read(ctx context.Context) (err error) {
	if d.View, err = d.reader.Open(ctx, d.step.ID); err == nil {
		d.step.Name = d.View.Stored.Name
	}
	return err
}

// Plan ends the draft.
func (d *DatabaseDraft) Plan() Plan { return Of(d.step) }

// note adds a change to the state wanted, which is nil for a part that goes.
func (d *DatabaseDraft) note(part database.Part, wanted any, heading string, fromText, toText []string) {
	d.step.Changes = append(d.step.Changes, databaseChange{part, d.View.Stored.State(part), database.StateOf(wanted), heading, fromText, toText})
}

// send adds calls, and those that take them back. These run before the undo of whatever was added earlier.
func (d *DatabaseDraft) send(do, undo []databaseCall) {
	d.step.Do, d.step.Undo = append(d.step.Do, do...), slices.Concat(undo, d.step.Undo)
}

// databaseArguments is the body of a call to /api/av, or one operation of a transaction. Each uses a few of the fields.
type databaseArguments struct {
	Action     string `json:"action,omitzero"`
	DatabaseID string `json:"avID"`
	ID         string `json:"id,omitzero"`
	ColumnID   string `json:"keyID,omitzero"`
	Data       any    `json:"data,omitzero"`

	BlockID        *string `json:"blockID,omitzero"`
	ViewID         string  `json:"viewID,omitzero"`
	PreviousColumn *string `json:"previousKeyID,omitzero"`
	ColumnName     *string `json:"keyName,omitzero"`
	ColumnType     string  `json:"keyType,omitzero"`
	ColumnIcon     *string `json:"keyIcon,omitzero"`
	RemoveOther    bool    `json:"removeRelationDest,omitzero"`
	Group          any     `json:"group,omitzero"`
	Layout         string  `json:"layoutType,omitzero"`

	RowIDs []string         `json:"srcIDs,omitzero"`
	Cells  []cellUpdate     `json:"values,omitzero"`
	Rows   [][]detachedCell `json:"blocksValues,omitzero"`

	Type       database.Type `json:"type,omitzero"`
	Format     string        `json:"format,omitzero"`
	Name       string        `json:"name,omitzero"`
	ParentID   string        `json:"parentID,omitzero"`
	TwoWay     bool          `json:"isTwoWay,omitzero"`
	BackColumn string        `json:"backRelationKeyID,omitzero"`
}

func (d *DatabaseDraft) call(name string, arguments databaseArguments) databaseCall {
	arguments.DatabaseID = d.step.ID
	return databaseCall{Path: "/api/av/" + name, Body: problem.JSON(arguments)}
}

// transaction makes a call of the operations for which /api/av has no endpoint.
func (d *DatabaseDraft) transaction(operations ...databaseArguments) databaseCall {
	type transaction struct {
		Operations []databaseArguments `json:"doOperations"`
	}
	for i := range operations {
		operations[i].DatabaseID = d.step.ID
	}
	return databaseCall{Path: "/api/transactions", Body: problem.JSON(struct {
		RequestID    int64         `json:"reqId"`
		Transactions []transaction `json:"transactions"`
	}{d.Now.UnixMilli(), []transaction{{operations}}})}
}

// useBlock needs R and W on a bound block: the kernel copies its text into the row, and writes attributes on it.
func (d *DatabaseDraft) useBlock(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	if err := d.op.Require(ctx, guard.Request{Targets: []guard.Target{{Kind: guard.Block, ID: id, Needs: audit.Read | audit.Write}}}); err != nil {
		return err
	}
	d.step.Blocks = append(d.step.Blocks, d.op.Grant.Location(id))
	return nil
}

// useRelation needs R on the database that a column points into, and W if that one points back.
func (d *DatabaseDraft) useRelation(ctx context.Context, key database.Key) error {
	if key.Type != database.Related || key.Relation == nil || slices.Contains(d.step.Related, key.Relation.DatabaseID) {
		return nil
	}
	other := key.Relation.DatabaseID
	if other == d.step.ID {
		return nil
	}
	if err := d.reader.RequireRead(ctx, other); err != nil || !key.Relation.TwoWay {
		return err
	}
	d.step.Related = append(d.step.Related, other)
	_, err := d.reader.RequireChange(ctx, other, audit.Write)
	return err
}

// The window puts a colour into a style attribute unescaped.
var colorNumber = regexp.MustCompile(`^\d{0,2}$`)

// checkCell refuses what SiYuan's window would run or load. What the old cell holds may stay.
func (d *DatabaseDraft) checkCell(cell, old database.Cell) (err error) {
	filter, grant := d.op.Notes.Content, d.op.Grant
	for _, texts := range [][2]*database.TextValue{{cell.Text, old.Text}, {cell.Email, old.Email}, {cell.Phone, old.Phone}} {
		if texts[0] != nil && (texts[1] == nil || *texts[0] != *texts[1]) {
			err = cmp.Or(err, filter.CheckText(grant, "a cell", texts[0].Content))
		}
	}
	if cell.Title != nil && (old.Title == nil || cell.Title.Content != old.Title.Content) {
		err = cmp.Or(err, filter.CheckText(grant, "a row's title", cell.Title.Content))
	}
	if cell.URL != nil && (old.URL == nil || *cell.URL != *old.URL) {
		err = cmp.Or(err, filter.CheckLink(grant, "a url cell", cell.URL.Content))
	}
	for _, choice := range cell.Choices {
		if err = cmp.Or(err, filter.CheckText(grant, "an option", choice.Name)); !colorNumber.MatchString(choice.Color) {
			return problem.Invalid("an option's color must be a number from 1 to 14")
		}
	}
	if cell.Title != nil && cell.Title.BlockID != "" && !document.IsID(cell.Title.BlockID) ||
		cell.Relation != nil && slices.ContainsFunc(cell.Relation.RowIDs, func(id string) bool { return !document.IsID(id) }) {
		return problem.Invalid("a bound block or a related row must be named by a SiYuan id")
	}
	for _, asset := range cell.Assets {
		switch {
		case slices.Contains(old.Assets, asset):
		case asset.Kind == "image":
			err = cmp.Or(err, filter.CheckText(grant, "an asset's name", asset.Name), filter.CheckImage(grant, "an image cell", asset.Address))
		case asset.Kind == "file":
			err = cmp.Or(err, filter.CheckText(grant, "an asset's name", asset.Name), filter.CheckLink(grant, "an asset cell", asset.Address))
		default:
			return problem.Invalid(`an asset's type must be "image" or "file"`)
		}
	}
	return err
}
