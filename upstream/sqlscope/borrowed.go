package sqlscope

// The kernel copies a block's text into every dynamic anchor that points at it, in any notebook.
// This file holds the SQL that finds such text.
//
// Anchors are found through refs and spans, never through blocks.markdown: a ref that is also a link,
// a memo or code leaves no trace there, and code that only mentions a ref looks like one.

const (
	containers = "('l','i','b','s','callout')"
	// endsAnchor closes a dynamic anchor. Anchor text has its apostrophes escaped, so it cannot forge this.
	endsAnchor = "char(39,41,41)"
)

// tracedCTE follows borrowed text from its source through anchors and up through containers. A block's
// role is 1 if its text may not be lent, 2 if its row is hidden as well, and 0 for a heading on the way up,
// which is a parent but holds no text of its children. SQLite computes this at most once for a statement,
// when the first row asks for it.
func (s Scope) tracedCTE() string {
	return "gwd_traced(id,role) AS MATERIALIZED (" +
		"SELECT r.def_block_id,1 FROM main.refs r WHERE " + s.Readable("r.box") + " AND NOT " + s.lends("r.def_block_id") +
		" UNION SELECT r.block_id,2 FROM gwd_traced t CROSS JOIN main.refs r WHERE t.role AND r.def_block_id=t.id AND " + s.Readable("r.box") +
		" AND (instr(r.markdown," + endsAnchor + ") OR " + maskedAnchor + ")" +
		" UNION SELECT p.id,iif(p.type='h',0,2) FROM gwd_traced t CROSS JOIN main.blocks c CROSS JOIN main.blocks p" +
		" WHERE t.role<>1 AND c.id=t.id AND p.id=c.parent_id AND p.type<>'d')"
}

const (
	hiddenIDs   = "(SELECT id FROM gwd_traced WHERE role=2)"
	unlentIDs   = "(SELECT id FROM gwd_traced WHERE role)"
	tracedTable = "gwd_traced"

	listedDocuments = "(SELECT root_id FROM main.refs)"
)

// maskedAnchor tells whether the static ref r stands for a dynamic one too: refs keeps only a block's
// first ref to each target. An opaque span may be such a ref, unless it has to be r itself.
var maskedAnchor = "(SELECT max(instr(s.markdown,r.def_block_id||char(32,39)))" +
	" OR sum(" + opaque("s") + ")+max(NOT " + opaque("s") + " AND instr(s.markdown,r.def_block_id))>1" +
	" FROM main.spans s WHERE s.root_id=r.root_id AND s.block_id=r.block_id AND instr(s.type,'block-ref'))"

// opaque tells whether a ref span's markdown may show neither its target nor its kind, because a link,
// code, or a mark with a hyphen in its name (memo, formula, annotation) comes first.
func opaque(span string) string {
	return "(replace(replace(" + span + ".type,' a ','-'),'code','-') GLOB '*-*block-ref*')"
}

// lends tells whether a block exists, is readable and is no database, leaving aside what it has itself
// borrowed. An anchor to a container shows its first block, which may be a database.
func (s Scope) lends(id string) string {
	return "ifnull((SELECT min(iif(" + s.Readable("gwd_t.box") + " AND NOT " + holdsDatabase("gwd_t") + " AND NOT " + untraceable("gwd_t") + ",1,0))" +
		" FROM main.blocks gwd_t WHERE gwd_t.id=" + id + "),0)"
}

// untraceable tells whether a block may hold an anchor although refs lists none for its document. The kernel
// leaves a document like that, until its next edit, when another is merged into it just after a change.
// A document with many spans is looked up in a set, so that its blocks do not each go through all of them.
func untraceable(block string) string {
	root, markdown := block+".root_id", block+".markdown"
	spans := "SELECT 1 FROM main.spans gwd_s WHERE gwd_s.root_id=" + root
	return "((" + markdown + " LIKE char(37,39,41,41,37) OR " + markdown + " LIKE '%](%' OR " + markdown + " LIKE '%<sup>%')" +
		" AND " + root + " NOT IN " + listedDocuments + " AND iif(EXISTS (" + spans + " LIMIT 1 OFFSET 64)," +
		root + " IN (SELECT root_id FROM main.spans WHERE type LIKE '%block-ref%'),EXISTS (" + spans + " AND gwd_s.type LIKE '%block-ref%')))"
}

