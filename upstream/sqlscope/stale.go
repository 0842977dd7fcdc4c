package sqlscope

import (
	"strconv"
	"strings"
)

// The kernel does not always refresh an anchor when its target changes, so an anchor can keep text that its target
// once borrowed and holds no more. Such an anchor is stale: its target does not account for its text, and the
// kernel may have passed it over. Any other anchor that differs from its target is taken as its author's own words.

const staleTable = tracedTable + "_stale"

// Anchor is the text of a dynamic ref, and the id that it points at.
type Anchor struct{ Target, Text string }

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
// come from two tables: refs lacks a block's later refs to one target, and spans the targets of opaque ones.
func (s Scope) staleCTEs() string {
	return "gwd_suspect AS MATERIALIZED (SELECT r.block_id,r.root_id,r.def_block_id AS target,iif(" + isDynamic("r") + ",r.content,NULL) AS content" +
		" FROM main.refs r CROSS JOIN main.blocks gwd_t WHERE r.def_block_id<>r.def_block_root_id AND " + s.Readable("r.box") +
		" AND gwd_t.id=r.def_block_id AND gwd_t.type<>'d' AND (" + relays("gwd_t") + " OR " + editedAfter("gwd_t", "(SELECT updated FROM main.blocks WHERE id=r.block_id)") + ")), " +
		staleTable + " AS MATERIALIZED (SELECT a.block_id,a.target FROM (SELECT block_id,target,content FROM gwd_suspect WHERE content NOTNULL" +
		" UNION SELECT block_id," + anchorTarget("s") + ",content FROM main.spans s WHERE root_id IN (SELECT root_id FROM gwd_suspect) AND " + isRef("s") +
		" AND " + isDynamic("s") + " AND block_id||" + anchorTarget("s") + " IN (SELECT block_id||target FROM gwd_suspect)" +
		") a CROSS JOIN main.blocks gwd_t WHERE gwd_t.id=a.target AND NOT " + accountsFor("gwd_t", "a.content") + ")"
}

// relays tells whether a block's text can change with no edit to the block itself, and so with no refresh of
// the anchors to it: a container's first block can go, and the kernel drops refreshes along a chain of anchors.
func relays(block string) string {
	return "(" + block + ".type IN " + containers + " OR " + block + ".id IN (SELECT block_id FROM main.refs WHERE def_block_id<>def_block_root_id))"
}

// editedAfter tells whether a block's own text was changed after a time. A heading is also stamped for changes under it.
func editedAfter(block, time string) string {
	return "(" + block + ".updated>" + block + ".created AND " + block + ".updated>" + time + " AND (" + block + ".type<>'h' OR NOT EXISTS (SELECT 1 FROM" +
		" (SELECT updated FROM main.blocks WHERE parent_id=" + block + ".id ORDER BY rowid DESC LIMIT 64) WHERE updated>=" + block + ".updated)))"
}

// stockAnchors are what the kernel calls blocks that have no text.
var stockAnchors = Literals([]string{"Query Embed Block...", "IFrame...", "Thematic Break...", "Video...", "Audio...", "image"})

// accountsFor tells whether an anchor is among a block's names and opening words. The index has the address and
// title of each hyperlink after its text, and an anchor does not, so they are taken out one by one.
func accountsFor(block, anchor string) string {
	const address = "' '||substr(rest,1,instr(rest,')')-1)"
	const at = "instr(text," + address + ")"
	// Reading titles as addresses turns [a](b "c") into [a](b)](c).
	addresses := "replace(replace(substr(" + block + ".markdown,1,4096),char(32,34),')]('),char(34,41),')')"
	// An anchor is cut short after it is escaped, which can leave half an entity.
	uncut := "rtrim(" + anchor + ",iif(" + anchor + " GLOB '*&*...','.&#349amplgt',char(46,3)))"
	return "iif(" + anchor + " IN (" + block + ".id," + stockAnchors + ") OR instr(" + openingWords(block, anchor) + "," + anchor + "),1," +
		"EXISTS (WITH gwd_x(text,rest) AS (SELECT " + openingWords(block, anchor) + ",char(1,41)||" + addresses +
		" UNION ALL SELECT iif(" + at + ",substr(text,1," + at + "-1)||substr(text," + at + "+instr(rest,')')),text)," +
		"substr(rest,nullif(instr(rest,']('),0)+2) FROM gwd_x WHERE rest NOTNULL LIMIT 32)" +
		" SELECT 1 FROM gwd_x WHERE instr(" + squeezed("text") + "," + squeezed(uncut) + ")))"
}

// openingWords is the part of a block that an anchor can come from. An embed's content is not its own.
func openingWords(block, anchor string) string {
	return block + ".name||" + block + ".alias||iif(" + block + ".type='query_embed','',substr(" + block + ".content,1,length(" + anchor + ")+1024))"
}

// squeezed is text without the blanks and the escapes in which an anchor and its source differ.
func squeezed(text string) string {
	for _, pair := range [...]string{
		"'&amp;','&'", "'&lt;','<'", "'&gt;','>'", "'&#39;',char(39)", "'&apos;',char(39)", "'&#34;',char(34)", "'&quot;',char(34)",
		"' ',''", "char(10),''", "char(8203),''", "char(8205),''",
	} {
		text = "replace(" + text + "," + pair + ")"
	}
	return text
}
