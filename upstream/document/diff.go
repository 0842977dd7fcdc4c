package document

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
)

// diffContext is the number of unchanged lines that are shown on each side of a change inside a block.
const diffContext = 2

var typeWords = map[string]string{
	TypeDocument: "document", TypeParagraph: "paragraph", TypeHeading: "heading", TypeList: "list", TypeItem: "list item",
	TypeQuote: "quote", TypeSuperBlock: "super block", TypeCallout: "callout", TypeCode: "code block", TypeMath: "formula",
	TypeTable: "table", TypeBreak: "rule", TypeHTML: "HTML block", TypeEmbed: "embed", TypeDatabase: "database",
	TypeIFrame: "frame", TypeWidget: "widget", TypeVideo: "video", TypeAudio: "audio", "": "block",
}

// Diff shows how the body of after differs from that of before, or gives "" if it does not. Either may be nil.
// Each block that was added, removed, changed or moved has a line "@@ what happened @@", and then lines that start with
// +, - or a space. Blocks are told apart by id, so an untouched block never shows.
func Diff(before, after *ast.Node) string {
	if before == nil {
		before = New()
	}
	if after == nil {
		after = New()
	}
	d := differ{before: ByID(before), after: ByID(after)}
	d.siblings(Children(before), Children(after))
	return d.out.String()
}

type differ struct {
	before, after map[string]*ast.Node
	out           strings.Builder
}

func (d *differ) heading(format string, arguments ...any) {
	fmt.Fprintf(&d.out, "@@ "+format+" @@\n", arguments...)
}

func (d *differ) lines(sign string, lines ...string) {
	for _, line := range lines {
		d.out.WriteString(sign + line + "\n")
	}
}

func (d *differ) siblings(before, after []*ast.Node) {
	stays := keepOrder(before, after)
	removeUpTo := func(id string) {
		for ; len(before) > 0 && before[0].ID != id; before = before[1:] {
			if d.after[before[0].ID] == nil {
				d.removed(before[0])
			}
		}
	}
	for i := 0; i < len(after); {
		end := i
		for end < len(after) && !stays[end] {
			end++
		}
		if end < len(after) {
			removeUpTo(after[end].ID)
		} else {
			removeUpTo("")
		}
		for end = min(end+1, len(after)); i < end; i++ {
			d.block(after[i], stays[i])
		}
	}
	removeUpTo("")
}

func (d *differ) block(block *ast.Node, stays bool) {
	old := d.before[block.ID]
	if old == nil {
		d.added(block)
		return
	}
	if !stays {
		d.heading("moved %s %s: was %s, now %s", typeWords[Type(block)], block.ID, whereIs(old), whereIs(block))
		d.lines(" ", excerpt(block, 200))
	}
	d.changed(old, block)
	d.siblings(Children(old), Children(block))
}

// holdsAny reports whether a block below container is also in the other version.
func holdsAny(container *ast.Node, other map[string]*ast.Node) bool {
	return slices.ContainsFunc(IDs(container), func(id string) bool { return other[id] != nil })
}

func (d *differ) added(block *ast.Node) {
	if holdsAny(block, d.before) {
		d.heading("added %s around the following, %s", typeWords[Type(block)], whereIs(block))
		d.siblings(nil, Children(block))
		return
	}
	// Blocks that are added in a row share one heading.
	if previous := previousBlock(block); previous == nil || d.before[previous.ID] != nil || holdsAny(previous, d.before) {
		d.heading("added %s", whereIs(block))
	} else if block.Type != ast.NodeListItem {
		d.lines("+", "")
	}
	d.whole("+", block)
}

func (d *differ) removed(block *ast.Node) {
	if holdsAny(block, d.after) {
		d.heading("removed %s %s, but not all that was in it", typeWords[Type(block)], block.ID)
		d.siblings(Children(block), nil)
		return
	}
	d.heading("removed %s %s", typeWords[Type(block)], block.ID)
	d.whole("-", block)
}

// whole shows a block with the blocks in it, and then all that its Markdown leaves out.
func (d *differ) whole(sign string, block *ast.Node) {
	d.lines(sign, strings.Split(Markdown(false, block), "\n")...)
	for inner := range Blocks(block) {
		d.lines(sign, hiddenLines(inner)...)
	}
}

func (d *differ) changed(old, block *ast.Node) {
	if sameContent(old, block) && attrChanges(old, block) == nil {
		return
	}
	before, after := append(ownLines(old), hiddenLines(old)...), append(ownLines(block), hiddenLines(block)...)
	d.heading("changed %s %s", typeWords[Type(block)], block.ID)
	hunks := compare(before, after)
	for i, h := range hunks {
		if !h.same {
			d.lines("-", before[h.oldFrom:h.oldTo]...)
			d.lines("+", after[h.newFrom:h.newTo]...)
			continue
		}
		same, head, tail := after[h.newFrom:h.newTo], diffContext*min(i, 1), diffContext*min(len(hunks)-1-i, 1)
		if len(same) > head+tail+1 {
			same = slices.Concat(same[:head], []string{"…"}, same[len(same)-tail:])
		}
		d.lines(" ", same...)
	}
}

// ownLines is the Markdown of a leaf, and for a container the line that shows its kind.
func ownLines(block *ast.Node) []string {
	switch {
	case block.Type == ast.NodeListItem:
		marker := markerOf(block, block.ListData.Num)
		if Task(block) != 0 {
			marker += "[" + string(Task(block)) + "] "
		}
		return []string{marker + excerpt(block, 200)}
	case block.Type == ast.NodeList:
		return []string{"(" + map[string]string{"u": "bulleted", "o": "numbered", "t": "task"}[Subtype(block)] + " list)"}
	case IsContainer(block):
		return strings.Split(Markdown(false, withoutBlocks(block)), "\n")[:1]
	}
	return strings.Split(Markdown(false, block), "\n")
}

// hiddenLines shows a block's attributes, and its text that has a colour or a memo.
func hiddenLines(block *ast.Node) []string {
	var lines []string
	describe := func(n *ast.Node) {
		attrs := attrChanges(&ast.Node{}, n)
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			lines = append(lines, fmt.Sprintf("{: %s=%q}", name, attrs[name]))
		}
	}
	if IsContainer(block) {
		describe(block)
		return lines
	}
	for n := range Nodes(block) {
		if n == block || n.Type == ast.NodeTableCell {
			describe(n)
		} else if n.Type == ast.NodeTextMark || n.Type == ast.NodeImage {
			if s := spanOf(n); s.extras != (extras{}) {
				lines = append(lines, onOneLine(spellExactly(s)))
			}
		}
	}
	return lines
}

func previousBlock(n *ast.Node) *ast.Node {
	for n = n.Previous; n != nil && !IsBlock(n); {
		n = n.Previous
	}
	return n
}

func whereIs(block *ast.Node) string {
	if previous := previousBlock(block); previous != nil {
		return "after “" + excerpt(previous, 40) + "”"
	}
	if block.Parent == nil || block.Parent.Type == ast.NodeDocument {
		return "at the start"
	}
	return "at the start of a " + typeWords[Type(block.Parent)] + " " + whereIs(block.Parent)
}

// excerpt gives the start of a block's text on one line.
func excerpt(block *ast.Node, length int) string {
	for leaf := range Blocks(block) {
		if IsContainer(leaf) {
			continue
		}
		if text := []rune(strings.Join(strings.Fields(Text(leaf)), " ")); len(text) > length {
			return string(text[:length]) + "…"
		} else if len(text) > 0 {
			return string(text)
		}
	}
	return "(" + typeWords[Type(block)] + " without text)"
}
