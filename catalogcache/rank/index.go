// Package rank orders short bilingual descriptions by how well they answer a need in
// English or Chinese. It is lexical, local and deterministic, and never sees popularity.
package rank

import (
	"cmp"
	"slices"
	"sync"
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
}

type posting struct {
	document int32
	// strength runs from 0 to 1, as in BM25F.
	strength float32
	places   Fields
}

// has reports whether a document uses a term outside its labels.
func (x *Index) has(document int32, term string) bool {
	use, _ := x.find(document, term)
	return use != nil && use.places != inLabels
}

// find gives a document's use of a term, or nil, and the term's rarity.
func (x *Index) find(document int32, term string) (use *posting, rarity float32) {
	id, known := x.ids[term]
	if !known {
		return nil, 0
	}
	t := &x.terms[id]
	if i, found := slices.BinarySearchFunc(t.postings, document, func(p posting, d int32) int { return cmp.Compare(p.document, d) }); found {
		use = &t.postings[i]
	}
	return use, t.rarity
}
