package document

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
	"github.com/88250/lute/html/atom"
	"github.com/88250/lute/parse"
)

// The limits on written content.
const (
	MaxBytes  = 2 << 20
	MaxBlocks = 10_000
	// MaxDOMBytes is larger, because DOM spends some 250 bytes on each block.
	MaxDOMBytes = 8 << 20
)

const (
	maxLines = 200_000
	maxDepth = 100
	// maxNodes bounds memory: lute takes over 600 bytes for each piece of text, mark and table cell, and a write holds several copies.
	maxNodes = 80_000
	// maxSteps bounds time where a parser searches ahead from each opening character.
	maxSteps = 400_000_000
)

func tooLarge(limit int, what string) error {
	return fmt.Errorf("%w: it has more than %d %s; split it over several documents or calls", ErrTooLarge, limit, what)
}

var errTooDeep = fmt.Errorf("%w: its blocks are nested more than %d deep", ErrTooLarge, maxDepth)

// usage adds up what a parse takes, so that it can stop before the memory or time is spent.
type usage struct{ nodes, steps int }

func (u *usage) check() error {
	if u.nodes > maxNodes {
		return tooLarge(maxNodes, "marks, links, table cells and pieces of text between them")
	}
	if u.steps > maxSteps {
		return fmt.Errorf("%w: one of its blocks holds too much markup; split that block, or put it in a code block", ErrTooLarge)
	}
	return nil
}

// addInline counts text that lute's inline parser will read.
func (u *usage) addInline(text []byte) {
	markers := CountMarkers(string(text))
	u.nodes += markers
	u.steps += markers * len(text) / 4
}

var isMarker = func() (table [256]bool) {
	for _, c := range []byte("\\`*_~=#^<[]&!${(:|\n") {
		table[c] = true
	}
	return table
}()

// CountMarkers counts the characters at which a parser may start a new node.
func CountMarkers(text string) (count int) {
	for i := range len(text) {
		if isMarker[text[i]] {
			count++
		}
	}
	return count
}

// TreeBytes estimates the memory that parsing and planning take for content of that size, with that many markers.
func TreeBytes(size, markers int) int64 { return 8*int64(size) + 2000*int64(markers) }

var itemMarker = regexp.MustCompile(`^(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)`)

// cutContainers splits a line after its indentation and the markers of quotes and items, and counts those markers.
func cutContainers(line string) (prefix, rest string, markers int) {
	for rest = strings.TrimLeft(line, " \t"); rest != "" && markers <= maxDepth; markers++ {
		length := 0
		if rest[0] == '>' {
			length = 1
		} else if strings.IndexByte("-+*0123456789", rest[0]) >= 0 {
			length = len(itemMarker.FindString(rest[:min(len(rest), 12)]))
		}
		if length == 0 {
			break
		}
		rest = strings.TrimLeft(rest[length:], " \t")
	}
	return line[:len(line)-len(rest)], rest, markers
}

// measureLines refuses Markdown whose blocks alone could pass a limit, before any tree is built.
// It cannot tell code from blocks, so it is generous, and checkTree decides. It gives the most nodes that a parse may make.
func measureLines(markdown string) (nodes int, err error) {
	if len(markdown) > MaxBytes {
		return 0, tooLarge(MaxBytes, "bytes")
	}
	lines, blocks, superBlocks, afterBlank := 0, 0, 0, true
	for line := range strings.Lines(markdown) {
		prefix, rest, markers := cutContainers(strings.TrimRight(line, " \t\n"))
		if blocks += 2 * (markers - strings.Count(prefix, ">")); markers > 0 && afterBlank {
			blocks += markers
		} else if strings.Contains(prefix, ">") {
			nodes += 2 * markers
		}
		if rest != "" && (afterBlank || strings.IndexByte("#`~<{$-*_", rest[0]) >= 0) {
			blocks++
		}
		if strings.HasPrefix(rest, "{{{") {
			superBlocks++
		} else if rest == "}}}" {
			superBlocks = max(superBlocks-1, 0)
		}
		switch lines, afterBlank = lines+1, rest == ""; {
		case blocks > 5*MaxBlocks || nodes > 4*maxNodes:
			return 0, tooLarge(MaxBlocks, "blocks")
		case lines > maxLines:
			return 0, tooLarge(maxLines, "lines")
		case markers+superBlocks > maxDepth || markers > 0 && len(prefix) > 4*maxDepth:
			return 0, errTooDeep
		}
	}
	return nodes + 2*blocks + CountMarkers(markdown), nil
}

