package document

import (
	"slices"

	"github.com/88250/lute/ast"
)

// misreading is a stored block that Markdown cannot express, such as a list that mixes tasks with other items.
type misreading struct {
	whole *entry
	parts []*entry // what its print is read as
}

// misread finds such blocks among those that were not written back as they are, by the key of their first part.
// A list that is read as several is also found by the key of each item.
func (m *merger) misread(seen []*entry) map[uint64]misreading {
	found := map[uint64]misreading{}
	var search func([]*entry)
	search = func(row []*entry) {
		for _, e := range row {
			if m.writtenCount[e.key] > 0 || e.empty {
				continue
			}
			if search(e.children); e.Type == ast.NodeListItem {
				continue
			}
			if parts := nonEmpty(m.entries(m.reread(e.Node), nil)); len(parts) > 1 || len(parts) == 1 && parts[0].key != e.key {
				found[parts[0].key] = misreading{e, parts}
				for _, part := range parts {
					if e.Type == ast.NodeList && len(parts) > 1 {
						for _, item := range part.children {
							found[item.key] = misreading{e, parts}
						}
					}
				}
			}
		}
	}
	search(seen)
	return found
}

// reread gives what ParseMarkdown makes of a block's print, or nil if that fails.
func (m *merger) reread(block *ast.Node) []*ast.Node {
	var err error
	defer recoverAs(&err)
	markdown := Markdown(false, block)
	if _, err = measureLines(markdown); err != nil {
		return nil
	}
	parsed, err := readMarkdown(normalizeText(markdown))
	if err == nil && !hasInlines(block) && !IsContainer(block) { // the kernel respells HTML
		if m.converter.engine == nil {
			m.converter = newConverter()
		}
		parsed.Root, err = m.converter.stabilizeAll(parsed.Root)
	}
	if err != nil {
		return nil
	}
	return Children(parsed.Root)
}

// rejoin lets a misread block stand in for its parts, where those were written back unchanged.
// The parts of a list become one list again also when some of its items were edited.
func (m *merger) rejoin(misread map[uint64]misreading, written []*entry, parent *entry) []*entry {
	var row []*entry
	for i := 0; i < len(written); i++ {
		e := written[i]
		found, ok := misread[e.key]
		if ok && slices.EqualFunc(found.parts, written[i:min(i+len(found.parts), len(written))], func(a, b *entry) bool { return a.key == b.key }) {
			e = m.entries([]*ast.Node{found.whole.Node}, parent)[0]
			i += len(found.parts) - 1
		} else {
			if list, length := joinedList(misread, written[i:]); length > 0 {
				e, i = list, i+length-1
			}
			e.children = m.rejoin(misread, e.children, e)
			m.setKey(e)
		}
		row = append(row, e)
	}
	return row
}

// joinedList gives the list that the first length of written are the parts of. length is 0 unless they are
// of the kinds that the parts of a misread list have, and the first or the second still holds one of its items.
func joinedList(misread map[uint64]misreading, written []*entry) (list *entry, length int) {
	if len(written) < 2 || written[0].Type != ast.NodeList {
		return nil, 0
	}
	sameKind := func(a, b *entry) bool { return a.Type == b.Type && Subtype(a.Node) == Subtype(b.Node) }
	for _, item := range slices.Concat(written[0].children, written[1].children) {
		found := misread[item.key]
		if length = len(found.parts); length < 2 || length > len(written) || found.whole.Type != ast.NodeList ||
			!slices.EqualFunc(found.parts, written[:length], sameKind) {
			continue
		}
		list = &entry{Node: found.whole.Node, kind: ast.NodeList, visible: found.whole.visible, parent: written[0].parent}
		for _, part := range written[:length] {
			for _, child := range part.children {
				child.parent, list.children = list, append(list.children, child)
			}
		}
		return list, length
	}
	return nil, 0
}
