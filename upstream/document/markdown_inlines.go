package document

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
)

// placeholder stands for a piece in the text that lute is given.
const placeholder = "\uFFFC"

// inlineOptions make lute pair emphasis and brackets, and nothing else.
var inlineOptions = &parse.Options{InlineAsterisk: true, InlineUnderscore: true, GFMStrikethrough: true, Mark: true}

var nodeMarks = map[ast.NodeType]marks{
	ast.NodeStrong: markStrong, ast.NodeEmphasis: markEmphasis, ast.NodeStrikethrough: markStrike, ast.NodeMark: markHighlight,
}

// inlineReader reads the inline content of one block. lute's own rules take much prose for markup, and drop parts of code.
// So all that does not nest is cut out first, as pieces, and lute pairs the delimiters around their placeholders.
type inlineReader struct {
	*usage
	text       string
	masked     []byte
	pieces     []piece
	delimiters int
	// unpaired holds the delimiter runs that have opened and not closed, and brackets counts the same for [.
	unpaired map[string]bool
	brackets int
	// openTags are the HTML tags that wait for their end, as indexes of pieces; later, those that are in force.
	openTags []int
	next     int // the piece that the next placeholder stands for
	spans    []span
}

func (r *markdownReader) readInlines(text string) []span {
	reader := inlineReader{usage: &r.usage, text: text, unpaired: map[string]bool{}}
	for i := 0; i < len(text) && r.check() == nil; {
		i += reader.scan(i)
	}
	if r.steps += reader.delimiters * reader.delimiters; r.check() != nil {
		return nil
	}
	reader.openTags = nil
	if reader.delimiters == 0 {
		reader.addText(string(reader.masked), format{})
	} else {
		reader.addChildren(parse.Inline("", reader.masked, inlineOptions).Root.FirstChild, format{})
	}
	spans := joinSpans(reader.spans)
	r.nodes += len(spans)
	return spans
}

// scan masks what starts at offset i, and gives its length.
func (r *inlineReader) scan(i int) int {
	rest := r.text[i:]
	if p, length := r.cutPiece(i); length > 0 {
		r.addPiece(p)
		return length
	}
	switch c := rest[0]; c {
	case '*', '_', '~', '=':
		return r.scanDelimiters(i)
	case '[':
		r.brackets++
		r.addDelimiter("[")
	case ']':
		if r.brackets == 0 {
			r.addLiteral("]")
			break
		}
		r.brackets--
		r.addDelimiter("]")
		if p, length := r.cutAddress(rest[1:]); length > 0 {
			r.masked = append(r.masked, '(')
			r.addPiece(p)
			r.masked = append(r.masked, ')')
			return 1 + length
		}
		r.masked = append(r.masked, placeholder...) // keeps lute from reading an address of its own
		r.pieces = append(r.pieces, piece{})
	case '\\', '`', '<', '&', '$', '{', '#':
		length := 1
		if c == '`' {
			length = runLength(rest)
		}
		r.addLiteral(rest[:length])
		return length
	case ' ', '\t':
		length := len(rest) - len(strings.TrimLeft(rest, " \t"))
		if !strings.HasPrefix(rest[length:], "\n") {
			r.masked = append(r.masked, rest[:length]...)
		}
		return length
	default:
		if strings.HasPrefix(rest, placeholder) {
			r.addLiteral(placeholder)
			return len(placeholder)
		}
		r.masked = append(r.masked, c)
	}
	return 1
}

func (r *inlineReader) addPiece(p piece) {
	if last := len(r.openTags) - 1; p.kind == startTag && last < maxDepth {
		r.openTags = append(r.openTags, len(r.pieces))
	} else if p.kind == endTag && last >= 0 && r.pieces[r.openTags[last]].tag == p.tag {
		r.pieces[r.openTags[last]].paired, p.paired, r.openTags = true, true, r.openTags[:last]
	}
	r.steps += len(r.pieces) / 2 // this ends a single block at some 40,000 pieces
	r.masked, r.pieces = append(r.masked, placeholder...), append(r.pieces, p)
}

func (r *inlineReader) addLiteral(text string) { r.addPiece(piece{span: span{text: text}}) }

func (r *inlineReader) addDelimiter(text string) {
	r.masked = append(r.masked, text...)
	r.delimiters++
}

func runLength(text string) int { return len(text) - len(strings.TrimLeft(text, text[:1])) }

// around gives the characters before and after text[from:to]. The ends of the text count as line ends.
func around(text string, from, to int) (before, after rune) {
	before, after = '\n', '\n'
	if from > 0 {
		before, _ = utf8.DecodeLastRuneInString(text[:from])
	}
	if to < len(text) {
		after, _ = utf8.DecodeRuneInString(text[to:])
	}
	return before, after
}

// isWord reports whether r is an ASCII letter or digit. Scripts without spaces need markup that touches their letters.
func isWord(r rune) bool { return r < utf8.RuneSelf && (isLetter(byte(r)) || isDigit(byte(r))) }

