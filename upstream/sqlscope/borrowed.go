package sqlscope

// rowCondition admits the rows of a table that are in the scope and hold no borrowed anchor text.
// The costly part is a correlated subquery, which SQLite tests after a statement's plain conditions.
func (s Scope) rowCondition(table, row string) string {
	if s.Unrestricted {
		return s.InNotebooks(table, row)
	}
	var hidden string
	switch table {
	case "blocks":
		// A scan of refs costs a fraction of the trace, and clears most rows.
		container := row + ".type IN " + containers
		hidden = row + ".type<>'d' AND (CASE WHEN " + container + " THEN " + row + ".root_id IN " + listedDocuments +
			" ELSE " + row + ".id IN (SELECT block_id FROM main.refs) END AND " + settled(s.glanceAtBlock(row), row+".id IN "+hiddenIDs) +
			" OR " + untraceable(row) + " OR " + container + " AND " + s.titleBorrows(row) + ")"
	case "spans":
		hidden = "CASE WHEN NOT " + isRef(row) + " OR NOT " + opaque(row) + " AND NOT " + isDynamic(row) + " THEN 0" +
			" WHEN " + row + ".root_id NOT IN " + listedDocuments + " THEN 1" +
			" WHEN " + opaque(row) + " THEN " + row + ".block_id IN " + hiddenIDs + " ELSE " + unlent(row, anchorTarget(row)) + " END"
	case "refs":
		hidden = isDynamic(row) + " AND " + unlent(row, row+".def_block_id")
	case "block_embeddings":
		hidden = "NOT EXISTS (SELECT 1 FROM main.blocks gwd_b WHERE gwd_b.id=" + row + ".id AND " + s.Visible("blocks", "gwd_b") + ")"
	default:
		return s.InNotebooks(table, row)
	}
	return s.InNotebooks(table, row) + " AND (SELECT CASE WHEN " + hidden + " THEN 0 ELSE 1 END)"
}

// unlent tells whether the dynamic anchor in a row of refs or spans may not show its text.
func unlent(row, target string) string {
	return "(" + target + " IN " + unlentIDs + " OR " + row + ".block_id||" + target + " IN (SELECT block_id||target FROM " + staleTable + "))"
}

// blanking is the part of a visible row that may come from elsewhere.
type blanking struct {
	unless  string            // the condition under which nothing is blanked
	columns map[string]string // what a scoped table shows for each such column
}

func (s Scope) blanking(table, row string) blanking {
	if s.Unrestricted {
		return blanking{}
	}
	keep := func(condition, column, blank string) string {
		return "iif(" + condition + "," + row + "." + column + "," + blank + ")"
	}
	switch table {
	case "blocks":
		// A container's fcontent and length are those of its first block, cells included.
		own, noCells := row+".type NOT IN ('av','query_embed')", "NOT "+holdsDatabase(row)
		return blanking{own + " AND " + noCells, map[string]string{
			"content":  keep(own, "content", "''"),
			"fcontent": keep(noCells, "fcontent", "''"),
			"length":   keep(noCells, "length", "0"),
		}}
	case "refs":
		// A ref to an unreadable block looks like one to a block that does not exist.
		known := "EXISTS (SELECT 1 FROM main.blocks gwd_t WHERE gwd_t.id=" + row + ".def_block_root_id AND " + s.Readable("gwd_t.box") + ")"
		return blanking{known, map[string]string{
			"def_block_parent_id": keep(known, "def_block_parent_id", "''"),
			"def_block_root_id":   keep(known, "def_block_root_id", "''"),
			"def_block_path":      keep(known, "def_block_path", "''"),
		}}
	}
	return blanking{}
}
