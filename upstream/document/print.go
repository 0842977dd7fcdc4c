package document

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/editor"
)

// Markdown prints blocks, or a document's body, so that ParseMarkdown reads the same text back.
// It leaves out what Align keeps on its own: attributes, colours, memos, merged cells and empty paragraphs.
// With ids, each block is followed by {: id="…"}; a list item has that after its marker.
// A block prints the same alone as among its siblings, so pages join up with a blank line.
func Markdown(withIDs bool, blocks ...*ast.Node) string {
	return printer{withIDs}.blocks(bodies(blocks), false)
}

type printer struct{ withIDs bool }

func (p printer) blocks(blocks []*ast.Node, inItem bool) string {
	var out strings.Builder
	var previous *ast.Node
	for _, block := range blocks {
		text := p.block(block)
		if text == "" {
			continue
		}
		if previous != nil {
			out.WriteByte('\n')
			tight := block.Type == ast.NodeListItem && previous.Type == ast.NodeListItem ||
				inItem && previous.Type == ast.NodeParagraph && block.Type == ast.NodeList && canInterrupt(text)
			if !tight {
				out.WriteByte('\n')
			}
		}
		out.WriteString(text)
		previous = block
	}
	return out.String()
}

// canInterrupt reports whether a list may follow a paragraph with no blank line between them.
func canInterrupt(list string) bool {
	marker := itemMarker.FindString(list[:min(len(list), 12)])
	return marker == "- " || marker == "* " || marker == "1. " || marker == "1) "
}

func (p printer) id(block *ast.Node) string {
	if !p.withIDs || !IsID(block.ID) {
		return ""
	}
	return `{: id="` + block.ID + `"}`
}

func (p printer) block(block *ast.Node) string {
	if block.Type == ast.NodeListItem {
		return p.item(block, markerOf(block, itemNumber(block)))
	}
	text := p.content(block)
	if id := p.id(block); id != "" && text != "" {
		return text + "\n" + id
	}
	return text
}

// closingHashes matches what Markdown drops from the end of a heading.
var closingHashes = regexp.MustCompile(`(^|[ \t])(#+)$`)

func (p printer) content(block *ast.Node) string {
	switch source := Source(block); block.Type {
	case ast.NodeParagraph:
		atTop := block.Parent == nil || block.Parent.Type == ast.NodeDocument
		return printInlines(visibleSpans(block), func(text string) string { return escapeLineStarts(text, atTop) })
	case ast.NodeHeading:
		text := closingHashes.ReplaceAllString(printInlines(visibleSpans(block), onOneLine), `$1\$2`)
		return strings.TrimRight(strings.Repeat("#", min(max(block.HeadingLevel, 1), 6))+" "+text, " ")
	case ast.NodeList:
		var items []string
		for i, item := range Children(block) {
			items = append(items, p.item(item, markerOf(item, listStart(block)+i)))
		}
		return strings.Join(items, "\n")
	case ast.NodeBlockquote:
		return indent(p.blocks(Children(block), false), "> ", "> ")
	case ast.NodeSuperBlock:
		return joinLines("{{{"+childText(block, ast.NodeSuperBlockLayoutMarker), p.blocks(Children(block), false)) + "\n\n}}}"
	case ast.NodeTable:
		return printTable(block)
	case ast.NodeThematicBreak:
		return "---"
	case ast.NodeCodeBlock:
		return fenced(Language(block), source)
	case ast.NodeMathBlock:
		if strings.Contains(trimLineEnds(source+"\n"), "$$\n") {
			return fenced(rawMath, source)
		}
		return joinLines("$$", source) + "\n$$"
	case ast.NodeHTMLBlock:
		if !plainHTML.MatchString(source) || strings.Contains(trimLineEnds(source), "\n\n") || strings.Contains(source, "<span ") {
			return fenced(rawHTML, source)
		}
		return source
	case ast.NodeBlockQueryEmbed:
		return "{{" + strings.ReplaceAll(source, "\n", editor.IALValEscNewLine) + "}}"
	case ast.NodeAttributeView:
		attrs := htmlAttrs("data-av-id", block.AttributeViewID, "data-av-type", cmp.Or(block.AttributeViewType, "table"))
		return `<div data-type="NodeAttributeView"` + attrs + ">A database. Open it with get_database, block_id " + block.ID + "</div>"
	case ast.NodeIFrame, ast.NodeWidget, ast.NodeVideo, ast.NodeAudio:
		return source
	}
	return indent(joinLines(calloutLine(block), p.blocksAfterText(block)), "> ", "> ")
}

