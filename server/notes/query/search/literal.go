package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gatewayd/server/notes/query"
	"gatewayd/upstream/sqlscope"
)

// Ranking every match of a common word would cost a pass over all blocks. So a word that is common among the
// newest blocks has its newest matches ranked first, with all titles, and the older ones follow on later pages.
const (
	newestBlocks             = 2048
	fewestNewest, mostNewest = 24, 64
	// wholeWordScore outweighs all else, and so tells a hit that holds the words as whole words.
	wholeWordScore = 200
)

// match is a hit that may yet turn out to hold borrowed text.
type match struct {
	Hit
	// Plain is 1 if it cannot.
	Plain int `json:"plain"`
	// Among is the number of matches in its source.
	Among int `json:"among"`
}

// literal finds the blocks that hold all the words.
func (f *finder) literal(ctx context.Context, count int) ([]Hit, error) {
	lookup := piecesOfAll(f.words).match()
	if f.byTag() {
		lookup = sqlscope.Literal(`tag:"#"`)
	}
	sources := f.sources(lookup)
	if len(sources) == 1 || f.text == "" {
		found, err := f.best(ctx, sources, count)
		return f.merge(count, found...), err
	}

	first, err := f.best(ctx, []source{sources[0], f.newest()}, count)
	if err != nil {
		return nil, err
	}
	var leading []Hit
	if newest := first[1]; len(newest) > 0 && newest[0].Among >= fewestNewest {
		// A title that has the word only inside a longer one must not stand before older blocks with the whole word.
		leading = slices.DeleteFunc(f.merge(count, first...), func(hit Hit) bool { return hit.Score < wholeWordScore })
		if len(leading) == count {
			return leading, nil
		}
	}
	rest, err := f.best(ctx, sources[1:], count)
	hits := withoutRepeats(append(leading, f.merge(count, append(rest, first[0])...)...))
	return hits[:min(len(hits), count)], err
}

// newest has only blocks that hold no ref, so that hidden text has no say in which are ranked.
func (f *finder) newest() source {
	return source{
		from: "unchecked_blocks b", text: "b.content",
		// Rewritten documents leave gaps among the rowids, so rows are counted, in a table that has only their sizes.
		where: fmt.Sprintf(`b.rowid > ifnull((SELECT id FROM blocks_fts_docsize WHERE id <= (SELECT rowid FROM unchecked_blocks ORDER BY rowid DESC LIMIT 1)
			ORDER BY id DESC LIMIT 1 OFFSET %d), 0) AND %s`, newestBlocks, f.kind),
		rest: fmt.Sprintf(" AND %s AND b.plain_text ORDER BY b.rowid DESC LIMIT %d", holdsWhole("b.content", f.words), mostNewest),
	}
}

// best gives the first count matches of each source. Testing a block for borrowed text is costly even to compile,
// so that is left out, and made up for if any of the matches holds a ref.
func (f *finder) best(ctx context.Context, sources []source, count int) ([][]match, error) {
	found, err := f.matches(ctx, sources, count, "1")
	var doubtful []string
	for _, m := range slices.Concat(found...) {
		if m.Plain == 0 {
			doubtful = append(doubtful, m.ID)
		}
	}
	if err != nil || len(doubtful) == 0 {
		return found, err
	}
	type row struct {
		ID      string `json:"id"`
		Content string `json:"content"`
	}
	own, err := query.Lookup[row](ctx, f.reader, "SELECT id, content FROM unchecked_blocks WHERE id IN ("+sqlscope.Literals(doubtful)+") AND own_text")
	// The text is compared because the block may have changed in between.
	if err != nil || !slices.ContainsFunc(slices.Concat(found...), func(m match) bool { return m.Plain == 0 && !slices.Contains(own, row{m.ID, m.Content}) }) {
		return found, err
	}
	return f.matches(ctx, sources, count, "b.own_text")
}

// matches tests shown only on the leading rows. The inner LIMIT keeps their order, and the index can hold a block twice.
func (f *finder) matches(ctx context.Context, sources []source, count int, shown string) ([][]match, error) {
	return readEach(sources, func(from source) ([]match, error) {
		return query.Lookup[match](ctx, f.reader, fmt.Sprintf(`WITH matches AS MATERIALIZED (SELECT b.rowid AS r, b.id, b.updated, %s AS score %s)
			SELECT DISTINCT %s, score, b.plain_text AS plain, (SELECT count(*) FROM matches) AS among
			FROM (SELECT r, score FROM matches ORDER BY score DESC, updated DESC, id LIMIT -1) CROSS JOIN unchecked_blocks b ON b.rowid = r WHERE %s LIMIT %d`,
			score(from.text, f.words), f.rows(from, holdsAll(from.text, f.words)), hitColumns, shown, count))
	})
}

func (f *finder) merge(count int, parts ...[]match) (hits []Hit) {
	for _, m := range slices.Concat(parts...) {
		m.Words = append(slices.Clip(f.words), f.tag)
		hits = append(hits, m.Hit)
	}
	slices.SortFunc(hits, bestFirst)
	hits = withoutRepeats(hits)
	return hits[:min(len(hits), count)]
}

// score ranks whole words above parts of words, the phrase as typed above scattered words,
// titles above headings and labels above text, and then short above long.
func score(text string, words []string) string {
	otherwise := "0"
	if text == labelledText {
		otherwise = "15 * (" + holdsAll("("+labels+")", words) + ")"
	}
	terms := []string{"CASE b.type WHEN 'd' THEN 30 WHEN 'h' THEN 15 ELSE " + otherwise + " END"}
	if len(words) == 0 {
		return terms[0]
	}
	phrase := strings.Join(words, " ")
	terms = append(terms, fmt.Sprintf("min(25.0 * %d / max(length(b.content), 1), 25)", utf8.RuneCountInString(phrase)))
	if len(words) > 1 {
		terms = append(terms, "20 * ("+sqlscope.Holds(text, phrase)+")")
	}
	return fmt.Sprintf("%s + iif(%s, %d, 0)", strings.Join(terms, " + "), holdsWhole(text, words), wholeWordScore)
}

func holdsWhole(text string, words []string) string {
	whole := make([]string, len(words))
	for i, word := range words {
		whole[i] = beginsWord(text, word, true)
	}
	return allOf(whole...)
}
