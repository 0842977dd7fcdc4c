package change

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/88250/lute/ast"

	"gatewayd/upstream/document"
)

// Patch lists the blocks that an edit touches, each as it is before and after. It applies to documents that have
// changed elsewhere, and with its sides swapped it takes the edit back.
type Patch []BlockChange

// BlockChange is one touched block. Before is nil for a block that is added, and After for one that is removed.
type BlockChange struct {
	ID     string      `json:"id"`
	Before *BlockState `json:"before,omitzero"`
	After  *BlockState `json:"after,omitzero"`
}

// BlockState is what an edit cares about in a block.
type BlockState struct {
	// Content is the block without the blocks inside it. It is nil if the block is only moved.
	Content document.Stored `json:"content,omitzero"`
	// Slot is nil if the block stays where it is.
	Slot *Slot `json:"slot,omitzero"`
}

// Slot is where a block stands.
type Slot struct {
	DocumentID string `json:"document"`
	ParentID   string `json:"parent"`
	// PreviousID is the sibling just before it, and NextID the first after it that the edit leaves in place.
	PreviousID string `json:"previous,omitzero"`
	NextID     string `json:"next,omitzero"`
	Index      int    `json:"index,omitzero"`
}

// forest indexes the blocks of some documents, and the documents themselves, by id.
type forest map[string]*ast.Node

func forestOf(roots ...*ast.Node) forest {
	blocks := forest{}
	for _, root := range roots {
		maps.Copy(blocks, document.ByID(root))
	}
	return blocks
}

// newPatch compares documents with what an edit will make of them.
func newPatch(before, after []*ast.Node) (patch Patch) {
	old, wanted := forestOf(before...), forestOf(after...)
	inPlace := blocksInPlace(old, wanted)
	oldSlots, wantedSlots := slots(before, inPlace), slots(after, inPlace)
	for _, root := range before {
		for block := range document.Blocks(root) {
			if wanted[block.ID] == nil {
				patch = append(patch, BlockChange{ID: block.ID, Before: &BlockState{contentOf(block), oldSlots[block.ID]}})
			}
		}
	}
	for _, root := range after {
		for block := range document.Blocks(root) {
			change := BlockChange{ID: block.ID, Before: &BlockState{Slot: oldSlots[block.ID]}, After: &BlockState{Slot: wantedSlots[block.ID]}}
			switch was := old[block.ID]; {
			case was == nil:
				change.Before, change.After.Content = nil, contentOf(block)
			case !sameContent(was, block) || foldOf(was) != foldOf(block) || document.Subtype(was) != document.Subtype(block):
				change.Before.Content, change.After.Content = contentOf(was), contentOf(block)
			case inPlace[block.ID]:
				continue
			}
			patch = append(patch, change)
		}
	}
	return patch
}

// blocksInPlace finds the blocks that need not move: in each parent, the longest run of children that keep their order.
func blocksInPlace(old, wanted forest) map[string]bool {
	inPlace := map[string]bool{}
	for id, parent := range wanted {
		if old[id] == nil || !document.IsContainer(parent) {
			continue
		}
		oldIndex := map[string]int{}
		for i, child := range document.Children(old[id]) {
			oldIndex[child.ID] = i
		}
		// ends[n] is the child that ends the best run of n+1 so far.
		var ends []string
		previous := map[string]string{}
		for _, child := range document.Children(parent) {
			index, stays := oldIndex[child.ID]
			if !stays {
				continue
			}
			n := sort.Search(len(ends), func(n int) bool { return oldIndex[ends[n]] > index })
			if n > 0 {
				previous[child.ID] = ends[n-1]
			}
			if n == len(ends) {
				ends = append(ends, "")
			}
			ends[n] = child.ID
		}
		if len(ends) > 0 {
			for id := ends[len(ends)-1]; id != ""; id = previous[id] {
				inPlace[id] = true
			}
		}
	}
	return inPlace
}

// slots describes where each block stands that is not in place.
func slots(roots []*ast.Node, inPlace map[string]bool) map[string]*Slot {
	found := map[string]*Slot{}
	for _, root := range roots {
		for parent := range document.Nodes(root) {
			if !document.IsContainer(parent) {
				continue
			}
			children, nextID := document.Children(parent), ""
			for i, child := range slices.Backward(children) {
				if inPlace[child.ID] {
					nextID = child.ID
					continue
				}
				found[child.ID] = &Slot{DocumentID: root.ID, ParentID: parent.ID, NextID: nextID, Index: i}
				if i > 0 {
					found[child.ID].PreviousID = children[i-1].ID
				}
			}
		}
	}
	return found
}

// excerpts copies of each document only the top-level blocks that the patch touches, and their neighbours, so that the
// work on a small edit does not grow with the document. If blocks move, all the order matters, and nothing is left out.
func (p Patch) excerpts(before, after []*ast.Node) (_, _ []*ast.Node) {
	const most = 20
	if len(p) > most || slices.ContainsFunc(p, func(c BlockChange) bool { return c.Before != nil && c.After != nil && c.After.Slot != nil }) {
		return before, after
	}
	roots, kept := slices.Concat(before, after), map[string]bool{}
	for _, root := range roots {
		blocks := document.Children(root)
		for i, top := range blocks {
			for block := range document.Blocks(top) {
				if slices.ContainsFunc(p, func(c BlockChange) bool { return c.ID == block.ID }) {
					kept[blocks[max(i-1, 0)].ID], kept[top.ID], kept[blocks[min(i+1, len(blocks)-1)].ID] = true, true, true
				}
			}
		}
	}
	for i, root := range roots {
		roots[i] = contentOf(root).Node
		for _, top := range document.Children(root) {
			if kept[top.ID] {
				roots[i].AppendChild(document.Clone(top))
			}
		}
	}
	return roots[:len(before)], roots[len(before):]
}

