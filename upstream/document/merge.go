package document

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/88250/lute/ast"
)

// entry is a block as a reader sees it.
type entry struct {
	*ast.Node
	kind     ast.NodeType // the type that it reads as
	visible  string       // encodes all that Markdown shows of the block itself
	text     string       // its own words, for judging likeness
	key      uint64       // equal for blocks that read the same
	empty    bool
	children []*entry
	parent   *entry
	match    *entry   // the block of the other version that this one is
	grams    []uint32 // see likeness
}

// merger combines stored blocks with the blocks written in their place. Entries of the stored side are blocks as they were seen.
type merger struct {
	stored map[string]*ast.Node
	seed   maphash.Seed
	byID   map[string]*entry
	byKey  map[uint64][]*entry
	// storedCount and writtenCount say how often each key occurs, at any depth.
	storedCount, writtenCount map[uint64]int
	converter                 converter
}

func newMerger(stored map[string]*ast.Node) *merger {
	return &merger{stored: stored, seed: maphash.MakeSeed(), byID: map[string]*entry{}, byKey: map[uint64][]*entry{},
		storedCount: map[uint64]int{}, writtenCount: map[uint64]int{}}
}

// merge returns new blocks: the written ones, with the ids, attributes and exact content of the stored ones that they are.
// With pinFirst, the first of each are the same block whatever they hold.
func (m *merger) merge(seenBlocks, writtenBlocks []*ast.Node, pinFirst bool) []*ast.Node {
	seen, written := m.entries(seenBlocks, nil), m.entries(writtenBlocks, nil)
	eachEntry(seen, func(e *entry) {
		m.storedCount[e.key]++
		m.byID[e.ID], m.byKey[e.key] = e, append(m.byKey[e.key], e)
	})
	countWritten := func() {
		clear(m.writtenCount)
		eachEntry(written, func(e *entry) { m.writtenCount[e.key]++ })
	}
	countWritten()
	if misread := m.misread(seen); len(misread) > 0 {
		written = m.rejoin(misread, written, nil)
		countWritten()
	}
	if pinFirst {
		pair(seen[0], written[0])
	}
	m.matchIDs(written)
	m.matchSiblings(seen, written)
	m.matchMoved(written)
	return m.build(seen, written, false)
}

func eachEntry(entries []*entry, visit func(*entry)) {
	for _, e := range entries {
		visit(e)
		eachEntry(e.children, visit)
	}
}

func nonEmpty(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.empty })
}

func (m *merger) entries(blocks []*ast.Node, parent *entry) []*entry {
	entries := make([]*entry, len(blocks))
	for i, block := range blocks {
		e := &entry{Node: block, kind: block.Type, parent: parent}
		e.describe()
		e.children, entries[i] = m.entries(Children(block), e), e
		m.setKey(e)
	}
	return entries
}

func (m *merger) setKey(e *entry) {
	var hash maphash.Hash
	hash.SetSeed(m.seed)
	hash.WriteString(e.visible)
	for _, child := range e.children {
		if !child.empty {
			maphash.WriteComparable(&hash, child.key)
		}
	}
	e.key = hash.Sum64()
}

func (e *entry) describe() {
	visible := appendFields(nil, Type(e.Node), Subtype(e.Node))
	switch e.Type {
	case ast.NodeParagraph, ast.NodeHeading:
		spans := visibleSpans(e.Node)
		visible, e.text, e.empty = appendSpans(visible, spans, true), spansText(spans), len(spans) == 0 && e.Type == ast.NodeParagraph
	case ast.NodeTable:
		for i, row := range tableRows(e.Node) {
			for _, cell := range row {
				if visible = appendSpans(visible, visibleSpans(cell), true); i == 0 {
					visible = append(visible, byte(cell.TableCellAlign))
				}
			}
			visible = append(visible, '\n')
		}
		e.text = Text(e.Node)
	case ast.NodeList:
		visible = strconv.AppendInt(visible, int64(listStart(e.Node)), 10)
	case ast.NodeListItem:
		visible = append(visible, visibleTask(e.Node))
	default:
		if e.text = Source(e.Node); e.Type == ast.NodeCallout || Type(e.Node) == "" {
			e.kind, visible = ast.NodeCallout, []byte(calloutLine(e.Node))
		} else {
			visible = appendContent(visible, e.Node, true)
		}
	}
	e.visible = string(visible)
}

