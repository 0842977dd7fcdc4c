package document

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/88250/lute/ast"
)

// Position is a place among blocks. NextID counts before PreviousID, and that before ParentID, as in the kernel.
type Position struct {
	PreviousID, NextID string
	// ParentID means first in that container, or last with AtEnd. A heading contains its section.
	ParentID string
	AtEnd    bool
}

// resolve gives the container and the block before which new ones go, which is nil at its end.
func (p Position) resolve(root *ast.Node) (parent, next *ast.Node, err error) {
	id := cmp.Or(p.NextID, p.PreviousID, p.ParentID)
	anchor := Find(root, id)
	switch {
	case anchor == nil || anchor == root && p.NextID+p.PreviousID != "":
		return nil, nil, errNoBlock(id)
	case p.NextID != "":
		return anchor.Parent, anchor, nil
	case p.PreviousID != "" && !isFolded(anchor), anchor.Type == ast.NodeHeading && p.PreviousID == "" && !p.AtEnd:
		return anchor.Parent, nextBlock(anchor), nil
	case anchor.Type == ast.NodeHeading:
		section := Section(anchor)
		return anchor.Parent, nextBlock(section[len(section)-1]), nil
	case !IsContainer(anchor):
		return nil, nil, fmt.Errorf("%w: block %s cannot hold other blocks; put them before or after it", ErrInvalid, id)
	}
	if children := Children(anchor); !p.AtEnd && len(children) > 0 {
		next = children[0]
	}
	return anchor, next, nil
}

func nextBlock(n *ast.Node) *ast.Node {
	for n = n.Next; n != nil && !IsBlock(n); {
		n = n.Next
	}
	return n
}

// Insert adds a copy of written's blocks to root with fresh ids, and gives the ids of the outermost.
// Beside list items they become items. No other block is changed, so later items keep their stored numbers.
func Insert(root *ast.Node, at Position, written *ast.Node) ([]string, error) {
	parent, next, err := at.resolve(root)
	if err != nil {
		return nil, err
	}
	written = Clone(written)
	RenewIDs(written, nil)
	var ids []string
	for _, block := range place(root, parent, next, Children(written)) {
		ids = append(ids, block.ID)
	}
	return ids, nil
}

// place links blocks in, as items in a list and with a list around items elsewhere, and gives what it linked.
func place(root, parent, next *ast.Node, blocks []*ast.Node) []*ast.Node {
	folded := foldedAway(root)
	if siblings := Children(parent); parent.Type == ast.NodeList && len(siblings) > 0 && len(blocks) > 0 {
		at := len(siblings)
		if next != nil {
			at = slices.Index(siblings, next)
		}
		like := &ast.Node{ListData: new(*siblings[0].ListData)}
		like.ListData.Num += at
		blocks = asItems(blocks, like)
	}
	var list *ast.Node
	for _, block := range blocks {
		if block.Type != ast.NodeListItem || parent.Type == ast.NodeList {
			insertAt(parent, next, block)
			list = nil
			continue
		}
		if list == nil || listKind(list) != listKind(block) {
			list = newBlock(ast.NodeList)
			list.ListData = &ast.ListData{Typ: listKind(block)}
			insertAt(parent, next, list)
		}
		list.AppendChild(block)
	}
	revealUnfolded(root, folded)
	return blocks
}

// Remove takes a block out of root. A heading goes without its section.
func Remove(root *ast.Node, id string) error {
	block := Find(root, id)
	if block == nil || block == root {
		return errNoBlock(id)
	}
	folded, parent := foldedAway(root), block.Parent
	block.Unlink()
	removeIfEmpty(parent)
	revealUnfolded(root, folded)
	return nil
}

// removeIfEmpty removes a container that has lost its last block. A document or an item gets an empty paragraph instead.
func removeIfEmpty(container *ast.Node) {
	switch parent := container.Parent; {
	case len(Children(container)) > 0:
	case container.Type == ast.NodeDocument || container.Type == ast.NodeListItem:
		container.AppendChild(NewParagraph())
	case parent != nil:
		container.Unlink()
		removeIfEmpty(parent)
	}
}

// Move puts blocks, which may be of several documents, at a position in root with their ids. It changes all those documents.
func Move(blocks []*ast.Node, root *ast.Node, at Position) error {
	parent, next, err := at.resolve(root)
	if err != nil {
		return err
	}
	moving := map[*ast.Node]bool{}
	for _, block := range blocks {
		moving[block] = true
	}
	if id := cmp.Or(at.NextID, at.PreviousID, at.ParentID); isWithin(Find(root, id), moving) {
		return fmt.Errorf("%w: block %s is among those to move, so they cannot be placed by it", ErrInvalid, id)
	}
	for moving[next] {
		next = nextBlock(next)
	}
	var outermost, left []*ast.Node
	folded := map[*ast.Node]map[string]bool{root: foldedAway(root)}
	for _, block := range blocks {
		if source := RootOf(block); !isWithin(block.Parent, moving) && !slices.Contains(outermost, block) {
			if outermost, left = append(outermost, block), append(left, block.Parent); folded[source] == nil {
				folded[source] = foldedAway(source)
			}
		}
	}
	if parent.Type == ast.NodeList { // each becomes an item of its own, and a list gives up its items
		for _, block := range outermost {
			place(root, parent, next, []*ast.Node{block})
			if block.Type == ast.NodeList {
				block.Unlink()
			}
		}
	} else {
		place(root, parent, next, outermost)
	}
	for _, container := range left {
		removeIfEmpty(container)
	}
	for _, ids := range folded {
		for changed := range folded {
			revealUnfolded(changed, ids)
		}
	}
	return nil
}

// RetypeLists makes a task list of each list that an edit of stored has given a task as its first item.
// The kernel would do so by itself when it next loads the document, and no undo would know of it.
func RetypeLists(stored, edited *ast.Node) {
	needsIt := func(list *ast.Node) bool {
		if list == nil || list.Type != ast.NodeList || listKind(list) == taskList {
			return false
		}
		items := Children(list)
		return len(items) > 0 && listKind(items[0]) == taskList
	}
	for block := range Blocks(edited) {
		if needsIt(block) && !needsIt(Find(stored, block.ID)) {
			block.ListData = &ast.ListData{Typ: taskList}
		}
	}
}

func isWithin(n *ast.Node, blocks map[*ast.Node]bool) bool {
	for n != nil && !blocks[n] {
		n = n.Parent
	}
	return n != nil
}

// SetTask ticks or clears the check box of an item, or of the nearest item around a block. It gives that item, or nil.
func SetTask(block *ast.Node, done bool) *ast.Node {
	for block != nil && block.Type != ast.NodeListItem {
		block = block.Parent
	}
	switch {
	case block == nil || Task(block) == 0:
		return nil
	case !done:
		setCheckBox(block, ' ')
	case Task(block) == ' ':
		setCheckBox(block, 'X')
	}
	return block
}
