package document

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/editor"
	"github.com/88250/lute/lex"
	"github.com/88250/lute/parse"
)

var (
	checkBox     = regexp.MustCompile(`^\[([ xX])\](?:[ \t]+|\n|$)`)
	calloutStart = regexp.MustCompile(`^\[!([^\]\n<>"&]+)\](.*)\n?`)
	bareRef      = regexp.MustCompile(`\(\((\d{14}-[a-z0-9]{7})\)\)`)
	delimiterRow = regexp.MustCompile(`^\s*(?:\|\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*|:?-+:?\s*(?:\|\s*:?-+:?\s*)+)\|?\s*$`)
)

// maxCalloutLine bounds a title, which lute parses in quadratic time.
const maxCalloutLine = 2000

// blockOptions leave out the parts of lute's block parser that lose text. markdownReader does those.
var blockOptions = func() *parse.Options {
	options := NewEngine().ParseOptions
	options.GFMTable, options.GFMTaskListItem, options.Callout, options.ArbitraryTaskListItemMarker = false, false, false, false
	return options
}()

// markdownReader completes the blocks that lute found in the tools' Markdown.
type markdownReader struct {
	usage
	// inlines become nodes, which are several times larger, only when all of them are known to fit.
	inlines map[*ast.Node][]span
}

func readMarkdown(markdown string) (Parsed, error) {
	prepared, notices := prepareLines(markdown)
	root := parse.Block("", []byte(prepared), blockOptions).Root
	dropAttrNodes(root)
	if err := checkTree(root); err != nil {
		return Parsed{}, err
	}
	reader := markdownReader{inlines: map[*ast.Node][]span{}}
	for _, block := range slices.Collect(Blocks(root)) {
		if reader.complete(block); reader.check() != nil {
			return Parsed{}, reader.check()
		}
	}
	for parent, spans := range reader.inlines {
		for _, s := range spans {
			if parent.Type == ast.NodeHeading && !s.marks.has(markMath) {
				s.text = strings.ReplaceAll(s.text, "\n", " ")
			}
			appendSpan(parent, s)
		}
	}
	return Parsed{New(Children(root)...), notices}, nil
}

// complete is called for a container before the blocks in it.
func (r *markdownReader) complete(block *ast.Node) {
	switch block.Type {
	case ast.NodeListItem:
		readItem(block)
	case ast.NodeBlockquote:
		r.readCallout(block)
	case ast.NodeSuperBlock:
		if block.LastChild.Type != ast.NodeSuperBlockCloseMarker {
			block.AppendChild(&ast.Node{Type: ast.NodeSuperBlockCloseMarker})
		}
	case ast.NodeCodeBlock:
		readFence(block)
	case ast.NodeHeading:
		r.setInlines(block, string(block.Tokens))
	case ast.NodeParagraph:
		r.readParagraph(block)
	default:
		block.Tokens = []byte(unmask.Replace(string(block.Tokens)))
	}
}

func readItem(item *ast.Node) {
	first := item.FirstChild
	if item.ListData = new(*item.ListData); item.ListData.Typ == taskList {
		setCheckBox(item, ' ')
		if match := checkBox.FindSubmatch(first.Tokens); match != nil {
			setCheckBox(item, match[1][0])
			first.Tokens = first.Tokens[len(match[0]):]
		}
	}
	// A line with only an id or a check box is no paragraph, but SiYuan wants one before a list.
	if first != nil && first.Type == ast.NodeParagraph && strings.Trim(string(first.Tokens), guard) == "" && first.Next != nil && first.Next.Type != ast.NodeList {
		first.Unlink()
	}
}

func (r *markdownReader) readCallout(quote *ast.Node) {
	first := quote.FirstChild.Next
	if first == nil || first.Type != ast.NodeParagraph {
		return
	}
	match := calloutStart.FindSubmatch(first.Tokens)
	if match == nil || len(match[0]) > maxCalloutLine || bytes.HasPrefix(match[2], []byte("(")) {
		return
	}
	quote.FirstChild.Unlink()
	if first.Tokens = first.Tokens[len(match[0]):]; len(first.Tokens) == 0 {
		first.Unlink()
	}
	quote.Type, quote.CalloutType = ast.NodeCallout, string(match[1])
	title := strings.TrimSpace(unmask.Replace(string(match[2])))
	quote.CalloutIcon = ast.GetCalloutIcon(quote.CalloutType)
	if icon, rest, _ := strings.Cut(title, " "); icon != "" && parse.IsEmoji(icon) {
		quote.CalloutIcon, title = icon, strings.TrimSpace(rest)
	}
	// SiYuan keeps a title as Markdown of its own dialect.
	if spans := r.readInlines(title); len(spans) == 1 && spans[0] == (span{text: title}) {
		if parse.Inline("", []byte(title), blockOptions).Root.Text() != title {
			title = string(lex.EscapeProtyleMarkers([]byte(title)))
		}
	}
	quote.CalloutTitle = bareRef.ReplaceAllString(title, "(($1 '$1'))") // lute would drop it
}

