package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json"
)

// The actions of an Edit.
const (
	ActionInsert   = "insert"
	ActionUpdate   = "update"
	ActionDelete   = "delete"
	ActionMove     = "move"
	ActionSetAttrs = "setAttrs"
)

// Edit is one operation of /api/transactions. Edits work only in the order given.
type Edit struct {
	Action string `json:"action"`
	// ID is the block acted on; for an insert, the first of the blocks in Data.
	ID string `json:"id"`
	// ParentID alone means "as its first block".
	ParentID   string `json:"parentID,omitzero"`
	PreviousID string `json:"previousID,omitzero"`
	NextID     string `json:"nextID,omitzero"`
	// Data is DOM, or for setAttrs a JSON object in which "" removes an attribute.
	Data string `json:"data,omitzero"`
}

// EditsAcross gives the operations that turn the body of each before[i] into that of after[i], and touch no block that is the same in both.
// Blocks may move between the documents. One that stays is never deleted and written anew, which would cost it its database rows and flashcards.
func EditsAcross(before, after []*ast.Node) (edits []Edit, err error) {
	defer recoverAs(&err)
	p := planner{nodes: map[string]*ast.Node{}, wanted: map[string]*ast.Node{}}
	var roots []*ast.Node
	for i, root := range before {
		roots = append(roots, Clone(root))
		p.index(roots[i])
		for block := range Blocks(after[i]) {
			p.wanted[block.ID] = block
		}
	}
	for i, root := range roots {
		p.arrange(root, Children(after[i]))
	}
	for _, root := range roots {
		p.sweep(root)
	}
	for _, id := range p.unfolded {
		if p.nodes[id] != nil && isFolded(p.wanted[id]) {
			p.setAttrs(p.nodes[id], map[string]string{"fold": "1"})
		}
	}
	return p.edits, p.err
}

// planner makes each edit on a copy of the documents, so that the next is anchored on what will be there.
type planner struct {
	nodes    map[string]*ast.Node // the blocks of that copy
	wanted   map[string]*ast.Node
	unfolded []string
	edits    []Edit
	// converter is made when the first DOM is needed.
	converter converter
	err       error
}

func (p *planner) index(n *ast.Node) {
	for block := range Blocks(n) {
		p.nodes[block.ID] = block
	}
}

func (p *planner) forget(n *ast.Node) {
	for block := range Blocks(n) {
		delete(p.nodes, block.ID)
	}
	n.Unlink()
}

// arrange makes blocks the children of parent, in order. Unwanted children stay among them until the sweep.
func (p *planner) arrange(parent *ast.Node, blocks []*ast.Node) {
	stays := keepOrder(Children(parent), blocks)
	var previous *ast.Node
	for i := 0; i < len(blocks); i++ {
		n := p.nodes[blocks[i].ID]
		if n != nil {
			if !stays[i] {
				p.move(n, parent, previous)
			}
			previous = p.revise(n, blocks[i])
			continue
		}
		added := []*ast.Node{p.writable(blocks[i], nil)}
		// The kernel takes a run of blocks in one operation, but only one item, and it links only the first to its database.
		for _, next := range blocks[i+1:] {
			if p.nodes[next.ID] != nil || next.Type == ast.NodeListItem || len(next.ChildrenByType(ast.NodeAttributeView)) > 0 {
				break
			}
			added = append(added, p.writable(next, nil))
		}
		p.insert(parent, previous, added...)
		for j, n := range added {
			p.arrange(n, Children(blocks[i+j]))
		}
		previous, i = added[len(added)-1], i+len(added)-1
	}
}

// keepOrder marks the most blocks of after that need not move, because before has them in the same order.
func keepOrder(before, after []*ast.Node) []bool {
	index := make(map[string]int, len(before))
	for i, block := range before {
		index[block.ID] = i + 1
	}
	positions := make([]int, len(after))
	for i, block := range after {
		positions[i] = index[block.ID] - 1
	}
	return longestRising(positions)
}

// writable copies block without the blocks that exist outside replaced: those are moved in afterwards.
func (p *planner) writable(block, replaced *ast.Node) *ast.Node {
	clone := withoutBlocks(block)
	children := Children(block)
	for _, child := range children {
		if n := p.nodes[child.ID]; n == nil || isWithin(n, map[*ast.Node]bool{replaced: true}) {
			AppendBlock(clone, p.writable(child, replaced))
		}
	}
	if len(children) > 0 && len(Children(clone)) == 0 {
		AppendBlock(clone, filler(clone))
	}
	return clone
}

// filler is the least that a container can hold. The sweep deletes it.
func filler(container *ast.Node) *ast.Node {
	if container.Type == ast.NodeList {
		return asItems(nil, container)[0]
	}
	return NewParagraph()
}

// manyItems is the number of operations on items from which one update of their list is better.
// The kernel indexes the whole document again for each.
const manyItems = 30

// revise makes n equal to block, touching as little of it as the kernel allows.
func (p *planner) revise(n, block *ast.Node) *ast.Node {
	if !sameContent(n, block) || block.Type == ast.NodeList && p.changedItems(block) > manyItems {
		n = p.update(n, block)
	} else {
		changes := attrChanges(n, block)
		if slices.Contains(p.unfolded, n.ID) {
			delete(changes, "fold")
		}
		p.setAttrs(n, changes)
	}
	p.arrange(n, Children(block))
	return n
}

func sameContent(a, b *ast.Node) bool {
	return bytes.Equal(appendContent(nil, a, true), appendContent(nil, b, true))
}

