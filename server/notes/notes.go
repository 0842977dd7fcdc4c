// Package notes is what the tools and the proxy share: reading without borrowed text, scoped queries and confirmed writes.
package notes

import (
	"context"

	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/upstream"
)

// Notes works on one kernel. It keeps no note text between calls.
type Notes struct {
	Kernel *upstream.Client
	// Content checks what goes into a document, and hides borrowed text in what comes out.
	Content *content.Filter
	// Index reads the kernel's index for a grant.
	Index *query.Index
	// Search finds blocks by their words, through a reader of Index.
	Search *search.Searcher

	// pagings has the reads that were not one default page, and settledAnchors the hashes of anchors that a flush has followed.
	pagings        memory[reader, paging]
	settledAnchors memory[uint64, struct{}]
	// unlinked has the blocks from which a write has taken a dynamic ref.
	unlinked idFilter
}

// New makes Notes. It does not contact the kernel.
func New(kernel *upstream.Client, remoteHosts func() []string) *Notes {
	index := query.New(kernel)
	filter := content.New(content.Config{Kernel: kernel, Index: index, RemoteHosts: remoteHosts})
	return &Notes{Kernel: kernel, Content: filter, Index: index, Search: search.New(kernel)}
}

// Close frees the embedded SQLite.
func (n *Notes) Close() error { return n.Index.Close() }

// manyDocuments is where one flush, which brings every finished move into the index, is cheaper than a lookup for each.
const manyDocuments = 300

// Confirmed runs an index query and keeps the rows whose document is, right now, where the caller may read it.
// The index trails a move or a removal by seconds. When that shows, it is flushed and asked again, so that the page stays full.
func Confirmed[Row any](ctx context.Context, n *Notes, grant *guard.Grant, documentOf func(Row) (documentID, notebookID string), ask func() ([]Row, error)) ([]Row, error) {
	rows, err := ask()
	if scope := grant.Scope(); err != nil || (scope.AllExcept && len(scope.Notebooks) == 0) {
		return rows, err
	}
	for flushed := false; ; flushed = true {
		ids := make([]string, len(rows))
		for i, row := range rows {
			ids[i], _ = documentOf(row)
		}
		if ids = distinct(ids); len(ids) > manyDocuments {
			if flushed {
				return rows, nil
			}
			ids = nil
		}
		locations, err := n.Kernel.Confirm(ctx, ids)
		if err != nil {
			return nil, err
		}
		current := make([]Row, 0, len(rows))
		for _, row := range rows {
			if documentID, notebookID := documentOf(row); locations[documentID].Notebook == notebookID && grant.CanRead(notebookID) {
				current = append(current, row)
			}
		}
		if flushed || len(current) == len(rows) {
			return current, nil
		}
		if err := n.Kernel.Flush(ctx); err != nil {
			return nil, err
		}
		if rows, err = ask(); err != nil {
			return nil, err
		}
	}
}
