package kramdown

import (
	"maps"
	"slices"
	"strconv"
)

// Align gives the edits that make stored read as markdown, which is what a caller wrote back after reading stored,
// with or without block ids and with the anchors hidden for which hidden (which may be nil) is true.
//
// Blocks that read the same are not written. Edited and moved blocks keep their ids and attributes.
// The edits have been through Preserve and Prepare, and must not go through them again. Scan them to check their refs and embeds.
func Align(stored Document, markdown string, hidden func(Ref) bool) []Edit {
	m := newMerger(hidden)
	old := m.outline(stored.Blocks, true)
	wanted := m.merge(old, m.outline(ParseMarkdown(preserveQuotedSpans(markdown)).Blocks, false), false)
	return plan(stored, wanted, hidden)
}

// AlignBlock is Align for the block with the given id: the first block of markdown keeps that id and its attributes,
// and further ones are inserted after it. stored is the block's document, or just the block, though an ordered list
// can then not be renumbered. For a list item, markdown is one or more items, or the item's content.
// It returns nil if stored has no such block.
func AlignBlock(stored Document, id, markdown string, hidden func(Ref) bool) []Edit {
	target, ok := stored.Find(id)
	if !ok {
		return nil
	}
	written := ParseMarkdown(preserveQuotedSpans(markdown)).Blocks
	if target.Type == TypeItem {
		written = asItems(written, target)
	}
	m := newMerger(hidden)
	blocks := m.merge(m.outline([]Block{target}, true), m.outline(written, false), true)
	return plan(stored, substitute(stored.Blocks, id, blocks), hidden)
}

// asItems reads what was written for a list item as items of its list.
func asItems(written []Block, target Block) []Block {
	var items []Block
	for _, b := range written {
		if b.Type == TypeList && (len(items) == 0 || written[0].Type == TypeList) {
			items = append(items, b.Children...)
			continue
		}
		if len(items) == 0 {
			items = []Block{{Type: TypeItem, Subtype: target.Subtype, text: target.text, task: target.task}}
		}
		last := &items[len(items)-1]
		last.Children = append(last.Children, b)
	}
	for i := range items {
		item := &items[i]
		// An item cannot differ in kind from its list.
		if item.Subtype, item.text = target.Subtype, target.text; target.task == "" {
			item.task = ""
		} else if item.task == "" {
			item.task = "[ ]"
		}
	}
	return items
}

// substitute copies blocks, with replacement standing where the block with the given id stood.
func substitute(blocks []Block, id string, replacement []Block) []Block {
	i, ok := Document{Blocks: blocks}.IndexOf(id)
	if !ok {
		return blocks
	}
	if blocks[i].ID != id {
		blocks = slices.Clone(blocks)
		blocks[i].Children = substitute(blocks[i].Children, id, replacement)
		return blocks
	}
	result := slices.Concat(blocks[:i], replacement, blocks[i+1:])
	if blocks[i].Type == TypeItem {
		result[i].text = blocks[i].text
		if len(replacement) > 1 {
			renumber(result, blocks[0].text)
		}
	}
	return result
}

// renumber gives items the markers of a list that starts with first.
func renumber(items []Block, first string) {
	n, ordered := markerNumber(first)
	for i := range items {
		if items[i].text = first; ordered {
			items[i].text = strconv.Itoa(n+i) + first[len(first)-1:]
		}
	}
}

// plan works out the edits and makes their text safe. Hidden anchors go back in last, and only where they stay hidden.
func plan(stored Document, wanted []Block, hidden func(Ref) bool) []Edit {
	edits, ids := restore(stored, wanted)
	if len(edits) == 0 {
		return nil
	}
	h := newHoldings(stored, stored.Kramdown())
	for id := range ids {
		if _, held := h.attrs[id]; !held {
			h.attrs[id] = ""
		}
	}
	for i := range edits {
		e := &edits[i]
		maps.Copy(h.anchors, queueAnchors(e.Kramdown, Textmark))
		// Hide comes first: it would not find an anchor that Preserve had escaped as code.
		e.Kramdown = h.prepare(Preserve(Hide(e.Kramdown, Textmark, hidden)), Markdown)
	}
	return edits
}
