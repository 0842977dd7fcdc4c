package kramdown

import (
	"slices"
	"sort"
	"time"
)

// Restore gives the edits that turn current into wanted, block ids and attributes included.
// Both are prints of the same document in the same mode.
func Restore(current, wanted Document) []Edit {
	edits, _ := restore(current, wanted.Blocks)
	return edits
}

// restore also returns the ids that the edits may assign.
func restore(current Document, wanted []Block) ([]Edit, map[string]bool) {
	p := planner{tree: newTree(current), wanted: map[string]bool{}, whole: current.ID != ""}
	blocks := p.complete(wanted, &p.root.block)
	p.arrange(p.root, blocks)
	p.sweep(p.root)
	for _, n := range p.unfolded {
		if p.nodes[n.block.ID] == n {
			n.block.Attrs = n.block.Attrs.With("fold", "1")
			p.edits = append(p.edits, Edit{Kind: Update, ID: n.block.ID, Kramdown: writable(n.block)})
		}
	}
	if p.whole && slices.ContainsFunc(p.edits, namesMalformedID) {
		p.edits = []Edit{{Kind: Update, ID: current.ID, Kramdown: writable(blocks...)}}
	}
	for _, id := range p.fillers {
		p.wanted[id] = true
	}
	return p.edits, p.wanted
}

// namesMalformedID reports whether the kernel would refuse e. Such ids do occur in stored documents.
func namesMalformedID(e Edit) bool {
	anchor := e.PreviousID + e.NextID + e.ParentID
	return e.Kind != Insert && !IsID(e.ID) || anchor != "" && !IsID(anchor)
}

// planner makes each edit on a copy of the document, so that the next is anchored on what will be there.
type planner struct {
	*tree
	wanted   map[string]bool
	whole    bool // the tree is a document, not one block of it
	unfolded []*node
	fillers  []string // ids of the blocks that are added only to be deleted again
	edits    []Edit
}

// complete copies blocks, giving each an id of its own and each container something to contain.
func (p *planner) complete(blocks []Block, parent *Block) []Block {
	blocks = slices.Clone(blocks)
	if len(blocks) == 0 {
		blocks = []Block{filler(parent.Type)}
	}
	if first := &blocks[0]; parent.Type == TypeItem && (first.Type == TypeList || parent.task != "" && !first.canStartTask()) && !p.isChildOfItem(first.ID) {
		blocks = slices.Insert(blocks, 0, filler(parent.Type)) // or the kernel adds one, with an id that we do not know
	}
	for i := range blocks {
		b := &blocks[i]
		if b.ID == "" || p.wanted[b.ID] {
			b.setAttrs(b.Attrs.With("id", NewID(time.Now())))
		}
		p.wanted[b.ID] = true
		if b.IsContainer() && (len(b.Children) > 0 || p.nodes[b.ID] == nil || p.nodes[b.ID].first != nil) {
			b.Children = p.complete(b.Children, b)
		}
	}
	return blocks
}

func (p *planner) isChildOfItem(id string) bool {
	n := p.nodes[id]
	return n != nil && n.prev == nil && n.parent.block.Type == TypeItem
}

// filler is the least that a container of the given type can hold.
func filler(parentType string) Block {
	b := Block{Type: TypeParagraph}
	if parentType == TypeList {
		b = Block{Type: TypeItem, Subtype: "u", text: "-", Children: []Block{filler(TypeItem)}}
	}
	b.setAttrs(b.Attrs.With("id", NewID(time.Now())))
	return b
}

// arrange makes blocks the children of parent, in order. Unwanted children stay among them until the sweep.
func (p *planner) arrange(parent *node, blocks []Block) {
	position := map[string]int{}
	for n := parent.first; n != nil; n = n.next {
		position[n.block.ID] = len(position)
	}
	positions := make([]int, len(blocks))
	for i, b := range blocks {
		if at, ok := position[b.ID]; ok {
			positions[i] = at
		} else {
			positions[i] = -1
		}
	}
	stays := longestRising(positions)
	var prev *node
	for i := 0; i < len(blocks); i++ {
		n := p.nodes[blocks[i].ID]
		if n == nil {
			end := i + 1
			for end < len(blocks) && blocks[i].Type != TypeItem && p.nodes[blocks[end].ID] == nil {
				end++
			}
			p.evict(blocks[i:end], nil)
			prev, i = p.add(parent, prev, blocks[i:end]), end-1
			continue
		}
		if !stays[i] {
			p.move(n, parent, prev)
		}
		prev = p.revise(n, blocks[i])
	}
}

