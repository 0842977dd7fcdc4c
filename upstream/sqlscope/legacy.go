package sqlscope

import (
	"slices"
	"strconv"
	"strings"
)

// Scope is a set of readable notebooks. The zero value reads nothing.
//
// Deprecated: use server/notes/query.
type Scope struct {
	// Notebooks are the ids of the readable notebooks or, with AllExcept, of the unreadable ones.
	Notebooks []string
	AllExcept bool
	// Unrestricted hides nothing, not even borrowed text, and overrides the other fields.
	// It is for a caller who can read every notebook.
	Unrestricted bool
}

// Wrap scopes one of the gateway's own SELECT statements, which may start with WITH. Values in it must
// come from [Literal], and its own CTEs must not be named like an index table. A name qualified with
// main, and blocks_fts, are not scoped: restrict those with [Scope.Visible].
//
// The kernel puts no row cap on the result, and answers null when there are no rows.
func (s Scope) Wrap(trusted string) string {
	tokens, _ := tokenize(trusted) // the kernel reports a malformed statement
	var used []table
	for _, t := range tables[:8] {
		if tokens == nil || oldMentions(tokens, t.name) {
			used = append(used, t)
		}
	}
	ctes := s.prefix(used, strings.Contains(trusted, tracedTable))
	rest, joint := skipBlank(trusted), " "
	for _, keyword := range []string{"with", "recursive"} { // SQLite finds recursion without the keyword
		if len(tokens) > 0 && tokens[0].is(keyword) {
			rest, joint, tokens = skipBlank(rest[len(keyword):]), ", ", tokens[1:]
		}
	}
	return "WITH " + strings.Join(ctes, ", ") + joint + rest
}

// prefix lists the CTEs that shadow the used tables. traced asks for the trace even if no shadow needs it.
func (s Scope) prefix(used []table, traced bool) []string {
	ctes := []string{verbatim}
	for _, t := range s.shadowed(used) {
		shadow := s.shadow(t)
		traced = traced || strings.Contains(shadow, tracedTable)
		ctes = append(ctes, shadow)
	}
	if traced && !s.Unrestricted {
		ctes = append(ctes, s.staleCTEs(), s.tracedCTE())
	}
	return ctes
}

// shadowed returns those of the used tables that need a CTE.
func (s Scope) shadowed(used []table) []table {
	return slices.DeleteFunc(slices.Clone(used), func(t table) bool { return s.Unrestricted })
}

// oldMentions reports whether name occurs other than after a dot.
func oldMentions(tokens []token, name string) bool {
	for i, t := range tokens {
		if t.canName() && t.folded == name && (i == 0 || !tokens[i-1].is(".")) {
			return true
		}
	}
	return false
}

// Visible returns the condition under which every column of a stored row may be read or matched.
// The row is one of main.<table> or of blocks_fts, and alias is its name in the statement, which must
// then go through [Scope.Wrap]. Rows that the scoped tables show with a column blanked, such as embeds
// and databases, fail it. So does every row of an unknown table.
func (s Scope) Visible(table, alias string) string {
	if s.Unrestricted {
		return "1"
	}
	if table == "blocks_fts" {
		table = "blocks"
	}
	if tableIndex(table) < 0 {
		return "0"
	}
	condition := s.rowCondition(table, alias)
	if whole := s.blanking(table, alias).unless; whole != "" {
		condition += " AND " + whole
	}
	return "(" + condition + ")"
}

// Readable returns the condition that the expression box is a readable notebook's id. Unlike [Scope.Visible]
// it costs nothing and hides no borrowed text, so it is enough only for documents' own rows, which hold none.
// An empty box is not readable. For spans and assets use [Scope.InNotebooks].
func (s Scope) Readable(box string) string {
	if s.Unrestricted {
		return "1"
	}
	if s.AllExcept {
		return box + " NOT IN (" + Literals(append([]string{""}, s.Notebooks...)) + ")"
	}
	return box + " IN (" + Literals(s.Notebooks) + ")"
}

