package tools

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatewayd/upstream/sqlscope"
)

const (
	// Only documents have no parent, and that column has an index. A notebook's own hidden document has its id.
	isDocument = "b.parent_id = '' AND b.type = 'd' AND b.id <> b.box"
	// A container repeats the text of the blocks inside it.
	isLeaf = "b.type NOT IN ('d', 'l', 'i', 'b', 's', 'callout')"
	// A database's or an embed's row holds text from anywhere.
	holdsOwnText = "b.type NOT IN ('av', 'query_embed')"
)

// search turns a unified_search into SQL on the kernel's index.
type search struct {
	scope             sqlscope.Scope
	notebookID, tag   string
	words, titleWords []string
	types             []string
}

// where joins conditions on the row b of main.blocks with the readable notebooks, which is all that a document's row needs.
func (s search) where(conditions ...string) string {
	if s.notebookID != "" {
		conditions = append([]string{"b.box = " + sqlscope.Literal(s.notebookID)}, conditions...)
	}
	return strings.Join(conditions, " AND ") + " AND " + s.scope.Readable("b.box")
}

// filters gives the conditions of the search on any row b.
func (s search) filters() []string {
	conditions := holdsAll(s.words)
	if len(s.titleWords) > 0 {
		conditions = append(conditions, "b.root_id IN (SELECT b.id FROM main.blocks b WHERE "+s.where(append(holdsAll(s.titleWords), isDocument)...)+")")
	}
	if len(s.types) > 0 {
		conditions = append(conditions, "b.type IN ("+sqlscope.Literals(s.types)+")")
	}
	switch {
	case s.tag == "":
	case len(s.words) == 0:
		conditions = append(conditions, "b.id IN ("+s.tagged("s.block_id")+")")
	default:
		// A document's own tag covers all its blocks.
		conditions = append(conditions, "b.root_id IN ("+s.tagged("s.root_id")+")",
			"EXISTS ("+s.tagged("1")+" AND s.root_id = b.root_id AND s.block_id IN (b.id, b.root_id))")
	}
	return conditions
}

// tagged needs no check for borrowed text: a borrowed tag is in a block that fails its own.
func (s search) tagged(column string) string {
	var spellings []string
	for _, label := range slices.Compact([]string{s.tag, html.EscapeString(s.tag)}) {
		spellings = append(spellings, "s.content = "+sqlscope.Literal(label)+" COLLATE NOCASE", "instr(s.content, "+sqlscope.Literal(label+"/")+") = 1")
	}
	return fmt.Sprintf("SELECT %s FROM main.spans s WHERE s.type LIKE '%%tag%%' AND (%s) AND %s", column, strings.Join(spellings, " OR "), s.scope.InNotebooks("spans", "s"))
}

// selection is the rows b of main.blocks that one statement ranks.
type selection struct {
	// with has the CTEs that the conditions use, each followed by a comma.
	with       string
	conditions []string
}

// best selects the first count rows by score. The index can hold a block twice.
// With exact it leaves out those that hold borrowed text, which costs a millisecond to prepare; otherwise it marks those that may.
func (s search) best(from selection, count int, exact bool) string {
	visible, doubtful := holdsOwnText, sqlscope.MayBorrow("b")
	if exact {
		visible, doubtful = s.scope.Visible("blocks", "b"), "0"
	}
	// The inner LIMIT keeps the order, so that only the leading rows are read and tested.
	return s.scope.Wrap(fmt.Sprintf(`WITH %s ranked AS NOT MATERIALIZED (
		SELECT b.rowid AS r, %s AS score FROM main.blocks b WHERE %s ORDER BY score DESC, b.updated DESC, b.id LIMIT -1)
		SELECT DISTINCT %s, score, %s AS doubtful FROM ranked CROSS JOIN main.blocks b ON b.rowid = r WHERE %s LIMIT %d`,
		from.with, scoreOf(s.rankedWords()), s.where(from.conditions...), hitColumns, doubtful, visible, count))
}

func (s search) rankedWords() []string {
	if len(s.words) == 0 && s.tag == "" {
		return s.titleWords
	}
	return s.words
}

// scoreOf ranks whole words above parts of words, the phrase as typed above scattered words,
// titles above headings above text, and then short above long.
func scoreOf(words []string) string {
	terms := []string{"CASE b.type WHEN 'd' THEN 30 WHEN 'h' THEN 15 ELSE 0 END"}
	if len(words) == 0 {
		return terms[0]
	}
	phrase := strings.Join(words, " ")
	terms = append(terms, fmt.Sprintf("min(25.0 * %d / max(length(b.content), 1), 25)", utf8.RuneCountInString(phrase)))
	if len(words) > 1 {
		terms = append(terms, "20 * ("+sqlscope.Holds("b.content", phrase)+")")
	}
	return strings.Join(terms, " + ") + " + iif(" + holdsWhole(words) + ", 200, 0)"
}

// holdsWhole is the condition that a row which holds the words has no Latin one only as part of a longer word.
func holdsWhole(words []string) string {
	whole := []string{"1"}
	for _, word := range words {
		if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !(unicode.IsLetter(r) || unicode.IsDigit(r)) }) {
			// The LIKE settles most rows at a fraction of the cost of the GLOB.
			whole = append(whole, fmt.Sprintf("(b.content LIKE '%% %s %%' OR ' ' || lower(b.content) || ' ' GLOB '*[^a-z0-9]%[1]s[^a-z0-9]*')", strings.ToLower(word)))
		}
	}
	return strings.Join(whole, " AND ")
}

func holdsAll(words []string) (conditions []string) {
	for _, word := range words {
		conditions = append(conditions, sqlscope.Holds("b.content", word))
	}
	return conditions
}
