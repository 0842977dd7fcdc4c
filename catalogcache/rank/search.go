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
	// closeness and strength are about the unit in hand.
	closeness, strength float32
}

// scratch is a search's working memory. It is all zero between searches.
type scratch struct {
	tallies          []tally
	touched, current []int32
	best             []weighted
	spread           []float32
}

func newScratch(documents, terms int) *scratch {
	return &scratch{tallies: make([]tally, documents), spread: make([]float32, terms)}
}

// Search returns at most limit documents, best first, or none if nothing covers enough of
// the need. Equal scores keep the order of the documents.
func (x *Index) Search(need *Need, limit int) []Hit {
	r := x.read(need)
	var rephrasings []*reading
	for _, rephrasing := range need.rephrasings {
		rephrasings = append(rephrasings, x.read(rephrasing))
	}
	if len(rephrasings) > 0 {
		r = join(append(slices.Clip(rephrasings), r))
	}
	s := x.scratch.Get().(*scratch)
	defer x.scratch.Put(s)
	defer s.reset()

	var weights demand
	for i := range r.units {
		weight, rarity := x.weigh(&r.units[i])
		weights.add(i, r.units[i].class, weight*r.units[i].owed())
		x.gather(s, &r.units[i], rarity)
		s.credit(i, weight)
	}
	hits := x.shortlist(s, r, &weights, max(limit, shortlistLength))
	if len(hits) == 0 {
		return nil
	}
	x.favourChosenWords(hits, rephrasings)
	x.favourConsensus(hits, s.spread)
	slices.SortFunc(hits, bestFirst)
	top := hits[0].Score
	hits = slices.DeleteFunc(hits[:min(limit, len(hits))], func(h Hit) bool { return h.Score < leastShareOfTop*top })
	for i := range hits {
		hits[i].Strong = hits[i].Strong || hits[i].Score >= strongShareOfTop*top
	}
	return hits
}

func bestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Document, b.Document))
}

// read segments Chinese again, now that it is known which words descriptions use.
func (x *Index) read(need *Need) *reading {
	if !need.hasHan {
		return need.reading
	}
	return need.read(func(pair string) bool { _, used := x.ids[pair]; return used })
}

// weigh says how much a unit matters. A subject that no description uses matters most:
// it is probably what the need is about, and the catalog has nothing on it.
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
		return u.class.weightIfAbsent(), 1
	}
	// An unusual word for a common thing is no rarer a need.
	rarity = concept.rarity
	salience := float32(math.Pow(float64(max(own.salience, concept.salience)/typicalSalience), float64(salienceExponent)))
	weight = rarity * salience * u.class.weight()
	if u.explained {
		weight *= explainedWeight
	}
	if u.restated {
		weight *= restatedWeight
	}
	return weight, rarity
}

// gather finds the documents that have any sense of a unit.
func (x *Index) gather(s *scratch, u *unit, rarity float32) {
	for _, sense := range u.senses {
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
	}
}

// visit counts a document's best sense as coverage, so that synonyms never add up to a
// second concept. Further senses only confirm that the document is about this one.
func (s *scratch) visit(postings []posting, closeness float32) {
	for _, p := range postings {
		t := &s.tallies[p.document]
		if t.closeness == 0 {
			s.current = append(s.current, p.document)
		}
		t.places |= p.places
		best, other := max(t.strength, closeness*p.strength), min(t.strength, closeness*p.strength)
		t.strength = best + furtherSenseShare*other*(1-best)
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
		t.units |= 1 << unit
		t.strength, t.closeness = 0, 0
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
	s.best = s.best[:0]
	for _, document := range s.touched {
		t := &s.tallies[document]
		t.score = (t.score + coverageBonus*t.covered) / total
		if t.covered < leastCoverage*total || len(s.best) == length && t.score < s.best[length-1].weight || !weights.metBy(t.units, t.places) {
			continue
		}
		if r.admits(func(term string) bool { return x.has(document, term) }) {
			s.best = keepHeaviest(s.best, weighted{document, t.score}, length)
		}
	}
	if len(s.best) == 0 {
		return nil
	}
	top := &s.tallies[s.best[0].id]
	confidence := top.score * float32(math.Pow(float64(total), float64(lengthCredit)))
	if confidence < leastTopScore && top.covered < strongEntryCoverage*total {
		return nil
	}
	hits := make([]Hit, len(s.best))
	for i, best := range s.best {
		t := &s.tallies[best.id]
		hits[i] = Hit{Document: int(best.id), Score: t.score, Strong: t.covered >= strongEntryCoverage*total, Fields: t.places, reading: r, units: t.units}
	}
	return hits
}
