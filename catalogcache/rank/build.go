package rank

import (
	"math"
	"slices"
	"strings"
)

// NewIndex analyses documents, in time and memory that grow with their total length.
func NewIndex(documents []Document) *Index {
	x := &Index{ids: map[string]int32{}}
	b := builder{index: x, vocabulary: loadVocabulary(), categories: map[string]int32{}}
	b.stem = b.vocabulary.rememberingStem()
	for _, d := range documents {
		b.meanLength += float32(len(d.English)+len(d.Chinese)) / float32(len(documents))
	}
	for _, d := range documents {
		b.add(d)
	}
	b.sizeTerms()
	b.invert()
	x.scratch.New = func() any { return newScratch(len(documents), len(x.terms)) }
	return x
}

// builder reads every document before it lays out any postings. Growing a list for each
// term instead would scatter writes over the heap, which slows down as the catalog grows.
type builder struct {
	index      *Index
	vocabulary *vocabulary
	stem       func(string) string
	meanLength float32
	categories map[string]int32
	// uses lists the terms of each document read so far, and current those of the one in hand.
	uses    [][]termUse
	current []termUse
	counts  []termCount // by term
}

// termUse is what one document says of one term.
type termUse struct {
	term   int32
	count  float32
	places Fields
}

type termCount struct {
	documents int32
	// slot is the term's place in builder.current, if the use there is of this term.
	slot int32
}

func (b *builder) add(d Document) {
	b.addTitle(d.Name, nameWeight, inName)
	for part := range camelParts(d.Name) {
		b.addTitle(part, nameWeight, inName)
	}
	for _, label := range d.Labels {
		b.addTitle(label, labelWeight, inLabels)
	}
	brevity := 1 / (1 - lengthPenalty + lengthPenalty*float32(len(d.English)+len(d.Chinese))/max(b.meanLength, 1))
	b.addDescription(d.English, brevity)
	b.addDescription(d.Chinese, brevity)
	b.uses, b.current = append(b.uses, slices.Clone(b.current)), b.current[:0]

	labels := strings.Join(d.Labels, "\n")
	if _, known := b.categories[labels]; !known {
		b.categories[labels] = int32(len(b.categories))
	}
	b.index.categories = append(b.index.categories, b.categories[labels])
}

// addTitle counts each term once, however often a name or the labels repeat it.
func (b *builder) addTitle(text string, weight float32, place Fields) {
	b.vocabulary.describe(text, b.stem, func(term string, share float32, _ int) {
		if use := b.use(term); use.places&place == 0 {
			use.count += share * weight
			use.places |= place
		}
	})
}

func (b *builder) addDescription(text string, weight float32) {
	b.vocabulary.describe(text, b.stem, func(term string, share float32, position int) {
		use := b.use(term)
		// A description opens with what the entry is for, and trails off into details.
		use.count += share * weight * (1 + leadWords/(leadWords+float32(position)))
		use.places |= inDescription
	})
}

func (b *builder) use(term string) *termUse {
	id, known := b.index.ids[term]
	if !known {
		id = int32(len(b.counts))
		b.index.ids[strings.Clone(term)] = id
		b.counts = append(b.counts, termCount{})
	}
	count := &b.counts[id]
	if int(count.slot) >= len(b.current) || b.current[count.slot].term != id {
		count.documents++
		count.slot = int32(len(b.current))
		b.current = append(b.current, termUse{term: id})
	}
	return &b.current[count.slot]
}

// sizeTerms gives each term its rarity, and its share of one array of postings.
func (b *builder) sizeTerms() {
	total := 0
	for _, uses := range b.uses {
		total += len(uses)
	}
	room := make([]posting, total)
	// The padding keeps a handful of entries from making every word look common.
	population := float64(len(b.uses) + 30)
	b.index.terms = make([]termInfo, len(b.counts))
	for id, count := range b.counts {
		rarity := math.Log(population/float64(count.documents)) / math.Log(min(population, rarestShare))
		b.index.terms[id] = termInfo{postings: room[:0:count.documents], rarity: float32(min(1, rarity))}
		room = room[count.documents:]
	}
}

// invert fills in the postings and the signatures.
func (b *builder) invert() {
	x := b.index
	x.signatures = make([][]weighted, len(b.uses))
	var shared []weighted
	for document, uses := range b.uses {
		shared = shared[:0]
		for _, use := range uses {
			t := &x.terms[use.term]
			strength := use.count / (use.count + saturation)
			t.postings = append(t.postings, posting{int32(document), strength, use.places})
			t.salience += strength / float32(cap(t.postings))
			// A term that no other document has makes none alike.
			if cap(t.postings) > 1 {
				shared = append(shared, weighted{use.term, strength * t.rarity})
			}
		}
		x.signatures[document] = signature(shared)
	}
}
