package tools

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"gatewayd/upstream/sqlscope"
)

// Ranking every match of a common word would cost a scan of the workspace. So a search first ranks, with all titles,
// only the newest stretch of the index that has enough whole-word matches. The older matches follow on later pages.
const (
	// The first try looks at reach rows, and ranks leastRows at the least.
	reach, leastRows = 2048, 1024
	enoughAtFirst    = 24
	enoughInASlice   = 128
)

// find gives the first count hits, or more.
func (t *Table) find(ctx context.Context, s search, count int) ([]hitRow, error) {
	found := ranking{Table: t, ctx: ctx, search: s, count: count}
	filters := s.filters()
	if len(s.words) == 0 {
		if s.tag == "" && len(s.types) == 0 {
			filters = append([]string{isDocument}, holdsAll(s.titleWords)...)
		}
		found.rank(selection{conditions: filters})
		return found.rows, found.err
	}

	var titles []selection
	if len(s.types) == 0 || slices.Contains(s.types, "d") {
		titles = []selection{{conditions: append([]string{isDocument}, filters...)}}
	}
	body := isLeaf
	if len(s.types) > 0 {
		body = "b.type <> 'd'"
	}
	filters = append(filters, body)
	if s.tag != "" || len(s.titleWords) > 0 {
		found.rank(append(titles, selection{conditions: filters})...)
		return found.rows, found.err
	}

	found.rank(append(titles, s.newest(body, filters))...)
	if !found.sawBlocks {
		// The word is not that common. The titles wait to be ranked with what the whole index holds.
		found.rows, found.waiting = nil, found.rows
		if found.rank(found.slices(body, filters, enoughInASlice)...); len(found.rows) < enoughInASlice {
			return found.rows, found.err
		}
	}
	if len(found.rows) < count {
		found.rank(found.slices(body, filters, 0)...)
	}
	return found.rows, found.err
}

// cut is a subquery for the rowid at which the newest candidates have given enough whole-word matches, or NULL.
// It counts only rows that can hold nothing borrowed, so that hidden text has no say in what is ranked.
func (s search) cut(enough int, candidates ...string) string {
	return fmt.Sprintf(`(SELECT r FROM (SELECT b.rowid AS r, iif(%s AND %s AND %s AND NOT %s, 1, 0) AS strong
		FROM main.blocks b WHERE %s ORDER BY b.rowid DESC LIMIT %d) WHERE strong LIMIT 1 OFFSET %d)`,
		strings.Join(holdsAll(s.words), " AND "), holdsWhole(s.words), holdsOwnText, sqlscope.MayBorrow("b"), s.where(candidates...), reach, enough-1)
}

// newest selects nothing unless the words are common in the newest readable rows.
func (s search) newest(body string, filters []string) selection {
	const belowTop = "b.rowid <= (SELECT r FROM top)"
	return selection{
		with: "top AS MATERIALIZED (SELECT b.rowid AS r FROM main.blocks b WHERE " + s.where("1") + " ORDER BY b.rowid DESC LIMIT 1),",
		conditions: append([]string{belowTop,
			fmt.Sprintf("b.rowid >= min(%s, (SELECT r FROM top) - %d)", s.cut(enoughAtFirst, belowTop, s.narrowed(body)), leastRows)}, filters...),
	}
}

func (s search) narrowed(body string) string {
	if len(s.types) == 0 {
		return body
	}
	return body + " AND b.type IN (" + sqlscope.Literals(s.types) + ")"
}

// slices divides the index among statements that the kernel can run on cores of their own. With enough at 0, none is cut.
func (r *ranking) slices(body string, filters []string, enough int) (selections []selection) {
	if r.err != nil {
		return nil
	}
	var fullText string
	fullText, r.err = r.notes.FullTextMatch(r.ctx, r.search.words...)
	parts := min(runtime.NumCPU(), 4)
	for part := range parts {
		var slice selection
		inside := fmt.Sprintf("rowid > %s * %d / %d AND rowid <= %[1]s * %[4]d / %[3]d", "(SELECT max(rowid) FROM main.blocks)", part, parts, part+1)
		if fullText != "" {
			slice.with = "candidates AS MATERIALIZED (" + fullText + " AND " + inside + "),"
			inside = "b.rowid IN candidates"
		}
		if slice.conditions = []string{inside}; enough > 0 {
			slice.conditions = append(slice.conditions, "+b.rowid >= ifnull("+r.search.cut(enough, inside, r.search.narrowed(body))+", 0)")
		}
		slice.conditions = append(slice.conditions, filters...)
		selections = append(selections, slice)
	}
	return selections
}
