package query

import (
	"context"
	"fmt"
	"strings"

	"gatewayd/upstream/sqlscope"
)

// LinkTarget is a block whose links are asked for.
type LinkTarget struct {
	ID string
	// Inside also takes the links to the blocks inside it, or under it if it is a heading.
	Inside bool
}

// refs is the FROM and WHERE of the refs r to the target.
func (t LinkTarget) refs() string {
	id := sqlscope.Literal(t.ID)
	if t.Inside {
		id = "WITH RECURSIVE inside(id) AS (SELECT " + id + " UNION SELECT c.id FROM inside CROSS JOIN unchecked_blocks c WHERE c.parent_id = inside.id) SELECT id FROM inside"
	}
	return " FROM refs r WHERE r.def_block_id IN (" + id + ")"
}

func (t LinkTarget) isLinkedFrom(block string) string {
	return block + ".id IN (SELECT r.block_id" + t.refs() + ")"
}

// searchedColumns are those of the row b in which SiYuan looks by default.
var searchedColumns = []string{"b.content", "b.name", "b.alias", "b.memo", "b.tag"}

// Backlinks takes the newest count blocks that refer to the target, and gives those that hold all the words.
func (r *Reader) Backlinks(ctx context.Context, target LinkTarget, words []string, count int) ([]Block, error) {
	linking, err := r.leadingRows(ctx, count, "SELECT id, box, path FROM blocks b WHERE "+target.isLinkedFrom("b")+" ORDER BY updated DESC, id")
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(linking))
	for i, block := range linking {
		ids[i] = block.ID
	}
	conditions := []string{"b.id IN (" + sqlscope.Literals(ids) + ")"}
	for _, word := range words {
		conditions = append(conditions, inAny(word, append([]string{"b.hpath"}, searchedColumns...)...))
	}
	return byID[Block](ctx, r, len(ids),
		"SELECT DISTINCT b.id, b.root_id, b.box, b.hpath, b.type, b.updated, b.content FROM blocks b WHERE "+strings.Join(conditions, " AND ")+" ORDER BY b.updated DESC, b.id")
}

// Mentions gives up to count blocks in other documents that hold keyword, and call the target by its name, its title
// or the anchor of a link to it, without linking to it. The kernel would also look for the anchors that hidden notes use.
// candidates gives a quick condition that every row b meets which holds one of some texts.
func (r *Reader) Mentions(ctx context.Context, target LinkTarget, keyword string, candidates func(texts []string) string, count int) ([]Block, error) {
	id := sqlscope.Literal(target.ID)
	rows, err := Lookup[Block](ctx, r, "SELECT content FROM (SELECT name AS content FROM blocks WHERE id = "+id+
		" UNION SELECT content FROM blocks WHERE +type = 'd' AND id = "+id+" UNION SELECT r.content"+target.refs()+") WHERE content <> '' LIMIT 512")
	if len(rows) == 0 {
		return nil, err
	}
	var terms, holdsTerm []string
	for _, row := range rows {
		terms, holdsTerm = append(terms, row.Content), append(holdsTerm, sqlscope.Holds("b.content", row.Content))
	}
	return SlowScan[Block](ctx, r, fmt.Sprintf("SELECT DISTINCT b.id, b.root_id FROM unchecked_blocks b WHERE %s AND b.type IN ('d', 'h', 'p', 't')"+
		" AND b.root_id <> (SELECT root_id FROM blocks WHERE id = %s) AND (%s) AND %s AND NOT %s AND b.own_text ORDER BY +b.id DESC LIMIT %d",
		candidates(terms), id, strings.Join(holdsTerm, " OR "), inAny(keyword, searchedColumns...), target.isLinkedFrom("b"), count))
}

// RefCounts counts, for each block, the readable blocks that refer to it.
func (r *Reader) RefCounts(ctx context.Context, blockIDs []string) (map[string]int, error) {
	return r.countRefs(ctx, "id", blockIDs)
}

// DocumentRefCounts counts, for each document, the readable blocks that refer to it or to a block in it.
func (r *Reader) DocumentRefCounts(ctx context.Context, documentIDs []string) (map[string]int, error) {
	return r.countRefs(ctx, "root_id", documentIDs)
}

func (r *Reader) countRefs(ctx context.Context, column string, ids []string) (map[string]int, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := Scan[struct {
		ID    string `json:"id"`
		Count int    `json:"linking"`
	}](ctx, r, fmt.Sprintf("SELECT t.%s AS id, count(DISTINCT r.block_id) AS linking FROM refs r CROSS JOIN blocks t ON t.id = r.def_block_id WHERE +t.%[1]s IN (%s) GROUP BY 1",
		column, sqlscope.Literals(ids)))
	counts := make(map[string]int, len(rows))
	for _, row := range rows {
		counts[row.ID] = row.Count
	}
	return counts, err
}
