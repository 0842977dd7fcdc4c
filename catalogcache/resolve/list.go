package resolve

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"sort"

	"gatewayd/catalogcache"
)

const (
	// DefaultPageSize applies when List is given a limit of 0.
	DefaultPageSize = 100
	// MaxPageSize is the greatest limit that List takes.
	MaxPageSize = 1000
)

// Page is a stretch of the catalog, in the safe projection.
type Page struct {
	SchemaVersion int          `json:"schemaVersion"`
	Notice        string       `json:"notice"`
	Catalog       CatalogState `json:"catalog"`
	Entries       []ModelEntry `json:"entries"`
	NextCursor    string       `json:"next_cursor,omitempty"`
}

// List returns the entries after cursor, by repository URL. A cursor names the last
// repository seen, so it stays good across refreshes. Errors are as for Resolve.
func (r *Resolver) List(ctx context.Context, cursor string, limit int) (Page, error) {
	if limit < 0 || limit > MaxPageSize {
		return Page{}, &RequestError{"limit", fmt.Sprintf("must be between 1 and %d", MaxPageSize)}
	}
	decoded, err := base64.RawURLEncoding.DecodeString(cursor)
	after := string(decoded)
	if _, ok := catalogcache.ParseRepository(after); cursor != "" && (err != nil || !ok) {
		return Page{}, &RequestError{"cursor", "must be the next_cursor of an earlier page"}
	}
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return Page{}, err
	}
	page := Page{SchemaVersion: SchemaVersion, Notice: Notice, Catalog: catalogState(snapshot), Entries: []ModelEntry{}}
	if snapshot.Catalog == nil {
		return page, nil
	}
	entries := snapshot.Catalog.Entries
	entries = entries[sort.Search(len(entries), func(i int) bool { return entries[i].RepositoryURL > after }):]
	if limit = cmp.Or(limit, DefaultPageSize); len(entries) > limit {
		entries = entries[:limit]
		page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(entries[limit-1].RepositoryURL))
	}
	for i := range entries {
		if safe, ok := safeEntry(&entries[i]); ok {
			page.Entries = append(page.Entries, safe)
		}
	}
	return page, nil
}
