package rank

import (
	"slices"

	"gatewayd/catalogcache/rank/words"
)

// maxUnits bounds the work for a long need, and lets a set of units fit in a uint64.
const maxUnits = 64

// Need is an analysed request. It is never changed, and may be shared.
type Need struct {
	text   string
	tokens []token
	hasHan bool
	// reading is the one for current capabilities, made without any catalog.
	reading     *reading
	rephrasings []*Need
}

// reading is a need as a list of concepts.
type reading struct {
	units []unit
	// intents are those that the need expresses.
	intents []*intent
}

// unit is one concept of a need. However many of its senses a document has, it counts once.
type unit struct {
	// text is the need's own word, or empty for a concept that an intent adds.
	text  string
	class class
	// restated says that the need has two different words for the concept.
	restated bool
	// explained says that an intent has turned this word into another unit.
	explained bool
	// senses starts with the need's own word, followed by its concepts.
	senses []sense
}

// sense is a term that can stand for a unit.
type sense struct {
	term string
	kind senseKind
}

type senseKind uint8

const (
	literal senseKind = iota
	synonym
	// hinted is a concept that the word leads to.
	hinted
	// related is any word that leads to such a concept, or to the word's own: "gomoku" for "game".
	related
	part
)

func (k senseKind) closeness() float32 {
	switch k {
	case literal:
		return 1
	case synonym:
		return synonymCloseness
	case hinted:
		return hintCloseness
	case related:
		return relatedCloseness
	}
	return partCloseness
}

// ParseNeed analyses a request in English, Chinese or both.
func ParseNeed(text string) *Need {
	v := loadVocabulary()
	n := &Need{text: v.Normalise(text)}
	n.tokens = words.Tokenise(make([]token, 0, len(n.text)/3+1), n.text, v.stem)
	n.hasHan = slices.ContainsFunc(n.tokens, func(t token) bool { return t.Han })
	n.reading = n.read(func(string) bool { return false })
	return n
}

// read splits the need into units. inUse knows the pairs of characters that descriptions use.
func (n *Need) read(inUse func(pair string) bool) *reading {
	v := loadVocabulary()
	spans := v.segment(n.text, n.tokens, inUse)
	r := &reading{units: make([]unit, 0, min(len(spans)+1, maxUnits))}
	// The units' senses share one array.
	senses := make([]sense, 0, 5*cap(r.units))
	for _, s := range spans {
		tokens := n.tokens[s.from:s.to]
		loneHan := len(tokens) == 1 && tokens[0].Han
		if s.class == filler || loneHan && s.class == vague && len(s.word.concepts)+len(s.word.hints) == 0 {
			continue
		}
		u := unit{text: textOf(n.text, tokens), class: s.class}
		if loneHan && s.class == unlisted {
			u.class = vague
		}
		start := len(senses)
		senses = v.appendSenses(senses, n.text, tokens, s.word)
		u.senses = slices.Clip(senses[start:])
		r.add(u)
	}
	r.applyIntents(v.intents)
	return r
}

func (v *vocabulary) appendSenses(senses []sense, text string, tokens []token, w *word) []sense {
	switch {
	case w == nil && len(tokens) == 1:
		return append(senses, sense{tokens[0].Stem, literal})
	case w == nil:
		for i := range len(tokens) - 1 {
			senses = append(senses, sense{textOf(text, tokens[i:i+2]), literal})
		}
		return senses
	}
	senses = append(senses, sense{w.term, literal})
	for _, c := range w.concepts {
		senses = append(senses, sense{c.term, synonym}, sense{c.hintTerm, related})
	}
	for _, c := range w.hints {
		senses = append(senses, sense{c.term, hinted}, sense{c.hintTerm, related})
	}
	if len(tokens) > 1 {
		v.partsOf(tokens, func(term string, w *word) {
			if w != nil && w.class == vague {
				return
			}
			senses = append(senses, sense{term, part})
			if w != nil {
				for _, c := range w.concepts {
					senses = append(senses, sense{c.term, part})
				}
			}
		})
	}
	return senses
}

// add merges a repeated word or a synonym into the unit that it repeats. When there is no
// room left, a telling word takes the place of a vague one.
func (r *reading) add(u unit) {
	for i := range r.units {
		if known := &r.units[i]; slices.ContainsFunc(u.senses, func(s sense) bool { return s.kind <= synonym && slices.Contains(known.senses, s) }) {
			known.class = min(known.class, u.class)
			known.restated = known.restated || u.text != "" && u.senses[0] != known.senses[0]
			for _, s := range u.senses {
				if !slices.Contains(known.senses, s) {
					known.senses = append(known.senses, s)
				}
			}
			return
		}
	}
	if len(r.units) < maxUnits {
		r.units = append(r.units, u)
	} else if i := slices.IndexFunc(r.units, func(known unit) bool { return known.class == vague }); i >= 0 && u.class != vague {
		r.units[i] = u
	}
}

// means reports whether the unit is any of the terms, or a synonym of one.
func (u *unit) means(terms []string) bool {
	for _, s := range u.senses {
		if s.kind <= synonym && slices.Contains(terms, s.term) {
			return true
		}
	}
	return false
}

func (r *reading) mentions(terms []string) bool {
	for i := range r.units {
		if r.units[i].means(terms) {
			return true
		}
	}
	return false
}
