package change

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/notes/databases"
	"gatewayd/upstream"
	"gatewayd/upstream/database"
)

// EditDatabase changes parts of one database. The kernel has no way to write a database whole,
// so the step holds the calls that make the change and those that take it back.
type EditDatabase struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Permissions audit.Permissions `json:"permissions"`
	// Hosts are the documents that showed it, and Blocks those whose blocks it binds or unbinds.
	Hosts  []upstream.Location `json:"hosts,omitzero"`
	Blocks []upstream.Location `json:"blocks,omitzero"`
	// Related are the databases that a two-way relation changes too.
	Related []string `json:"related,omitzero"`
	// View is the block through which the calls reach a view, and the view that it showed.
	View    *databaseView    `json:"view,omitzero"`
	Changes []databaseChange `json:"changes"`
	Do      []databaseCall   `json:"do"`
	Undo    []databaseCall   `json:"undo"`

	// decided spares a step that was planned by this very call a second search for its hosts.
	decided bool
}

type databaseView struct {
	BlockID string `json:"block_id"`
	ViewID  string `json:"view_id"`
}

// databaseChange is one part's state before and after, and both in words, as the planning caller could see them.
type databaseChange struct {
	Part     database.Part  `json:"part"`
	From     jsontext.Value `json:"from"`
	To       jsontext.Value `json:"to"`
	Heading  string         `json:"heading"`
	FromText []string       `json:"from_text,omitzero"`
	ToText   []string       `json:"to_text,omitzero"`
}

type databaseCall struct {
	Path string         `json:"path"`
	Body jsontext.Value `json:"body"`
	// Makes is the row or column that the call adds. If it exists, the call was made by an attempt that was interrupted.
	Makes database.Part `json:"makes,omitzero"`
}

func (e *EditDatabase) Needs() (needs []Need) {
	for _, at := range e.Hosts {
		needs = append(needs, Need{At: at, Permissions: e.Permissions, Use: Changes})
	}
	for _, at := range e.Blocks {
		needs = append(needs, Need{At: at, Permissions: audit.Write, Use: Changes})
	}
	for _, id := range append([]string{e.ID}, e.Related...) {
		needs = append(needs, Need{Lock: "database " + id})
	}
	return needs
}

func (e *EditDatabase) Check(ctx context.Context, op *Operation) error {
	if err := e.decideAgain(ctx, op); err != nil {
		return err
	}
	stored, err := op.Kernel.Database(ctx, e.ID)
	if err != nil {
		return err
	}
	if e.View != nil && stored != nil {
		if viewID, err := viewShownBy(ctx, op.Kernel, stored, e.View.BlockID); err != nil {
			return err
		} else if viewID != e.View.ViewID {
			return ErrChanged
		}
	}
	var untouched, applied int
	for _, change := range e.Changes {
		state := stored.State(change.Part)
		if bytes.Equal(state, change.To) {
			applied++
		}
		// An interrupted write may have made some of its changes, and a row or a column only in part.
		madeInPieces := change.Part.Kind == database.RowPart || change.Part.Kind == database.ColumnPart
		if bytes.Equal(state, change.From) || op.Resuming && (madeInPieces || database.Shows(state, change.To)) {
			untouched++
		}
	}
	switch len(e.Changes) {
	case applied:
		return ErrApplied
	case untouched:
		return nil
	}
	return ErrChanged
}

// decideAgain covers the documents that have come to show the databases since the step was planned.
func (e *EditDatabase) decideAgain(ctx context.Context, op *Operation) error {
	if e.decided {
		return nil
	}
	reader := databases.NewReader(op.Notes, op.Grant)
	_, err := reader.RequireChange(ctx, e.ID, e.Permissions)
	for _, id := range e.Related {
		if err == nil {
			_, err = reader.RequireChange(ctx, id, audit.Write)
		}
	}
	return err
}

func viewShownBy(ctx context.Context, kernel *upstream.Client, stored *database.Database, blockID string) (string, error) {
	if blockID == "" {
		return stored.View("").ID, nil
	}
	attributes, err := upstream.Read[map[string]string](ctx, kernel, "/api/attr/getBlockAttrs", upstream.IDArgument{ID: blockID})
	return stored.View(attributes[databases.ViewAttribute]).ID, err
}

func (e *EditDatabase) Send(ctx context.Context, op *Operation) (err error) {
	var earlier *database.Database
	if op.Resuming {
		if earlier, err = op.Kernel.Database(ctx, e.ID); err != nil {
			return err
		}
	}
	for i, call := range e.Do {
		if call.Makes.Kind != "" && earlier.State(call.Makes).Kind() != 'n' {
			continue
		}
		// The kernel saves a batch cell by cell, so even the first call can fail half way.
		if _, err := upstream.Write[upstream.Ignored](ctx, op.Kernel, call.Path, call.Body); err != nil {
			if i > 0 || call.Path == setCellsPath {
				return Partly(err)
			}
			return err
		}
	}
	return nil
}

func (e *EditDatabase) Confirm(ctx context.Context, op *Operation) error {
	stored, err := op.Kernel.Database(ctx, e.ID)
	if err != nil {
		return err
	}
	for i, change := range e.Changes {
		state := stored.State(change.Part)
		if !database.Shows(state, change.To) {
			return upstream.NothingHappened("the database edit", "the "+string(change.Part.Kind)+" does not read back as it was written")
		}
		e.Changes[i].To = state
	}
	return nil
}

// Inverse needs only W, also where it removes the rows that this step added.
func (e *EditDatabase) Inverse() []Step {
	inverse := *e
	inverse.Permissions, inverse.Do, inverse.Undo, inverse.Changes, inverse.decided = audit.Write, e.Undo, e.Do, nil, false
	for _, c := range slices.Backward(e.Changes) {
		inverse.Changes = append(inverse.Changes, databaseChange{c.Part, c.To, c.From, c.Heading, c.ToText, c.FromText})
	}
	return []Step{&inverse}
}

func (e *EditDatabase) Diff(ctx context.Context, viewer Viewer) (string, error) {
	place := "Database " + e.Name
	if at := slices.IndexFunc(e.Hosts, viewer.Reads); at >= 0 {
		place += " in " + viewer.Name(ctx, e.Hosts[at])
	} else if viewer.Grant != nil {
		return "", nil
	}
	var text strings.Builder
	for _, change := range e.Changes {
		text.WriteString(Section(place+": "+change.Heading, change.FromText, change.ToText))
	}
	return text.String(), nil
}
