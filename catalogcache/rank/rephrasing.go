package rank

import "slices"

// WithRephrasings gives the need together with other ways to put it. Only a search of the catalog heeds them.
func (n *Need) WithRephrasings(texts []string) *Need {
	together := *n
	for _, text := range texts {
		together.rephrasings = append(together.rephrasings, ParseNeed(text))
	}
	return &together
}

// join makes one reading of phrasings that were each read alone, so that words of two of them make no phrase and no
// intent. Synonyms stay apart: a concept that the caller has put in several ways is the point of the need.
func join(phrasings []*reading) *reading {
	r := new(reading)
	for _, phrasing := range phrasings {
		for _, u := range phrasing.units {
			if len(r.units) < maxUnits && !slices.ContainsFunc(r.units, func(known unit) bool { return known.senses[0] == u.senses[0] }) {
				r.units = append(r.units, u)
			}
		}
		r.intents = append(r.intents, phrasing.intents...)
	}
	return r
}

// favourChosenWords raises the hits that use the rephrasings' very words, which the caller chose as a plugin's own terms.
func (x *Index) favourChosenWords(hits []Hit, rephrasings []*reading) {
	scores := make([]float32, len(hits))
	for _, rephrasing := range rephrasings {
		for _, u := range rephrasing.units {
			for i, hit := range hits {
				if use, rarity := x.find(int32(hit.Document), u.senses[0].term); u.senses[0].kind == literal && use != nil {
					scores[i] += rarity * u.class.weight() * (use.strength + coverageBonus)
				}
			}
		}
	}
	if top, most := hits[0].Score, slices.Max(scores); most > 0 {
		for i := range hits {
			hits[i].Score += chosenWordsBonus * top * scores[i] / most
		}
		slices.SortFunc(hits, bestFirst)
	}
}