// InNotebooks admits the rows of a table that lie in readable notebooks, whatever they hold.
func (s Scope) InNotebooks(table, row string) string {
	switch table {
	case "stat":
		return "1"
	case "spans", "assets":
		// The kernel can file a document's own tags and title image under no notebook.
		return s.Readable("iif(" + row + ".block_id=" + row + ".root_id,(SELECT box FROM main.blocks WHERE id=" + row + ".root_id)," + row + ".box)")
	case documents: // only they have no parent, and that column has an index
		return row + ".parent_id='' AND " + row + ".type='d' AND " + s.Readable(row+".box")
	}
	return s.Readable(row + ".box")
}

func (s Scope) shadow(t table) string {
	row := ownPrefix + t.name
	blank := s.blanking(t.name, row)
	columns := splitColumns(t.columns)
	for i, column := range columns {
		columns[i] = row + "." + column
		if value, ok := blank.columns[column]; ok {
			columns[i] = value + " AS " + column
		}
	}
	return t.name + " AS NOT MATERIALIZED (SELECT " + strings.Join(columns, ",") + " FROM main." + t.name + " " + row + " WHERE " + s.rowCondition(t.name, row) + ")"
}

// MayBorrow is a cheap condition on a row of main.blocks. One that fails it, and is no embed or database,
// passes [Scope.Visible] whenever it passes [Scope.Readable].
func MayBorrow(alias string) string {
	return "(" + alias + ".type<>'d' AND " + alias + ".markdown<>" + alias + ".content AND (" + alias + ".type IN " + oldContainers +
		" OR EXISTS (SELECT 1 FROM main.spans gwd_s WHERE gwd_s.root_id=" + alias + ".root_id AND gwd_s.block_id=" + alias + ".id AND " + oldIsRef("gwd_s") + ")))"
}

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
		container := row + ".type IN " + oldContainers
		hidden = row + ".type<>'d' AND (CASE WHEN " + container + " THEN " + row + ".root_id IN " + listedDocuments +
			" ELSE " + row + ".id IN (SELECT block_id FROM main.refs) END AND " + settled(s.glanceAtBlock(row), row+".id IN "+hiddenIDs) +
			" OR " + untraceable(row) + " OR " + container + " AND " + s.titleBorrows(row) + ")"
	case "spans":
		hidden = "CASE WHEN NOT " + oldIsRef(row) + " OR NOT " + oldOpaque(row) + " AND NOT " + isDynamic(row) + " THEN 0" +
			" WHEN " + row + ".root_id NOT IN " + listedDocuments + " THEN 1" +
			" WHEN " + oldOpaque(row) + " THEN " + row + ".block_id IN " + hiddenIDs + " ELSE " + unlent(row, anchorTarget(row)) + " END"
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
		own, noCells := row+".type NOT IN ('av','query_embed')", "NOT "+oldHoldsDatabase(row)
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

// Lenders returns a complete statement with a row for each of the given blocks that the index has in a readable
// notebook: id, root_id, box, type, content, name and lends. lends is 1 if a dynamic anchor may show the block's
// text: it has a row in the scoped blocks, and neither is nor holds a database. Otherwise it is 0, and content
// and name are blank. An embed's content, the result of its query, is always blank.
func (s Scope) Lenders(ids []string) string {
	return s.lenders(ids, "iif("+s.rowCondition("blocks", "b")+" AND NOT "+oldHoldsDatabase("b")+",1,0)")
}

// Undecided is the lends of a block about which [Scope.Lenders] must be asked.
const Undecided = -1

// QuickLenders is [Scope.Lenders] at a fraction of the cost, but may answer [Undecided] for a container,
// a block with links of its own, or one in a document with much formatting.
func (s Scope) QuickLenders(ids []string) string {
	return s.lenders(ids, "CASE "+s.glanceAtTarget("b")+" WHEN "+clean+" THEN 1 WHEN "+borrowed+" THEN 0 ELSE "+strconv.Itoa(Undecided)+" END")
}

