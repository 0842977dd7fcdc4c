package kramdown

import (
	"hash/maphash"
	"slices"
	"strings"
)

// entry is a block as a reader sees it.
type entry struct {
	*Block
	visible  string // its own text, with anchors hidden
	key      uint64 // equal for blocks that read the same
	children []*entry
	parent   *entry
	match    *entry   // the block of the other version that this one is
	grams    []uint32 // see likeness
}

// merger combines stored blocks with the blocks written in their place.
type merger struct {
	hidden func(Ref) bool
	seed   maphash.Seed
	byID   map[string]*entry
	byKey  map[uint64][]*entry
	// storedCount and writtenCount say how often each key occurs, at any depth.
	storedCount, writtenCount map[uint64]int
}

func newMerger(hidden func(Ref) bool) *merger {
	return &merger{hidden, maphash.MakeSeed(), map[string]*entry{}, map[uint64][]*entry{}, map[uint64]int{}, map[uint64]int{}}
}

// outline makes entries of blocks and counts them.
func (m *merger) outline(blocks []Block, stored bool) []*entry {
	entries := m.entries(blocks, nil)
	var count func([]*entry)
	count = func(entries []*entry) {
		for _, e := range entries {
			if stored {
				m.storedCount[e.key]++
				m.byID[e.ID], m.byKey[e.key] = e, append(m.byKey[e.key], e)
			} else {
				m.writtenCount[e.key]++
			}
			count(e.children)
		}
	}
	count(entries)
	return entries
}

func (m *merger) entries(blocks []Block, parent *entry) []*entry {
	entries := make([]*entry, len(blocks))
	for i := range blocks {
		e := &entry{Block: &blocks[i], parent: parent}
		e.visible, e.children = m.visible(e.Block), m.entries(e.Children, e)
		var h maphash.Hash
		h.SetSeed(m.seed)
		h.WriteString(e.Type + " " + e.visible)
		for _, child := range e.children {
			if !child.IsEmpty() {
				maphash.WriteComparable(&h, child.key)
			}
		}
		e.key, entries[i] = h.Sum64(), e
	}
	return entries
}

// visible is what counts when blocks are compared. Hidden anchors do not, or a dry run could confirm a guess.
func (m *merger) visible(b *Block) string {
	switch b.Type {
	case TypeItem:
		return strings.ToLower(b.task)
	case TypeList:
		if len(b.Children) == 0 {
			return ""
		}
		return strings.TrimRight(b.Children[0].text, "-*+.)")
	case TypeBreak:
		return ""
	case TypeMath:
		return Hide(strings.TrimSpace(strings.Trim(b.text, "$")), Markdown, m.hidden)
	case TypeCode:
		return Hide(b.text, Markdown, m.hidden)
	}
	masked := *b
	masked.text = Hide(flushLeft(b.text), Textmark, m.hidden)
	text := Hide(masked.cleanSource(), Markdown, m.hidden)
	if !strings.Contains(text, "\n") {
		return strings.TrimSpace(text)
	}
	if b.Type == TypeTable {
		text = trimParts(text, "|")
	}
	return trimParts(text, "\n")
}

// trimParts removes the spaces around each separator.
func trimParts(text, separator string) string {
	parts := strings.Split(text, separator)
	for i := range parts {
		parts[i] = strings.Trim(parts[i], " \t")
	}
	return strings.Join(parts, separator)
}

// merge returns the written blocks with the ids, attributes and exact text of the stored ones that they are.
// With pinFirst, the first of each are the same block whatever they hold.
func (m *merger) merge(stored, written []*entry, pinFirst bool) []Block {
	written = m.rejoin(stored, shown(written))
	if pinFirst {
		if len(written) == 0 {
			empty := Block{Type: TypeParagraph}
			if stored[0].Type == TypeItem {
				empty = Block{Type: TypeItem, Subtype: stored[0].Subtype, text: stored[0].text, task: stored[0].task}
			}
			written = m.entries([]Block{empty}, nil)
		}
		pair(stored[0], written[0])
	}
	m.matchIDs(written)
	m.matchSiblings(stored, written)
	m.matchMoved(written)
	return m.build(stored, written, "")
}

func shown(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.IsEmpty() })
}

