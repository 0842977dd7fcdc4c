package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"gatewayd/server/notes/query"
	"gatewayd/upstream/sqlscope"
)

// mostPartialHits is the length of the shortlist: the blocks whose text is fetched and weighed word by word.
const mostPartialHits = 100

// termSet has a bit for each term of a question.
type termSet uint64

// candidate is a block that holds some terms.
type candidate struct {
	row, size int
	terms     termSet
	// id is set for a document or a heading, whose terms count for the blocks below it.
	id, parentID, documentID string
	// plain is false for a block that may hold borrowed text. That is costly to rule out, so until the block is read
	// it has no say in anything but its own place in the order.
	plain bool
	score float64
}

// partial ranks the blocks that hold some of the terms. One pass over the index says which block holds which,
// and from that, how rare each is. Only the most promising blocks are then read.
func (f *finder) partial(ctx context.Context) ([]Hit, error) {
	q := parseQuestion(f.text)
	if len(q.terms) == 0 {
		return nil, nil
	}
	candidates, err := f.candidates(ctx, q.terms)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	counts := countPlain(candidates, len(q.terms))
	rows, err := f.readFirst(ctx, mostPromisingFirst(candidates, counts.weights()))
	return rerank(rows, q, counts), err
}

func (f *finder) candidates(ctx context.Context, terms []term) (map[int]*candidate, error) {
	var spellings []string
	for _, t := range terms {
		spellings = append(spellings, t.spellings...)
	}
	type row struct {
		Lines string `json:"lines"`
	}
	// The kernel is slow to encode many rows, so they come as the lines of one value. OFFSET keeps SQLite from
	// working out a column anew at each use.
	parts, err := readEach(f.sources(piecesOfAny(spellings).match()), func(from source) ([]row, error) {
		texts := "SELECT b.rowid AS r, " + from.text + " AS searched" + f.rows(from)
		if from.text == labelledText {
			texts += " LIMIT -1 OFFSET 0"
		}
		return query.Scan[row](ctx, f.reader, `SELECT group_concat(printf('%d %d %d %d %s %s %s',
				r, terms, octet_length(b.content), b.plain_text, b.root_id, b.parent_id, iif(b.type IN ('d', 'h'), b.id, '')), char(10)) AS lines
			FROM (SELECT r, `+termsIn("searched", terms)+" AS terms FROM ("+texts+`) LIMIT -1 OFFSET 0)
			CROSS JOIN unchecked_blocks b ON b.rowid = r WHERE terms`)
	})
	candidates := map[int]*candidate{}
	for _, part := range slices.Concat(parts...) {
		for line := range strings.Lines(part.Lines) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
			if len(fields) != 7 {
				continue // an id with a space in it is no block of SiYuan's making
			}
			number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
			found := &candidate{row: int(number(0)), terms: termSet(number(1)), size: int(number(2)), plain: number(3) == 1}
			found.documentID, found.parentID, found.id = fields[4], fields[5], fields[6]
			if known := candidates[found.row]; known != nil {
				found.terms |= known.terms
			}
			candidates[found.row] = found
		}
	}
	return candidates, err
}

// termsIn is the termSet of text, in SQL.
func termsIn(text string, terms []term) string {
	sum := make([]string, len(terms))
	for i, t := range terms {
		var forms []string
		for _, spelling := range t.spellings {
			switch {
			case t.han:
				forms = append(forms, "instr("+text+", "+sqlscope.Literal(spelling)+")")
			case t.stem == "":
				forms = append(forms, sqlscope.Holds(text, spelling))
			default:
				forms = append(forms, sqlscope.Holds(text, spelling)+" AND "+beginsWord(text, spelling, len(spelling) <= 2))
			}
		}
		sum[i] = fmt.Sprintf("iif(%s, %d, 0)", anyOf(forms), termSet(1)<<i)
	}
	return strings.Join(sum, " + ")
}

// termCounts says how many of some blocks hold each term.
type termCounts struct {
	blocks  int
	holders []int
}

func countPlain(candidates map[int]*candidate, terms int) termCounts {
	counts := termCounts{holders: make([]int, terms)}
	for _, c := range candidates {
		if !c.plain {
			continue
		}
		counts.blocks++
		for set := c.terms; set != 0; set &= set - 1 {
			counts.holders[bits.TrailingZeros64(uint64(set))]++
		}
	}
	return counts
}

// weights are BM25's. Counting all readable blocks would cost another pass, so their number is estimated from the candidates'.
func (c termCounts) weights() (weights []float64) {
	for _, holders := range c.holders {
		weights = append(weights, rarity(float64(holders), blocksPerCandidate*float64(c.blocks+1)))
	}
	return weights
}

func rarity(holders, blocks float64) float64 { return math.Log(1 + (blocks-holders+0.5)/(holders+0.5)) }

func (s termSet) weight(weights []float64) (sum float64) {
	for ; s != 0; s &= s - 1 {
		sum += weights[bits.TrailingZeros64(uint64(s))]
	}
	return sum
}

// mostPromisingFirst gives the rowids of the candidates.
func mostPromisingFirst(candidates map[int]*candidate, weights []float64) []int {
	above := map[string]termSet{}
	for _, c := range candidates {
		if c.id != "" && c.plain {
			above[c.id] = c.terms
		}
	}
	for _, c := range candidates {
		context := (above[c.documentID] | above[c.parentID]) &^ c.terms
		c.score = c.terms.weight(weights)*saturate(1, c.size) + contextShare*context.weight(weights)
	}
	best := slices.SortedFunc(maps.Values(candidates), func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), b.row-a.row) })
	rows := make([]int, len(best))
	for i := range rows {
		rows[i] = best[i].row
	}
	return rows
}