func readFence(block *ast.Node) {
	language, content := unmask.Replace(string(block.CodeBlockInfo)), unmask.Replace(string(block.Tokens))
	block.Tokens = nil
	add := func(nodeType ast.NodeType, text string) *ast.Node {
		block.AppendChild(&ast.Node{Type: nodeType, Tokens: []byte(text)})
		return block.LastChild
	}
	switch language {
	case rawHTML:
		block.Type, block.Tokens = ast.NodeHTMLBlock, []byte(strings.TrimSpace(content))
	case rawMath:
		block.Type = ast.NodeMathBlock
		add(ast.NodeMathBlockOpenMarker, "")
		add(ast.NodeMathBlockContent, strings.TrimSpace(content))
		add(ast.NodeMathBlockCloseMarker, "")
	default:
		add(ast.NodeCodeBlockFenceOpenMarker, "```")
		// SiYuan puts the language into its window unescaped.
		add(ast.NodeCodeBlockFenceInfoMarker, "").CodeBlockInfo = []byte(strings.NewReplacer("<", "", ">", "").Replace(language))
		add(ast.NodeCodeBlockCode, strings.ReplaceAll(content, editor.Zwj+"```", "```"))
		add(ast.NodeCodeBlockFenceCloseMarker, "```")
	}
}

// readParagraph also finds the tables among a paragraph's lines.
func (r *markdownReader) readParagraph(block *ast.Node) {
	text := string(block.Tokens)
	if block.Parent == nil {
		return
	}
	if !strings.Contains(text, "|") {
		r.setInlines(block, text)
		return
	}
	var parts []*ast.Node
	for lines := strings.Split(text, "\n"); len(lines) > 0 && r.check() == nil; {
		part, end := newBlock(ast.NodeParagraph), 0
		for end < len(lines) && !startsTable(lines[end:]) {
			end++
		}
		if end > 0 {
			r.setInlines(part, strings.Join(lines[:end], "\n"))
		} else {
			for end = 2; end < len(lines) && strings.Contains(lines[end], "|"); {
				end++
			}
			r.setTable(part, lines[:end])
		}
		block.InsertBefore(part)
		parts, lines = append(parts, part), lines[end:]
	}
	if len(parts) > 0 {
		last := parts[len(parts)-1]
		last.ID, last.KramdownIAL = block.ID, block.KramdownIAL
	}
	block.Unlink()
}

func startsTable(lines []string) bool {
	return len(lines) > 1 && strings.Contains(lines[0], "|") && delimiterRow.MatchString(lines[1])
}

// setTable makes the table as wide as its widest row, so that no cell is dropped.
func (r *markdownReader) setTable(table *ast.Node, lines []string) {
	rows, width := make([][]string, len(lines)), 0
	for i, line := range lines {
		rows[i] = splitRow(line)
		width = max(width, len(rows[i]))
	}
	if r.nodes += width * len(rows); r.check() != nil {
		return
	}
	table.Type, table.TableAligns = ast.NodeTable, make([]int, width)
	for i, rule := range rows[1] {
		table.TableAligns[i] = slices.Index(alignRules, rule[:1]+"-"+rule[len(rule)-1:])
	}
	table.AppendChild(&ast.Node{Type: ast.NodeTableHead})
	for i, cells := range slices.Delete(rows, 1, 2) {
		row := &ast.Node{Type: ast.NodeTableRow}
		for column, align := range table.TableAligns {
			row.AppendChild(&ast.Node{Type: ast.NodeTableCell, TableCellAlign: align})
			if column < len(cells) {
				r.setInlines(row.LastChild, cells[column])
			}
		}
		if i == 0 {
			table.FirstChild.AppendChild(row)
		} else {
			table.AppendChild(row)
		}
	}
}

// alignRules are indexed by TableCellAlign.
var alignRules = []string{"---", ":--", ":-:", "--:"}

func splitRow(line string) []string {
	line = strings.ReplaceAll(strings.Trim(strings.ReplaceAll(line, guard, ""), " \t"), `\|`, guard)
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.Trim(cell, " \t"), guard, "|")
	}
	return cells
}

func (r *markdownReader) setInlines(parent *ast.Node, markdown string) {
	parent.Tokens, parent.FirstChild, parent.LastChild = nil, nil, nil
	r.inlines[parent] = slices.Clone(r.readInlines(unmask.Replace(markdown)))
}