func (s Scope) lenders(ids []string, lends string) string {
	if s.Unrestricted {
		lends = "1"
	}
	// The index can hold several rows for one id, and then each must pass. min() also picks the row that is shown.
	return s.Wrap("SELECT id,root_id,box,type,iif(lends=1 AND type<>'query_embed',content,'') AS content,iif(lends=1,name,'') AS name,lends" +
		" FROM (SELECT b.id,b.root_id,b.box,b.type,b.content,b.name,min(" + lends + ") AS lends" +
		" FROM main.blocks b WHERE b.id IN (" + Literals(ids) + ") GROUP BY 1) WHERE " + s.Readable("box"))
}

// The kernel does not always refresh an anchor when its target changes, so an anchor can keep text that its target
// once borrowed and holds no more. Such an anchor is stale: its target does not account for its text, and the
// kernel may have passed it over. Any other anchor that differs from its target is taken as its author's own words.

const staleTable = tracedTable + "_stale"

// Stale returns a complete statement that gives, as position, the index of each anchor that is stale.
// It is meant for anchors whose targets lend: see [Scope.Lenders].
func (s Scope) Stale(anchors []Anchor) string {
	if s.Unrestricted {
		return s.Wrap("SELECT 0 AS position WHERE 0")
	}
	rows := make([]string, len(anchors))
	for i, anchor := range anchors {
		rows[i] = "(" + strconv.Itoa(i) + "," + Literal(anchor.Target) + "," + Literal(anchor.Text) + ")"
	}
	// A caller's anchor comes without its block, so it is suspect wherever a stored anchor to the same target is.
	missed := "gwd_t.updated>gwd_t.created AND (gwd_t.id IN (SELECT target FROM " + staleTable + ") OR gwd_t.id IN (SELECT " + titleTarget +
		" FROM main.blocks gwd_b," + titleRefs("gwd_b") + " AND gwd_b.type='callout' AND " + s.Readable("gwd_b.box") + "))"
	return s.Wrap("SELECT DISTINCT a.column1 AS position FROM (VALUES " + strings.Join(rows, ",") + ") a CROSS JOIN main.blocks gwd_t" +
		" WHERE gwd_t.id=a.column2 AND gwd_t.type<>'d' AND NOT " + accountsFor("gwd_t", "a.column3") + " AND (" + relays("gwd_t") + " OR " + missed + ")")
}

// staleCTEs list the refs that may have missed a refresh, and then the stale anchors among them. The texts
// come from two tables: refs lacks a block's later refs to one target, and spans the targets of oldOpaque ones.
func (s Scope) staleCTEs() string {
	return "gwd_suspect AS MATERIALIZED (SELECT r.block_id,r.root_id,r.def_block_id AS target,iif(" + isDynamic("r") + ",r.content,NULL) AS content" +
		" FROM main.refs r CROSS JOIN main.blocks gwd_t WHERE r.def_block_id<>r.def_block_root_id AND " + s.Readable("r.box") +
		" AND gwd_t.id=r.def_block_id AND gwd_t.type<>'d' AND (" + relays("gwd_t") + " OR " + editedAfter("gwd_t", "(SELECT updated FROM main.blocks WHERE id=r.block_id)") + ")), " +
		staleTable + " AS MATERIALIZED (SELECT a.block_id,a.target FROM (SELECT block_id,target,content FROM gwd_suspect WHERE content NOTNULL" +
		" UNION SELECT block_id," + anchorTarget("s") + ",content FROM main.spans s WHERE root_id IN (SELECT root_id FROM gwd_suspect) AND " + oldIsRef("s") +
		" AND " + isDynamic("s") + " AND block_id||" + anchorTarget("s") + " IN (SELECT block_id||target FROM gwd_suspect)" +
		") a CROSS JOIN main.blocks gwd_t WHERE gwd_t.id=a.target AND NOT " + accountsFor("gwd_t", "a.content") + ")"
}

// relays tells whether a block's text can change with no edit to the block itself, and so with no refresh of
// the anchors to it: a container's first block can go, and the kernel drops refreshes along a chain of anchors.
func relays(block string) string {
	return "(" + block + ".type IN " + oldContainers + " OR " + block + ".id IN (SELECT block_id FROM main.refs WHERE def_block_id<>def_block_root_id))"
}

