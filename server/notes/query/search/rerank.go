package search

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"gatewayd/catalogcache/rank/words"
	"gatewayd/server/notes/query"
)

// The weights of a partial match.
const (
	// blocksPerCandidate estimates the number of readable blocks.
	blocksPerCandidate = 4
	// saturation and lengthPenalty are BM25's k1 and b. Blocks shorter than usualBytes gain nothing by that, or every
	// heading with one of the words would beat the paragraph that has two.
	saturation    = 0.9
	lengthPenalty = 0.4
	usualBytes    = 700.0
	// contextShare is what a term counts for when only the title or a heading above has it.
	contextShare = 0.7
	// minorShare is for filler and single Chinese characters.
	minorShare = 0.4
)

// saturate is what count uses of a term are worth in a text of size bytes. One use in a usual text is worth 1.
func saturate(count, size int) float64 {
	uses, length := float64(count), max(float64(size)/usualBytes, 1)
	return uses * (saturation + 1) / (uses + saturation*(1-lengthPenalty+lengthPenalty*length))
}

// headingsAbove follows parent_id, which leads from a block through its containers and headings to its document.
const headingsAbove = `(WITH RECURSIVE chain(id, depth) AS (SELECT b.parent_id, 0 UNION ALL
		SELECT up.parent_id, depth + 1 FROM chain CROSS JOIN unchecked_blocks up ON up.id = chain.id WHERE depth < 24 AND up.type <> 'd' LIMIT 48)
	SELECT group_concat(heading.content, char(10)) FROM chain CROSS JOIN unchecked_blocks heading ON heading.id = chain.id WHERE heading.type = 'h' AND heading.plain_text)`

type shortlisted struct {
	Hit
	Headings string `json:"headings"`
	folded   string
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
		rows[i].folded = words.Fold(rows[i].Content + "\n" + rows[i].Labels)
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
		if uses, _ := t.usesIn(rows[i].folded); uses > 0 {
			holders = append(holders, &rows[i])
		}
	}
	for _, row := range holders {
		row.Score += minorShare * rarity(float64(len(holders)), float64(len(rows))) * saturate(1, len(row.Content))
	}
}

func (row *shortlisted) weigh(terms []term, weights []float64) {
	above, weightOf := words.Fold(row.TitlePath+"\n"+row.Headings), map[string]float64{}
	for i, t := range terms {
		if uses, spelling := t.usesIn(row.folded); uses > 0 {
			row.Score += weights[i] * saturate(uses, len(row.Content))
			row.Words, weightOf[spelling] = append(row.Words, spelling), weights[i]
		} else if uses, _ := t.usesIn(above); uses > 0 {
			row.Score += contextShare * weights[i]
		}
	}
	slices.SortStableFunc(row.Words, func(a, b string) int { return cmp.Compare(weightOf[b], weightOf[a]) })
}
