package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

const (
	// longRun is just below the length from which the kernel takes a transaction for all inserts or all deletes.
	// It then saves much time, but skips the other operations, and looks in one document only.
	longRun = 30
	// maxUpdateWork bounds updates times blocks. The kernel indexes the whole document after each update, at about 10 µs a block.
	maxUpdateWork = 200_000
)

// compiler turns two states of some documents into the kernel's operations. Blocks that have not changed are never
// sent, unless a container around them must be, so that the owner's edits of them stay, and their exact form.
type compiler struct {
	old, wanted forest
	inPlace     map[string]bool
	// written has the blocks that have been sent, and left how many children remain in a list that has lost some.
	written map[string]bool
	left    map[string]int
	// unfolded has the headings that are open for now. The kernel treats a folded heading and its section as one block.
	unfolded map[string]bool
	// fillers keep containers from being empty meanwhile, and are deleted with the removed blocks.
	fillers []operation

	operations []operation
	err        error
}

type operation struct {
	upstream.BlockOperation
	documentID string
}

// compile gives transactions that make before into after.
func compile(before, after []*ast.Node) ([][]upstream.BlockOperation, error) {
	c := &compiler{old: forestOf(before...), wanted: forestOf(after...), written: map[string]bool{}, left: map[string]int{}, unfolded: map[string]bool{}}
	c.inPlace = blocksInPlace(c.old, c.wanted)
	for _, root := range after {
		c.replaceInBulk(root)
	}
	for _, root := range after {
		c.arrange(root)
	}
	c.operations = append(c.operations, c.fillers...)
	for _, root := range before {
		c.removeBelow(root)
	}
	for _, root := range after {
		c.updateContainers(root)
	}
	for _, root := range after {
		c.finish(root)
	}
	return c.transactions(), c.err
}

func (c *compiler) add(beside *ast.Node, one upstream.BlockOperation) {
	c.operations = append(c.operations, operation{one, rootOf(beside).ID})
}

func rootOf(block *ast.Node) *ast.Node {
	for block.Parent != nil {
		block = block.Parent
	}
	return block
}

// needsUpdate reports whether a block that exists must be sent again. A container's attributes are set without that.
func (c *compiler) needsUpdate(block *ast.Node) bool {
	old := c.old[block.ID]
	if old == nil || block.Parent == nil {
		return false
	}
	if document.IsContainer(old) {
		old = contentOf(old).Node
		old.KramdownIAL = block.KramdownIAL
	}
	return !sameContent(old, block)
}

// replaceInBulk deletes the changed top-level blocks of a document with very many, so that they are inserted anew with
// their ids. It spares those that a database or a deck would forget, and one to keep the document from being empty.
func (c *compiler) replaceInBulk(root *ast.Node) {
	changed := slices.DeleteFunc(document.Children(root), func(block *ast.Node) bool {
		old := c.old[block.ID]
		return !c.inPlace[block.ID] || document.IsContainer(old) || old.Type == ast.NodeAttributeView ||
			old.IALAttr("custom-avs")+old.IALAttr(decksAttribute) != "" || !c.needsUpdate(block)
	})
	if len(changed) <= longRun+2 || len(changed)*len(c.wanted) < maxUpdateWork {
		return
	}
	for _, block := range changed[1:] {
		c.add(block, upstream.BlockOperation{Action: "delete", ID: block.ID})
		delete(c.old, block.ID)
		delete(c.inPlace, block.ID)
	}
}

// arrange updates, inserts and moves the blocks in a parent that is already where it belongs.
func (c *compiler) arrange(parent *ast.Node) {
	children := document.Children(parent)
	nextIDs, nextID := make([]string, len(children)), ""
	for i, block := range slices.Backward(children) {
		if nextIDs[i] = nextID; c.inPlace[block.ID] {
			nextID = block.ID
		}
	}
	// Updates come first, so that the inserts can form one run.
	for _, block := range children {
		if old := c.old[block.ID]; old != nil && !document.IsContainer(old) && c.needsUpdate(block) {
			c.add(block, upstream.BlockOperation{Action: "update", ID: block.ID, Data: c.dom(c.skeleton(block))})
		}
	}
	for i, block := range children {
		switch {
		case c.inPlace[block.ID] || c.old[block.ID] == nil && c.written[block.ID]:
		case c.old[block.ID] != nil:
			c.move(block, parent, children[:i])
		default:
			c.insert(block, parent, children[:i], nextIDs[i])
		}
	}
	for _, block := range children {
		if old := c.old[block.ID]; old != nil && document.IsContainer(old) && c.needsUpdate(block) {
			c.gather(block, block)
		} else if document.IsContainer(block) {
			c.arrange(block)
		}
	}
}

