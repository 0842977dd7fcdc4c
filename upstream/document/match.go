package document

import (
	"cmp"
	"slices"

	"github.com/88250/lute/ast"
)

const (
	// alike is the likeness from which two blocks are one block edited, wherever they stand.
	alike = 0.5
	// maxComparisons bounds how many pairs of one row are compared before only neighbours are.
	maxComparisons = 10_000
	neighbours     = 4
	// maxGrams bounds how much of a block's text is compared.
	maxGrams = 2048
)

func pair(stored, written *entry) { stored.match, written.match = written, stored }

func isFree(e *entry) bool { return e.match == nil && !e.empty }

// matchIDs pairs the written blocks that name a stored one.
func (m *merger) matchIDs(written []*entry) {
	for _, e := range written {
		if old := m.byID[e.ID]; old != nil && old.match == nil && isFree(e) && (old.kind == ast.NodeListItem) == (e.kind == ast.NodeListItem) {
			pair(old, e)
		}
		m.matchIDs(e.children)
	}
}

// matchSiblings pairs two rows of blocks, then the children of each pair.
func (m *merger) matchSiblings(stored, written []*entry) {
	stored, written = nonEmpty(stored), nonEmpty(written)
	matchEqual(stored, written)
	m.matchEdited(stored, written)
	for _, e := range written {
		if e.match != nil {
			m.matchSiblings(e.match.children, e.children)
		} else {
			m.matchSiblings(nil, e.children)
		}
	}
}

// matchEqual pairs blocks that read the same: unique ones first, then their neighbours, then the rest in order.
func matchEqual(stored, written []*entry) {
	if len(stored) == 0 {
		return
	}
	try := func(i, j int) bool {
		ok := i >= 0 && j >= 0 && i < len(stored) && j < len(written) && isFree(stored[i]) && isFree(written[j]) && stored[i].key == written[j].key
		if ok {
			pair(stored[i], written[j])
		}
		return ok
	}
	spread := func(i, j, step int) {
		for try(i+step, j+step) {
			i, j = i+step, j+step
		}
	}
	spread(-1, -1, 1)
	spread(len(stored), len(written), -1)
	candidates, wanted, index := map[uint64][]int{}, map[uint64]int{}, map[*entry]int{}
	for i, e := range stored {
		if index[e] = i; isFree(e) {
			candidates[e.key] = append(candidates[e.key], i)
		}
	}
	for _, e := range written {
		if isFree(e) {
			wanted[e.key]++
		}
	}
	for j, e := range written {
		if c := candidates[e.key]; len(c) == 1 && wanted[e.key] == 1 {
			try(c[0], j)
		}
	}
	for j, e := range written {
		if i, ok := index[e.match]; ok {
			spread(i, j, 1)
			spread(i, j, -1)
		}
	}
	for j, e := range written {
		for isFree(e) && len(candidates[e.key]) > 0 {
			try(candidates[e.key][0], j)
			candidates[e.key] = candidates[e.key][1:]
		}
	}
}

// gap is the unmatched blocks between two blocks that kept their order.
type gap struct{ stored, written []*entry }

func (m *merger) gaps(stored, written []*entry) []gap {
	index := map[*entry]int{}
	for i, e := range stored {
		index[e] = i + 1
	}
	positions := make([]int, len(written))
	for j, e := range written {
		positions[j] = index[e.match] - 1
	}
	var gaps []gap
	from, start := 0, 0
	for j, stays := range append(longestRising(positions), true) {
		if !stays {
			continue
		}
		to := len(stored)
		if j < len(written) {
			to = positions[j]
		}
		// A block that the other version holds at some other depth has moved there, and was not edited.
		g := gap{
			slices.DeleteFunc(slices.Clone(stored[from:to]), func(e *entry) bool { return !isFree(e) || m.writtenCount[e.key] >= m.storedCount[e.key] }),
			slices.DeleteFunc(slices.Clone(written[start:j]), func(e *entry) bool { return !isFree(e) || m.storedCount[e.key] >= m.writtenCount[e.key] }),
		}
		if len(g.stored)+len(g.written) > 0 {
			gaps = append(gaps, g)
		}
		from, start = to+1, j+1
	}
	return gaps
}

