package kramdown

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type style int

const (
	clean        style = iota // Markdown for a reader
	cleanWithIDs              // the same, with an id after each block
	exact                     // source and attributes, for the kernel
)

// Kramdown is b's exact text with its attribute lines.
func (b Block) Kramdown() string { return render([]Block{b}, exact) }

// Markdown is b without attributes or invisible spacers, and with nothing expanded.
// With includeIDs, each block is followed by `{: id="…"}`; a list item has it after its marker.
func (b Block) Markdown(includeIDs bool) string { return render([]Block{b}, cleanStyle(includeIDs)) }

// Kramdown is the exact text of all blocks, without the document's own attribute line, on which updateBlock fails.
func (d Document) Kramdown() string { return render(d.Blocks, exact) }

// Markdown is the body as Block.Markdown gives it, with no title or front matter.
func (d Document) Markdown(includeIDs bool) string { return render(d.Blocks, cleanStyle(includeIDs)) }

// Page is a run of top-level blocks.
type Page struct {
	Markdown string
	Next     int  // index of the first block left out
	Last     bool // no block is left out after this page
}

// Page renders top-level blocks from index start for as long as they fit in maxChars characters.
// It always takes one block, however long, so that paging ends.
func (d Document) Page(start, maxChars int, includeIDs bool) Page {
	p := printer{style: cleanStyle(includeIDs)}
	next, chars := min(max(start, 0), len(d.Blocks)), 0
	var row siblings
	for _, b := range d.Blocks[:next] {
		row.alternate(&b) // pages must join up to the same text as the whole
	}
	for row.printed = false; next < len(d.Blocks); next++ {
		before := len(p.out)
		p.sibling(&d.Blocks[next], &row)
		if chars += utf8.RuneCount(p.out[before:]); chars > maxChars && before > 0 && len(p.out) > before {
			p.out = p.out[:before]
			break
		}
	}
	return Page{Markdown: string(p.out), Next: next, Last: next == len(d.Blocks)}
}

// IndexOf returns the index of the top-level block that is, or holds, the block with the given id.
func (d Document) IndexOf(id string) (int, bool) {
	for i := range d.Blocks {
		if _, ok := (Document{Blocks: d.Blocks[i : i+1]}).Find(id); ok {
			return i, true
		}
	}
	return 0, false
}

func cleanStyle(includeIDs bool) style {
	if includeIDs {
		return cleanWithIDs
	}
	return clean
}

func render(blocks []Block, s style) string {
	size := 0
	for b := range all(blocks) {
		if size += len(b.text) + 8; s != clean {
			size += len(b.Attrs) + 8
		}
	}
	p := printer{style: s, out: make([]byte, 0, size)}
	p.blocks(blocks, false)
	return string(p.out)
}

type printer struct {
	style  style
	out    []byte
	prefix []byte // what the open containers put before each line
}

// siblings is what printing a block needs to know about those before it.
type siblings struct {
	inItem   bool
	printed  bool
	previous string // type of the last block that showed
	listKind string
	flipped  bool
}

// alternate reports whether b is a list that needs the other marker, lest it read as part of the list above.
func (s *siblings) alternate(b *Block) bool {
	if !b.IsEmpty() {
		s.flipped = b.Type == TypeList && s.previous == TypeList && s.listKind == b.Subtype && !s.flipped
		s.previous, s.listKind = b.Type, b.Subtype
	}
	return s.flipped
}

func (p *printer) write(s string) { p.out = append(p.out, s...) }

func (p *printer) newline() { p.out = append(append(p.out, '\n'), p.prefix...) }

func (p *printer) blankLine() {
	p.write("\n" + strings.TrimRight(string(p.prefix), " "))
	p.newline()
}

func (p *printer) lines(text string) {
	for len(p.prefix) > 0 {
		line, rest, more := strings.Cut(text, "\n")
		if !more {
			break
		}
		p.write(line)
		p.newline()
		text = rest
	}
	p.write(text)
}

func (p *printer) blocks(blocks []Block, inItem bool) {
	row := siblings{inItem: inItem}
	for i := range blocks {
		p.sibling(&blocks[i], &row)
	}
}

func (p *printer) sibling(b *Block, row *siblings) {
	if b.IsEmpty() && (p.style != exact || b.Attrs == "") {
		return
	}
	if b.Type == TypeParagraph && p.style != exact && (row.previous == TypeList || row.inItem && !row.printed) {
		// Here leading spaces would decide what belongs to which item.
		flush := *b
		flush.text = flushLeft(b.text)
		b = &flush
	}
	tight := row.inItem && p.style != exact && row.previous == TypeParagraph && b.Type == TypeList && canInterrupt(b)
	switch {
	case !row.printed && row.inItem && b.Type == TypeList:
		p.newline() // on the item's own line, an empty nested item would read as a rule
	case !row.printed:
	case tight:
		p.newline()
	default:
		p.blankLine()
	}
	row.printed = true
	p.block(b, row.alternate(b))
}

// canInterrupt reports whether a list may follow a paragraph with no blank line between them.
func canInterrupt(list *Block) bool {
	if len(list.Children) == 0 {
		return false
	}
	n, ordered := markerNumber(list.Children[0].text)
	return !ordered || n == 1
}

