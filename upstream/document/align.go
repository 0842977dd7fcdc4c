package document

import (
	"fmt"
	"slices"

	"github.com/88250/lute/ast"
)

// Align gives the document that a caller wants who read seen as Markdown, with or without ids, and wrote back written.
// seen is stored itself, or a copy in which only texts and attributes were hidden.
//
// What reads the same stays exactly as stored, also inside an edited block. Edited and moved blocks keep their ids and
// attributes, and all others get fresh ids. Only seen is compared, so the outcome cannot confirm a guess at hidden text.
func Align(stored, seen, written *ast.Node) *ast.Node {
	wanted := cloneAlone(stored)
	for _, block := range newMerger(ByID(stored)).merge(Children(seen), Children(written), false) {
		wanted.AppendChild(block)
	}
	if wanted.FirstChild == nil {
		wanted.AppendChild(NewParagraph())
	}
	revealUnfolded(wanted, foldedAway(stored))
	return wanted
}

// AlignBlock is Align for one block: the first written block takes its id and attributes, and the others follow it.
// For a list item, written is one or more items, or the item's content; its sub-items stay unless written has some.
// An item written for the first paragraph of an item is taken as that item's new first line and check box.
func AlignBlock(stored, seen *ast.Node, id string, written *ast.Node) (*ast.Node, error) {
	target := Find(seen, id)
	if target == nil || target.Type == ast.NodeDocument {
		return nil, errNoBlock(id)
	}
	blocks := Children(Clone(written))
	if item := target.Parent; len(blocks) == 1 && blocks[0].Type == ast.NodeList && leadsItem(target) {
		items := asItems(blocks, item)
		for _, later := range slices.DeleteFunc(Children(item)[1:], func(n *ast.Node) bool { return n.Type == ast.NodeList }) {
			insertAt(items[0], items[0].ChildByType(ast.NodeList), Clone(later))
		}
		if first := Children(items[0])[0]; first.Type != ast.NodeList {
			SetID(first, id)
		}
		target, blocks = item, items
	} else if target.Type == ast.NodeListItem {
		blocks = asItems(blocks, target)
	} else if len(blocks) == 0 {
		blocks = []*ast.Node{NewParagraph()}
	}
	if target.Type == ast.NodeListItem && blocks[0].ChildByType(ast.NodeList) == nil {
		for _, child := range Children(target) {
			if child.Type == ast.NodeList {
				blocks[0].AppendChild(Clone(child))
			}
		}
	}
	wanted := Clone(stored)
	old := Find(wanted, target.ID)
	for _, block := range newMerger(ByID(stored)).merge([]*ast.Node{target}, blocks, true) {
		old.InsertBefore(block)
	}
	old.Unlink()
	revealUnfolded(wanted, foldedAway(stored))
	return wanted, nil
}

func errNoBlock(id string) error {
	return fmt.Errorf("%w: the document does not hold block %s", ErrInvalid, id)
}

func leadsItem(block *ast.Node) bool {
	return block.Type == ast.NodeParagraph && block.Parent.Type == ast.NodeListItem && Children(block.Parent)[0] == block
}

// asItems reads blocks as at least one item to stand in the place of like, or next to it.
func asItems(blocks []*ast.Node, like *ast.Node) []*ast.Node {
	var items []*ast.Node
	for _, block := range blocks {
		switch {
		case block.Type == ast.NodeListItem:
			items = append(items, block)
		case block.Type == ast.NodeList && blocks[0].Type == ast.NodeList:
			items = append(items, Children(block)...)
		case len(items) == 0:
			items = append(items, newItem(like, block))
		default:
			items[len(items)-1].AppendChild(block)
		}
	}
	if len(items) == 0 {
		items = append(items, newItem(like, NewParagraph()))
	}
	for i, item := range items {
		box := Task(item)
		// A check box is never dropped. In all else an item is of its list's kind.
		if item.ListData = new(*like.ListData); listKind(like) == orderedList {
			item.ListData.Num += i
		}
		if box != 0 || listKind(like) == taskList {
			if box == 0 && i == 0 {
				box = Task(like)
			}
			setCheckBox(item, max(box, ' '))
		}
	}
	return items
}

func newItem(like, content *ast.Node) *ast.Node {
	item := newBlock(ast.NodeListItem)
	item.ListData = &ast.ListData{Typ: listKind(like)}
	item.AppendChild(content)
	return item
}

func setCheckBox(item *ast.Node, mark byte) {
	box := item.ChildByType(ast.NodeTaskListItemMarker)
	if box == nil {
		box = &ast.Node{Type: ast.NodeTaskListItemMarker}
		item.PrependChild(box)
	}
	item.ListData.Typ, box.Tokens = taskList, nil
	box.ReviveFromMarker(mark)
}

// insertAt puts block into a container before next, or last if next is nil.
func insertAt(container, next, block *ast.Node) {
	if next == nil {
		AppendBlock(container, block)
	} else {
		next.InsertBefore(block)
	}
}
