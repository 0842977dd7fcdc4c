package rank

import (
	"cmp"
	"math"
	"slices"
)

// tally is what a search knows of one document.
type tally struct {
	score, covered float32
	units          uint64
	places         Fields
	// previous is where the last unit that matched stands, and previousWeight its weight.
	previous       Fields
	previousWeight float32
	// The rest is about the unit in hand.
	strength, closeness float32
	current             Fields
}

// scratch is a search's working memory. It is all zero between searches.
type scratch struct {
	tallies          []tally
	touched, current []int32
	best             []weightedTerm
	centroid         []float32
}

func newScratch(documents, terms int) *scratch {
	return &scratch{tallies: make([]tally, documents), centroid: make([]float32, terms)}
}

// Search returns at most limit documents, best first, or none if nothing covers enough of
// the need. Equal scores keep the order of the documents.
func (x *Index) Search(need *Need, limit int) []Hit {
	r := need.reading
	if need.hasHan {
		r = need.read(func(pair string) bool { _, used := x.ids[pair]; return used })
	}
	s := x.scratch.Get().(*scratch)
	defer x.scratch.Put(s)
	defer s.reset()

	var weights demand
	for i := range r.units {
		weight, rarity := x.weigh(&r.units[i])
		weights.add(i, r.units[i].class, weight)
		x.gather(s, &r.units[i], rarity)
		s.credit(i, weight)
	}
	hits := x.shortlist(s, r, &weights, max(limit, shortlistLength))
	x.favourConsensus(s, hits)
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Document, b.Document)) })
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.Score < finalShare*hits[0].Score })
	return hits[:min(limit, len(hits))]
}

// weigh says how much a unit matters. One that no description uses matters most: it is
// probably what the need is about, and the catalog has nothing on it.
func (x *Index) weigh(u *unit) (weight, rarity float32) {
	var own, concept, hint *termInfo
	for _, s := range u.senses {
		id, known := x.ids[s.term]
		switch {
		case !known:
		case s.kind == literal && own == nil:
			own = &x.terms[id]
		case s.kind == synonym && concept == nil:
			concept = &x.terms[id]
		case s.kind == hinted && hint == nil:
			hint = &x.terms[id]
		}
	}
	own, concept = cmp.Or(own, concept, hint), cmp.Or(concept, hint, own)
	if own == nil {
		if u.class >= everyday {
			return absentEverydayWeight * u.class.weight(), 1
		}
		return absentWeight, 1
	}
	// An unusual word for a common thing is no rarer a need.
	rarity = concept.rarity + ownRarityShare*(own.rarity-concept.rarity)
	salience := float32(math.Pow(float64(max(own.salience, concept.salience))/0.6, float64(salienceExponent)))
	return (1 + untranslatedBonus*own.untranslated) * rarity * salience * u.class.weight(), rarity
}

func (c class) weight() float32 {
	switch c {
	case vague:
		return vagueWeight
	case everyday:
		return everydayWeight
	case unlisted:
		return unlistedWeight
	}
	return 1
}

// gather finds the documents that have any sense of a unit.
func (x *Index) gather(s *scratch, u *unit, rarity float32) {
	for i, sense := range u.senses {
		id, known := x.ids[sense.term]
		if !known || u.class == vague && sense.kind == part {
			continue
		}
		t := &x.terms[id]
		closeness := sense.kind.closeness()
		if sense.kind > synonym {
			closeness *= min(1, t.rarity/rarity)
		}
		s.visit(t.postings, closeness)
		if i > 0 || u.class == vague {
			continue
		}
		for _, associate := range t.associates {
			s.visit(x.terms[associate.id].postings, associateCloseness*associate.weight)
		}
	}
}

// visit keeps each document's best sense, so that synonyms never add up.
func (s *scratch) visit(postings []posting, closeness float32) {
	for _, p := range postings {
		t := &s.tallies[p.document]
		if t.current == 0 {
			s.current = append(s.current, p.document)
		}
		t.current |= p.places
		t.strength = max(t.strength, closeness*p.strength)
		t.closeness = max(t.closeness, closeness)
	}
}

// credit adds the unit in hand to the documents that have it.
func (s *scratch) credit(unit int, weight float32) {
	for _, document := range s.current {
		t := &s.tallies[document]
		if t.units == 0 {
			s.touched = append(s.touched, document)
		}
		t.score += weight * t.strength
		t.covered += weight * t.closeness
		if t.current.near(t.previous) {
			t.score += phraseBonus * min(weight*t.closeness, t.previousWeight)
		}
		t.units |= 1 << unit
		t.places |= t.current
		t.previous, t.previousWeight = t.current, weight*t.closeness
		t.strength, t.closeness, t.current = 0, 0, 0
	}
	s.current = s.current[:0]
}

func (s *scratch) reset() {
	for _, document := range s.touched {
		s.tallies[document] = tally{}
	}
	s.touched = s.touched[:0]
}

// shortlist picks the best documents, best first, or abstains.
func (x *Index) shortlist(s *scratch, r *reading, weights *demand, length int) []Hit {
	total := weights.total()
	var top float32
	for _, document := range s.touched {
		t := &s.tallies[document]
		t.score = (t.score + coverageBonus*t.covered) / total
		if !weights.metBy(t.units, t.places) || t.covered < leastCoverage*total ||
			len(r.intents) > 0 && !r.admits(func(term string) bool { return x.has(document, term) }) {
			t.score = 0
		}
		top = max(top, t.score)
	}
	if top*float32(math.Pow(float64(total), float64(lengthCredit))) < leastTopScore {
		return nil
	}
	s.best = s.best[:0]
	for _, document := range s.touched {
		if score := s.tallies[document].score; score >= leastShareOfTop*top {
			s.best = keepHeaviest(s.best, weightedTerm{document, score}, length)
		}
	}
	hits := make([]Hit, len(s.best))
	for i, best := range s.best {
		t := &s.tallies[best.id]
		hits[i] = Hit{Document: int(best.id), Score: t.score, Strong: t.covered >= strongEntryCoverage*total, Fields: t.places, reading: r, units: t.units}
	}
	return hits
}

// favourConsensus raises the hits that resemble the leading ones. Entries that do the same
// job share words that the need never used; an entry that matches by chance shares none.
func (x *Index) favourConsensus(s *scratch, hits []Hit) {
	leaders := slices.Clone(hits[:min(len(hits), consensusLeaders)])
	var votes float32
	for _, leader := range leaders {
		vote := leader.Score * leader.Score
		votes += vote
		for _, t := range x.signatures[leader.Document] {
			s.centroid[t.id] += vote * t.weight
		}
	}
	for i := range hits {
		var likeness float32
		for _, t := range x.signatures[hits[i].Document] {
			likeness += s.centroid[t.id] * t.weight
		}
		if i < len(leaders) {
			likeness -= selfVoteDiscount * hits[i].Score * hits[i].Score
		}
		var same float32
		for _, l := range leaders {
			if x.categories[l.Document] == x.categories[hits[i].Document] {
				same += l.Score * l.Score
			}
		}
		hits[i].Score *= 1 + consensusBonus*max(likeness, 0)/votes + categoryBonus*same/votes
	}
	for _, leader := range leaders {
		for _, t := range x.signatures[leader.Document] {
			s.centroid[t.id] = 0
		}
	}
}
