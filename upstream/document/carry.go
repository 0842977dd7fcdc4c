package document

import (
	"sort"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"
)

// inlineText is a block's inline content as one string, in which a ref, formula or image is a placeholder.
type inlineText struct {
	text  string
	spans []span
	ends  []int // where each span ends in text
	// words are what the text is compared in, and starts has their offsets and then the text's length.
	words  []string
	starts []int
}

func (s span) compared() string {
	if s.marks.has(wholeMarks) {
		return placeholder
	}
	return s.text
}

func newInlineText(spans []span) inlineText {
	t := inlineText{spans: spans}
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.compared())
		t.ends = append(t.ends, text.Len())
	}
	t.text = text.String()
	inWord, previous := false, 0
	for i, r := range t.text {
		letter, current := r < 0x2E80 && (unicode.IsLetter(r) || unicode.IsDigit(r)), t.spanAt(i) // CJK has no spaces between words
		if !letter || !inWord || spans[current].format != spans[previous].format {
			t.starts = append(t.starts, i)
		}
		inWord, previous = letter, current
	}
	t.starts = append(t.starts, len(t.text))
	for i, start := range t.starts[:len(t.starts)-1] {
		word := t.text[start:t.starts[i+1]]
		if s := spans[t.spanAt(start)]; s.marks.has(wholeMarks) {
			word += s.target + s.address + s.text
		} else if t.isUnseen(start) {
			word += guard // or it might be taken for a space between words
		}
		t.words = append(t.words, word)
	}
	return t
}

func (t inlineText) spanAt(offset int) int { return sort.SearchInts(t.ends, offset+1) }

// carrier rebuilds an edited block from the stored nodes, so that colours, memos and spacers stay on the text that had them.
type carrier struct {
	old, new inlineText
	nodes    []*ast.Node // the stored node for each span of old
	spacers  []spacer    // those not yet passed
	runs     []run
}

// spacer is a zero-width space that stood at an offset of the old text, in the span with the index origin.
type spacer struct{ offset, origin int }

// run is text of the result that has one look and comes from one stored node, or from none if origin is -1.
type run struct {
	like   span
	origin int
	text   []byte
}

// carryInlines fills result, a paragraph, heading or cell, with written's content.
func carryInlines(result, stored, seen, written *ast.Node) {
	var c carrier
	var spans []span
	offset := 0
	for n, shown := stored.FirstChild, seen.FirstChild; n != nil && shown != nil; n, shown = n.Next, shown.Next {
		s := spanOf(shown)
		for i, part := range strings.Split(string(shown.Tokens), zeroWidth) {
			if shown.Type != ast.NodeText {
				offset += len(s.compared())
				break
			}
			if i > 0 {
				c.spacers = append(c.spacers, spacer{offset, len(spans)})
			}
			offset += len(strings.ReplaceAll(part, noBreakSpace, " "))
		}
		c.nodes, spans = append(c.nodes, n), append(spans, s)
	}
	c.old, c.new = newInlineText(spans), newInlineText(readSpans(written))
	for _, h := range compare(c.old.words, c.new.words) {
		h = hunk{c.old.starts[h.oldFrom], c.old.starts[h.oldTo], c.new.starts[h.newFrom], c.new.starts[h.newTo], h.same}
		if h.same {
			c.keep(h)
		} else {
			c.replace(h)
		}
	}
	c.passSpacers(len(c.old.text))
	for _, r := range c.runs {
		c.appendRun(result, r)
	}
}

func (c *carrier) add(like span, origin int, text string) {
	if last := len(c.runs) - 1; last >= 0 && !like.marks.has(wholeMarks) && c.runs[last].origin == origin &&
		c.runs[last].like.format == like.format && c.runs[last].like.extras == like.extras && (origin >= 0 || !like.marks.has(markTag)) {
		c.runs[last].text = append(c.runs[last].text, text...)
	} else {
		c.runs = append(c.runs, run{like, origin, []byte(text)})
	}
}

// passSpacers keeps the spacers at an offset, and drops those before it.
func (c *carrier) passSpacers(offset int) {
	for ; len(c.spacers) > 0 && c.spacers[0].offset <= offset; c.spacers = c.spacers[1:] {
		if c.spacers[0].offset == offset {
			c.add(span{}, c.spacers[0].origin, zeroWidth)
		}
	}
}

