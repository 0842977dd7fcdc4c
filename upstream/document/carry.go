package document

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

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

func newInlineText(spans []span) inlineText {
	t := inlineText{spans: spans}
	var text strings.Builder
	for _, s := range spans {
		if s.marks.has(wholeMarks) {
			s.text = placeholder
		}
		text.WriteString(s.text)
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
	runs     []run
}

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
	for n, shown := stored.FirstChild, seen.FirstChild; n != nil && shown != nil; n, shown = n.Next, shown.Next {
		if s := spanWithSpacers(shown); s.text != "" || s.marks.has(wholeMarks) {
			c.nodes, spans = append(c.nodes, n), append(spans, s)
		}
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

func (c *carrier) keep(h hunk) {
	for from, at := h.oldFrom, h.newFrom; from < h.oldTo; {
		origin, written := c.old.spanAt(from), c.new.spanAt(at)
		length := min(c.old.ends[origin]-from, c.new.ends[written]-at, h.oldTo-from)
		c.add(c.new.spans[written], origin, c.old.text[from:from+length])
		from, at = from+length, at+length
	}
}

// replace gives new text the looks of the text that it replaces, or of the node in whose middle it is put.
func (c *carrier) replace(h hunk) {
	from, to := h.oldFrom, h.oldTo
	for from < to && c.unseenAt(from) > 0 && (from == 0 || c.old.text[from] == zeroWidth[0] || strings.TrimSpace(c.old.text[:from]) == "") {
		from += c.unseenAt(from)
	}
	for from < to {
		_, size := utf8.DecodeLastRuneInString(c.old.text[:to])
		if c.unseenAt(to-size) == 0 {
			break
		}
		to -= size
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

// unseenAt gives the length of the character at an offset of the old text if Markdown left it out, or else 0.
func (c *carrier) unseenAt(offset int) int {
	const blank = " \t" + zeroWidth
	text := c.old.text
	if strings.HasPrefix(text[offset:], zeroWidth) {
		return len(zeroWidth)
	}
	if strings.IndexByte(" \t\n", text[offset]) < 0 {
		return 0
	}
	after := strings.TrimLeft(text[offset:min(offset+256, len(text))], blank)
	if text[offset] != '\n' && strings.HasPrefix(after, "\n") || strings.Trim(after, blank+"\n") == "" || strings.TrimLeft(text[:min(offset, 256)], blank+"\n") == "" {
		return 1
	}
	return 0
}

func (c *carrier) keepUnseen(from, to int) {
	for from < to {
		origin := c.old.spanAt(from)
		end := min(c.old.ends[origin], to)
		if like := c.old.spans[origin]; like.marks == 0 {
			like.extras = extras{}
			c.add(like, origin, c.old.text[from:end])
		}
		from = end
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
	if s == old && (node.Type != ast.NodeText || result.Type != ast.NodeHeading || !strings.Contains(s.text, "\n")) {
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

// mergeAttrNames are the attributes of the cells that are merged into one.
var mergeAttrNames = []string{"colspan", "rowspan", "class"}

// carryTable gives the written table with the colours, memos, widths and merged cells of the rows and columns that are still there.
func carryTable(stored, seen, written *ast.Node) *ast.Node {
	storedRows, seenRows, writtenRows := tableRows(stored), tableRows(seen), tableRows(written)
	if len(storedRows) == 0 || len(writtenRows) == 0 {
		return Clone(written)
	}
	columns := counterparts(cellTexts(seenRows[0]), cellTexts(writtenRows[0]))
	rows := counterparts(rowTexts(seenRows), rowTexts(writtenRows))
	table, head := cloneAlone(written), &ast.Node{Type: ast.NodeTableHead}
	table.AppendChild(head)
	cells := map[[2]int]*ast.Node{} // by the row and column that they had
	for y, writtenRow := range writtenRows {
		row := &ast.Node{Type: ast.NodeTableRow}
		if y == 0 || rows[y] >= 0 && table.LastChild == head && storedRows[rows[y]][0].Parent.Parent.Type == ast.NodeTableHead {
			head.AppendChild(row)
		} else {
			table.AppendChild(row)
		}
		for x, cell := range writtenRow {
			if x >= len(columns) || rows[y] < 0 || columns[x] < 0 || columns[x] >= len(storedRows[rows[y]]) {
				row.AppendChild(Clone(cell))
				continue
			}
			old := storedRows[rows[y]][columns[x]]
			kept := cloneAlone(old)
			if cell.TableCellAlign != storedRows[0][columns[x]].TableCellAlign {
				kept.TableCellAlign = cell.TableCellAlign
			}
			carryInlines(kept, old, seenRows[rows[y]][columns[x]], cell)
			row.AppendChild(kept)
			cells[[2]int{rows[y], columns[x]}] = kept
		}
	}
	splitBrokenMerges(storedRows, cells, rows, columns)
	widths, kept := strings.Split(stored.IALAttr("colgroup"), "|"), make([]string, len(columns))
	for x, column := range columns {
		if column >= 0 && column < len(widths) {
			kept[x] = widths[column]
		}
	}
	table.SetIALAttr("colgroup", strings.Join(kept, "|"))
	return table
}

// splitBrokenMerges parts merged cells whose rows or columns no longer lie together, or whose hidden cells were given text.
func splitBrokenMerges(storedRows [][]*ast.Node, cells map[[2]int]*ast.Node, rows, columns []int) {
	together := func(indexes []int, from, count int) bool {
		at := slices.Index(indexes, from)
		return at >= 0 && at+count <= len(indexes) && indexes[at+count-1] == from+count-1 && !slices.Contains(indexes[at:at+count], -1)
	}
	for y, row := range storedRows {
		for x, cell := range row {
			height, _ := strconv.Atoi(cell.IALAttr("rowspan"))
			width, _ := strconv.Atoi(cell.IALAttr("colspan"))
			if height, width = min(max(height, 1), len(storedRows)-y), min(max(width, 1), len(row)-x); height*width == 1 {
				continue
			}
			var area []*ast.Node
			whole := together(rows, y, height) && together(columns, x, width)
			for i := range height * width {
				if kept := cells[[2]int{y + i/width, x + i%width}]; kept != nil {
					area, whole = append(area, kept), whole && (i == 0 || Text(kept) == Text(storedRows[y+i/width][x+i%width]))
				}
			}
			for i := 0; i < len(area) && !whole; i++ {
				for _, name := range mergeAttrNames {
					area[i].RemoveIALAttr(name)
				}
			}
		}
	}
}

func cellTexts(row []*ast.Node) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = spansText(visibleSpans(cell))
	}
	return texts
}

func rowTexts(rows [][]*ast.Node) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strings.Join(cellTexts(row), "\n")
	}
	return texts
}