func (p *printer) block(b *Block, alternate bool) {
	switch b.Type {
	case TypeItem:
		p.item(b, false)
		return
	case TypeList:
		for i := range b.Children {
			if i > 0 {
				p.newline()
			}
			p.item(&b.Children[i], alternate)
		}
	case TypeQuote, TypeCallout:
		p.write("> ")
		p.prefix = append(p.prefix, "> "...)
		if b.Type == TypeCallout {
			p.write(p.source(b))
			if p.newline(); len(b.Children) > 0 && b.Children[0].Type == TypeList && !canInterrupt(&b.Children[0]) {
				p.newline()
			}
		}
		p.blocks(b.Children, false)
		if p.style == exact {
			p.newline() // else the kernel gives the quote's attribute line to its last block
		}
		p.prefix = p.prefix[:len(p.prefix)-2]
	case TypeSuperBlock:
		p.write(b.text)
		p.newline()
		p.blocks(b.Children, false)
		p.blankLine()
		p.write("}}}")
	default:
		p.lines(p.source(b))
	}
	if attrs := p.attrs(b); attrs != "" {
		if b.text != "" || b.IsContainer() {
			p.newline()
		}
		p.write(attrs)
	}
}

func (p *printer) item(b *Block, alternate bool) {
	marker := b.text
	if p.style != exact {
		delimiters := "-*"
		if len(marker) > 1 {
			delimiters = ".)"
		}
		if alternate {
			delimiters = delimiters[1:]
		}
		marker = marker[:len(marker)-1] + delimiters[:1]
	}
	p.write(marker + " " + p.attrs(b))
	if b.task != "" {
		p.write(b.task + " ")
	}
	outer := len(p.prefix)
	p.prefix = append(p.prefix, strings.Repeat(" ", len(marker)+1)...)
	if p.startsBelowMarker(b) {
		p.newline()
	}
	p.blocks(b.Children, true)
	p.prefix = p.prefix[:outer]
}

// startsBelowMarker reports whether an item's first block would be misread on the marker's line.
func (p *printer) startsBelowMarker(item *Block) bool {
	i := slices.IndexFunc(item.Children, func(b Block) bool { return p.style == exact || !b.IsEmpty() })
	if i < 0 {
		return false
	}
	first := &item.Children[i]
	return first.IsEmpty() || first.Type == TypeBreak || item.task != "" && first.Type != TypeList && !first.canStartTask()
}

func (b *Block) canStartTask() bool { return b.Type == TypeParagraph || b.Type == TypeHeading }

func (p *printer) attrs(b *Block) string {
	switch {
	case p.style == exact && b.Attrs != "":
		return b.Attrs.list()
	case p.style == cleanWithIDs && b.ID != "":
		return `{: id="` + b.ID + `"}`
	}
	return ""
}

func (p *printer) source(b *Block) string {
	if p.style != exact {
		return b.cleanSource()
	}
	if b.Type == TypeHeading {
		return onOneLine(b.text)
	}
	if b.Type == TypeParagraph && b.text != "" {
		return guardLines(b.text, func(line string) string { return zeroWidth + line })
	}
	return b.text
}

// cleanSource is a leaf's Markdown, or a container's first line.
func (b *Block) cleanSource() string {
	switch b.Type {
	case TypeParagraph:
		return guardLines(cleanInlines(b.text, nil), escapeLine)
	case TypeTable:
		header, rest, _ := strings.Cut(cleanInlines(b.text, nil), "\n")
		rule, _, _ := strings.Cut(rest, "\n")
		return header + "\n" + shortRule(rule) + rest[len(rule):]
	case TypeHeading, TypeCallout:
		return onOneLine(cleanInlines(b.text, nil))
	case TypeHTML:
		return strings.Join(strings.FieldsFunc(b.text, func(r rune) bool { return r == '\n' }), "\n")
	}
	return b.text
}

func flushLeft(text string) string { return strings.TrimLeft(text, " \t"+zeroWidth) }

func onOneLine(heading string) string { return strings.ReplaceAll(heading, "\n", "<br>") }

// shortRule respells the rule under a table's header, which the kernel pads to the width of the columns.
func shortRule(rule string) string {
	var out strings.Builder
	for cell := range strings.SplitSeq(strings.Trim(rule, " \t|"), "|") {
		cell = strings.TrimSpace(cell)
		out.WriteString("|" + cell[:min(run(cell, ':'), 1)] + "---")
		if len(cell) > 1 && strings.HasSuffix(cell, ":") {
			out.WriteByte(':')
		}
	}
	return out.String() + "|"
}

// guardLines keeps a paragraph in one piece: it spells a blank line as a break, and passes through guard each line
// that would start another block.
func guardLines(text string, guard func(line string) string) string {
	_, first := indentation(text)
	first, _, more := strings.Cut(first, "\n")
	if !more && listMarker(first) == "" && !interrupts(first) {
		return text
	}
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text, " \t\n"), "\n") {
		_, s := indentation(line)
		if s == "" {
			if out.Len() > 0 {
				out.WriteString("<br>")
			}
			continue
		}
		if interrupts(line) || out.Len() == 0 && listMarker(s) != "" || out.Len() > 0 && isTableRule(line) {
			line = guard(line)
		}
		if out.Len() > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(line)
	}
	return out.String()
}

func escapeLine(line string) string {
	rest := strings.TrimLeft(line, " \t0123456789")
	return line[:len(line)-len(rest)] + `\` + rest
}