// reversed swaps the sides.
func (p Patch) reversed() Patch {
	reversed := make(Patch, len(p))
	for i, change := range p {
		reversed[i] = BlockChange{change.ID, change.After, change.Before}
	}
	return reversed
}

// apply makes the edit in documents, which it changes. Every touched block must be as the patch found it or,
// when resuming, as the patch leaves it.
func (p Patch) apply(roots []*ast.Node, resuming bool) error {
	blocks := forestOf(roots...)
	for _, change := range p {
		if !change.Before.holds(blocks[change.ID], false) && !(resuming && change.partlyApplied(blocks[change.ID])) {
			return ErrChanged
		}
	}

	var placed Patch
	var removed, vacated []*ast.Node
	for _, change := range p {
		block := blocks[change.ID]
		if change.After != nil && change.After.Content.Node != nil {
			block = change.rewrite(block)
			blocks[change.ID] = block
		}
		if block == nil || change.After != nil && change.After.Slot == nil {
			continue
		}
		if block.Parent != nil {
			vacated = append(vacated, blocks[block.Parent.ID])
		}
		if block.Unlink(); change.After == nil {
			removed = append(removed, block)
		} else {
			placed = append(placed, change)
		}
	}
	// Someone has put a block into one that is to go. An interrupted edit may have left a blank one there itself.
	for _, block := range removed {
		if slices.ContainsFunc(document.Children(block), func(child *ast.Node) bool { return !resuming || !isFiller(child) }) {
			return ErrChanged
		}
	}
	slices.SortStableFunc(placed, func(a, b BlockChange) int { return cmp.Compare(a.After.Slot.Index, b.After.Slot.Index) })
	for _, change := range placed {
		if !change.After.Slot.fill(blocks, blocks[change.ID]) {
			return ErrChanged
		}
	}

	// A container that the edit has emptied gets a paragraph, as it would from the kernel. A list cannot.
	blocks = forestOf(roots...)
	for _, parent := range vacated {
		if parent = blocks[parent.ID]; parent != nil && document.IsContainer(parent) && len(document.Children(parent)) == 0 {
			if parent.Type == ast.NodeList {
				return ErrChanged
			}
			document.AppendBlock(parent, document.NewParagraph())
		}
	}
	// A block whose parent is gone, or is now inside it, is in no document.
	if slices.ContainsFunc(placed, func(change BlockChange) bool { return blocks[change.ID] == nil }) {
		return ErrChanged
	}
	return nil
}

// holds reports whether block, which is nil if there is none, is in this state. A block that is to go, or is
// only being moved, may have other neighbours by now, unless exactly is set.
func (s *BlockState) holds(block *ast.Node, exactly bool) bool {
	if s == nil || block == nil {
		return s == nil && block == nil
	}
	return (s.Content.Node == nil || sameContent(s.Content.Node, block)) && (s.Slot == nil || s.Slot.holds(block, exactly))
}

func (s *Slot) holds(block *ast.Node, exactly bool) bool {
	if block.Parent == nil || block.Parent.ID != s.ParentID {
		return false
	}
	// The owner may have inserted a block meanwhile, so it is enough that the sibling comes earlier.
	for earlier := block.Previous; exactly && s.PreviousID != ""; earlier = earlier.Previous {
		if earlier == nil || earlier.ID == s.PreviousID {
			return earlier != nil
		}
	}
	return true
}

// partlyApplied reports whether an interrupted edit may have left block as it is. The kernel moves some blocks by
// removing them and writing them anew, so one whose content is known may be missing.
func (c BlockChange) partlyApplied(block *ast.Node) bool {
	if block == nil {
		return c.After == nil || c.After.Content.Node != nil && c.After.Slot != nil
	}
	return slices.ContainsFunc([]*BlockState{c.Before, c.After}, func(s *BlockState) bool {
		return s != nil && (s.Content.Node == nil || sameContent(s.Content.Node, block))
	})
}

// rewrite gives the block with its new content, in the place of the old one and around its child blocks.
func (c BlockChange) rewrite(old *ast.Node) *ast.Node {
	block := document.Clone(c.After.Content.Node)
	if old == nil {
		return block
	}
	if c.Before != nil && foldOf(c.Before.Content.Node) == foldOf(block) {
		setFold(block, foldOf(old))
	}
	for _, child := range document.Children(old) {
		document.AppendBlock(block, child)
	}
	if old.Parent != nil {
		old.InsertBefore(block)
		old.Unlink()
	}
	return block
}

// fill puts block into the slot: after the sibling before it or, if that has gone, before the one after it.
func (s *Slot) fill(blocks forest, block *ast.Node) bool {
	parent := blocks[s.ParentID]
	if parent == nil || !document.IsContainer(parent) || (parent.Type == ast.NodeList) != (block.Type == ast.NodeListItem) {
		return false
	}
	for above := parent; above != nil; above = above.Parent {
		if above == block {
			return false
		}
	}
	previous, next := blocks[s.PreviousID], blocks[s.NextID]
	switch {
	case previous != nil && previous.Parent == parent:
		previous.InsertAfter(block)
	case next != nil && next.Parent == parent:
		next.InsertBefore(block)
	case s.PreviousID == "" && len(document.Children(parent)) > 0:
		document.Children(parent)[0].InsertBefore(block)
	case s.PreviousID == "" || s.NextID == "":
		document.AppendBlock(parent, block)
	default:
		return false
	}
	return true
}
