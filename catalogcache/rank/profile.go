package rank

import (
	"slices"
	"strings"
)

// Profile is the analysed text of one tool, skill or plugin that a caller already has.
type Profile struct {
	terms     map[string]Fields
	nameWords int
	// sketch has a bit for each term, which spares most look-ups of absent ones.
	sketch [8]uint64
}

// NewProfile analyses a capability. Keywords count as part of its description.
func NewProfile(name, description string, keywords []string) *Profile {
	v := loadVocabulary()
	p := &Profile{terms: map[string]Fields{}}
	field := func(text string, place Fields) {
		v.describe(text, v.stem, func(term string, _ float32, position int) {
			if place == inName {
				p.nameWords = max(p.nameWords, position+1)
			}
			p.terms[term] |= place
			word, bit := sketchBit(term)
			p.sketch[word] |= bit
		})
	}
	field(name, inName)
	field(strings.Join(slices.Collect(camelParts(name)), " "), inName)
	field(description, inDescription)
	for _, keyword := range keywords {
		field(keyword, inDescription)
	}
	return p
}

func sketchBit(term string) (word int, bit uint64) {
	hash := (uint32(len(term))<<24 | uint32(term[len(term)/2])<<16 | uint32(term[min(1, len(term)-1)])<<8 | uint32(term[len(term)-1])) * 0x9e3779b1
	return int(hash >> 29), 1 << (hash >> 23 & 63)
}

func (p *Profile) places(term string) Fields {
	if word, bit := sketchBit(term); p.sketch[word]&bit == 0 {
		return 0
	}
	return p.terms[term]
}

// certainty is closeness where a false match would tell the caller to look no further: a
// tool for databases is worth a look for Postgres, but need not work with it.
func (k senseKind) certainty() float32 {
	if k <= synonym {
		return 1
	}
	return partCloseness
}

// weightWithoutCatalog lets a word's class stand in for its rarity.
func (u *unit) weightWithoutCatalog() float32 {
	hasSynonyms := slices.ContainsFunc(u.senses, func(s sense) bool { return s.kind == synonym })
	switch {
	case u.class <= ordinary && !hasSynonyms:
		// A name such as "jira" or "slack" decides the matter, whether it is there or not.
		return nameLikeWeight
	case u.class != vague:
		return u.class.weight()
	case hasSynonyms:
		// A common verb is all that tells a tool that reads from one that creates.
		return everydayWeight
	}
	return idleWeight
}

// Match scores a capability against the need. The score is zero if they have no word in common.
func (n *Need) Match(p *Profile) Hit {
	hit := Hit{Whole: true, reading: n.reading}
	var weights demand
	var covered float32
	namedWords := 0
	for i, u := range n.reading.units {
		var closeness, certainty float32
		var places Fields
		for _, s := range u.senses {
			if s.kind == related {
				// A tool for Slack is of no use for Discord, although both lead to messaging.
				continue
			}
			if found := p.places(s.term); found != 0 {
				closeness, places = max(closeness, s.kind.closeness()), places|found
				certainty = max(certainty, s.kind.certainty())
			}
		}
		weight := u.weightWithoutCatalog()
		if u.explained && places == 0 {
			weight *= wordingDemand
		}
		weights.add(i, u.class, weight)
		hit.Whole = hit.Whole && (certainty == 1 || u.isWording())
		if places == 0 {
			continue
		}
		covered += weight * certainty
		hit.Score += weight * closeness
		if places&inName != 0 {
			hit.Score += weight * closeness
			if certainty == 1 {
				namedWords++
			}
		}
		hit.units |= 1 << i
		hit.Fields |= places
	}
	if hit.units == 0 {
		return hit
	}
	least := strongProfileCoverage
	if namedWords >= max(p.nameWords, 1) {
		least = namedProfileCoverage
	}
	hit.Strong = covered >= least*weights.total() && weights.metBy(hit.units, hit.Fields) &&
		n.reading.admits(func(term string) bool { return p.places(term) != 0 })
	return hit
}

// Names reports whether the need has any word of the profile, or a synonym of one.
func (n *Need) Names(p *Profile) bool {
	return slices.ContainsFunc(n.reading.units, func(u unit) bool {
		return slices.ContainsFunc(u.senses, func(s sense) bool { return s.kind <= synonym && p.places(s.term) != 0 })
	})
}
