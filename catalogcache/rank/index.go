// Package rank orders short bilingual descriptions by how well they answer a need.
package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Document is one catalog entry's text.
type Document struct {
	Name, English, Chinese string
	Labels                 []string
}

// Fields is a set of the places where a need matched.
type Fields uint8

// Names lists the fields.
func (f Fields) Names() []string { return []string{"description"} }

// Hit is a document or profile that answers a need.
type Hit struct {
	Document int
	Score    float32
	Strong   bool
	Fields   Fields
	terms    []string
}

// Terms lists the words of the need that matched.
func (h Hit) Terms() []string { return slices.Clone(h.terms) }

// Need is an analysed request.
type Need struct{ words []string }

// ParseNeed splits a request into words.
func ParseNeed(text string) *Need {
	return &Need{strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })}
}

// Profile is an analysed capability.
type Profile struct{ words []string }

// NewProfile analyses a capability.
func NewProfile(name, description string, keywords []string) *Profile {
	return &Profile{ParseNeed(name + " " + description + " " + strings.Join(keywords, " ")).words}
}

// Match scores a profile by the share of the need's words that it holds.
func (n *Need) Match(p *Profile) (hit Hit) {
	for _, word := range n.words {
		if slices.Contains(p.words, word) {
			hit.terms = append(hit.terms, word)
			hit.Score += 1 / float32(len(n.words))
		}
	}
	hit.Strong = hit.Score > 0.7
	return hit
}

// Index holds the analysed documents.
type Index struct{ profiles []*Profile }

// NewIndex analyses documents.
func NewIndex(documents []Document) *Index {
	index := new(Index)
	for _, d := range documents {
		index.profiles = append(index.profiles, NewProfile(d.Name, d.English+" "+d.Chinese, d.Labels))
	}
	return index
}

// Search returns the best documents first.
func (x *Index) Search(need *Need, limit int) (hits []Hit) {
	for i, p := range x.profiles {
		if hit := need.Match(p); hit.Score >= 0.5 {
			hit.Document = i
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(limit, len(hits))]
}