// gather moves into a container that will be written whole the blocks that it gains, so that they leave their old place.
func (c *compiler) gather(container, parent *ast.Node) {
	for _, block := range document.Children(parent) {
		if c.old[block.ID] != nil && !c.inPlace[block.ID] {
			c.move(block, container, nil)
		}
		c.gather(container, block)
	}
}

func (c *compiler) insert(block, parent *ast.Node, earlier []*ast.Node, nextID string) {
	one := upstream.BlockOperation{Action: "insert", ID: block.ID, ParentID: parent.ID, Data: c.dom(c.skeleton(block))}
	switch {
	case len(earlier) == 0:
	case nextID != "" && c.isFolded(earlier[len(earlier)-1]):
		one.NextID = nextID
	default:
		one.PreviousID = c.unfold(earlier[len(earlier)-1])
	}
	c.add(block, one)
	c.gained(parent)
}

func (c *compiler) move(block, parent *ast.Node, earlier []*ast.Node) {
	// The kernel removes a list when its last item is moved away.
	if from := c.old[block.ID].Parent; from.Type == ast.NodeList {
		if _, counted := c.left[from.ID]; !counted {
			c.left[from.ID] = len(document.Children(from))
		}
		if c.left[from.ID]--; c.left[from.ID] == 0 {
			filler := c.filler(from)
			c.add(from, upstream.BlockOperation{Action: "insert", ID: filler.ID, ParentID: from.ID, PreviousID: block.ID, Data: c.dom(filler)})
			c.left[from.ID]++
		}
	}
	one := upstream.BlockOperation{Action: "move", ID: c.unfold(block), ParentID: parent.ID}
	if len(earlier) > 0 {
		one.PreviousID = c.unfold(earlier[len(earlier)-1])
	}
	c.add(block, one)
	c.gained(parent)
}

func (c *compiler) gained(parent *ast.Node) {
	if _, counted := c.left[parent.ID]; counted {
		c.left[parent.ID]++
	}
}

// skeleton copies a block with the new blocks inside it. The existing ones are moved in afterwards.
func (c *compiler) skeleton(block *ast.Node) *ast.Node {
	c.written[block.ID] = true
	copied := contentOf(block).Node
	children := document.Children(block)
	for i, child := range children {
		if c.old[child.ID] == nil {
			appendChild(copied, c.skeleton(child))
		} else if i == 0 { // The kernel would start an item with a paragraph of its own.
			appendChild(copied, c.filler(block))
		}
	}
	return copied
}

func (c *compiler) filler(container *ast.Node) *ast.Node {
	filler := document.NewParagraph()
	if container.Type == ast.NodeList {
		item := contentOf(document.Children(container)[0]).Node
		item.KramdownIAL = nil
		document.SetID(item, document.NewParagraph().ID)
		item.AppendChild(filler)
		filler = item
	}
	c.fillers = append(c.fillers, operation{upstream.BlockOperation{Action: "delete", ID: filler.ID}, rootOf(cmp.Or(c.wanted[container.ID], container)).ID})
	return filler
}

// dom renders a copy that the caller has made. Its headings are sent open.
func (c *compiler) dom(copied *ast.Node) string {
	for block := range document.Blocks(copied) {
		if c.written[block.ID] = true; block.Type == ast.NodeHeading && foldOf(block).own != "" {
			block.RemoveIALAttr("fold")
			c.unfolded[block.ID] = true
		}
	}
	dom, err := document.DOM(copied)
	c.err = cmp.Or(c.err, err)
	return dom
}