// rejoin deals with stored blocks that Markdown cannot express, such as a list that mixes tasks with other items.
// Where the blocks that such a one reads as were written back unchanged, it stands in for them.
func (m *merger) rejoin(stored, written []*entry) []*entry {
	type split struct {
		whole *entry
		parts []*entry
	}
	splits := map[uint64]split{}
	for _, e := range stored {
		if m.writtenCount[e.key] > 0 || e.IsEmpty() || e.Type == TypeItem {
			continue
		}
		for _, includeIDs := range []bool{false, true} {
			if parts := shown(m.entries(ParseMarkdown(e.Markdown(includeIDs)).Blocks, nil)); len(parts) > 0 && (len(parts) > 1 || parts[0].key != e.key) {
				splits[parts[0].key] = split{e, parts}
			}
		}
	}
	var result []*entry
	for i := 0; i < len(written); i++ {
		s, ok := splits[written[i].key]
		if ok && slices.EqualFunc(s.parts, written[i:min(i+len(s.parts), len(written))], func(a, b *entry) bool { return a.key == b.key }) {
			result = append(result, m.entries([]Block{*s.whole.Block}, nil)[0])
			i += len(s.parts) - 1
		} else {
			result = append(result, written[i])
		}
	}
	return result
}

// build assembles one row of siblings.
func (m *merger) build(stored, written []*entry, parentType string) []Block {
	// Empty paragraphs cannot be seen, so they were not deleted. Each stays behind the block that it followed.
	trailing := map[*entry][]Block{}
	var anchor *entry
	for _, e := range stored {
		if e.IsEmpty() && e.match == nil {
			trailing[anchor] = append(trailing[anchor], *e.Block)
		} else if e.match != nil && (e.match.parent == nil) == (e.parent == nil) && (e.parent == nil || e.match.parent == e.parent.match) {
			anchor = e
		}
	}
	written = slices.DeleteFunc(slices.Clone(written), func(e *entry) bool { return e.IsEmpty() && e.match == nil })
	blocks := trailing[nil]
	if len(blocks) > 0 && len(written) > 0 && written[0].match == nil && written[0].Type != TypeList && (len(stored) == 1 || parentType == TypeItem) {
		pair(stored[0], written[0]) // the blank line of an empty document or item is there to be typed on
		blocks = blocks[1:]
	} else if len(stored) == 1 && len(written) > 0 && parentType != TypeItem {
		blocks = nil
	}
	for _, e := range written {
		blocks = append(blocks, m.block(e))
		if e.match != nil {
			blocks = append(blocks, trailing[e.match]...)
		}
	}
	return blocks
}

func (m *merger) block(e *entry) Block {
	b, old := *e.Block, e.match
	var oldChildren []*entry
	if old == nil {
		b.setAttrs(b.Attrs.With("id", ""))
	} else {
		b.ID, b.Attrs, oldChildren = old.ID, mergeAttrs(old.Attrs, b.Attrs), old.children
	}
	switch {
	case old == nil || old.Type != b.Type && !(old.hasInlines() && b.hasInlines()):
	case old.visible == e.visible && old.Type == b.Type && (b.Type != TypeCode || b.text == old.text || strings.Contains(b.text, Placeholder)):
		b.text, b.task = old.text, old.task
		if b.Type == TypeItem {
			b.text = e.text
		}
	case b.hasInlines():
		b.text = carryInlines(old.text, b.text, m.hidden)
	}
	if b.IsContainer() {
		b.Children = m.build(oldChildren, e.children, b.Type)
	}
	if b.Type == TypeList && len(b.Children) > 0 {
		numberItems(b.Children, old)
	}
	return b
}

// numberItems keeps a list's stored markers unless its items, or the number that it starts with, changed.
func numberItems(items []Block, old *entry) {
	first := items[0].text
	if old != nil && old.Type == TypeList && len(old.Children) > 0 && strings.TrimRight(first, "-*+.)") == old.visible {
		if first = old.Children[0].text; slices.EqualFunc(items, old.Children, func(a, b Block) bool { return a.ID == b.ID }) {
			for i := range items {
				items[i].text = old.Children[i].text
			}
			return
		}
	}
	renumber(items, first)
}

// mergeAttrs lets written attributes add to and override stored ones. Clean Markdown shows none, so it removes none.
func mergeAttrs(stored, written Attrs) Attrs {
	values := stored.Map()
	changed := written.filter(func(name, value string) bool {
		return name != "id" && name != "updated" && unescapeValue(value) != values[name]
	})
	if changed == "" {
		return stored
	}
	overrides := changed.Map()
	return stored.filter(func(name, _ string) bool { _, overridden := overrides[name]; return !overridden }) + " " + changed
}
