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

// keepHeaviest inserts an item into a list of at most limit items, heaviest first.
func keepHeaviest(list []weighted, item weighted, limit int) []weighted {
	order := func(a, b weighted) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(a.id, b.id)
	}
	if len(list) == limit {
		if order(item, list[limit-1]) > 0 {
			return list
		}
		list = list[:limit-1]
	}
	at, _ := slices.BinarySearchFunc(list, item, order)
	return slices.Insert(list, at, item)
}

// learnSignatures lists, for each document, its most telling terms that another document
// shares. They are scaled to unit length, so that dot products are cosines.
func (x *Index) learnSignatures(documents int) {
	x.signatures = make([][]weighted, documents)
	all := make([]weighted, documents*signatureTerms)
	for i := range x.signatures {
		x.signatures[i] = all[i*signatureTerms : i*signatureTerms]
	}
	for id, t := range x.terms {
		if len(t.postings) < 2 {
			continue
		}
		for _, p := range t.postings {
			x.signatures[p.document] = keepHeaviest(x.signatures[p.document], weighted{int32(id), p.strength * t.rarity}, signatureTerms)
		}
	}
	for _, terms := range x.signatures {
		var squares float64
		for _, t := range terms {
			squares += float64(t.weight * t.weight)
		}
		for i := range terms {
			terms[i].weight /= float32(math.Sqrt(squares))
		}
	}
}

// favourConsensus raises the hits that resemble the leading ones. Entries that do the same
// job share words, in both languages, that the need never used; an entry that matches by
// chance shares none. centroid is all zero before and after.
func (x *Index) favourConsensus(hits []Hit, centroid []float32) {
	top, leaders := hits[0].Score, hits[:min(len(hits), consensusLeaders)]
	var votes [consensusLeaders]float32
	var turnout float32
	for i, leader := range leaders {
		// The fourth power leaves a clear winner almost the only voice.
		share := leader.Score / top
		votes[i] = share * share * share * share
		turnout += votes[i]
		for _, t := range x.signatures[leader.Document] {
			centroid[t.id] += votes[i] * t.weight
		}
	}
	for i := range hits {
		hit := &hits[i]
		var likeness, sameCategory float32
		for _, t := range x.signatures[hit.Document] {
			likeness += centroid[t.id] * t.weight
		}
		if i < len(leaders) {
			likeness = max(0, likeness-selfVoteDiscount*votes[i])
		}
		for j, leader := range leaders {
			if x.categories[leader.Document] == x.categories[hit.Document] {
				sameCategory += votes[j]
			}
		}
		hit.Score += (likenessBonus*top*likeness + categoryBonus*hit.Score*sameCategory) / turnout
	}
	for _, leader := range leaders {
		for _, t := range x.signatures[leader.Document] {
			centroid[t.id] = 0
		}
	}
}
