package change

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/upstream/document"
)

// diffOf shows, block by block, how two states of a document differ. Blocks are matched by id, so one that is untouched
// never shows as changed. Each run of changes has the line before it as context.
func diffOf(before, after *ast.Node) string {
	d := differ{old: forestOf(before), wanted: forestOf(after)}
	d.inPlace = blocksInPlace(d.old, d.wanted)
	d.compare(before, after)
	return d.text.String()
}

type differ struct {
	old, wanted forest
	inPlace     map[string]bool
	text        strings.Builder
	// unchanged is the last block that was passed over since a line was written.
	unchanged *ast.Node
}

// compare goes through the children of a block that stays in place.
func (d *differ) compare(before, after *ast.Node) {
	old := document.Children(before)
	leaveUntil := func(id string) {
		for ; len(old) > 0 && old[0].ID != id; old = old[1:] {
			d.whole("-", old[0])
		}
	}
	children := document.Children(after)
	for i, block := range children {
		if !d.inPlace[block.ID] {
			// What goes is shown before what comes.
			if i == 0 || d.inPlace[children[i-1].ID] {
				next := append(children[i:len(children):len(children)], &ast.Node{})
				leaveUntil(next[slices.IndexFunc(next, func(n *ast.Node) bool { return n.ID == "" || d.inPlace[n.ID] })].ID)
			}
			d.whole("+", block)
			continue
		}
		leaveUntil(block.ID)
		d.own(old[0], block)
		d.compare(old[0], block)
		old = old[1:]
	}
	leaveUntil("")
}

// whole shows a block that goes or comes, with all inside it.
func (d *differ) whole(sign string, top *ast.Node) {
	for block := range document.Blocks(top) {
		d.write(sign, linesOf(block, nil))
	}
}

// own shows the lines of a block that differ, and the attributes that do.
func (d *differ) own(before, after *ast.Node) {
	if sameContent(before, after) && markerOf(before) == markerOf(after) {
		if !document.IsContainer(after) {
			d.unchanged = after
		}
		return
	}
	changed := attributeChanges(before, after)
	delete(changed, "fold")
	delete(changed, "heading-fold")
	names := slices.Sorted(maps.Keys(changed))
	removed, added := linesOf(before, names), linesOf(after, names)
	// A table or a code block keeps its untouched lines as context.
	wasThere, stays := map[string]int{}, map[string]int{}
	for _, line := range removed {
		wasThere[line]++
	}
	for _, line := range added {
		stays[line]++
	}
	for len(removed)+len(added) > 0 {
		switch {
		case len(removed) > 0 && len(added) > 0 && removed[0] == added[0]:
			d.write(" ", removed[:1])
			wasThere[removed[0]]--
			stays[added[0]]--
			removed, added = removed[1:], added[1:]
		case len(removed) > 0 && (stays[removed[0]] == 0 || wasThere[added[0]] > 0):
			d.write("-", removed[:1])
			wasThere[removed[0]]--
			removed = removed[1:]
		default:
			d.write("+", added[:1])
			stays[added[0]]--
			added = added[1:]
		}
	}
}

func (d *differ) write(sign string, lines []string) {
	if d.unchanged != nil && len(lines) > 0 {
		if context := linesOf(d.unchanged, nil); len(context) > 0 {
			d.text.WriteString(" " + context[len(context)-1] + "\n")
		}
		d.unchanged = nil
	}
	for _, line := range lines {
		d.text.WriteString(sign + line + "\n")
	}
}

// linesOf prints a block's own content behind the markers of its containers, and then the named attributes that it has.
func linesOf(block *ast.Node, attributes []string) (lines []string) {
	switch {
	case block.Type == ast.NodeCallout:
		lines = []string{fmt.Sprintf("> [!%s] %s", block.CalloutType, block.CalloutTitle)}
	case document.IsEmpty(block):
		lines = []string{""}
	case !document.IsContainer(block):
		lines = strings.Split(strings.TrimRight(document.Markdown(false, block), "\n"), "\n")
	}
	for _, name := range attributes {
		if value := block.IALAttr(name); value != "" {
			lines = append(lines, fmt.Sprintf("{: %s=%q}", name, value))
		}
	}
	marker := markerOf(block)
	for i := range lines {
		if lines[i] = marker + lines[i]; i == 0 {
			marker = strings.Map(func(r rune) rune {
				if r == '>' {
					return r
				}
				return ' '
			}, marker)
		}
	}
	return lines
}

// markerOf gives what the containers of a block put before its first line.
func markerOf(block *ast.Node) (marker string) {
	first := true
	for ; block.Parent != nil; block = block.Parent {
		parent := block.Parent
		first = first && (block.Previous == nil || !document.IsBlock(block.Previous) || parent.Type == ast.NodeList)
		switch {
		case parent.Type == ast.NodeBlockquote || parent.Type == ast.NodeCallout:
			marker = "> " + marker
		case parent.Type != ast.NodeListItem:
		case !first:
			marker = "  " + marker
		case document.Task(parent) != 0:
			marker = fmt.Sprintf("- [%c] %s", document.Task(parent), marker)
		case document.Subtype(parent) == "o":
			marker = fmt.Sprintf("%d. %s", parent.ListData.Num, marker)
		default:
			marker = "- " + marker
		}
		first = first && parent.Type != ast.NodeListItem
	}
	return marker
}