// revise makes n equal to b, touching as little of it as the kernel allows.
func (p *planner) revise(n *node, b Block) *node {
	old := &n.block
	if old.Type == b.Type && old.text == b.text && old.task == b.task && old.Attrs.same(b.Attrs) && !p.needsRenumbering(old, b) && !hasUnreachableChange(n, b) {
		if b.IsContainer() {
			p.arrange(n, b.Children)
		}
		return n
	}
	p.evict(b.Children, n)
	p.edits = append(p.edits, Edit{Kind: Update, ID: b.ID, Kramdown: writable(b)})
	return p.replace(n, b)
}

// hasUnreachableChange reports whether n changes while it holds a block that no call can name.
func hasUnreachableChange(n *node, b Block) bool {
	for child := n.first; child != nil; child = child.next {
		if !IsID(child.block.ID) {
			return render(n.children(), cleanWithIDs) != render(b.Children, cleanWithIDs)
		}
	}
	return false
}

// needsRenumbering reports whether one update of the list b beats an update of each item whose marker changes.
func (p *planner) needsRenumbering(old *Block, b Block) bool {
	if b.Type != TypeList {
		return false
	}
	changed := 0
	for _, item := range b.Children {
		if n := p.nodes[item.ID]; n != nil && n.block.text != item.text {
			changed++
		}
	}
	return changed > 1 || old.Subtype != b.Subtype
}

// evict deletes the blocks that are about to be written anew somewhere else, so that no id exists twice.
func (p *planner) evict(blocks []Block, replaced *node) {
	for b := range all(blocks) {
		if n := p.nodes[b.ID]; n != nil && (replaced == nil || !n.isWithin(replaced)) {
			p.keepParentOf(n)
			p.delete(n)
		}
	}
}

// keepParentOf gives n a sibling if it has none: the kernel removes or refills a container that runs empty.
func (p *planner) keepParentOf(n *node) {
	if n.prev == nil && n.next == nil {
		blocks := []Block{filler(n.parent.block.Type)}
		p.fillers = append(p.fillers, Document{Blocks: blocks}.IDs()...)
		p.add(n.parent, nil, blocks)
	}
}

func (p *planner) delete(n *node) {
	p.edits = append(p.edits, Edit{Kind: Delete, ID: n.block.ID})
	p.remove(n)
}

func (p *planner) add(parent, prev *node, blocks []Block) *node {
	e := Edit{Kind: Insert, ID: blocks[0].ID, Kramdown: writable(blocks...)}
	switch {
	case prev != nil && !(prev.isFolded() && prev.next != nil):
		if !p.whole && parent == p.root {
			p.unfold(prev) // its section is out of our sight
		}
		e.PreviousID = prev.block.ID
	case prev != nil:
		e.NextID = prev.next.block.ID // after a folded heading means after its section
	case parent.first != nil:
		e.NextID = parent.first.block.ID
	default:
		e.ParentID = parent.block.ID
	}
	p.edits = append(p.edits, e)
	return p.insert(parent, prev, blocks)
}

func (p *planner) move(n, parent, prev *node) {
	if n.parent == parent && n.prev == prev {
		return
	}
	if first := parent.first; prev == nil && first != nil && (parent.block.Type == TypeQuote || parent.block.ID == "") {
		// The first child of a quote would land before its marker, so trade places with that child instead.
		p.move(n, parent, first)
		p.move(first, parent, n)
		return
	}
	p.keepParentOf(n)
	p.unfold(n)
	e := Edit{Kind: Move, ID: n.block.ID, ParentID: parent.block.ID}
	if prev != nil {
		p.unfold(prev)
		e.ParentID, e.PreviousID = "", prev.block.ID
	}
	p.edits = append(p.edits, e)
	n.unlink()
	n.link(parent, prev)
}

func (n *node) isFolded() bool {
	return n.block.Type == TypeHeading && n.block.Attrs.raw("fold") == "1"
}

// unfold opens a heading until the last edit, as the kernel treats a folded one and its section as one block.
func (p *planner) unfold(n *node) {
	if !n.isFolded() || n.unfolded {
		return
	}
	open := n.block
	open.Attrs = open.Attrs.With("fold", "")
	p.edits = append(p.edits, Edit{Kind: Update, ID: open.ID, Kramdown: writable(open)})
	p.unfolded, n.unfolded = append(p.unfolded, n), true
}

// sweep deletes what is not wanted. It comes last, so that a failure halfway has lost nothing.
func (p *planner) sweep(parent *node) {
	for n := parent.first; n != nil; n = n.next {
		if p.wanted[n.block.ID] {
			p.sweep(n)
		} else if n.block.ID != "" {
			p.delete(n)
		}
	}
}

// longestRising marks a longest strictly rising subsequence of the values that are not negative.
func longestRising(values []int) []bool {
	var tails []int
	before := make([]int, len(values))
	for i, v := range values {
		if v < 0 {
			continue
		}
		length := sort.Search(len(tails), func(k int) bool { return values[tails[k]] >= v })
		if before[i] = -1; length > 0 {
			before[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(values))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = before[i] {
			marked[i] = true
		}
	}
	return marked
}