func (c *compiler) isFolded(block *ast.Node) bool {
	old := c.old[block.ID]
	return old != nil && old.Type == ast.NodeHeading && foldOf(old).own != "" && !c.unfolded[block.ID] && !c.written[block.ID]
}

// unfold opens a block if it is a folded heading, and gives its id.
func (c *compiler) unfold(block *ast.Node) string {
	if c.isFolded(block) {
		c.setAttributes(block, map[string]string{"fold": ""})
		c.unfolded[block.ID] = true
	}
	return block.ID
}

func (c *compiler) setAttributes(block *ast.Node, values map[string]string) {
	c.add(block, upstream.BlockOperation{Action: "setAttrs", ID: block.ID, Data: string(problem.JSON(values))})
}

// removeBelow deletes the outermost blocks that are not wanted.
func (c *compiler) removeBelow(root *ast.Node) {
	for block := range document.Blocks(root) {
		if c.wanted[block.ID] == nil && c.wanted[block.Parent.ID] != nil {
			c.add(cmp.Or(c.wanted[block.Parent.ID], block), upstream.BlockOperation{Action: "delete", ID: block.ID})
		}
	}
}

// updateContainers writes whole the outermost containers whose own content has changed, such as a task that is ticked.
func (c *compiler) updateContainers(parent *ast.Node) {
	for _, block := range document.Children(parent) {
		if old := c.old[block.ID]; old != nil && document.IsContainer(old) && c.needsUpdate(block) {
			c.add(block, upstream.BlockOperation{Action: "update", ID: block.ID, Data: c.dom(document.Clone(block))})
		} else {
			c.updateContainers(block)
		}
	}
}

// decksAttribute ties a block to flashcard decks. The kernel drops it from a block that is inserted.
const decksAttribute = "custom-riff-decks"

// finish writes again each block with a ref that may have arrived before its target, since the kernel erases such a ref.
// Then it sets the attributes that are still to be set.
func (c *compiler) finish(root *ast.Node) {
	for block := range document.Blocks(root) {
		isNew := func(id string) bool { return c.wanted[id] != nil && c.old[id] == nil }
		if c.written[block.ID] && !document.IsContainer(block) && slices.ContainsFunc(refTargets(block), isNew) {
			c.add(block, upstream.BlockOperation{Action: "update", ID: block.ID, Data: c.dom(document.Clone(block))})
		}
	}
	for block := range document.Blocks(root) {
		old, changes := c.old[block.ID], map[string]string{}
		switch {
		case old == nil && block.IALAttr(decksAttribute) != "":
			changes[decksAttribute] = block.IALAttr(decksAttribute)
		case !c.written[block.ID] && (foldOf(old) != foldOf(block) || document.IsContainer(block)):
			changes = attributeChanges(old, block)
		}
		if fold := foldOf(block).own; c.unfolded[block.ID] && fold != "" {
			changes["fold"] = fold
		}
		if len(changes) > 0 {
			c.setAttributes(block, changes)
		}
	}
}

// attributeChanges gives the attributes that differ, with an empty value for one that goes.
func attributeChanges(old, block *ast.Node) map[string]string {
	had, changes := document.Attrs(old), document.Attrs(block)
	for name := range had {
		changes[name] += ""
	}
	maps.DeleteFunc(changes, func(name, value string) bool { return name == "id" || name == "updated" || had[name] == value })
	return changes
}

// transactions keeps the operations in one transaction, but for long runs of inserts or deletes.
func (c *compiler) transactions() (transactions [][]upstream.BlockOperation) {
	open := false
	for rest := c.operations; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length].Action == rest[0].Action {
			length++
		}
		long := length >= longRun && (rest[0].Action == "insert" || rest[0].Action == "delete")
		for i, one := range rest[:length] {
			if i == 0 && (long || !open) || i > 0 && long && one.documentID != rest[i-1].documentID {
				transactions = append(transactions, nil)
			}
			transactions[len(transactions)-1] = append(transactions[len(transactions)-1], one.BlockOperation)
		}
		rest, open = rest[length:], !long
	}
	return transactions
}
