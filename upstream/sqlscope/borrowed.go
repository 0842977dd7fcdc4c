package sqlscope

import (
	"slices"
	"strings"
)

// The kernel copies a block's text into every dynamic anchor, ((id 'text')), that points at it, in any notebook.
// One rule judges such text: it shows if it is, today, the name, title or opening words of a readable target.
// A row with any other anchor keeps its place and has its text columns blanked. The evidence is the row's own Markdown.

const (
	containers = "'l','i','b','s','callout'"
	// textTypes can hold anchors, and printedTypes cannot. Any other type may hold anything.
	textTypes    = "'p','h','t','d'," + containers
	printedTypes = "'c','m','html','tb','iframe','widget','video','audio'"
	// A database's content is its cells, and an embed's the result of its query.
	foreignTypes  = "'av','query_embed'"
	holdsDatabase = " GLOB '*<div data-type=?NodeAttributeView*'"

	// anchorEnd closes a dynamic anchor. Anchor text has its apostrophes escaped, so it cannot forge this.
	anchorEnd = "char(39,41,41)"
)

// harmlessAttributes are those of SiYuan's own custom-sy-* attributes that are known to hold no text.
var harmlessAttributes = []string{"custom-sy-readonly", "custom-sy-fullwidth", "custom-sy-title-empty", "custom-sy-av-view"}

// ShowsAttribute reports whether an attribute's value is the block's own. The others can hold a database's text.
func ShowsAttribute(name string) bool {
	return name != "av-names" && (!strings.HasPrefix(name, "custom-sy-") || slices.Contains(harmlessAttributes, name))
}

// ownAttributes is ShowsAttribute for all the name="value" pairs in a text.
func ownAttributes(pairs string) string {
	rest := pairs
	for _, name := range harmlessAttributes {
		rest = "replace(" + rest + ",'" + name + "=','')"
	}
	return "(" + pairs + " NOT GLOB '*av-names=*' AND (" + pairs + " NOT GLOB '*-sy-*' OR NOT instr(" + rest + ",'custom-sy-')))"
}

// shown is the value of a column in the shadow of t. ownText is the result of [view.ownText] for the row.
func (v view) shown(t table, row, column, ownText string) string {
	value := row + "." + column
	only := func(blank string, conditions ...string) string {
		return "iif(" + strings.Join(conditions, " AND ") + "," + value + "," + blank + ")"
	}
	notForeign := row + ".type NOT IN (" + foreignTypes + ")"
	// A container's fcontent and length are those of its first block, which may be a database.
	noCells := row + ".markdown NOT" + holdsDatabase
	ownTitle := ownText
	if ownText != joinedCheck && !v.Unrestricted { // a title has no Markdown, so the rest of the rule need not be compiled again
		ownTitle = "NOT " + v.holdsUnprinted(row)
	}
	switch {
	case (column == "own_text" || column == "plain_text") && v.Unrestricted:
		return "1"
	case column == "plain_text" && v.reach == ManyRows:
		// A ref, and every mark that can conceal one, is spelled with one of ( ` < and $. A title's Markdown shows nothing.
		return "iif(" + row + ".type IN ('p','h','t')," + row + ".markdown=" + row + ".content OR " +
			row + ".markdown NOT GLOB char(42,91,40,96,60,36,93,42)," + plainText(row) + ")"
	case column == "plain_text":
		return "iif(" + plainText(row) + ",1,0)"
	case column == "own_text":
		return "iif(" + notForeign + " AND " + ownText + ",1,0)"
	case v.Unrestricted || t.unchecked:
		return value
	}
	switch strings.TrimPrefix(t.stored(), "main.") + "." + column {
	case "blocks.markdown", "blocks.tag", "spans.content", "spans.markdown", "refs.content", "refs.markdown":
		return only("''", ownText)
	case "blocks.content":
		return only("''", notForeign, ownText)
	case "blocks.fcontent":
		return only("''", noCells, ownText)
	case "blocks.length":
		return only("0", notForeign, noCells, ownText)
	case "blocks.hash":
		return only("''", ownAttributes(row+".ial"), ownText)
	case "blocks.hpath": // a document's row has its title here and in ial
		return only("''", "("+row+".type<>'d' OR "+ownTitle+")")
	case "blocks.ial":
		return only("''", ownAttributes(value), "("+row+".type<>'d' OR "+ownTitle+")")
	case "attributes.value":
		return only("''", ownAttributes("("+row+".name||'=')"))
	case "refs.def_block_parent_id", "refs.def_block_root_id", "refs.def_block_path":
		// A ref to an unreadable block looks like one to a block that does not exist.
		return only("''", v.readableDocument(row+".def_block_root_id"))
	case "block_embeddings.embedding", "block_embeddings.content_len", "sqlite_master.rootpage", "sqlite_schema.rootpage":
		return "NULL"
	}
	return value
}