// build assembles one row of siblings.
func (m *merger) build(seen, written []*entry, inItem bool) []*ast.Node {
	// Empty paragraphs cannot be seen, so they were not deleted. Each stays behind the block that it followed.
	trailing := map[*entry][]*ast.Node{}
	var anchor *entry
	for _, e := range seen {
		if e.empty && e.match == nil {
			trailing[anchor] = append(trailing[anchor], Clone(m.stored[e.ID]))
		} else if e.match != nil && (e.match.parent == nil) == (e.parent == nil) && (e.parent == nil || e.match.parent == e.parent.match) {
			anchor = e
		}
	}
	written = slices.DeleteFunc(slices.Clone(written), func(e *entry) bool { return e.empty && e.match == nil })
	blocks := trailing[nil]
	if len(blocks) > 0 && seen[0].empty && seen[0].match == nil && len(written) > 0 && written[0].match == nil &&
		written[0].Type != ast.NodeList && (len(seen) == 1 || inItem) {
		pair(seen[0], written[0]) // the blank line of an empty document or item is there to be typed on
		blocks = blocks[1:]
	} else if len(seen) == 1 && len(written) > 0 && !inItem {
		blocks = nil
	}
	for _, e := range written {
		if blocks = append(blocks, m.block(e)); e.match != nil {
			blocks = append(blocks, trailing[e.match]...)
		}
	}
	return blocks
}

func (m *merger) block(e *entry) *ast.Node {
	old := e.match
	var block *ast.Node
	if old == nil {
		block, old = withoutBlocks(e.Node), &entry{}
		renewID(block)
	} else {
		stored := m.stored[old.ID]
		block = mergeContent(stored, old, e)
		block.ID, block.KramdownIAL = stored.ID, mergeAttrs(stored, old.Node, e.Node, block)
	}
	if !block.IsContainerBlock() && !(block.Type == Unknown && len(old.children) > 0) {
		return block
	}
	children := m.build(old.children, e.children, block.Type == ast.NodeListItem)
	// The kernel would add this paragraph itself.
	if len(children) == 0 || block.Type == ast.NodeListItem && children[0].Type == ast.NodeList && len(old.children) == 0 {
		children = slices.Insert(children, 0, NewParagraph())
	}
	for _, child := range children {
		AppendBlock(block, child)
	}
	if block.Type == ast.NodeList {
		numberItems(children, e)
	}
	return block
}

// withoutBlocks copies a block without the blocks in it.
func withoutBlocks(block *ast.Node) *ast.Node {
	clone := cloneAlone(block)
	for child := block.FirstChild; child != nil; child = child.Next {
		if !IsBlock(child) {
			clone.AppendChild(Clone(child))
		}
	}
	return clone
}

// mergeContent gives a block's own content: as stored if it reads the same, or else as written with what could not be seen.
func mergeContent(stored *ast.Node, seen, written *entry) *ast.Node {
	switch same := seen.visible == written.visible; {
	case same && !addsExtras(seen.Node, written.Node):
		return withoutBlocks(stored)
	case hasInlines(stored) && hasInlines(written.Node):
		block := cloneAlone(written.Node)
		carryInlines(block, stored, seen.Node, written.Node)
		return block
	case stored.Type == ast.NodeTable && written.Type == ast.NodeTable:
		return carryTable(stored, seen.Node, written.Node)
	}
	block := withoutBlocks(written.Node)
	if block.Type == ast.NodeCallout && stored.CalloutIconType != 0 && block.CalloutIcon == ast.GetCalloutIcon(block.CalloutType) {
		block.CalloutIcon, block.CalloutIconType = stored.CalloutIcon, stored.CalloutIconType // a picture, which Markdown leaves out
	}
	return block
}

// addsExtras reports whether the writer spelt out colours or memos, other than those that are there.
func addsExtras(seen, written *ast.Node) bool {
	for n := range Nodes(written) {
		if n != written && IsBlock(n) {
			return false
		}
		if (n.Type == ast.NodeTextMark || n.Type == ast.NodeImage) && spanOf(n).extras != (extras{}) {
			return !slices.Equal(appendContent(nil, seen, true), appendContent(nil, written, true))
		}
	}
	return false
}

// mergeAttrs lets written attributes add to and override stored ones. Markdown shows none, so it removes none.
func mergeAttrs(stored, seen, written, merged *ast.Node) [][]string {
	result := &ast.Node{KramdownIAL: cloneAttrs(stored.KramdownIAL)}
	for name, value := range Attrs(written) {
		if !slices.Contains(derivedAttrs, name) && name != "colgroup" && value != seen.IALAttr(name) {
			result.SetIALAttr(name, value)
		}
	}
	if merged.Type != ast.NodeTable {
		result.RemoveIALAttr("colgroup")
	} else if widths := merged.IALAttr("colgroup"); widths != "" {
		result.SetIALAttr("colgroup", widths)
	}
	return result.KramdownIAL
}

// numberItems keeps a list's stored numbers unless its items, or the number that it starts with, changed.
func numberItems(items []*ast.Node, list *entry) {
	if old := list.match; old != nil && old.visible == list.visible &&
		slices.EqualFunc(items, old.children, func(a *ast.Node, b *entry) bool { return a.ID == b.ID }) {
		return
	}
	for i, item := range items {
		if listKind(item) == orderedList {
			item.ListData.Num = listStart(list.Node) + i
		}
	}
}
