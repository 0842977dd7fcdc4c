package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

// RequireDocument refuses a target that is a block but not a document: many kernel calls would act on its whole document.
func RequireDocument(grant *guard.Grant, argument, id string) error {
	if documentID := grant.Location(id).DocumentID(); documentID != id {
		return problem.Invalid("%s %s is a block inside document %s, not a document", argument, id, documentID)
	}
	return nil
}

// KnownDocuments keeps the ids of the documents that the caller can read, or that are on the way to a page which it can.
func (r *Reader) KnownDocuments(ctx context.Context, ids []string) ([]string, error) {
	locations, err := r.kernel.Confirm(ctx, ids)
	if err != nil {
		return nil, err
	}
	pages, err := r.grant.ReadablePages(ctx)
	return slices.DeleteFunc(ids, func(id string) bool {
		above := func(page upstream.Location) bool { return audit.Place(locations[id]).Contains(audit.Place(page)) }
		return !r.grant.Reads(locations[id]) && !slices.ContainsFunc(pages, above)
	}), err
}

// OpenNotebooks lists the open notebooks in which the caller can read something.
func (r *Reader) OpenNotebooks(ctx context.Context) ([]upstream.Notebook, error) {
	notebooks, err := r.kernel.Notebooks(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := r.grant.ReadablePages(ctx)
	return slices.DeleteFunc(notebooks, func(notebook upstream.Notebook) bool {
		inside := func(page upstream.Location) bool { return page.Notebook == notebook.ID }
		return notebook.Closed || !r.grant.Reads(upstream.Location{Notebook: notebook.ID}) && !slices.ContainsFunc(pages, inside)
	}), err
}

// PagesWithOwnRules lists the readable documents at which the caller has a permission that it lacks at their parent.
func (r *Reader) PagesWithOwnRules(ctx context.Context) ([]Block, error) {
	ids := slices.Concat(r.access.Openings(audit.Read), r.access.Openings(audit.Write), r.access.Openings(audit.Destructive))
	if len(ids) == 0 {
		return nil, nil
	}
	pages, err := r.leadingRows(ctx, len(ids), "SELECT id, box, path, hpath FROM blocks WHERE id IN ("+sqlscope.Literals(ids)+") ORDER BY hpath")
	return slices.DeleteFunc(pages, func(page Block) bool {
		place := audit.Place(page.Location())
		return r.access.At(place.Parent()).Has(r.access.At(place))
	}), err
}

// RecentDocuments gives the documents that changed last, newest first. With a notebook id it gives only those in it.
func (r *Reader) RecentDocuments(ctx context.Context, notebookID string, count int) ([]Block, error) {
	var boxes string
	if notebookID != "" {
		boxes = " WHERE box = " + sqlscope.Literal(notebookID)
	}
	// Times are in whole seconds; within one, the row indexed last changed last.
	return r.leadingRows(ctx, count, selectDocuments+boxes+" ORDER BY updated DESC, rowid DESC")
}

// FindDocuments gives the documents whose title path, name, alias or memo has all the words: an exact title first, then the newest.
// It leaves out those in excluded, and all below them.
func (r *Reader) FindDocuments(ctx context.Context, words, excluded []string, count int) ([]Block, error) {
	phrase := strings.Join(words, " ")
	conditions := []string{"id = " + sqlscope.Literal(phrase)}
	if !document.IsID(phrase) {
		conditions = nil
		for _, word := range words {
			conditions = append(conditions, inAny(word, "hpath", "name", "alias", "memo"))
		}
	}
	for _, id := range excluded {
		conditions = append(conditions, "NOT "+inAny(id, "path"))
	}
	if len(words) == 0 {
		return nil, nil
	}
	return r.leadingRows(ctx, count,
		selectDocuments+" WHERE "+strings.Join(conditions, " AND ")+" ORDER BY content = "+sqlscope.Literal(phrase)+" COLLATE NOCASE DESC, updated DESC")
}

const selectDocuments = "SELECT id, root_id, box, path, hpath, type, content, ial, updated FROM documents"

// leadingRows gives the first readable rows of an ordered selection, which must read no text that can be borrowed.
// Deciding on those few here costs the same with any number of page rules, unlike deciding on every row in SQL.
func (r *Reader) leadingRows(ctx context.Context, count int, selection string) ([]Block, error) {
	if err := r.CatchUp(ctx); err != nil {
		return nil, err
	}
	for limit := 2*count + 8; ; limit *= 8 {
		rows, err := Scan[Block](ctx, r.pastScope(), fmt.Sprintf("%s LIMIT %d", selection, limit))
		complete, seen := len(rows) < limit, map[string]bool{}
		rows = slices.DeleteFunc(rows, func(row Block) bool {
			repeated := seen[row.ID] // the index can hold a block twice
			seen[row.ID] = true
			return repeated || !r.access.At(audit.Place(row.Location())).Has(audit.Read)
		})
		if err != nil || complete || len(rows) >= count {
			return rows[:min(len(rows), count)], err
		}
	}
}
