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
	// opensOrphan starts a ref that was written while its target could not be found. The kernel empties its id,
	// keeps its anchor, and calls it static from the next write on.
	opensOrphan = "char(40,40,32,34)"

	tracedTable = "gwd_traced"
	hiddenIDs   = "(SELECT id FROM gwd_traced WHERE role=2)"
	unlentIDs   = "(SELECT id FROM gwd_traced WHERE role)"

	listedDocuments = "(SELECT root_id FROM main.refs)"
)

// tracedCTE follows borrowed text from its source through anchors and up through containers. A block's
// role is 1 if its text may not be lent, 2 if its row is hidden as well, and 0 for a heading on the way up,
// which is a parent but holds no text of its children. SQLite computes this at most once for a statement,
// when the first row asks for it.
func (s Scope) tracedCTE() string {
	return "gwd_traced(id,role) AS MATERIALIZED (" +
		"SELECT r.def_block_id,1 FROM main.refs r WHERE " + s.Readable("r.box") + " GROUP BY 1 HAVING NOT " + s.lends("r.def_block_id") +
		" UNION SELECT block_id,2 FROM " + staleTable +
		" UNION SELECT r.block_id,2 FROM gwd_traced t CROSS JOIN main.refs r WHERE t.role AND r.def_block_id=t.id AND " + s.Readable("r.box") +
		" AND (" + isDynamic("r") + " OR " + maskedAnchor + ")" +
		" UNION SELECT p.id,iif(p.type='h',0,2) FROM gwd_traced t CROSS JOIN main.blocks c CROSS JOIN main.blocks p" +
		" WHERE t.role<>1 AND c.id=t.id AND p.id=c.parent_id AND p.type<>'d')"
}

// maskedAnchor tells whether the static ref r stands for a dynamic one too: refs keeps only a block's
// first ref to each target. An opaque span may be such a ref, unless it is the block's only one.
// The first test spares most statements the two sets, each of which takes a scan of spans.
var maskedAnchor = "(" + crowded("r") + " OR EXISTS (SELECT 1 " + refSpansBeside("r", "s") + " AND s.block_id=r.block_id" +
	" AND s.markdown<>r.markdown AND (instr(s.markdown,r.def_block_id) OR " + opaque("s") + ")))" +
	" AND (r.block_id||r.def_block_id IN (SELECT s.block_id||" + anchorTarget("s") + " FROM main.spans s WHERE " + isRef("s") + ")" +
	" OR r.block_id IN (SELECT s.block_id FROM main.spans s WHERE " + isRef("s") + " GROUP BY 1 HAVING count(*)>1 AND max(" + opaque("s") + ")))"

func isRef(span string) string { return span + ".type LIKE '%block-ref%'" }

// isDynamic counts an orphan in, whatever its quotes say.
func isDynamic(ref string) string {
	return "(instr(" + ref + ".markdown," + endsAnchor + ") OR instr(" + ref + ".markdown," + opensOrphan + "))"
}

// anchorTarget is the id in a dynamic anchor's span, and empty for an orphan.
func anchorTarget(span string) string {
	markdown := span + ".markdown"
	return "substr(substr(" + markdown + ",1,instr(replace(" + markdown + "," + opensOrphan + ",char(40,40,32,39)),char(32,39))-1),instr(" + markdown + ",'((')+2)"
}

// opaque tells whether a ref span's markdown may show neither its target nor its kind, because a link,
// code, or a mark with a hyphen in its name (memo, formula, annotation) comes first.
func opaque(span string) string {
	return "(replace(replace(" + span + ".type,' a ','-'),'code','-') GLOB '*-*block-ref*')"
}

// lends tells whether a block exists, is readable and is no database, leaving aside what it has itself
// borrowed. An anchor to a container shows its first block, which may be a database.
func (s Scope) lends(id string) string {
	return "ifnull((SELECT min(iif(" + s.Readable("gwd_t.box") + " AND NOT " + holdsDatabase("gwd_t") + " AND NOT (" + untraceable("gwd_t") + "),1,0))" +
		" FROM main.blocks gwd_t WHERE gwd_t.id=" + id + "),0)"
}

// untraceable tells whether a block may hold an anchor although refs lists none for its document. The kernel
// leaves a document like that, until its next edit, when another is merged into it just after a change.
func untraceable(block string) string {
	root, markdown := block+".root_id", block+".markdown"
	return "(" + markdown + " LIKE char(37,39,41,41,37) OR " + markdown + " LIKE '%(( %' OR " + markdown + " LIKE '%](%' OR " + markdown + " LIKE '%<sup>%')" +
		" AND " + root + " NOT IN " + listedDocuments + " AND iif(" + crowded(block) + "," +
		root + " IN (SELECT root_id FROM main.spans s WHERE " + isRef("s") + "),EXISTS (SELECT 1 " + refSpansBeside(block, "gwd_u") + "))"
}

// crowded tells whether a block's document has too many spans for each of its blocks to go through them all.
// spans has no index but that on the document.
func crowded(block string) string {
	return "EXISTS (SELECT 1 FROM main.spans WHERE root_id=" + block + ".root_id LIMIT 1 OFFSET 128)"
}

// refSpansBeside is the FROM and WHERE of the ref spans in a block's document.
func refSpansBeside(block, span string) string {
	return "FROM main.spans " + span + " WHERE " + span + ".root_id=" + block + ".root_id AND " + isRef(span)
}

