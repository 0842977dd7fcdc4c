package kramdown

import "strings"

// maxDepth bounds recursion. Markers nested deeper are read as text.
const maxDepth = 100

// Parse reads what getBlockKramdown gives for a document or a block, in either mode, or plain Markdown.
// The kernel's print is known by the time stamp or document type in its last attribute line. There every block
// runs up to its attribute line, so that a paragraph stays one block whatever its text looks like.
func Parse(text string) Document {
	text = normalize(text)
	end := strings.TrimRight(text, " \n")
	last := end[strings.LastIndexByte(end, '\n')+1:]
	attrs, ok := attrLine(strings.TrimLeft(last, " >"))
	p := newParser(text)
	p.stored = ok && (attrs.raw("updated") != "" || isDocumentAttrs(attrs))
	return p.document()
}

// ParseMarkdown reads text as the kernel would if it were written, however it ends. Use it on callers' content.
func ParseMarkdown(text string) Document { return newParser(normalize(text)).document() }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalize(text string) string {
	text = strings.TrimLeft(text, byteOrderMark)
	if strings.IndexByte(text, '\r') >= 0 {
		return newlines.Replace(text)
	}
	return text
}

func isDocumentAttrs(attrs Attrs) bool {
	return strings.Contains(string(attrs), "type=") && attrs.raw("type") == "doc"
}

type lineNote struct {
	doubtful bool // from here the kernel might see other blocks than we do
	topLevel bool // a top-level block starts here
}

// parser descends through containers by stripping their prefixes from its lines in place.
type parser struct {
	text     string
	lines    []string
	ends     []int // where each line ends in text
	stored   bool  // the text is the kernel's print
	depth    int
	docAttrs Attrs
	pending  []Block        // blocks of the open containers, so that each list of children is allocated once
	unclosed map[string]int // per fence, the line up to which a search for its end has already failed

	// onLeaf, if set, hears of each leaf block with its range of lines.
	onLeaf func(blockType string, from, to int)
	// notes, if set, receives what a survey needs to know of each line.
	notes []lineNote
}

func newParser(text string) *parser {
	lines := strings.Split(text, "\n")
	ends, at := make([]int, len(lines)), 0
	for i, line := range lines {
		ends[i] = at + len(line)
		at = ends[i] + 1
	}
	return &parser{text: text, lines: lines, ends: ends, pending: make([]Block, 0, min(len(lines)/3+1, 1024))}
}

func (p *parser) doubt(line int) {
	if line < len(p.notes) {
		p.notes[line].doubtful = true
	}
}

func (p *parser) document() Document {
	blocks, _ := p.blocks(0, len(p.lines), false)
	if p.stored && len(blocks) == 1 && blocks[0].Type == TypeList && blocks[0].ID == "" && len(blocks[0].Children) == 1 {
		blocks = blocks[0].Children // the print of one list item
	}
	return Document{ID: p.docAttrs.raw("id"), Title: p.docAttrs.Get("title"), Attrs: p.docAttrs, Blocks: blocks}
}

// blocks reads lines from i up to end, or up to the line that closes the super block they are in.
func (p *parser) blocks(i, end int, inSuperBlock bool) (blocks []Block, next int) {
	p.depth++
	base := len(p.pending)
	for i < end {
		columns, s := indentation(p.lines[i])
		if s == "" {
			i++
			continue
		}
		if inSuperBlock && closesSuperBlock(s) {
			break
		}
		if attrs, ok := attrLine(s); ok && (columns <= maxIndent || p.stored) {
			p.attach(attrs, base)
			i++
			continue
		}
		if p.notes != nil {
			p.notes[i].topLevel = p.depth == 1
		}
		var b Block
		b, i = p.block(i, end, columns, s)
		p.pending = append(p.pending, b)
	}
	p.depth--
	if p.depth == 0 {
		return p.pending, i
	}
	return p.take(base), i
}

func (p *parser) take(base int) []Block {
	blocks := append([]Block(nil), p.pending[base:]...)
	p.pending = p.pending[:base]
	return blocks
}

// attach gives an attribute line to the block above it. With none to take it, it is an empty paragraph.
func (p *parser) attach(attrs Attrs, base int) {
	if isDocumentAttrs(attrs) {
		p.docAttrs = attrs
		return
	}
	if len(p.pending) == base || p.pending[len(p.pending)-1].Attrs != "" {
		p.pending = append(p.pending, Block{Type: TypeParagraph})
	}
	p.pending[len(p.pending)-1].setAttrs(attrs)
}

func (p *parser) block(i, end, columns int, s string) (Block, int) {
	blockType := TypeParagraph
	if columns <= maxIndent {
		blockType = startType(s)
	}
	if p.depth > maxDepth && (Block{Type: blockType}).IsContainer() {
		p.doubt(i)
		blockType = TypeParagraph
	}
	if p.stored && !p.printedAs(blockType, i, end, s) {
		blockType = TypeParagraph
	}
	switch blockType {
	case TypeList:
		return p.list(i, end)
	case TypeQuote:
		return p.quote(i, end)
	case TypeSuperBlock:
		return p.superBlock(i, end, s)
	case TypeCode:
		return p.code(i, end, columns, openingFence(s))
	case TypeMath:
		return p.math(i, end, columns, s)
	case TypeParagraph, TypeHTML:
		return p.flowing(blockType, i, end)
	}
	p.lines[i] = s
	var b Block
	next := i + 1
	if p.stored { // a heading may hold line breaks
		b, next = p.flowing(blockType, i, end)
	} else {
		b = p.leaf(blockType, i, next)
	}
	if blockType == TypeHeading {
		b.Subtype = headingSubtypes[headingLevel(s)]
	}
	return b, next
}

