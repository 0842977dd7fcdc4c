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
	// rankWindow is how many matching blocks, last indexed first, are ranked against each other.
	// It keeps a common word cheap. Titles are always ranked in full, and later pages go on to the next window.
	rankWindow = 400

	// Only documents have no parent, and that column has an index. A notebook's own hidden document has its id.
	isDocument = "b.parent_id = '' AND b.type = 'd' AND b.id <> b.box"
	// A container repeats the text of the blocks inside it.
	isLeaf = "b.type NOT IN ('d', 'l', 'i', 'b', 's', 'callout')"
)

// search turns a unified_search into SQL on the kernel's index.
type search struct {
	scope             sqlscope.Scope
	notebookID, tag   string
	words, titleWords []string
	types             []string
}

// statements gives SELECTs whose rows, ordered by score, begin with the best count hits.
func (s search) statements(count int) []string {
	if len(s.words) == 0 && s.tag == "" {
		return []string{s.ranked(s.titleWords, count, false, isDocument, holdsAll("b.content", s.titleWords))}
	}
	var narrowing []string
	if len(s.titleWords) > 0 {
		narrowing = append(narrowing, "b.root_id IN (SELECT b.id FROM main.blocks b WHERE "+s.where(isDocument, holdsAll("b.content", s.titleWords))+")")
	}
	if len(s.types) > 0 {
		narrowing = append(narrowing, "b.type IN ("+sqlscope.Literals(s.types)+")")
	}
	if len(s.words) == 0 {
		return []string{s.ranked(nil, count, true, append(narrowing, "b.id IN ("+s.tagged("s.block_id")+")")...)}
	}

	if s.tag != "" {
		// A document's own tag covers all its blocks.
		narrowing = append(narrowing, "b.root_id IN ("+s.tagged("s.root_id")+")",
			"EXISTS ("+s.tagged("1")+" AND s.root_id = b.root_id AND s.block_id IN (b.id, b.root_id))")
	}
	narrowing = append([]string{holdsAll("b.content", s.words)}, narrowing...)
	body := isLeaf
	if len(s.types) > 0 {
		body = "b.type <> 'd'"
	}
	statements := []string{s.ranked(s.words, count, true, append(narrowing, body)...)}
	if len(s.types) == 0 || slices.Contains(s.types, "d") {
		statements = append(statements, s.ranked(s.words, count, false, append(narrowing, isDocument)...))
	}
	return statements
}

// where joins conditions on the row b of main.blocks with the caller's scope.
func (s search) where(conditions ...string) string {
	if s.notebookID != "" {
		conditions = append([]string{"b.box = " + sqlscope.Literal(s.notebookID)}, conditions...)
	}
	return strings.Join(conditions, " AND ") + " AND " + s.scope.Visible("blocks", "b")
}

func (s search) tagged(column string) string {
	var spellings []string
	for _, label := range slices.Compact([]string{s.tag, html.EscapeString(s.tag)}) {
		spellings = append(spellings, "s.content = "+sqlscope.Literal(label)+" COLLATE NOCASE", "instr(s.content, "+sqlscope.Literal(label+"/")+") = 1")
	}
	return fmt.Sprintf("SELECT %s FROM main.spans s WHERE instr(s.type, 'tag') AND (%s) AND %s",
		column, strings.Join(spellings, " OR "), s.scope.Visible("spans", "s"))
}

func (s search) ranked(words []string, count int, windowed bool, conditions ...string) string {
	candidates := fmt.Sprintf("SELECT %s FROM main.blocks b WHERE %s", hitColumns, s.where(conditions...))
	score := scoreOf(words)
	if windowed {
		windows := (count + rankWindow - 1) / rankWindow
		candidates += fmt.Sprintf(" ORDER BY b.rowid DESC LIMIT %d", windows*rankWindow)
		if windows > 1 {
			score += fmt.Sprintf(" - (row_number() OVER () - 1) / %d * 1000", rankWindow)
		}
	}
	return s.scope.Wrap(fmt.Sprintf("SELECT b.*, %s AS score FROM (%s) b ORDER BY score DESC, b.updated DESC, b.id LIMIT %d", score, candidates, count))
}

// scoreOf ranks whole words above parts of words, the phrase as typed above scattered words,
// titles above headings above text, and then short above long.
func scoreOf(words []string) string {
	terms := []string{"CASE b.type WHEN 'd' THEN 30 WHEN 'h' THEN 15 ELSE 0 END"}
	if len(words) == 0 {
		return terms[0]
	}
	phrase := strings.Join(words, " ")
	terms = append(terms, fmt.Sprintf("25.0 * %d / max(length(b.content), 1)", utf8.RuneCountInString(phrase)))
	if len(words) > 1 {
		terms = append(terms, "20 * ("+holds("b.content", phrase)+")")
	}
	for _, word := range words {
		if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !(unicode.IsLetter(r) || unicode.IsDigit(r)) }) {
			terms = append(terms, fmt.Sprintf("60.0 / %d * (' ' || lower(b.content) || ' ' GLOB '*[^a-z0-9]%s[^a-z0-9]*')", len(words), strings.ToLower(word)))
		}
	}
	return strings.Join(terms, " + ")
}

func holdsAll(column string, words []string) string {
	conditions := make([]string, len(words))
	for i, word := range words {
		conditions[i] = holds(column, word)
	}
	return strings.Join(conditions, " AND ")
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// holds matches text literally, in any letter case. LIKE is the quick way, but folds only ASCII.
func holds(column, text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }) {
		return column + " LIKE " + sqlscope.Literal("%"+likeEscaper.Replace(text)+"%") + " ESCAPE '!'"
	}
	var pattern strings.Builder
	for _, letter := range text {
		if unicode.SimpleFold(letter) == letter && !strings.ContainsRune("*?[", letter) {
			pattern.WriteRune(letter)
			continue
		}
		pattern.WriteString("[" + string(letter))
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			pattern.WriteRune(other)
		}
		pattern.WriteByte(']')
	}
	return column + " GLOB " + sqlscope.Literal("*"+pattern.String()+"*")
}