// editedAfter tells whether a block's own text was changed after a time. A heading is also stamped for changes under it.
func editedAfter(block, time string) string {
	return "(" + block + ".updated>" + block + ".created AND " + block + ".updated>" + time + " AND (" + block + ".type<>'h' OR NOT EXISTS (SELECT 1 FROM" +
		" (SELECT updated FROM main.blocks WHERE parent_id=" + block + ".id ORDER BY rowid DESC LIMIT 64) WHERE updated>=" + block + ".updated)))"
}

// oldStockAnchors are what the kernel calls blocks that have no text.
var oldStockAnchors = Literals([]string{"Query Embed Block...", "IFrame...", "Thematic Break...", "Video...", "Audio...", "image"})

// accountsFor tells whether an anchor is among a block's names and opening words. The index has the address and
// title of each hyperlink after its text, and an anchor does not, so they are taken out one by one.
func accountsFor(block, anchor string) string {
	const address = "' '||substr(rest,1,instr(rest,')')-1)"
	const at = "instr(text," + address + ")"
	// Reading titles as addresses turns [a](b "c") into [a](b)](c).
	addresses := "replace(replace(substr(" + block + ".markdown,1,4096),char(32,34),')]('),char(34,41),')')"
	// An anchor is cut short after it is escaped, which can leave half an entity.
	uncut := "rtrim(" + anchor + ",iif(" + anchor + " GLOB '*&*...','.&#349amplgt',char(46,3)))"
	return "iif(" + anchor + " IN (" + block + ".id," + oldStockAnchors + ") OR instr(" + oldOpeningWords(block, anchor) + "," + anchor + "),1," +
		"EXISTS (WITH gwd_x(text,rest) AS (SELECT " + oldOpeningWords(block, anchor) + ",char(1,41)||" + addresses +
		" UNION ALL SELECT iif(" + at + ",substr(text,1," + at + "-1)||substr(text," + at + "+instr(rest,')')),text)," +
		"substr(rest,nullif(instr(rest,']('),0)+2) FROM gwd_x WHERE rest NOTNULL LIMIT 32)" +
		" SELECT 1 FROM gwd_x WHERE instr(" + oldSqueezed("text") + "," + oldSqueezed(uncut) + ")))"
}

// oldOpeningWords is the part of a block that an anchor can come from. An embed's content is not its own.
func oldOpeningWords(block, anchor string) string {
	return block + ".name||" + block + ".alias||iif(" + block + ".type='query_embed','',substr(" + block + ".content,1,length(" + anchor + ")+1024))"
}

// oldSqueezed is text without the blanks and the escapes in which an anchor and its source differ.
func oldSqueezed(text string) string {
	for _, pair := range [...]string{
		"'&amp;','&'", "'&lt;','<'", "'&gt;','>'", "'&#39;',char(39)", "'&apos;',char(39)", "'&#34;',char(34)", "'&quot;',char(34)",
		"' ',''", "char(10),''", "char(8203),''", "char(8205),''",
	} {
		text = "replace(" + text + "," + pair + ")"
	}
	return text
}

// The kernel copies a block's text into every dynamic anchor that points at it, in any notebook.
// This file holds the SQL that finds such text.
//
// Anchors are found through refs and spans, never through blocks.markdown: a ref that is also a link,
// a memo or code leaves no trace there, and code that only oldMentions a ref looks like one.

const (
	oldContainers = "('l','i','b','s','callout')"
	// oldEndsAnchor closes a dynamic anchor. Anchor text has its apostrophes escaped, so it cannot forge this.
	oldEndsAnchor = "char(39,41,41)"
	// opensOrphan starts a ref that was written while its target could not be found. The kernel empties its id,
	// keeps its anchor, and calls it static from the next write on.
	opensOrphan = "char(40,40,32,34)"

	tracedTable = "gwd_traced"
	hiddenIDs   = "(SELECT id FROM gwd_traced WHERE role=2)"
	unlentIDs   = "(SELECT id FROM gwd_traced WHERE role)"

	listedDocuments = "(SELECT root_id FROM main.refs)"
)

