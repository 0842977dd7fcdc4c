package search

import (
	"fmt"
	"runtime"
	"strings"
)

// source is a part of the index that one SELECT looks through.
type source struct {
	from, where string
	// text is what a row is searched by.
	text string
	// newestFirst orders the rows at no cost. It is empty for a source that is always read whole.
	newestFirst string
}

// Labelled blocks are few, and the table of attributes finds them without a pass over all blocks.
var (
	documents = source{from: "unchecked_blocks b", where: "b.parent_id = '' AND b.type = 'd' AND b.id <> b.box", text: labelledText}
	labelled  = source{
		from:  "(SELECT DISTINCT block_id AS labelled_id FROM attributes WHERE name IN ('name', 'alias', 'memo')) CROSS JOIN unchecked_blocks b ON b.id = labelled_id",
		where: "b.type <> 'd'", text: labelledText,
	}
)

// lastRowid only divides the work, so it may count unreadable rows. The last readable one would take a search to find.
const lastRowid = "(SELECT ifnull(max(id), 0) FROM blocks_fts_docsize)"

// sources gives groups of sources, each for one statement. match is for the full-text index, or "" to test every block.
func (f *finder) sources(match string) [][]source {
	if f.documentsOnly {
		return [][]source{{documents}}
	}
	groups := [][]source{{documents, labelled}}
	if f.text == "" {
		groups = [][]source{{documents}}
	}
	parts := min(runtime.NumCPU(), 4)
	for part := range parts {
		inside := fmt.Sprintf("rowid > %s * %d / %d", lastRowid, part, parts)
		if part+1 < parts {
			inside += fmt.Sprintf(" AND rowid <= %s * %d / %d", lastRowid, part+1, parts)
		}
		body := source{from: "unchecked_blocks b", where: inside + " AND " + f.kind, text: "b.content", newestFirst: "b.rowid DESC"}
		if match != "" {
			body.from = "(SELECT rowid AS candidate FROM blocks_fts WHERE blocks_fts MATCH " + match + " AND " + inside + ")" +
				" CROSS JOIN unchecked_blocks b ON b.rowid = candidate"
			body.where, body.newestFirst = f.kind, "candidate DESC"
		}
		groups = append(groups, []source{body})
	}
	return groups
}

// rows is the FROM and WHERE of the source's rows that pass the search's conditions and the given ones.
func (f *finder) rows(from source, conditions ...string) string {
	return " FROM " + from.from + " WHERE " + from.where + " AND " + allOf(f.conditions...) + " AND " + allOf(conditions...)
}

// statements makes one statement of each group, from the union of its sources' SELECTs.
func statements(groups [][]source, selectOf func(source) string, around func(union string) string) (all []string) {
	for _, group := range groups {
		var selects []string
		for _, from := range group {
			selects = append(selects, "SELECT * FROM ("+selectOf(from)+")")
		}
		all = append(all, around(strings.Join(selects, " UNION ALL ")))
	}
	return all
}
