package sqlscope

func (s Scope) rowCondition(table, row string) string {
	switch table {
	case "stat":
		return "1"
	case "block_embeddings":
		return "0"
	case "blocks", "spans", "refs":
		return s.readable(row+".box") + " AND (" + row + ".markdown NOT GLOB '*((* '||char(39)||'*' OR NOT EXISTS (SELECT 1 FROM main.refs gwd_r WHERE gwd_r.root_id=" + row + ".root_id AND instr(" + row + ".markdown,gwd_r.def_block_id) AND NOT EXISTS (SELECT 1 FROM main.blocks gwd_t WHERE gwd_t.id=gwd_r.def_block_id AND NOT instr(gwd_t.markdown,char(39,41,41)) AND " + s.readable("gwd_t.box") + ")))"
	}
	return s.readable(row + ".box")
}

type blanking struct {
	unless  string
	columns map[string]string
}

func (s Scope) blanking(table, row string) blanking {
	if table != "blocks" {
		return blanking{}
	}
	own := row + ".type NOT IN ('av','query_embed')"
	return blanking{own, map[string]string{"content": "iif(" + own + "," + row + ".content,'')"}}
}

func (s Scope) borrowedCTEs(string) []string { return nil }

// Lenders returns a complete statement that selects, as id, those of the given blocks whose text
// a dynamic anchor may show.
func (s Scope) Lenders(ids []string) string {
	return s.Wrap("SELECT DISTINCT id FROM blocks WHERE type<>'av' AND id IN (" + Literals(ids) + ")")
}