// ownText is the condition that a row of blocks, spans or refs holds no borrowed anchor.
func (v view) ownText(t table, row string) string {
	markdown := row + ".markdown"
	switch t.stored() {
	case "main.refs":
		return v.vouchedFor(markdown, "")
	case "main.spans":
		return "(NOT instr(" + row + ".type,'block-ref') OR NOT " + isUnprinted(row) + " AND " + v.vouchedFor(markdown, "") + ")"
	case "main.blocks":
		// Comparisons are quicker than IN, and most rows have one of these types.
		usual := row + ".type='p' OR " + row + ".type='i' OR " + row + ".type='l' OR "
		return "CASE WHEN NOT (" + usual + row + ".type IN (" + textTypes + ")) THEN " + row + ".type IN (" + printedTypes + "," + foreignTypes + ")" +
			" WHEN " + v.holdsUnprinted(row) + " THEN 0 WHEN " + printsNoRef(row) + " THEN 1 ELSE " + v.vouchedFor(markdown, row) + " END"
	}
	return "1"
}

// printsNoRef looks for a ref, and in a container also for the span in which a callout's title may have one.
func printsNoRef(block string) string {
	return block + ".markdown NOT GLOB '*((*' AND (" + block + ".type='p' OR " + block + ".markdown NOT GLOB '*<span*')"
}

// plainText is the case of ownText that is quick to compile: a block with no sign of a ref or a database.
func plainText(block string) string {
	return block + ".type IN (" + textTypes + "," + printedTypes + ") AND " + printsNoRef(block) + " AND " + block + ".markdown NOT" + holdsDatabase +
		" AND NOT ifnull((SELECT " + anyUnprinted + " FROM main.spans gwd_s WHERE root_id=" + block + ".root_id)," + concealsRef(block) + ")"
}

// isUnprinted tells whether a ref leaves no trace in Markdown, so that nothing can vouch for it. It is then in a document's
// title, or is first of all code, a hyperlink, or a mark with a hyphen in its name (memo, formula, annotation).
func isUnprinted(span string) string {
	return "(" + span + ".block_id=" + span + ".root_id OR NOT instr(" + span + ".markdown,'((') OR replace(" + span + ".type,' a ','-') GLOB '*-*block-ref*')"
}

var (
	isUnprintedRef = "gwd_s.type GLOB '*block-ref*' AND " + isUnprinted("gwd_s")
	anyUnprinted   = "max(iif(" + isUnprintedRef + ",1,0))"
)

const (
	// clearDocuments have spans, and no unprinted ref among them. allHolders are the blocks that hold one.
	clearDocuments = ownPrefix + "clear"
	allHolders     = ownPrefix + "holders"
)

func (v view) clearDocumentsQuery() string {
	if v.reach == ManyRows {
		return "SELECT DISTINCT root_id FROM main.spans EXCEPT SELECT root_id FROM " + allHolders
	}
	return "SELECT root_id FROM main.spans gwd_s WHERE root_id IN (SELECT root_id FROM main.blocks WHERE id IN (" + Literals(v.namedIDs) + ")) GROUP BY 1 HAVING NOT " + anyUnprinted
}

// holdersOfUnprinted walks up from the unprinted refs among some spans. A heading or a document on the way is a parent, but holds no text of its children.
func holdersOfUnprinted(spans string) string {
	return "WITH gwd_up(id,root_id,holds) AS (SELECT block_id,root_id,1 FROM main.spans gwd_s WHERE " + spans + " AND " + isUnprintedRef +
		" UNION SELECT p.id,p.root_id,p.type NOT IN ('h','d') FROM gwd_up CROSS JOIN main.blocks c CROSS JOIN main.blocks p WHERE c.id=gwd_up.id AND p.id=c.parent_id)" +
		" SELECT id,root_id FROM gwd_up WHERE holds"
}

// holdsUnprinted tells whether a block may hold an unprinted ref. Only its document's spans can say that it does not.
// Where the index has none, as for a document in indexignore, any mark that can conceal a ref counts as one.
func (v view) holdsUnprinted(block string) string {
	ofDocument, holders := "root_id="+block+".root_id", allHolders
	if v.reach != ManyRows {
		holders = "(" + holdersOfUnprinted(ofDocument) + ")"
	}
	holds := "iif(EXISTS (SELECT 1 FROM main.spans WHERE " + ofDocument + "),+" + block + ".id IN (SELECT id FROM " + holders + ")," + concealsRef(block) + ")"
	if v.reach != ManyRows && v.namedIDs == nil {
		return holds
	}
	// Going through a document's spans for each of its blocks would take quadratic time.
	return "(+" + block + ".root_id NOT IN " + clearDocuments + " AND " + holds + ")"
}

// concealsRef looks for a link, a memo, an annotation, a formula or inline code, but not a code fence.
func concealsRef(block string) string {
	markdown := block + ".markdown"
	return markdown + " GLOB '*](*)*' OR " + markdown + " GLOB '*<[s<][ua][ps]*' OR " + markdown + " GLOB '*$*$*' AND " + block + ".content NOT GLOB '*$*$*' OR " +
		markdown + " GLOB char(42,91,94,96,93,96,96,91,94,96,93,42)"
}