func (c *carrier) keep(h hunk) {
	for from, at := h.oldFrom, h.newFrom; from < h.oldTo; {
		c.passSpacers(from)
		origin, written := c.old.spanAt(from), c.new.spanAt(at)
		length := min(c.old.ends[origin]-from, c.new.ends[written]-at, h.oldTo-from)
		if len(c.spacers) > 0 {
			length = min(length, c.spacers[0].offset-from)
		}
		c.add(c.new.spans[written], origin, c.old.text[from:from+length])
		from, at = from+length, at+length
	}
}

// replace deals with changed words. One that lay across several nodes keeps the letters at its ends where they were.
func (c *carrier) replace(h hunk) {
	before, after := c.old.text[h.oldFrom:h.oldTo], c.new.text[h.newFrom:h.newTo]
	prefix, suffix := 0, 0
	for shorter := min(len(before), len(after)) - 1; prefix < shorter && before[prefix] == after[prefix] && isWord(rune(before[prefix])); {
		prefix++
	}
	for shorter := min(len(before), len(after)) - 1 - prefix; suffix < shorter; suffix++ {
		if last := before[len(before)-1-suffix]; last != after[len(after)-1-suffix] || !isWord(rune(last)) {
			break
		}
	}
	c.keep(hunk{h.oldFrom, h.oldFrom + prefix, h.newFrom, h.newFrom + prefix, true})
	c.rewrite(hunk{h.oldFrom + prefix, h.oldTo - suffix, h.newFrom + prefix, h.newTo - suffix, false})
	c.keep(hunk{h.oldTo - suffix, h.oldTo, h.newTo - suffix, h.newTo, true})
}

// rewrite gives new text the looks of the text that it replaces, or of the node in whose middle it is put.
func (c *carrier) rewrite(h hunk) {
	from, to := h.oldFrom, h.oldTo
	for from < to && strings.TrimLeft(c.old.text[:from+1], blank) == "" {
		from++
	}
	for from < to && c.old.isUnseen(to-1) {
		to--
	}
	first, last := from, to-1
	if from == to {
		first, last = from-1, to
	}
	origin := -1
	if first >= 0 && last < len(c.old.text) && c.old.spans[c.old.spanAt(first)].extras == c.old.spans[c.old.spanAt(last)].extras &&
		(from < to || c.old.spanAt(first) == c.old.spanAt(last)) {
		origin = c.old.spanAt(first)
	}
	c.keepUnseen(h.oldFrom, from)
	c.passSpacers(from)
	for at := h.newFrom; at < h.newTo; {
		index := c.new.spanAt(at)
		like, end := c.new.spans[index], min(c.new.ends[index], h.newTo)
		if origin >= 0 && like.marks&wholeMarks != c.old.spans[origin].marks&wholeMarks {
			c.add(like, -1, c.new.text[at:end])
		} else {
			c.add(like, origin, c.new.text[at:end])
		}
		at = end
	}
	c.keepUnseen(to, h.oldTo)
}

const blank = " \t\n"

// isUnseen reports whether the byte at an offset is white space that Markdown leaves out. It looks only so far around.
func (t inlineText) isUnseen(offset int) bool {
	if strings.IndexByte(blank, t.text[offset]) < 0 {
		return false
	}
	after := strings.TrimLeft(t.text[offset:min(offset+256, len(t.text))], " \t")
	return t.text[offset] != '\n' && strings.HasPrefix(after, "\n") ||
		strings.TrimLeft(after, blank) == "" || strings.TrimLeft(t.text[:min(offset, 256)], blank) == ""
}

func (c *carrier) keepUnseen(from, to int) {
	for from < to {
		c.passSpacers(from)
		origin := c.old.spanAt(from)
		c.add(span{format: c.old.spans[origin].format}, origin, c.old.text[from:from+1])
		from++
	}
}

func (c *carrier) appendRun(result *ast.Node, r run) {
	s := r.like
	if !s.marks.has(wholeMarks) {
		s.text = string(r.text)
	}
	if r.origin < 0 {
		appendSpan(result, s)
		return
	}
	old, node := c.old.spans[r.origin], c.nodes[r.origin]
	if s.extras == (extras{}) {
		s.extras = old.extras
	}
	if s == old && node.Type != ast.NodeText {
		if result.AppendChild(Clone(node)); node.Next != nil && node.Next.Type == ast.NodeKramdownSpanIAL {
			result.AppendChild(Clone(node.Next))
		}
		return
	}
	before := result.LastChild
	appendSpan(result, s)
	for n := result.LastChild; n != before && s.format == old.format && s.extras == old.extras; n = n.Previous {
		if n.Type == ast.NodeTextMark {
			n.TextMarkType = node.TextMarkType // in the stored order
		}
	}
}
