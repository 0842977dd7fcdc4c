package kramdown

import "fmt"

// EditKind names the kernel call that makes an edit.
type EditKind string

const (
	Update EditKind = "update" // updateBlock: id, data
	Insert EditKind = "insert" // insertBlock: data and the one anchor that is set
	Delete EditKind = "delete" // deleteBlock: id
	Move   EditKind = "move"   // moveBlock: id and the one anchor that is set
)

// Edit is one kernel call, with dataType "markdown". Edits work only in the order given.
type Edit struct {
	Kind EditKind
	ID   string // the block acted on; for an insert, the first of the blocks in Kramdown
	// An insert or a move has exactly one anchor. ParentID means "as the first child". A move never has NextID.
	// Send only that anchor: moveBlock refuses an empty previousID.
	PreviousID, NextID, ParentID string
	Kramdown                     string
}

// Apply returns d as the edits would leave it, but for the kernel's own normalising of inline markup.
func (d Document) Apply(edits []Edit) (Document, error) {
	t := newTree(d)
	for _, e := range edits {
		if err := t.apply(e); err != nil {
			return Document{}, err
		}
	}
	d.Blocks = t.root.children()
	return d, nil
}

// tree is a document that can be edited in constant time.
type tree struct {
	root  *node
	nodes map[string]*node
}

type node struct {
	block                     Block // its Children are stale
	parent, first, prev, next *node
	unfolded                  bool // a planner has opened this heading for now
}

func newTree(d Document) *tree {
	t := &tree{root: &node{block: Block{ID: d.ID}}, nodes: map[string]*node{}}
	t.insert(t.root, nil, d.Blocks)
	return t
}

func (n *node) children() []Block {
	var blocks []Block
	for child := n.first; child != nil; child = child.next {
		b := child.block
		b.Children = child.children()
		blocks = append(blocks, b)
	}
	return blocks
}

// link puts n under parent after prev, or first if prev is nil.
func (n *node) link(parent, prev *node) {
	n.parent, n.prev = parent, prev
	if prev == nil {
		n.next, parent.first = parent.first, n
	} else {
		n.next, prev.next = prev.next, n
	}
	if n.next != nil {
		n.next.prev = n
	}
}

func (n *node) unlink() {
	if n.prev == nil {
		n.parent.first = n.next
	} else {
		n.prev.next = n.next
	}
	if n.next != nil {
		n.next.prev = n.prev
	}
}

func (n *node) isWithin(ancestor *node) bool {
	for ; n != nil; n = n.parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// insert adds blocks after prev and returns the last of them.
func (t *tree) insert(parent, prev *node, blocks []Block) *node {
	for _, b := range blocks {
		n := &node{block: b}
		n.link(parent, prev)
		if b.ID != "" {
			t.nodes[b.ID] = n
		}
		t.insert(n, nil, b.Children)
		prev = n
	}
	return prev
}

func (t *tree) remove(n *node) {
	for n.first != nil {
		t.remove(n.first)
	}
	n.unlink()
	if t.nodes[n.block.ID] == n {
		delete(t.nodes, n.block.ID)
	}
}

func (t *tree) replace(n *node, b Block) *node {
	t.remove(n)
	return t.insert(n.parent, n.prev, []Block{b})
}

func (t *tree) apply(e Edit) error {
	if e.Kind == Update && e.ID == t.root.block.ID {
		*t = *newTree(Document{ID: e.ID, Blocks: ParseMarkdown(e.Kramdown).Blocks})
		return nil
	}
	subject := t.nodes[e.ID]
	if subject == nil && e.Kind != Insert {
		return fmt.Errorf("cannot %s block %s: the document does not hold it", e.Kind, e.ID)
	}
	var parent, prev *node
	switch {
	case e.Kind == Update || e.Kind == Delete:
		parent = subject.parent
	case t.nodes[e.NextID] != nil:
		parent, prev = t.nodes[e.NextID].parent, t.nodes[e.NextID].prev
	case t.nodes[e.PreviousID] != nil:
		parent, prev = t.nodes[e.PreviousID].parent, t.nodes[e.PreviousID]
	case t.nodes[e.ParentID] != nil:
		parent = t.nodes[e.ParentID]
	case e.PreviousID+e.NextID == "" && e.ParentID == t.root.block.ID:
		parent = t.root
	default:
		return fmt.Errorf("cannot %s at block %s: the document does not hold it", e.Kind, e.PreviousID+e.NextID+e.ParentID)
	}
	blocks := ParseMarkdown(e.Kramdown).Blocks
	amongItems := parent.block.Type == TypeList || parent == t.root && parent.first != nil && parent.first.block.Type == TypeItem
	if amongItems && len(blocks) > 0 && blocks[0].Type == TypeList {
		blocks = blocks[0].Children[:1] // the kernel takes one item a call
	}
	switch e.Kind {
	case Insert:
		t.insert(parent, prev, blocks)
	case Update:
		b := append(blocks, Block{Type: TypeParagraph})[0]
		b.setAttrs(b.Attrs.With("id", e.ID))
		t.replace(subject, b)
	case Delete:
		t.remove(subject)
	case Move:
		if parent.isWithin(subject) || prev == subject {
			return fmt.Errorf("cannot move block %s into itself", e.ID)
		}
		subject.unlink()
		subject.link(parent, prev)
	}
	return nil
}
