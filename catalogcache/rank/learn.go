package rank

import (
	"cmp"
	"math"
	"slices"
)

// topics lists, for each document, its most telling terms that another document shares.
func (x *Index) topics(documents int) [][]weightedTerm {
	topics := make([][]weightedTerm, documents)
	for id, t := range x.terms {
		if len(t.postings) < 2 {
			continue
		}
		for _, p := range t.postings {
			topics[p.document] = keepHeaviest(topics[p.document], weightedTerm{int32(id), p.strength * t.rarity}, topicTerms)
		}
	}
	return topics
}

// keepHeaviest inserts a term into a list of at most limit terms, heaviest first.
func keepHeaviest(list []weightedTerm, term weightedTerm, limit int) []weightedTerm {
	if len(list) == limit {
		if term.weight <= list[limit-1].weight {
			return list
		}
		list = list[:limit-1]
	}
	if list == nil {
		list = make([]weightedTerm, 0, limit)
	}
	at, _ := slices.BinarySearchFunc(list, term, func(a, b weightedTerm) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.id, b.id))
	})
	return slices.Insert(list, at, term)
}

// learnAssociates links each term to the terms that keep it company. Every entry says the
// same in two languages, so the closest company is a translation, and through it a need
// reaches the entries that were translated with another word.
func (x *Index) learnAssociates(topics [][]weightedTerm) {
	shared := make([]float32, len(x.terms))
	var met []int32
	for id := range x.terms {
		t := &x.terms[id]
		if len(t.postings) < 2 {
			continue
		}
		for _, p := range t.postings {
			for _, other := range topics[p.document] {
				if shared[other.id]++; shared[other.id] == 1 {
					met = append(met, other.id)
				}
			}
		}
		for _, other := range met {
			both, theirs := shared[other], float32(len(x.terms[other].postings))
			// Dice's coefficient, less one shared document, which may be chance. A term that
			// occurs nowhere else would lead to nothing new.
			dice := 2 * (both - 1) / (float32(len(t.postings)) + theirs)
			if dice >= leastAssociation && both < theirs && int(other) != id {
				t.associates = keepHeaviest(t.associates, weightedTerm{other, dice}, associatesPerTerm)
			}
			shared[other] = 0
		}
		met = met[:0]
	}
}

// signaturesOf scales each document's topics to unit length, so that dot products are cosines.
func signaturesOf(topics [][]weightedTerm) [][]weightedTerm {
	for _, terms := range topics {
		var squares float64
		for _, t := range terms {
			squares += float64(t.weight * t.weight)
		}
		for i := range terms {
			terms[i].weight /= float32(math.Sqrt(squares))
		}
	}
	return topics
}