// tracedCTE follows borrowed text from its source through anchors and up through oldContainers. A block's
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
// first ref to each target. An oldOpaque span may be such a ref, unless it is the block's only one.
// The first test spares most statements the two sets, each of which takes a scan of spans.
var maskedAnchor = "(" + crowded("r") + " OR EXISTS (SELECT 1 " + refSpansBeside("r", "s") + " AND s.block_id=r.block_id" +
	" AND s.markdown<>r.markdown AND (instr(s.markdown,r.def_block_id) OR " + oldOpaque("s") + ")))" +
	" AND (r.block_id||r.def_block_id IN (SELECT s.block_id||" + anchorTarget("s") + " FROM main.spans s WHERE " + oldIsRef("s") + ")" +
	" OR r.block_id IN (SELECT s.block_id FROM main.spans s WHERE " + oldIsRef("s") + " GROUP BY 1 HAVING count(*)>1 AND max(" + oldOpaque("s") + ")))"

func oldIsRef(span string) string { return span + ".type LIKE '%block-ref%'" }

// isDynamic counts an orphan in, whatever its quotes say.
func isDynamic(ref string) string {
	return "(instr(" + ref + ".markdown," + oldEndsAnchor + ") OR instr(" + ref + ".markdown," + opensOrphan + "))"
}

// anchorTarget is the id in a dynamic anchor's span, and empty for an orphan.
func anchorTarget(span string) string {
	markdown := span + ".markdown"
	return "substr(substr(" + markdown + ",1,instr(replace(" + markdown + "," + opensOrphan + ",char(40,40,32,39)),char(32,39))-1),instr(" + markdown + ",'((')+2)"
}

// oldOpaque tells whether a ref span's markdown may show neither its target nor its kind, because a link,
// code, or a mark with a hyphen in its name (memo, formula, annotation) comes first.
func oldOpaque(span string) string {
	return "(replace(replace(" + span + ".type,' a ','-'),'code','-') GLOB '*-*block-ref*')"
}

// lends tells whether a block exists, is readable and is no database, leaving aside what it has itself
// borrowed. An anchor to a container shows its first block, which may be a database.
func (s Scope) lends(id string) string {
	return "ifnull((SELECT min(iif(" + s.Readable("gwd_t.box") + " AND NOT " + oldHoldsDatabase("gwd_t") + " AND NOT (" + untraceable("gwd_t") + "),1,0))" +
		" FROM main.blocks gwd_t WHERE gwd_t.id=" + id + "),0)"
}

// untraceable tells whether a block may hold an anchor although refs lists none for its document. The kernel
// leaves a document like that, until its next edit, when another is merged into it just after a change.
func untraceable(block string) string {
	root, markdown := block+".root_id", block+".markdown"
	return "(" + markdown + " LIKE char(37,39,41,41,37) OR " + markdown + " LIKE '%(( %' OR " + markdown + " LIKE '%](%' OR " + markdown + " LIKE '%<sup>%')" +
		" AND " + root + " NOT IN " + listedDocuments + " AND iif(" + crowded(block) + "," +
		root + " IN (SELECT root_id FROM main.spans s WHERE " + oldIsRef("s") + "),EXISTS (SELECT 1 " + refSpansBeside(block, "gwd_u") + "))"
}

// crowded tells whether a block's document has too many spans for each of its blocks to go through them all.
// spans has no index but that on the document.
func crowded(block string) string {
	return "EXISTS (SELECT 1 FROM main.spans WHERE root_id=" + block + ".root_id LIMIT 1 OFFSET 128)"
}

// refSpansBeside is the FROM and WHERE of the ref spans in a block's document.
func refSpansBeside(block, span string) string {
	return "FROM main.spans " + span + " WHERE " + span + ".root_id=" + block + ".root_id AND " + oldIsRef(span)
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
		" WHEN " + block + ".type IN " + oldContainers + " OR " + crowded(block) +
		" OR EXISTS (SELECT 1 " + refSpansBeside(block, "gwd_u") + " AND gwd_u.block_id=" + block + ".id) THEN " + unsure + " ELSE " + clean + " END"
}

