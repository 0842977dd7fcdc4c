package kramdown

import (
	"slices"
	"strings"
)

func (p *parser) superBlock(i, end int, s string) (Block, int) {
	children, closing := p.blocks(i+1, end, true)
	if closing == end {
		p.doubt(i)
	}
	for j := i + 1; j < closing && p.notes != nil; j++ {
		// The kernel closes a super block even from inside code.
		if strings.Contains(p.lines[j], "}}}") {
			p.doubt(j)
			break
		}
	}
	if closing < end {
		p.lines[closing] = "" // accounted for, to the super blocks around this one
	}
	return Block{Type: TypeSuperBlock, text: strings.TrimSpace(s), Children: children}, min(closing+1, end)
}

func (p *parser) quote(i, end int) (Block, int) {
	next := i
	for ; next < end; next++ {
		if columns, s := indentation(p.lines[next]); columns <= maxIndent && strings.HasPrefix(s, ">") {
			p.lines[next] = dedent(s[1:], 1)
		} else if !p.continuesLazily(next) {
			break
		}
	}
	b := Block{Type: TypeQuote}
	if kind, ok := calloutKind(p.lines[i]); ok && next > i+1 {
		b = Block{Type: TypeCallout, Subtype: kind, text: strings.TrimSpace(p.lines[i])}
		if i++; !isBlank(p.lines[i]) && startType(strings.TrimSpace(p.lines[i])) == TypeList && !interrupts(p.lines[i]) {
			p.doubt(i) // to the kernel the title is a paragraph, which this line would continue
		}
	}
	b.Children, _ = p.blocks(i, next, false)
	return b, next
}

// continuesLazily reports whether a line without its container's prefix still belongs to the paragraph above it.
func (p *parser) continuesLazily(i int) bool {
	if p.stored || interrupts(p.lines[i]) || isBlank(p.lines[i-1]) {
		return false
	}
	columns, s := indentation(p.lines[i])
	if columns <= maxIndent && listMarker(s) != "" {
		return false
	}
	p.doubt(i) // only the line above is consulted, which is a guess
	above := p.lines[i-1]
	for range maxDepth {
		above = strings.TrimLeft(above, " \t>")
		marker := listMarker(above)
		if marker == "" {
			break
		}
		above = above[len(marker):]
	}
	return !interrupts(above)
}

// list reads items for as long as they are of one kind. Like the kernel, it keeps tasks apart from other items.
func (p *parser) list(i, end int) (Block, int) {
	base := len(p.pending)
	for i < end {
		item, width, content, ok := p.itemHead(p.lines[i])
		if !ok {
			break
		}
		if len(p.pending) > base && !p.stored {
			first := &p.pending[base]
			if first.Subtype != item.Subtype || first.text[len(first.text)-1] != item.text[len(item.text)-1] {
				break
			}
		}
		p.doubtItem(i, end, width, item, content)
		if p.stored && item.task != "" && i+1 < end && run(p.lines[i+1], ' ') == width+len("[ ] ") {
			width += len("[ ] ") // as the kernel prints a numbered task, or one that starts with a callout
		}
		p.lines[i] = content
		next := i + 1
		for ; next < end; next++ {
			if columns, s := indentation(p.lines[next]); s == "" || columns >= width {
				p.lines[next] = dedent(p.lines[next], width)
			} else if !p.continuesLazily(next) {
				break
			}
		}
		item.Children, _ = p.blocks(i, next, false)
		if p.notes != nil && startsWithAttrsInCode(item.Children) {
			p.doubt(i) // the kernel gives them to the item
		}
		p.pending = append(p.pending, item)
		i = next
	}
	items := p.take(base)
	return Block{Type: TypeList, Subtype: items[0].Subtype, Children: items}, i
}

// doubtItem notes where the kernel has rules of its own: for items that start empty, and for a task's text, which it parses twice.
// The forms in which such items are printed are known to be read alike.
func (p *parser) doubtItem(i, end, width int, item Block, content string) {
	if p.notes == nil {
		return
	}
	var below string
	if i+1 < end {
		if columns, s := indentation(p.lines[i+1]); columns == width {
			below = s
		}
	}
	_, attrsBelow := attrLine(below)
	switch first := startType(content); {
	case item.task == "":
		if content == "" && item.Attrs == "" {
			p.doubt(i + 1)
		}
	case attrsBelow && (content == "" || first == TypeHeading):
	case content == "":
		p.doubt(i + 1)
	case first != TypeParagraph:
		p.doubt(i)
	}
}

func startsWithAttrsInCode(blocks []Block) bool {
	i := slices.IndexFunc(blocks, func(b Block) bool { return !b.IsEmpty() })
	return i >= 0 && blocks[i].Type == TypeCode && strings.HasPrefix(strings.TrimSpace(blocks[i].Text()), "{:")
}

// itemHead reads an item's marker, attributes and check box. width is the indentation of its further lines.
func (p *parser) itemHead(line string) (item Block, width int, content string, ok bool) {
	columns, s := indentation(line)
	marker := listMarker(s)
	if marker == "" || columns > maxIndent || isBreak(s) {
		return Block{}, 0, "", false
	}
	item = Block{Type: TypeItem, Subtype: "u", text: marker}
	if len(marker) > 1 {
		item.Subtype = "o"
	}
	gap, content := indentation(s[len(marker):])
	if gap > 4 || content == "" {
		gap, content = 1, dedent(s[len(marker):], 1)
	}
	if attrs, n := cutAttrList(content); n > 0 {
		item.setAttrs(attrs)
		content = content[n:]
	} else if p.stored {
		return Block{}, 0, "", false
	}
	if item.task = checkBox(content); item.task != "" {
		item.Subtype = "t"
		content = dedent(content[len(item.task):], 1)
	}
	if isBlank(content) {
		content = ""
	}
	return item, columns + len(marker) + gap, content, true
}