func holdsDatabase(block string) string {
	return "(" + block + ".type='av' OR " + block + ".type IN " + containers + " AND " + block + ".markdown GLOB '*NodeAttributeView*')"
}

// titleBorrows tells whether a container holds a callout whose title has an anchor that may not be shown.
// The kernel keeps a title as text, in either spelling of a ref, and lists its refs nowhere.
func (s Scope) titleBorrows(block string) string {
	title := "replace(substr(gwd_c.value,1,instr(gwd_c.value||char(10),char(10)))," + Literal(`data-subtype="d" data-id="`) + ",'((')"
	target := "substr(ltrim(gwd_a.value,'('),1,22)"
	return block + ".markdown LIKE '%[!%' AND EXISTS (SELECT 1 FROM " + split(block+".markdown", "[!") + " gwd_c," + split(title, "((") + " gwd_a" +
		" WHERE gwd_c.key AND gwd_a.key AND " + target + " GLOB '[0-9]?????????????-???????' AND substr(ltrim(gwd_a.value,'('),23,2)<>char(32,34)" +
		" AND (NOT " + s.lends(target) + " OR " + target + " IN " + hiddenIDs + "))"
}

// split is a table of the pieces of text between separators, numbered from 0 in key.
func split(text, separator string) string {
	return "json_each('['||replace(json_quote(" + text + "),'" + separator + "',char(34,44,34))||']')"
}

// rowCondition admits the rows of a table that are in the scope and hold no borrowed anchor text.
// The costly part is a correlated subquery, which SQLite tests after a statement's plain conditions.
func (s Scope) rowCondition(table, row string) string {
	var hidden string
	switch table {
	case "stat":
		return "1"
	case "blocks":
		// A scan of refs costs a fraction of the trace, and clears most rows.
		container := row + ".type IN " + containers
		hidden = row + ".type<>'d' AND (CASE WHEN " + container + " THEN " + row + ".root_id IN " + listedDocuments +
			" ELSE " + row + ".id IN (SELECT block_id FROM main.refs) END AND " + row + ".id IN " + hiddenIDs +
			" OR " + untraceable(row) + " OR " + container + " AND " + s.titleBorrows(row) + ")"
	case "spans":
		markdown := row + ".markdown"
		target := "substr(substr(" + markdown + ",1,instr(" + markdown + ",char(32,39))-1),instr(" + markdown + ",'((')+2)"
		hidden = "CASE WHEN NOT instr(" + row + ".type,'block-ref') OR NOT " + opaque(row) + " AND NOT instr(" + markdown + "," + endsAnchor + ") THEN 0" +
			" WHEN " + row + ".root_id NOT IN " + listedDocuments + " THEN 1" +
			" WHEN " + opaque(row) + " THEN " + row + ".block_id IN " + hiddenIDs + " ELSE " + target + " IN " + unlentIDs + " END"
	case "refs":
		hidden = "instr(" + row + ".markdown," + endsAnchor + ") AND " + row + ".def_block_id IN " + unlentIDs
	case "block_embeddings":
		hidden = "NOT EXISTS (SELECT 1 FROM main.blocks gwd_b WHERE gwd_b.id=" + row + ".id AND " + s.Visible("blocks", "gwd_b") + ")"
	default:
		return s.Readable(row + ".box")
	}
	return s.Readable(row+".box") + " AND (SELECT CASE WHEN " + hidden + " THEN 0 ELSE 1 END)"
}

// blanking is the part of a visible row that may come from elsewhere.
type blanking struct {
	unless  string            // the condition under which nothing is blanked
	columns map[string]string // what a scoped table shows for each such column
}

func (s Scope) blanking(table, row string) blanking {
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

// Lenders returns a complete statement that selects, as id, those of the given blocks whose text
// a dynamic anchor may show: they have a row in the scoped blocks, and neither are nor hold a database.
func (s Scope) Lenders(ids []string) string {
	lends := "1"
	if !s.Unrestricted {
		lends = s.lends("b.id")
	}
	return s.Wrap("SELECT DISTINCT id FROM blocks b WHERE id IN (" + Literals(ids) + ") AND " + lends)
}