// glanceAtBlock judges a block by the worst of its ref spans. A container has none of its own, so it takes those
// of its document that may lie inside it, and can only be cleared by them. Every spelling of a ref, oldOpaque or not, has one of four signs.
// An anchor can be stale only if its target was edited after its block, or leaves the glance unsure anyway.
func (s Scope) glanceAtBlock(block string) string {
	container := block + ".type IN " + oldContainers
	outdated := "gwd_t.type<>'d' AND gwd_t.updated>iif(" + container + ",gwd_t.created," + block + ".updated) AND gwd_s.content<>gwd_t.content"
	target := "ifnull((SELECT max(max(" + s.glanceAtTarget("gwd_t") + ",iif(" + outdated + "," + unsure + "," + clean + "))) FROM main.blocks gwd_t" +
		" WHERE gwd_t.id=" + anchorTarget("gwd_s") + ")," + borrowed + ")"
	inside := "iif(" + container + "," + oldOpaque("gwd_s") + " OR instr(" + block + ".markdown," + anchorTarget("gwd_s") + "),gwd_s.block_id=" + block + ".id)"
	worst := "max(CASE WHEN " + oldOpaque("gwd_s") + " THEN " + unsure + " WHEN " + isDynamic("gwd_s") + " THEN " + target + " ELSE " + clean + " END)"
	return "CASE WHEN " + container + " AND " + block + ".markdown NOT GLOB " + Literal("*[(<$`]*") + " THEN " + clean +
		" WHEN " + crowded(block) + " THEN " + unsure + " ELSE (SELECT iif(" + container + ",ifnull(min(v," + unsure + ")," + clean + "),v) FROM (SELECT " + worst + " AS v " +
		refSpansBeside(block, "gwd_s") + " AND " + inside + ")) END"
}

func oldHoldsDatabase(block string) string {
	return "(" + block + ".type='av' OR " + block + ".type IN " + oldContainers + " AND " + block + ".markdown GLOB '*NodeAttributeView*')"
}

// titleBorrows tells whether a container holds a callout whose title has an anchor that may not be shown.
// The kernel keeps a title as text, in either spelling of a ref, and lists its refs nowhere.
// Nor does it refresh them, so the anchor must be among the words of any target that can have changed.
func (s Scope) titleBorrows(block string) string {
	const anchor = "rtrim(substr(gwd_a.value,25,min(instr(gwd_a.value||" + oldEndsAnchor + "," + oldEndsAnchor + "),instr(gwd_a.value||'</span>','</span>'))-25),'.')"
	stale := "EXISTS (SELECT 1 FROM main.blocks gwd_t WHERE gwd_t.id=" + titleTarget + " AND gwd_t.type<>'d' AND (gwd_t.updated>gwd_t.created OR " +
		relays("gwd_t") + ") AND NOT instr(" + oldOpeningWords("gwd_t", "gwd_a.value") + "," + anchor + "))"
	return block + ".markdown LIKE '%[!%' AND EXISTS (SELECT 1 FROM " + titleRefs(block) +
		" AND (NOT " + s.lends(titleTarget) + " OR " + stale + " OR " + titleTarget + " IN " + hiddenIDs + "))"
}

// titleRefs is the FROM and WHERE of the dynamic refs in the callout titles within a block.
// gwd_a.value is the rest of the title from each ref's id on.
func titleRefs(block string) string {
	title := "replace(substr(gwd_c.value,1,instr(gwd_c.value||char(10),char(10)))," + Literal(`data-subtype="d" data-id="`) + ",'((')"
	return oldSplit(block+".markdown", "[!") + " gwd_c," + oldSplit(title, "((") + " gwd_a WHERE gwd_c.key AND gwd_a.key AND " +
		titleTarget + " GLOB '[0-9]?????????????-???????' AND substr(ltrim(gwd_a.value,'('),23,2)<>char(32,34)"
}

const titleTarget = "substr(ltrim(gwd_a.value,'('),1,22)"

// oldSplit is a table of the pieces of text between separators, numbered from 0 in key.
func oldSplit(text, separator string) string {
	return "json_each('['||replace(json_quote(" + text + "),'" + separator + "',char(34,44,34))||']')"
}