// matchEdited pairs blocks that are alike, then blocks of one type that stand in the same place.
func (m *merger) matchEdited(stored, written []*entry) {
	if !slices.ContainsFunc(stored, isFree) || !slices.ContainsFunc(written, isFree) {
		return
	}
	var everything gap
	for _, g := range m.gaps(stored, written) {
		matchAlike(g, alike)
		everything.stored, everything.written = append(everything.stored, g.stored...), append(everything.written, g.written...)
	}
	matchAlike(everything, alike)
	for _, g := range m.gaps(stored, written) {
		matchAlike(g, alike/2)
	}
	for _, g := range m.gaps(stored, written) {
		byType := map[ast.NodeType][]*entry{}
		for _, e := range g.stored {
			byType[e.kind] = append(byType[e.kind], e)
		}
		for _, e := range g.written {
			if waiting := byType[e.kind]; len(waiting) > 0 {
				pair(waiting[0], e)
				byType[e.kind] = waiting[1:]
			}
		}
	}
}

// matchAlike pairs the most alike first.
func matchAlike(g gap, threshold float64) {
	type candidate struct {
		stored, written *entry
		score           float64
	}
	var candidates []candidate
	for j, e := range g.written {
		near, middle := g.stored, j*len(g.stored)/len(g.written)
		from := 0
		if len(g.stored)*len(g.written) > maxComparisons {
			from = max(middle-neighbours, 0)
			near = g.stored[from:min(middle+neighbours+1, len(g.stored))]
		}
		for i, old := range near {
			if !isFree(old) || !isFree(e) || old.kind != e.kind && (IsContainer(old.Node) || IsContainer(e.Node)) {
				continue
			}
			if score := likeness(old, e); score >= threshold {
				distance := max(from+i-middle, middle-from-i)
				candidates = append(candidates, candidate{old, e, score - float64(distance)*1e-4})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if isFree(c.stored) && isFree(c.written) {
			pair(c.stored, c.written)
		}
	}
}

// likeness is the share of three-byte sequences that two blocks have in common. It needs no word boundaries.
func likeness(a, b *entry) float64 {
	x, y := a.trigrams(), b.trigrams()
	shared := 0
	for i, j := 0, 0; i < len(x) && j < len(y); {
		switch {
		case x[i] < y[j]:
			i++
		case x[i] > y[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(len(x)+len(y), 1))
}

func (e *entry) trigrams() []uint32 {
	if e.grams == nil {
		e.grams = e.appendTrigrams([]uint32{})
		slices.Sort(e.grams)
	}
	return e.grams
}

func (e *entry) appendTrigrams(grams []uint32) []uint32 {
	var gram uint32
	for i := 0; i < len(e.text) && len(grams) < maxGrams; i++ {
		gram = (gram<<8 | uint32(e.text[i])) & 0xffffff
		grams = append(grams, gram)
	}
	for i := 0; i < len(e.children) && len(grams) < maxGrams; i++ {
		grams = e.children[i].appendTrigrams(grams)
	}
	return grams
}

// matchMoved pairs the remaining blocks with ones that read the same under another parent.
func (m *merger) matchMoved(written []*entry) {
	for _, e := range written {
		for isFree(e) && len(m.byKey[e.key]) > 0 {
			if old := m.byKey[e.key][0]; old.match == nil {
				pair(old, e)
				m.matchSiblings(old.children, e.children)
			}
			m.byKey[e.key] = m.byKey[e.key][1:]
		}
		m.matchMoved(e.children)
		// An item that changed its depth and its sub-items is still known by its first block.
		if isFree(e) && e.kind == ast.NodeListItem && len(e.children) > 0 && e.children[0].match != nil {
			if old := e.children[0].match.parent; old != nil && old.match == nil && old.kind == ast.NodeListItem {
				pair(old, e)
			}
		}
	}
}