var plainHTML = regexp.MustCompile(`^<div[\s>]`)

// blocksAfterText prints a container's blocks so that they can follow a line of text.
func (p printer) blocksAfterText(container *ast.Node) string {
	blocks := slices.DeleteFunc(Children(container), IsEmpty)
	if len(blocks) > 0 && blocks[0].Type != ast.NodeParagraph {
		return "\n" + p.blocks(blocks, container.Type == ast.NodeListItem)
	}
	return p.blocks(blocks, container.Type == ast.NodeListItem)
}

func joinLines(first, rest string) string {
	if rest == "" {
		return first
	}
	return first + "\n" + rest
}

func fenced(language, code string) string {
	fence := fenceFor(code, 3)
	return joinLines(fence+language, code) + "\n" + fence
}

// indent puts first before the first line and rest before the others. An empty line takes no trailing space.
func indent(text, first, rest string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if lines[i] = first + line; line == "" {
			lines[i] = strings.TrimRight(first, " ")
		}
		first = rest
	}
	return strings.Join(lines, "\n")
}

// calloutLine also serves the types that only a plug-in or a newer SiYuan can show: they read as callouts named after the type.
func calloutLine(callout *ast.Node) string {
	if Type(callout) == "" {
		return "[!" + cmp.Or(callout.TypeStr, callout.Type.String()) + "]"
	}
	line := "[!" + callout.CalloutType + "]"
	if callout.CalloutIconType == 0 && callout.CalloutIcon != "" && callout.CalloutIcon != ast.GetCalloutIcon(callout.CalloutType) {
		line += " " + callout.CalloutIcon
	}
	if title := callout.CalloutTitle; title != "" && title != cmp.Or(ast.GetCalloutTitle(callout.CalloutType), callout.CalloutType) {
		line += " " + strings.ReplaceAll(title, "\n", " ")
	}
	return line
}

func (p printer) item(item *ast.Node, marker string) string {
	head, body := p.id(item), p.blocksAfterText(item)
	if listKind(item) == taskList {
		head += "[" + string(visibleTask(item)) + "] "
	}
	switch rest, apart := strings.CutPrefix(body, "\n"); {
	case apart && head != "":
		body = "\n" + body
	case apart && rest[0] != '-' && rest[0] != '*' && !isDigit(rest[0]):
		body = rest // only a rule or a list cannot share the marker's line
	}
	if body == "" || body[0] == '\n' {
		head = strings.TrimRight(head, " ")
	}
	return indent(head+body, marker, strings.Repeat(" ", len(marker)))
}

// visibleTask gives x for every mark that means done.
func visibleTask(item *ast.Node) byte {
	if Task(item) > ' ' {
		return 'x'
	}
	return ' '
}

// listStart is the number of an ordered list's first item. SiYuan leaves the others stale after some edits, so they are counted.
func listStart(list *ast.Node) int {
	if first := list.ChildByType(ast.NodeListItem); first != nil && listKind(first) == orderedList {
		return max(first.ListData.Num, 0)
	}
	return 1
}

func itemNumber(item *ast.Node) int {
	if item.Parent == nil {
		return max(item.ListData.Num, 0)
	}
	return listStart(item.Parent) + slices.Index(Children(item.Parent), item)
}

// markerOf alternates between two markers, or a list would read as part of the list above it.
func markerOf(item *ast.Node, number int) string {
	bullet, delimiter := "- ", ". "
	if followsOddLists(item.Parent) {
		bullet, delimiter = "* ", ") "
	}
	if listKind(item) == orderedList {
		return strconv.Itoa(number) + delimiter
	}
	return bullet
}

func followsOddLists(list *ast.Node) (odd bool) {
	if list == nil {
		return false
	}
	for above := list.Previous; above != nil; above = above.Previous {
		if above.Type == ast.NodeList && listKind(above) == listKind(list) {
			odd = !odd
		} else if above.Type != ast.NodeParagraph || !IsEmpty(above) {
			break
		}
	}
	return odd
}

func printTable(table *ast.Node) string {
	var lines []string
	for i, row := range tableRows(table) {
		cells, rules := make([]string, len(row)), make([]string, len(row))
		for column, cell := range row {
			cells[column] = strings.ReplaceAll(printInlines(visibleSpans(cell), onOneLine), "|", `\|`)
			rules[column] = alignRules[cell.TableCellAlign&3]
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "| "+strings.Join(rules, " | ")+" |")
		}
	}
	return strings.Join(lines, "\n")
}
