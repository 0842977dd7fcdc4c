package search

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"gatewayd/server/notes/query"
)

// The weights of a partial match.
const (
	blocksPerCandidate = 4
	// saturation and lengthPenalty are BM25's k1 and b. Blocks shorter than usualBytes gain nothing by that, or every
	// heading with one of the words would beat the paragraph that has two.
	saturation    = 0.9
	lengthPenalty = 0.4
	usualBytes    = 700.0
	// contextShare is what a term counts for when only the title or a heading above has it.
	contextShare = 0.7
	minorShare   = 0.4
	// nearnessShare is the bonus for the terms that stand together within nearBytes, about a sentence.
	nearnessShare = 0.5
	nearBytes     = 160
)

// saturate is what count uses of a term are worth in a text of size bytes. One use in a usual text is worth 1.
func saturate(count, size int) float64 {
	uses, length := float64(count), max(float64(size)/usualBytes, 1)
	return uses * (saturation + 1) / (uses + saturation*(1-lengthPenalty+lengthPenalty*length))
}

// headingsAbove follows parent_id, which leads from a block through its containers and headings to its document.
const headingsAbove = `(WITH RECURSIVE chain(id, depth) AS (SELECT b.parent_id, 0 UNION ALL
		SELECT up.parent_id, depth + 1 FROM chain CROSS JOIN blocks up ON up.id = chain.id WHERE depth < 24 AND up.type <> 'd' LIMIT 48)
	SELECT group_concat(heading.content, char(10)) FROM chain CROSS JOIN blocks heading ON heading.id = chain.id WHERE heading.type = 'h')`

type shortlisted struct {
	Hit
	Headings string `json:"headings"`
	own      passage
}

// rerank reads the shortlisted rows and orders them by their words. It drops those that only seemed to hold a term.
func (f *finder) rerank(ctx context.Context, q question, weights []float64, rowids []int) ([]Hit, error) {
	numbers := make([]string, len(rowids))
	for i, rowid := range rowids {
		numbers[i] = strconv.Itoa(rowid)
	}
	// A rowid may have passed to another block since the first pass, so the conditions are tested again.
	rows, err := query.Lookup[shortlisted](ctx, f.reader, "SELECT "+hitColumns+", "+headingsAbove+" AS headings"+
		f.rows(source{from: "unchecked_blocks b", where: "b.rowid IN (" + strings.Join(numbers, ",") + ")"}, "b.own_text"))
	for i := range rows {
		rows[i].own = newPassage(rows[i].Content + "\n" + rows[i].Labels)
	}
	for _, t := range q.minor {
		addMinor(rows, t)
	}
	var hits []Hit
	for _, row := range rows {
		if row.weigh(q.terms, weights); len(row.Words) > 0 {
			hits = append(hits, row.Hit)
		}
	}
	slices.SortFunc(hits, bestFirst)
	return withoutRepeats(hits), err
}

// addMinor judges a minor term's rarity within the shortlist alone.
func addMinor(rows []shortlisted, t term) {
	var holders []*shortlisted
	for i := range rows {
		if len(rows[i].own.offsets(t)) > 0 {
			holders = append(holders, &rows[i])
		}
	}
	for _, row := range holders {
		row.Score += minorShare * rarity(float64(len(holders)), float64(len(rows))) * saturate(1, len(row.Content))
	}
}

// use is one place at which a text has a term.
type use struct{ offset, term int }

func (row *shortlisted) weigh(terms []term, weights []float64) {
	context := newPassage(row.TitlePath + "\n" + row.Headings)
	var uses, firsts []use
	for i, t := range terms {
		offsets := row.own.offsets(t)
		if len(offsets) == 0 {
			if len(context.offsets(t)) > 0 {
				row.Score += contextShare * weights[i]
			}
			continue
		}
		row.Score += weights[i] * saturate(len(offsets), len(row.Content))
		firsts = append(firsts, use{offsets[0], i})
		for _, offset := range offsets {
			uses = append(uses, use{offset, i})
		}
	}
	row.Score += nearnessShare * heaviestStretch(uses, weights)
	slices.SortStableFunc(firsts, func(a, b use) int { return cmp.Compare(weights[b.term], weights[a.term]) })
	for _, first := range firsts {
		spellings := terms[first.term].spellings
		row.Words = append(row.Words, spellings[slices.IndexFunc(spellings, func(s string) bool { return strings.HasPrefix(row.own.text[first.offset:], s) })])
	}
}

// heaviestStretch is the greatest weight of different terms within nearBytes.
func heaviestStretch(uses []use, weights []float64) (heaviest float64) {
	slices.SortFunc(uses, func(a, b use) int { return a.offset - b.offset })
	for start := range uses {
		var near termSet
		for end := start; end < len(uses) && uses[end].offset-uses[start].offset < nearBytes; end++ {
			near |= 1 << uses[end].term
		}
		heaviest = max(heaviest, near.weight(weights))
	}
	return heaviest
}