// measureKramdown counts what lute's inline parser would do, by a trial of its block parser alone.
func measureKramdown(markdown string) error {
	options := NewEngine().ParseOptions
	options.GFMTable, options.GFMTaskListItem, options.Callout = false, false, false
	// A formula is parsed in quadratic time, and a fence in its place is not.
	root := parse.Block("", []byte(strings.ReplaceAll(markdown, "$$", "~~~")), options).Root
	var used usage
	for n := range Nodes(root) {
		lines := bytes.Split(n.Tokens, []byte("\n"))
		switch table := slices.IndexFunc(lines, delimiterRow.Match); {
		case n.Type == ast.NodeCodeBlock && n.CodeBlockFenceChar == '~':
			used.steps += (len(lines) + bytes.Count(n.Tokens, []byte("<"))) * len(n.Tokens) / 4
		case !hasInlines(n):
		case table > 0 && !slices.ContainsFunc(lines, func(line []byte) bool { return !bytes.Contains(line, []byte("|")) }):
			used.nodes += len(lines) * bytes.Count(lines[table], []byte("|"))
			used.steps += bytes.Count(lines[0], []byte("|")) / (bytes.Count(lines[table], []byte("|")) + 2) * len(n.Tokens) * len(lines)
			for _, line := range lines {
				used.addInline(line)
			}
		default:
			used.addInline(n.Tokens)
			used.nodes += max(table, 0) * len(lines)
			// Each check box on a line makes lute parse the rest of the item once more.
			used.steps += bytes.Count(lines[0], []byte("] ")) * len(n.Tokens) * 64
		}
	}
	if err := used.check(); err != nil {
		return err
	}
	return checkTree(root)
}

// measureDOM refuses DOM that could pass a limit, before any tree is built. It gives the number of nodes.
func measureDOM(dom string) (nodes int, err error) {
	if len(dom) > MaxDOMBytes {
		return 0, tooLarge(MaxDOMBytes, "bytes")
	}
	var used usage
	var open []atom.Atom
	repeated := 0 // open elements that an HTML parser may repeat inside each later one
	reparsed := 0 // the depth from which lute reads text as Markdown, or 0
	for tokens := html.NewTokenizer(strings.NewReader(dom)); used.check() == nil; {
		kind := tokens.Next()
		switch token := tokens.Token(); {
		case kind == html.ErrorToken:
			return used.nodes, nil
		case kind == html.TextToken && reparsed > 0:
			used.addInline([]byte(token.Data))
		case kind == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.DataAtom:
			if open = open[:len(open)-1]; len(open) < reparsed {
				reparsed = 0
			}
			if slices.Contains(formattingElements, token.DataAtom) {
				repeated--
			}
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			used.nodes += 1 + repeated
			if slices.Contains(voidElements, token.DataAtom) {
				break
			}
			if open = append(open, token.DataAtom); len(open) > 3*maxDepth {
				return 0, errTooDeep
			}
			if slices.Contains(formattingElements, token.DataAtom) {
				repeated++
			}
			if reparsed == 0 && (token.DataAtom == atom.U || slices.ContainsFunc(token.Attr, holdsMarkdown)) {
				reparsed = len(open)
			}
		}
	}
	return 0, used.check()
}

func holdsMarkdown(attr *html.Attribute) bool {
	return attr.Val == "u" && attr.Key == "data-type" || strings.Contains(attr.Val, "callout-title")
}

var (
	voidElements       = []atom.Atom{atom.Br, atom.Col, atom.Hr, atom.Img, atom.Input, atom.Source, atom.Wbr}
	formattingElements = []atom.Atom{atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S,
		atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U}
)

// checkTree holds a tree to the limits on blocks and depth.
func checkTree(root *ast.Node) error {
	blocks := 0
	for block := range Blocks(root) {
		depth := 0
		for parent := block.Parent; parent != nil; parent = parent.Parent {
			depth++
		}
		if blocks++; blocks > MaxBlocks {
			return tooLarge(MaxBlocks, "blocks")
		}
		if depth > maxDepth {
			return errTooDeep
		}
	}
	return nil
}