// vouchedFor is the condition that every dynamic anchor in markdown may show. block, if any, is the row that holds it.
func (v view) vouchedFor(markdown, block string) string {
	// A callout's title is kept as it was typed, and may have a ref as a span: … data-id="ID">text</span>.
	markdown = "replace(replace(" + markdown + ",' data-id='||char(34),'(('),'</span>'," + anchorEnd + ")"
	// Each piece starts where a ref would have its id. An orphan, whose target was gone when its block was written, has none.
	const piece = "ltrim(gwd_a.value,'(')"
	isAnchor := "(" + piece + " GLOB '[0-9]?????????????-????????*' AND substr(" + piece + ",23,2)<>char(32,34) OR " + piece + " GLOB char(32,91,34,39,93,42))"
	if block != "" {
		// Text that only mentions a ref has the same spelling in content, and no span.
		isAnchor += " AND NOT (instr(" + block + ".content,'(('||substr(gwd_a.value,1,instr(gwd_a.value||'))','))')-1)) AND " + block + ".markdown NOT GLOB '*[[]!*'" +
			" AND NOT EXISTS (SELECT 1 FROM main.spans WHERE root_id=" + block + ".root_id AND instr(type,'block-ref') AND " +
			"instr(markdown,'(('||substr(" + piece + ",1,iif(gwd_a.value GLOB ' *',1,22)))))"
	}
	text := "substr(" + piece + ",25,nullif(instr(" + piece + "," + anchorEnd + "),0)-25)"
	return "NOT EXISTS (SELECT 1 FROM json_each('['||replace(json_quote(" + markdown + "),'((',char(34,44,34))||']') gwd_a WHERE gwd_a.key AND " + isAnchor +
		" AND NOT EXISTS (SELECT 1 FROM main.blocks gwd_t WHERE gwd_t.id=substr(" + piece + ",1,22) AND " + v.readableTarget() + " AND " + v.vouches("gwd_t", text) + "))"
}

// readableTarget is the condition that the row gwd_t is readable, in the form that is quickest to compile for a few anchors.
func (v view) readableTarget() string {
	if v.reach != ManyRows {
		v.reach = byID
	}
	return v.readable(tables[0], "gwd_t", true)
}

// blockMarkers are what Markdown puts before the text of a heading, a list item, a task or a quote.
const blockMarkers = "'#>-*[]X .0123456789'"

// stockAnchors are what the kernel calls blocks that have no text.
const stockAnchors = "'Query Embed Block...','IFrame...','Thematic Break...','Video...','Audio...','Database...','image'"

// vouches is the condition that an anchor, HTML-escaped as the kernel stores it, opens the target's name or own text.
// The index has the address and title of each hyperlink after its text, and an anchor does not, so they are taken out one by one.
func (v view) vouches(target, anchor string) string {
	markdown := target + ".markdown"
	// An anchor is cut short after it is escaped, which can leave half an entity.
	const uncut = "rtrim(gwd_v,iif(gwd_v GLOB '*&*...','.&#349amplgt','.'))"
	// Reading titles as addresses turns [a](b "c") into [a](b)](c).
	addresses := "replace(replace(replace(substr(" + markdown + ",1,4096),char(32,34),')]('),char(34,41),')'),' ','')"
	const at = "instr(words,substr(rest,1,instr(rest,')')-1))"
	return "EXISTS (WITH gwd_w(anchor,words,rest) AS (SELECT iif(gwd_v IN (" + target + ".id," + stockAnchors + "),''," + squeezed(uncut) + ")," +
		squeezed("char(1)||"+target+".name||char(1)||substr("+v.openingText(target)+",1,length(gwd_v)+2048)") + ",char(2,41)||" + addresses +
		" FROM (SELECT " + anchor + " AS gwd_v)" +
		" UNION ALL SELECT anchor,iif(" + at + ",substr(words,1," + at + "-1)||substr(words," + at + "+instr(rest,')')-1),words)," +
		"substr(rest,nullif(instr(rest,']('),0)+2) FROM gwd_w WHERE rest NOTNULL LIMIT 32)" +
		" SELECT 1 FROM gwd_w WHERE instr(words,char(1)||anchor))"
}

// openingText is the text from which the kernel takes an anchor, as far as it is the block's own.
// Of a block with dynamic anchors or orphans, that is the Markdown before its first ref.
func (v view) openingText(block string) string {
	kind, markdown := block+".type", block+".markdown"
	return "CASE WHEN " + kind + " IN (" + printedTypes + ") THEN " + block + ".content" +
		" WHEN " + kind + " NOT IN (" + textTypes + ") OR " + markdown + holdsDatabase + " OR " + v.holdsUnprinted(block) + " THEN ''" +
		" WHEN instr(" + markdown + "," + anchorEnd + ") OR instr(" + markdown + ",char(40,40,32,34))" +
		" THEN ltrim(substr(" + markdown + ",1,instr(" + markdown + ",'((')-1),iif(" + kind + "='p',''," + blockMarkers + "))" +
		" WHEN " + kind + " IN (" + containers + ") THEN " + block + ".fcontent ELSE " + block + ".content END"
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
