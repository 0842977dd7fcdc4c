package databases

import (
	"context"
	"html"
	"text/template/parse"

	"github.com/88250/lute/ast"

	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
)

// View is a database with all that is needed to show it to one caller.
type View struct {
	// Stored must not reach the caller.
	Stored *database.Database
	// Readable is false for a caller that may only write to the database.
	Readable bool
	// Unrestricted says that nothing in the workspace is hidden from the caller.
	Unrestricted bool
	// Complete says that the caller can read all that the database draws on. Only then do templates and rollups show.
	Complete bool

	// replaced has, by row, what stands in for a bound title that does not show as it is stored.
	replaced map[string]string
	// related has the readable databases that its relations point into, by id.
	related map[string]*View
}

// Open reads a database, and those that it draws on. The guard must have allowed the call to use it.
func (r *Reader) Open(ctx context.Context, databaseID string) (*View, error) {
	everything, err := r.grant.ReadsEverything(ctx)
	if err != nil {
		return nil, err
	}
	view, err := r.open(ctx, databaseID, everything)
	if err != nil {
		return nil, err
	}
	if view == nil {
		return nil, problem.New(problem.Conflict, "SiYuan has no database %s; it makes one when the owner first opens its block", databaseID).WithReason(Missing)
	}
	view.Readable, err = r.CanRead(ctx, databaseID)
	view.Unrestricted, view.Complete = everything, everything || view.hidesNothing(map[*View]bool{})
	return view, err
}

// Missing is the reason of the error for a database that does not exist.
const Missing = "database_missing"

func (r *Reader) open(ctx context.Context, databaseID string, everything bool) (*View, error) {
	if view, opened := r.opened[databaseID]; opened {
		return view, nil
	}
	stored, err := r.notes.Kernel.Database(ctx, databaseID)
	if err != nil || stored == nil {
		return nil, err
	}
	view := &View{Stored: stored, related: map[string]*View{}}
	r.opened[databaseID] = view
	if !everything {
		if view.replaced, err = r.judgeTitles(ctx, stored); err != nil {
			return nil, err
		}
	}
	for _, column := range stored.Columns {
		if column.Key.Type != database.Related || column.Key.Relation == nil {
			continue
		}
		other := column.Key.Relation.DatabaseID
		readable, err := r.CanRead(ctx, other)
		if readable {
			view.related[other], err = r.open(ctx, other, everything)
		}
		if err != nil {
			return nil, err
		}
	}
	return view, nil
}

// judgeTitles treats each bound title as what it is: a dynamic anchor to its block.
func (r *Reader) judgeTitles(ctx context.Context, stored *database.Database) (map[string]string, error) {
	paragraph, anchors := document.NewParagraph(), map[*database.Value]*ast.Node{}
	for _, title := range stored.Titles().Values {
		if title.BoundBlock() != "" {
			anchors[title] = &ast.Node{
				Type: ast.NodeTextMark, TextMarkType: "block-ref", TextMarkBlockRefSubtype: "d",
				TextMarkBlockRefID: title.BoundBlock(), TextMarkTextContent: html.EscapeString(title.Title.Content),
			}
			paragraph.AppendChild(anchors[title])
		}
	}
	if err := r.notes.Content.Show(ctx, r.grant, paragraph); err != nil {
		return nil, err
	}
	replaced := map[string]string{}
	for title, anchor := range anchors {
		shown := html.UnescapeString(anchor.TextMarkTextContent)
		if shown == title.Title.Content {
			continue
		}
		if shown != content.Placeholder {
			own, err := OwnTitle(ctx, r.notes.Kernel, stored.ID, title.BoundBlock())
			if err != nil {
				return nil, err
			}
			if own == title.Title.Content {
				continue
			}
		}
		replaced[title.RowID] = shown
	}
	return replaced, nil
}

// OwnTitle gives the title that someone has typed for a bound row in place of the block's text, if any.
func OwnTitle(ctx context.Context, kernel *upstream.Client, databaseID, blockID string) (string, error) {
	attributes, err := upstream.Read[map[string]string](ctx, kernel, "/api/attr/getBlockAttrs", upstream.IDArgument{ID: blockID})
	return attributes["custom-sy-av-s-text-"+databaseID], err
}

func (v *View) hidesNothing(seen map[*View]bool) bool {
	if v == nil || len(v.replaced) > 0 {
		return false
	}
	if seen[v] {
		return true
	}
	seen[v] = true
	for _, column := range v.Stored.Columns {
		key := column.Key
		if key.Type == database.Template && !isPlainTemplate(key.Template) ||
			key.Type == database.Related && key.Relation != nil && !v.Related(key).hidesNothing(seen) {
			return false
		}
	}
	return true
}

// isPlainTemplate is false for a template that calls a function which could query other notes.
func isPlainTemplate(text string) bool {
	functions := map[string]any{}
	for _, name := range upstream.PlainTemplateFunctions {
		functions[name] = true
	}
	_, err := parse.Parse("", text, ".action{", "}", functions)
	return err == nil
}

// Related gives the database that a relation column points into, or nil if the caller cannot read it.
func (v *View) Related(key database.Key) *View {
	if key.Relation == nil {
		return nil
	}
	return v.related[key.Relation.DatabaseID]
}

// Title gives a row's title as the caller may see it.
func (v *View) Title(rowID string) string {
	if shown, replaced := v.replaced[rowID]; replaced {
		return shown
	}
	return v.Stored.Titles().Cell(rowID).Title.Content
}

// Borrows reports whether any cell of a column, as the kernel renders it, may hold what the caller cannot read.
func (v *View) Borrows(key database.Key) bool {
	switch key.Type {
	case database.Title, database.Created, database.Updated: // A bound row takes its times from its block.
		return len(v.replaced) > 0
	case database.Related:
		return key.Relation != nil && (v.Related(key) == nil || len(v.Related(key).replaced) > 0)
	}
	return !v.Complete && !key.Type.Writable() && key.Type != database.LineNumber
}
