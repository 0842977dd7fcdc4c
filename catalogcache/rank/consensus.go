package rank

import (
	"cmp"
	"math"
	"slices"
)

// weighted is a term or a document, by its number, with a weight.
type weighted struct {
	id     int32
	weight float32
}

func heaviestFirst(a, b weighted) int {
	if a.weight != b.weight {
		return cmp.Compare(b.weight, a.weight)
	}
	return cmp.Compare(a.id, b.id)
}

// keepHeaviest inserts an item into a list of at most limit items, heaviest first.
func keepHeaviest(list []weighted, item weighted, limit int) []weighted {
	if len(list) == limit {
		if heaviestFirst(item, list[limit-1]) > 0 {
			return list
		}
		list = list[:limit-1]
	}
	at, _ := slices.BinarySearchFunc(list, item, heaviestFirst)
	return slices.Insert(list, at, item)
}

// signature picks, from all of a document's terms, the most telling ones. They are scaled
// to unit length, so that dot products are cosines.
func signature(terms []weighted) []weighted {
	slices.SortFunc(terms, heaviestFirst)
	terms = slices.Clone(terms[:min(len(terms), signatureTerms)])
	var squares float64
	for _, t := range terms {
		squares += float64(t.weight * t.weight)
	}
	for i := range terms {
		terms[i].weight /= float32(math.Sqrt(squares))
	}
	return terms
}

// favourConsensus raises the hits that resemble the leading ones. Entries that do the same
// job share words, in both languages, that the need never used; an entry that matches by
// chance shares none. spread is all zero before and after.
func (x *Index) favourConsensus(hits []Hit, spread []float32) {
	top := hits[0].Score
	bonuses := make([]float32, len(hits))
	var turnout float32
	for _, leader := range hits[:min(len(hits), consensusLeaders)] {
		// The fourth power leaves a clear winner almost the only voice.
		share := leader.Score / top
		vote := share * share * share * share
		turnout += vote
		for _, t := range x.signatures[leader.Document] {
			spread[t.id] = t.weight
		}
		for i, hit := range hits {
			var likeness float32
			for _, t := range x.signatures[hit.Document] {
				likeness += spread[t.id] * t.weight
			}
			bonuses[i] += vote * likenessBonus * top * min(likeness, greatestLikeness)
			if x.categories[hit.Document] == x.categories[leader.Document] {
				bonuses[i] += vote * categoryBonus * hit.Score
			}
		}
		for _, t := range x.signatures[leader.Document] {
			spread[t.id] = 0
		}
	}
	for i := range hits {
		hits[i].Score += bonuses[i] / turnout
	}
}