// The trace looks up every link in the workspace, so a glance comes first. It settles the usual cases
// from a few rows, and yields one of these or, where it finds nothing to go by, NULL.
const (
	clean    = "0"
	unsure   = "1"
	borrowed = "2"
)

// settled tells whether text is borrowed: by the glance if that is sure, and otherwise by the trace.
func settled(glance, traced string) string {
	return "CASE " + glance + " WHEN " + clean + " THEN 0 WHEN " + borrowed + " THEN 1 ELSE " + traced + " END"
}

// glanceAtTarget judges an anchor to a block. It is unsure if that block may have anchors of its own.
func (s Scope) glanceAtTarget(block string) string {
	return "CASE WHEN NOT " + s.Readable(block+".box") + " OR " + block + ".type='av' THEN " + borrowed + " WHEN " + block + ".type='d' THEN " + clean +
		" WHEN " + block + ".type IN " + containers + " OR " + crowded(block) +
		" OR EXISTS (SELECT 1 " + refSpansBeside(block, "gwd_u") + " AND gwd_u.block_id=" + block + ".id) THEN " + unsure + " ELSE " + clean + " END"
}

// glanceAtBlock judges a block by the worst of its ref spans. A container has none of its own, so it takes those
// of its document that may lie inside it, and can only be cleared by them. Every spelling of a ref, opaque or not, has one of four signs.
// An anchor can be stale only if its target was edited after its block, or leaves the glance unsure anyway.
func (s Scope) glanceAtBlock(block string) string {
	container := block + ".type IN " + containers
	outdated := "gwd_t.type<>'d' AND gwd_t.updated>iif(" + container + ",gwd_t.created," + block + ".updated) AND gwd_s.content<>gwd_t.content"
	target := "ifnull((SELECT max(max(" + s.glanceAtTarget("gwd_t") + ",iif(" + outdated + "," + unsure + "," + clean + "))) FROM main.blocks gwd_t" +
		" WHERE gwd_t.id=" + anchorTarget("gwd_s") + ")," + borrowed + ")"
	inside := "iif(" + container + "," + opaque("gwd_s") + " OR instr(" + block + ".markdown," + anchorTarget("gwd_s") + "),gwd_s.block_id=" + block + ".id)"
	worst := "max(CASE WHEN " + opaque("gwd_s") + " THEN " + unsure + " WHEN " + isDynamic("gwd_s") + " THEN " + target + " ELSE " + clean + " END)"
	return "CASE WHEN " + container + " AND " + block + ".markdown NOT GLOB " + Literal("*[(<$`]*") + " THEN " + clean +
		" WHEN " + crowded(block) + " THEN " + unsure + " ELSE (SELECT iif(" + container + ",ifnull(min(v," + unsure + ")," + clean + "),v) FROM (SELECT " + worst + " AS v " +
		refSpansBeside(block, "gwd_s") + " AND " + inside + ")) END"
}

func holdsDatabase(block string) string {
	return "(" + block + ".type='av' OR " + block + ".type IN " + containers + " AND " + block + ".markdown GLOB '*NodeAttributeView*')"
}

// titleBorrows tells whether a container holds a callout whose title has an anchor that may not be shown.
// The kernel keeps a title as text, in either spelling of a ref, and lists its refs nowhere.
// Nor does it refresh them, so the anchor must be among the words of any target that can have changed.
func (s Scope) titleBorrows(block string) string {
	const anchor = "rtrim(substr(gwd_a.value,25,min(instr(gwd_a.value||" + endsAnchor + "," + endsAnchor + "),instr(gwd_a.value||'</span>','</span>'))-25),'.')"
	stale := "EXISTS (SELECT 1 FROM main.blocks gwd_t WHERE gwd_t.id=" + titleTarget + " AND gwd_t.type<>'d' AND (gwd_t.updated>gwd_t.created OR " +
		relays("gwd_t") + ") AND NOT instr(" + openingWords("gwd_t", "gwd_a.value") + "," + anchor + "))"
	return block + ".markdown LIKE '%[!%' AND EXISTS (SELECT 1 FROM " + titleRefs(block) +
		" AND (NOT " + s.lends(titleTarget) + " OR " + stale + " OR " + titleTarget + " IN " + hiddenIDs + "))"
}

// titleRefs is the FROM and WHERE of the dynamic refs in the callout titles within a block.
// gwd_a.value is the rest of the title from each ref's id on.
func titleRefs(block string) string {
	title := "replace(substr(gwd_c.value,1,instr(gwd_c.value||char(10),char(10)))," + Literal(`data-subtype="d" data-id="`) + ",'((')"
	return split(block+".markdown", "[!") + " gwd_c," + split(title, "((") + " gwd_a WHERE gwd_c.key AND gwd_a.key AND " +
		titleTarget + " GLOB '[0-9]?????????????-???????' AND substr(ltrim(gwd_a.value,'('),23,2)<>char(32,34)"
}

const titleTarget = "substr(ltrim(gwd_a.value,'('),1,22)"

// split is a table of the pieces of text between separators, numbered from 0 in key.
func split(text, separator string) string {
	return "json_each('['||replace(json_quote(" + text + "),'" + separator + "',char(34,44,34))||']')"
}