func (p *parser) leaf(blockType string, from, to int) Block {
	if p.onLeaf != nil {
		p.onLeaf(blockType, from, to)
	}
	length := to - from - 1
	for _, line := range p.lines[from:to] {
		length += len(line)
	}
	if start := p.ends[from] - len(p.lines[from]); p.depth == 1 && p.ends[to-1]-start == length {
		return Block{Type: blockType, text: p.text[start:p.ends[to-1]]} // nothing was stripped, so no copy is needed
	}
	return Block{Type: blockType, text: strings.Join(p.lines[from:to], "\n")}
}

func (p *parser) isAttrLine(i, end int) bool {
	if i >= end {
		return false
	}
	_, ok := attrLine(p.lines[i])
	return ok
}

// printedAs tells a block in the kernel's print from a paragraph whose text starts like one.
func (p *parser) printedAs(blockType string, i, end int, s string) bool {
	switch blockType {
	case TypeList:
		return strings.HasPrefix(s[len(listMarker(s)):], " {: ")
	case TypeQuote:
		for ; i < end && strings.HasPrefix(strings.TrimLeft(p.lines[i], " "), ">"); i++ {
			if strings.Contains(p.lines[i], "{: ") || strings.TrimSpace(p.lines[i]) == ">" {
				return true
			}
		}
		return false
	case TypeCode:
		return p.printedEnd(i, end, openingFence(s)) < end
	case TypeMath:
		return s == "$$" && p.printedEnd(i, end, s) < end
	case TypeBreak:
		return s == "---" && p.isAttrLine(i+1, end)
	case TypeEmbed:
		return p.isAttrLine(i+1, end)
	case TypeSuperBlock:
		return s != "{{{"
	}
	return true
}

// printedEnd finds the closing fence that an attribute line follows, or returns end.
func (p *parser) printedEnd(i, end int, fence string) int {
	if fence[0] == '~' && p.isAttrLine(i+1, end) || p.unclosed[fence] >= end { // a row of tildes is more often a paragraph
		return end
	}
	for i++; i < end; i++ {
		if closesFence(p.lines[i], fence) && p.isAttrLine(i+1, end) {
			return i
		}
	}
	if p.unclosed == nil {
		p.unclosed = map[string]int{}
	}
	p.unclosed[fence] = end
	return end
}

// code reads a fenced block and closes it if the text does not.
func (p *parser) code(i, end, columns int, fence string) (Block, int) {
	last := i + 1
	if p.stored {
		last = p.printedEnd(i, end, fence)
	}
	for last < end && !closesFence(p.lines[last], fence) {
		last++
	}
	next := min(last+1, end)
	for j := i; j < next; j++ {
		p.lines[j] = dedent(p.lines[j], columns)
	}
	b := p.leaf(TypeCode, i, next)
	if last == end {
		b.text = strings.TrimRight(b.text, "\n") + "\n" + fence
	}
	return b, next
}

// math reads a formula and gives it the kernel's own form, with each "$$" on a line of its own.
func (p *parser) math(i, end, columns int, s string) (Block, int) {
	p.lines[i] = s
	last := i
	if p.stored {
		last = p.printedEnd(i, end, "$$")
	} else if !strings.HasSuffix(strings.TrimSpace(s[2:]), "$$") {
		for last++; last < end && !strings.HasSuffix(strings.TrimSpace(p.lines[last]), "$$"); last++ {
			if p.isAttrLine(last, end) {
				p.doubt(i)
				last--
				break
			}
		}
	}
	next := min(last+1, end)
	if closing := p.lines[next-1]; columns > 0 && (s != "$$" || dedent(closing, maxIndent) != "$$") {
		p.doubt(i) // the kernel drops as much of the first line as it is indented
	}
	b := p.leaf(TypeMath, i, next)
	if !p.stored {
		b.text = "$$\n" + strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(b.text[2:]), "$$")) + "\n$$"
	}
	return b, next
}

// flowing reads a block with no end marker: a paragraph, a table or HTML.
func (p *parser) flowing(blockType string, i, end int) (Block, int) {
	startsTable := func(j int) bool {
		return j+1 < end && isTableRule(p.lines[j+1]) && strings.Contains(p.lines[j], "|")
	}
	if blockType == TypeParagraph && startsTable(i) {
		blockType = TypeTable
	}
	next := i + 1
	for ; next < end && !p.isAttrLine(next, end); next++ {
		if p.stored {
			continue
		}
		line := p.lines[next]
		if blockType == TypeHTML && isBlank(line) || blockType != TypeHTML && interrupts(line) || blockType == TypeParagraph && startsTable(next) {
			break
		}
	}
	last := next
	for last > i+1 && isBlank(p.lines[last-1]) {
		last--
	}
	return p.leaf(blockType, i, last), next
}
