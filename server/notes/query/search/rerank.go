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
	Rowid    int    `json:"r"`
	Headings string `json:"headings"`
	folded   string
}

// readFirst reads the first rows that hold no borrowed text, however many of the others it must pass over.
func (f *finder) readFirst(ctx context.Context, rowids []int) (rows []shortlisted, err error) {
	for batch := mostPartialHits; len(rows) < mostPartialHits && len(rowids) > 0; batch = min(2*batch, 2000) {
		var asked []string
		places := map[int]int{}
		for place, rowid := range rowids[:min(len(rowids), batch)] {
			asked, places[rowid] = append(asked, strconv.Itoa(rowid)), place
		}
		// A rowid may have passed to another block since the first pass, so the conditions are tested again.
		read, err := query.Lookup[shortlisted](ctx, f.reader, "SELECT b.rowid AS r, "+hitColumns+", "+headingsAbove+" AS headings"+
			f.rows(source{from: "unchecked_blocks b", where: "b.rowid IN (" + strings.Join(asked, ",") + ")"}, "b.own_text"))
		if err != nil {
			return nil, err
		}
		slices.SortFunc(read, func(a, b shortlisted) int { return places[a.Rowid] - places[b.Rowid] })
		rows, rowids = append(rows, read...), rowids[len(asked):]
	}
	return rows[:min(len(rows), mostPartialHits)], nil
}

// rerank orders rows by their words, and drops those that only seemed to hold a term.
func rerank(rows []shortlisted, q question, counts termCounts) []Hit {
	for i := range rows {
		rows[i].folded = words.Fold(rows[i].Content + "\n" + rows[i].Labels)
	}
	// Where most blocks have links or code, these rows are more to go by than the plain ones.
	counts.blocks = max(counts.blocks, len(rows))
	for i, t := range q.terms {
		counts.holders[i] = max(counts.holders[i], len(holdersOf(rows, t)))
	}
	weights := counts.weights()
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
	return withoutRepeats(hits)
}

func holdersOf(rows []shortlisted, t term) (holders []*shortlisted) {
	for i := range rows {
		if uses, _ := t.usesIn(rows[i].folded); uses > 0 {
			holders = append(holders, &rows[i])
		}
	}
	return holders
}

// addMinor judges a minor term's rarity within the shortlist alone.
func addMinor(rows []shortlisted, t term) {
	holders := holdersOf(rows, t)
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
