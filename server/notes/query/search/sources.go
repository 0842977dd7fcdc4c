package search

import (
	"fmt"
	"runtime"
)

// source is a part of the index that one SELECT looks through.
type source struct {
	// where comes before the search's conditions, and rest after them.
	from, where, rest string
	// text is what a row is searched by.
	text string
}

// lastRowid only divides the work, so it may count unreadable rows. The last readable one would take a search to find.
const lastRowid = "(SELECT ifnull(max(id), 0) FROM blocks_fts_docsize)"

// sources gives the documents and the labelled blocks, and then the other blocks in enough parts to keep the kernel's
// cores busy. match is for the full-text index, or "" to test every block.
func (f *finder) sources(match string) []source {
	// Both kinds are found by an index: only documents have no parent, and labels are attributes.
	titled := source{from: "unchecked_blocks b", where: "b.parent_id = '' AND b.id <> b.box", text: labelledText}
	if f.documentsOnly {
		return []source{titled}
	}
	if f.text != "" {
		titled.where = "(b.parent_id = '' OR b.id IN (SELECT block_id FROM attributes WHERE name IN ('name', 'alias', 'memo'))) AND b.id <> b.box"
	}
	sources, parts := []source{titled}, min(runtime.NumCPU()+1, 4)
	if f.byTag() {
		// One look at the full-text index finds all tagged blocks, and they are few.
		sources, parts = nil, 1
	}
	for part := range parts {
		inside := fmt.Sprintf("rowid > %s * %d / %d", lastRowid, part, parts)
		if part+1 < parts {
			inside += fmt.Sprintf(" AND rowid <= %s * %d / %d", lastRowid, part+1, parts)
		}
		body := source{from: "unchecked_blocks b", where: inside + " AND " + f.kind, text: "b.content"}
		if match != "" {
			body.from = "(SELECT rowid AS candidate FROM blocks_fts WHERE blocks_fts MATCH " + match + " AND " + inside + ")" +
				" CROSS JOIN unchecked_blocks b ON b.rowid = candidate"
			body.where = f.kind
		}
		sources = append(sources, body)
	}
	return sources
}

// rows is the FROM and WHERE of the source's rows that pass the search's conditions and the given ones.
func (f *finder) rows(from source, conditions ...string) string {
	return " FROM " + from.from + " WHERE " + from.where + " AND " + allOf(f.conditions...) + " AND " + allOf(conditions...) + from.rest
}
