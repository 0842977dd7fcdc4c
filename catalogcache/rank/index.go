// Package rank orders short bilingual descriptions by how well they answer a need in
// English or Chinese. It is lexical, local and deterministic, and never sees popularity.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Document is the text of one catalog entry.
type Document struct {
	Name, English, Chinese string
	Labels                 []string
}

// Index is an inverted index of documents. It is safe for concurrent use.
type Index struct {
	ids   map[string]int32
	terms []termInfo
	// signatures holds, for each document, the few terms that say best what it is about.
	signatures [][]weighted
	// categories has equal numbers for documents with equal labels.
	categories []int32
	scratch    sync.Pool
}

type termInfo struct {
	postings []posting // by document
	// rarity runs from 0 for a term in every document to 1.
	rarity float32
	// salience is the term's mean strength: high for what entries are about, low for asides.
	salience float32
	// untranslated is the share of its documents whose Chinese keeps this Latin word: a sign of a name.
	untranslated float32
}

type posting struct {
	document int32
	// strength runs from 0 to 1, as in BM25F.
	strength float32
	places   Fields
}

// NewIndex analyses documents, in time and memory that grow with their total length.
func NewIndex(documents []Document) *Index {
	x := &Index{ids: map[string]int32{}}
	b := builder{index: x, vocabulary: loadVocabulary(), categories: map[string]int32{}}
	b.stem = b.vocabulary.rememberingStem()
	for _, d := range documents {
		b.meanLength += float32(len(d.English)+len(d.Chinese)) / float32(len(documents))
	}
	for i, d := range documents {
		b.add(int32(i), d)
	}
	x.weighTerms(len(documents))
	x.noteUntranslated()
	x.learnSignatures(len(documents))
	x.scratch.New = func() any { return newScratch(len(documents), len(x.terms)) }
	return x
}

type builder struct {
	index      *Index
	vocabulary *vocabulary
	stem       func(string) string
	meanLength float32
	categories map[string]int32
}

// add leaves a weighted count in each posting's strength, for weighTerms to saturate.
func (b *builder) add(document int32, d Document) {
	field := func(text string, weight float32, place Fields) {
		b.vocabulary.describe(text, b.stem, func(term string, use float32, position int) {
			p := b.posting(term, document)
			if place&inDescription == 0 {
				if p.places&place == 0 {
					p.strength, p.places = p.strength+use*weight, p.places|place
				}
				return
			}
			// A description opens with what the entry is for, and trails off into details.
			p.strength += use * weight * (1 + leadWords/(leadWords+float32(position)))
			p.places |= place
		})
	}
	// In a long name, each word says less about the whole. What precedes "#" is the repository.
	ownName := d.Name[strings.IndexByte(d.Name, '#')+1:]
	furtherWords := strings.Count(ownName, "-") - strings.Count(ownName, "dsh-") - strings.Count(ownName, "plugin-")
	weight := nameWeight / (1 + nameLengthPenalty*float32(furtherWords))
	field(d.Name, weight, inName)
	for part := range camelParts(d.Name) {
		field(part, weight, inName)
	}
	for _, label := range d.Labels {
		field(label, labelWeight, inLabels)
	}
	brevity := 1 / (1 - lengthPenalty + lengthPenalty*float32(len(d.English)+len(d.Chinese))/max(b.meanLength, 1))
	field(d.English, brevity, inEnglish)
	field(d.Chinese, brevity, inChinese)

	labels := strings.Join(d.Labels, "\n")
	if _, known := b.categories[labels]; !known {
		b.categories[labels] = int32(len(b.categories))
	}
	b.index.categories = append(b.index.categories, b.categories[labels])
}

func (b *builder) posting(term string, document int32) *posting {
	x := b.index
	id, known := x.ids[term]
	if !known {
		id = int32(len(x.terms))
		x.ids[strings.Clone(term)] = id
		x.terms = append(x.terms, termInfo{})
	}
	postings := &x.terms[id].postings
	if !known || (*postings)[len(*postings)-1].document != document {
		*postings = append(*postings, posting{document: document})
	}
	return &(*postings)[len(*postings)-1]
}

// weighTerms also moves all postings into one array with no room to spare.
func (x *Index) weighTerms(documents int) {
	total := 0
	for _, t := range x.terms {
		total += len(t.postings)
	}
	all := make([]posting, 0, total)
	// The padding keeps a handful of entries from making every word look common.
	population := float64(documents + 30)
	for id := range x.terms {
		t := &x.terms[id]
		all = append(all, t.postings...)
		t.postings = all[len(all)-len(t.postings):]
		var sum float32
		for i := range t.postings {
			p := &t.postings[i]
			p.strength /= p.strength + saturation
			sum += p.strength
		}
		count := float64(len(t.postings))
		t.salience = sum / float32(count)
		t.rarity = float32(min(1, math.Log(population/count)/math.Log(min(population, rarestShare))))
	}
}

// noteUntranslated uses the two languages to find names: a translator leaves them as they are.
func (x *Index) noteUntranslated() {
	for term, id := range x.ids {
		if term[0] == conceptMark || term[0] >= utf8.RuneSelf {
			continue
		}
		t := &x.terms[id]
		for _, p := range t.postings {
			if p.places&inChinese != 0 {
				t.untranslated += 1 / float32(len(t.postings))
			}
		}
	}
}

// has reports whether a document uses a term outside its labels.
func (x *Index) has(document int32, term string) bool {
	id, known := x.ids[term]
	if !known {
		return false
	}
	postings := x.terms[id].postings
	i, found := slices.BinarySearchFunc(postings, document, func(p posting, d int32) int { return cmp.Compare(p.document, d) })
	return found && postings[i].places != inLabels
}
