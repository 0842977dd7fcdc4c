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
	score                    float64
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
	weights := rarities(candidates, len(q.terms))
	return f.rerank(ctx, q, weights, shortlist(candidates, weights))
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
	// working out the terms twice.
	parts, err := readEach(f.sources(piecesOfAny(spellings).match()), func(from source) ([]row, error) {
		read := query.Scan[row]
		if from.text == labelledText {
			read = query.Lookup[row]
		}
		return read(ctx, f.reader, `SELECT group_concat(printf('%d %d %d %s %s %s',
				r, terms, octet_length(b.content), b.root_id, b.parent_id, iif(b.type IN ('d', 'h'), b.id, '')), char(10)) AS lines
			FROM (SELECT b.rowid AS r, `+termsIn(from.text, terms)+" AS terms"+f.rows(from)+` LIMIT -1 OFFSET 0)
			CROSS JOIN unchecked_blocks b ON b.rowid = r WHERE terms AND b.own_text`)
	})
	candidates := map[int]*candidate{}
	for _, part := range slices.Concat(parts...) {
		for line := range strings.Lines(part.Lines) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
			if len(fields) != 6 {
				continue // an id with a space in it is no block of SiYuan's making
			}
			number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
			found := &candidate{row: int(number(0)), terms: termSet(number(1)), size: int(number(2)), documentID: fields[3], parentID: fields[4], id: fields[5]}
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

// rarities weighs each term as BM25 does. Counting all readable blocks would cost another pass, so their number is
// estimated from the candidates'.
func rarities(candidates map[int]*candidate, terms int) []float64 {
	weights := make([]float64, terms)
	for _, c := range candidates {
		for set := c.terms; set != 0; set &= set - 1 {
			weights[bits.TrailingZeros64(uint64(set))]++
		}
	}
	for i, holders := range weights {
		weights[i] = rarity(holders, blocksPerCandidate*float64(len(candidates)))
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

// shortlist gives the rowids of the candidates that promise most.
func shortlist(candidates map[int]*candidate, weights []float64) []int {
	above := map[string]termSet{}
	for _, c := range candidates {
		if c.id != "" {
			above[c.id] = c.terms
		}
	}
	for _, c := range candidates {
		context := (above[c.documentID] | above[c.parentID]) &^ c.terms
		c.score = c.terms.weight(weights)*saturate(1, c.size) + contextShare*context.weight(weights)
	}
	best := slices.SortedFunc(maps.Values(candidates), func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), b.row-a.row) })
	rows := make([]int, min(len(best), mostPartialHits))
	for i := range rows {
		rows[i] = best[i].row
	}
	return rows
}