func (p *planner) changedItems(list *ast.Node) (count int) {
	for _, item := range Children(list) {
		if n := p.nodes[item.ID]; n == nil || !sameContent(n, item) {
			count++
		}
	}
	return count
}

// attrChanges gives the attributes in which after differs, with "" for those that it lacks.
func attrChanges(before, after *ast.Node) map[string]string {
	var changes map[string]string
	for _, attr := range slices.Concat(before.KramdownIAL, after.KramdownIAL) {
		if name := attr[0]; !slices.Contains(derivedAttrs, name) && name != "colgroup" && before.IALAttr(name) != after.IALAttr(name) {
			if changes == nil {
				changes = map[string]string{}
			}
			changes[name] = after.IALAttr(name)
		}
	}
	return changes
}

func (p *planner) setAttrs(n *ast.Node, changes map[string]string) {
	if len(changes) == 0 {
		return
	}
	for name, value := range changes {
		n.SetIALAttr(name, value)
	}
	data, err := json.Marshal(changes, syOptions)
	p.err = cmp.Or(p.err, err)
	p.edits = append(p.edits, Edit{Action: ActionSetAttrs, ID: n.ID, Data: string(data)})
}

// domAttrs are the attributes, beside custom ones and unescapedAttrs, that the kernel reads from DOM.
var domAttrs = []string{"caption", "icon", "fold", "heading-fold", "parent-fold", "linewrap", "ligatures", "linenumber", "breadcrumb", "colgroup"}

// write adds an edit that carries blocks, and then the attributes that DOM cannot carry.
func (p *planner) write(edit Edit, blocks ...*ast.Node) {
	if p.converter.engine == nil {
		p.converter = newConverter()
	}
	var err error
	edit.ID = blocks[0].ID
	edit.Data, err = p.converter.renderAll(blocks)
	p.edits, p.err = append(p.edits, edit), cmp.Or(p.err, err)
	for _, written := range blocks {
		p.index(written)
		for block := range Blocks(written) {
			lost := attrChanges(&ast.Node{}, block)
			for name := range lost {
				if strings.HasPrefix(name, "custom-") || slices.Contains(unescapedAttrs, name) || slices.Contains(domAttrs, name) {
					delete(lost, name)
				}
			}
			p.setAttrs(block, lost)
		}
	}
}

func (p *planner) update(n, block *ast.Node) *ast.Node {
	staying := ByID(block)
	for _, inner := range slices.Collect(Blocks(n))[1:] {
		if !isWithin(inner, map[*ast.Node]bool{n: true}) {
			continue
		}
		if p.wanted[inner.ID] != nil && staying[inner.ID] == nil {
			p.move(inner, n.Parent, n) // it waits here until its place is arranged
		} else {
			p.unfold(inner) // the kernel would repeat its section in the new container
		}
	}
	replacement := p.writable(block, n)
	if slices.Contains(p.unfolded, n.ID) {
		replacement.RemoveIALAttr("fold")
	}
	n.InsertBefore(replacement)
	p.forget(n)
	p.write(Edit{Action: ActionUpdate}, replacement)
	return replacement
}

func (p *planner) insert(parent, previous *ast.Node, blocks ...*ast.Node) {
	edit, next := Edit{Action: ActionInsert, ParentID: parent.ID}, after(parent, previous)
	if previous != nil && (!isFolded(previous) || next == nil) {
		edit.PreviousID = previous.ID
	} else if next != nil {
		edit.NextID = next.ID // to the kernel, after a folded heading means after its section
	}
	for _, block := range blocks {
		insertAt(parent, next, block)
	}
	p.write(edit, blocks...)
}

// after gives the block that follows previous, or the first in parent if previous is nil.
func after(parent, previous *ast.Node) *ast.Node {
	if previous == nil {
		if previous = parent.FirstChild; previous == nil || IsBlock(previous) {
			return previous
		}
	}
	return nextBlock(previous)
}

func (p *planner) move(n, parent, previous *ast.Node) {
	next := after(parent, previous)
	if next == n {
		return
	}
	if previous == nil && next != nil && parent.Type == ast.NodeBlockquote {
		// The kernel would put n before the quote's marker, so it trades places with the first block instead.
		p.move(n, parent, next)
		p.move(next, parent, n)
		return
	}
	if after(n.Parent, nil) == n && nextBlock(n) == nil {
		p.insert(n.Parent, n, filler(n.Parent)) // the kernel removes or refills a container that runs empty
	}
	edit := Edit{Action: ActionMove, ID: n.ID, ParentID: parent.ID}
	if p.unfold(n); previous != nil {
		p.unfold(previous)
		edit.PreviousID = previous.ID
	}
	p.edits = append(p.edits, edit)
	insertAt(parent, after(parent, previous), n)
}

// unfold opens a heading until the last edit, as the kernel treats a folded one and its section as one block.
func (p *planner) unfold(n *ast.Node) {
	if isFolded(n) {
		p.setAttrs(n, map[string]string{"fold": ""})
		p.unfolded = append(p.unfolded, n.ID)
	}
}

// sweep deletes what is not wanted. It comes last, so that a failure halfway has lost nothing.
func (p *planner) sweep(parent *ast.Node) {
	for _, n := range Children(parent) {
		if p.wanted[n.ID] != nil {
			p.sweep(n)
		} else {
			p.edits = append(p.edits, Edit{Action: ActionDelete, ID: n.ID})
			p.forget(n)
		}
	}
}
