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

const (
	// newestMatches is how many matches in each part of the index are ranked at first. Ranking every match of a common
	// word would cost a pass over all blocks, so the older ones follow on later pages.
	newestMatches = 96
	// wholeWordScore outweighs all else, and so tells a hit that holds the words as whole words.
	wholeWordScore = 200
)

// literal finds the blocks that hold all the words.
func (f *finder) literal(ctx context.Context, count int) ([]Hit, error) {
	if f.text == "" {
		hits, _, err := f.ranked(ctx, count, false)
		return hits, err
	}
	hits, more, err := f.ranked(ctx, count, true)
	if err != nil || !more {
		return hits, err
	}
	// An older block with the whole word must not stand behind one that has it only inside a longer word.
	if hits = slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Score < wholeWordScore }); len(hits) == count {
		return hits, nil
	}
	all, _, err := f.ranked(ctx, count, false)
	hits = withoutRepeats(append(hits, all...))
	return hits[:min(len(hits), count)], err
}

// ranked gives the best count of all matches, or of the newest ones. more says that some were left unranked.
func (f *finder) ranked(ctx context.Context, count int, newestOnly bool) (hits []Hit, more bool, err error) {
	words, match := strings.Fields(f.text), piecesOfAll(strings.Fields(f.text)).match()
	if f.byTag() {
		match = sqlscope.Literal(`tag:"#"`)
	}
	groups := f.sources(match)
	type row struct {
		Hit
		Ranked int `json:"ranked"`
	}
	read := query.Scan[row]
	if newestOnly || f.documentsOnly || f.byTag() {
		read = query.Lookup[row]
	}
	parts, err := scanAll(ctx, f.reader, read, statements(groups, func(from source) string {
		matches := "SELECT b.rowid AS r, b.id, b.updated, " + score(from.text, words) + " AS score" + f.rows(from, holdsAll(from.text, words), "b.own_text")
		if newestOnly && from.newestFirst != "" {
			matches += fmt.Sprintf(" ORDER BY %s LIMIT %d", from.newestFirst, newestMatches)
		}
		return matches
	}, func(matches string) string {
		return fmt.Sprintf(`WITH matches AS MATERIALIZED (%s)
			SELECT %s, score, (SELECT count(*) FROM matches) AS ranked
			FROM (SELECT r, max(score) AS score FROM matches GROUP BY id ORDER BY 2 DESC, updated DESC, id LIMIT %d)
			CROSS JOIN unchecked_blocks b ON b.rowid = r`, matches, hitColumns, count)
	}))
	for i, rows := range parts {
		for _, row := range rows {
			row.Words = append(slices.Clip(words), f.tag)
			hits, more = append(hits, row.Hit), more || groups[i][0].newestFirst != "" && row.Ranked >= newestMatches
		}
	}
	slices.SortFunc(hits, bestFirst)
	hits = withoutRepeats(hits)
	return hits[:min(len(hits), count)], more, err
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
	whole := make([]string, len(words))
	for i, word := range words {
		whole[i] = beginsWord(text, word, true)
	}
	return fmt.Sprintf("%s + iif(%s, %d, 0)", strings.Join(terms, " + "), allOf(whole...), wholeWordScore)
}