// scanDelimiters passes a run of *, _, ~ or = to lute, unless it reads as text.
func (r *inlineReader) scanDelimiters(i int) int {
	run := r.text[i : i+runLength(r.text[i:])]
	before, after := around(r.text, i, i+len(run))
	closes := r.unpaired[run] && !unicode.IsSpace(before) || len(run) < 3 && r.unpaired[strings.Repeat(run[:1], 3)]
	tight := !unicode.IsSpace(before) && !unicode.IsSpace(after)
	if unicode.IsSpace(before) && unicode.IsSpace(after) || readsAsText(r.text[:i], run, r.text[i+len(run):], closes) {
		r.addLiteral(run)
		return len(run)
	}
	// CommonMark does not let **“this”**close before a letter. SiYuan does, and Chinese needs it.
	loosen := tight && run[0] != '_' && (len(run) > 1 || max(before, after) >= utf8.RuneSelf)
	if loosen && closes {
		r.masked = append(r.masked, guard...)
	}
	r.addDelimiter(run)
	if loosen && !closes {
		r.masked = append(r.masked, guard...)
	}
	r.unpaired[run] = !closes && !unicode.IsSpace(after)
	return len(run)
}

// addChildren flattens what lute made into spans.
func (r *inlineReader) addChildren(parent *ast.Node, outer format) {
	for n := parent.FirstChild; n != nil; n = n.Next {
		switch n.Type {
		case ast.NodeText, ast.NodeLinkText, ast.NodeSoftBreak:
			r.addText(string(n.Tokens), outer)
		case ast.NodeLink, ast.NodeImage:
			r.addLink(n, outer)
		default:
			inner := outer
			inner.marks |= nodeMarks[n.Type]
			r.addChildren(n, inner)
		}
	}
}

func (r *inlineReader) addLink(n *ast.Node, outer format) {
	start := len(r.spans)
	r.addChildren(n, outer)
	link := r.pieces[r.next].format
	r.next++
	if n.Type == ast.NodeImage {
		link.marks = markImage
		r.spans = append(r.spans[:start], span{text: spansText(r.spans[start:]), format: link})
		return
	}
	linked := false
	for i := start; i < len(r.spans); i++ {
		if s := &r.spans[i]; !s.marks.has(markImage) {
			s.marks, s.address, s.title, linked = s.marks|markLink, link.address, link.title, true
		}
	}
	if !linked { // SiYuan has no link without text, and no image that is a link
		link.marks = outer.marks | markLink
		r.spans = append(r.spans, span{text: link.address, format: link})
	}
}

// addText adds masked text, with the pieces back in their places.
func (r *inlineReader) addText(masked string, outer format) {
	for {
		text, rest, found := strings.Cut(masked, placeholder)
		if r.addSpan(span{text: strings.ReplaceAll(text, guard, "")}, outer); !found {
			return
		}
		switch p, last := r.pieces[r.next], len(r.spans)-1; {
		case p.kind == content:
			r.addSpan(p.span, outer)
		case p.kind == startTag && p.paired:
			r.openTags, r.pieces[r.next].firstSpan = append(r.openTags, r.next), len(r.spans)
		case p.kind == endTag && p.paired:
			start := r.pieces[r.openTags[len(r.openTags)-1]]
			if start.tag == "a" && !slices.ContainsFunc(r.spans[start.firstSpan:], isLink) {
				r.addSpan(span{text: start.address}, outer) // as in addLink
			}
			// A ref or a tag is one span, whatever escapes it holds.
			if start.marks.has(wholeMarks|markTag) && start.firstSpan < last {
				r.spans[start.firstSpan].text = spansText(r.spans[start.firstSpan:])
				r.spans = r.spans[:start.firstSpan+1]
			}
			r.openTags = r.openTags[:len(r.openTags)-1]
		case p.kind == attributes && last >= 0 && (r.spans[last].marks != 0 || r.spans[last].extras != extras{}):
			r.spans[last].attrs = p.attrs
		default:
			r.addSpan(span{text: p.source}, outer)
		}
		r.next, masked = r.next+1, rest
	}
}

func isLink(s span) bool { return s.marks.has(markLink) && strings.TrimSpace(s.text) != "" }

func (r *inlineReader) addSpan(s span, outer format) {
	if s.text == "" && !s.marks.has(markImage) {
		return
	}
	if !s.marks.has(markImage) {
		s.marks |= outer.marks
		for _, index := range r.openTags {
			tag := r.pieces[index]
			s.marks, s.dynamic = s.marks|tag.marks, s.dynamic || tag.dynamic
			s.address, s.title, s.target = cmp.Or(s.address, tag.address), cmp.Or(s.title, tag.title), cmp.Or(s.target, tag.target)
			s.extras = cmp.Or(tag.extras, s.extras)
		}
	}
	r.spans = append(r.spans, s)
}
