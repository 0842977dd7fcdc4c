package document

import (
	"context"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/88250/lute/ast"
)

// Matches are the places where some text stands in a document's Markdown.
type Matches struct {
	markdown string
	blocks   []*ast.Node // the top-level blocks that show
	starts   []int       // where each begins in markdown
	offsets  []int       // where each match begins
	length   int
	// escape spells the new text as the old had to be spelt to be found.
	escape func(string) string
}

// unsplittable matches what a replacement may take whole, but not in part: ids, and the line that stands for a database.
const unsplittable = `\d{14}-[a-z0-9]{7}|<div data-type="NodeAttributeView".*`

// wordedMarkup matches the markup that is spelt with words: the tags that a read gives to marks, and the start of a super block.
var wordedMarkup = regexp.MustCompile(`</?(?:su[bp]|u|s|em|strong|mark|kbd|br|span)(?: [^<>]*)?>|\{\{\{(?:row|col)`)

// FindText looks for text in the Markdown of seen. If it is not there, it looks for it as plain text, which a read escapes.
// No match begins or ends inside a ref whose anchor is hiddenAnchor, or inside wordedMarkup.
func FindText(seen *ast.Node, text, hiddenAnchor string) Matches {
	var m Matches
	var markdown strings.Builder
	for _, block := range Children(seen) {
		if printed := Markdown(strings.Contains(text, `{: id="`), block); printed != "" {
			m.blocks, m.starts = append(m.blocks, block), append(m.starts, markdown.Len())
			markdown.WriteString(printed + "\n\n")
		}
	}
	m.markdown, m.starts = strings.TrimSuffix(markdown.String(), "\n"), append(m.starts, markdown.Len())
	whole := regexp.MustCompile(`'` + regexp.QuoteMeta(hiddenAnchor) + `'\)\)|>` + regexp.QuoteMeta(hiddenAnchor) + `</span>|` + unsplittable)
	for _, m.escape = range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return escapeText(text, plainSpelling, "") },
		func(text string) string { return escapeText(text, escapedSpelling, "") },
	} {
		if m.find(m.escape(normalizeText(text)), whole); len(m.offsets) > 0 {
			break
		}
	}
	return m
}

func (m *Matches) find(text string, whole *regexp.Regexp) {
	m.length = len(text)
	protected := map[int][]bool{} // by block, and relative to its start
	splits := func(offset int) bool {
		block := m.blockAt(offset)
		inside, known := protected[block]
		if !known {
			inside = m.protectedIn(block, whole)
			protected[block] = inside
		}
		return inside[offset-m.starts[block]]
	}
	for from := 0; text != ""; {
		i := strings.Index(m.markdown[from:], text)
		if i < 0 {
			return
		}
		if from += i; splits(from) || splits(from+len(text)) {
			from++
		} else {
			m.offsets, from = append(m.offsets, from), from+len(text)
		}
	}
}

// protectedIn marks the offsets in a block's Markdown at which no match may begin or end.
func (m *Matches) protectedIn(block int, whole *regexp.Regexp) []bool {
	markdown := m.markdown[m.starts[block] : m.starts[block+1]-1]
	ranges, markup := whole.FindAllStringIndex(markdown, -1), wordedMarkup.FindAllStringIndex(markdown, -1)
	if len(markup) > 0 {
		// In code, in an HTML block and in escaped prose, the same characters are text.
		texts := map[string]bool{}
		for inner := range Nodes(m.blocks[block]) {
			text := Source(inner)
			if hasInlines(inner) {
				text = Text(inner)
			}
			for _, found := range wordedMarkup.FindAllString(text, -1) {
				texts[found] = true
			}
		}
		ranges = append(ranges, slices.DeleteFunc(markup, func(at []int) bool { return texts[markdown[at[0]:at[1]]] })...)
	}
	inside := make([]bool, len(markdown)+1)
	for _, at := range ranges {
		for i := at[0] + 1; i < at[1]; i++ {
			inside[i] = true
		}
	}
	return inside
}

func (m *Matches) blockAt(offset int) int { return sort.SearchInts(m.starts, offset+1) - 1 }

// Count is the number of matches.
func (m *Matches) Count() int { return len(m.offsets) }

// Context gives a match with a few characters on each side, on one line.
func (m *Matches) Context(match int) string {
	const margin = 40
	at := m.offsets[match]
	text := m.markdown[max(at-margin, 0):min(at+min(m.length, margin)+margin, len(m.markdown))]
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
}

// Replace gives stored with every match replaced by Markdown, as Align would. It parses only the blocks that have a match.
func (m *Matches) Replace(ctx context.Context, stored *ast.Node, markdown string) (Parsed, error) {
	if markdown = m.escape(markdown); len(m.offsets)*len(markdown) > MaxBytes {
		return Parsed{}, tooLarge(MaxBytes, "bytes")
	}
	result := Parsed{Root: Clone(stored)}
	storedBlocks, resultBlocks := ByID(stored), ByID(result.Root)
	added, room := 0, 2*countNodes(stored)+maxNodes
	for offsets := m.offsets; len(offsets) > 0; {
		// Take the matches that share a block, and the run of blocks that they touch.
		var text strings.Builder
		first := m.blockAt(offsets[0])
		last, copied := first, m.starts[first]
		for ; len(offsets) > 0 && m.blockAt(offsets[0]) <= last; offsets = offsets[1:] {
			text.WriteString(m.upTo(copied, offsets[0], markdown) + markdown)
			copied = offsets[0] + m.length
			last = m.blockAt(copied)
		}
		written, err := ParseMarkdown(ctx, text.String()+m.markdown[copied:m.starts[last+1]-1])
		if err != nil {
			return Parsed{}, err
		}
		seen := m.blocks[first : last+1]
		if added += countNodes(written.Root); added > room {
			return Parsed{}, tooLarge(maxNodes, "new blocks and marks")
		}
		for _, block := range newMerger(storedBlocks).merge(seen, Children(written.Root), false) {
			resultBlocks[seen[0].ID].InsertBefore(block)
		}
		for _, block := range seen {
			resultBlocks[block.ID].Unlink()
		}
		result.Notices = slices.Compact(append(result.Notices, written.Notices...))
	}
	if len(IDs(result.Root)) > len(storedBlocks)+MaxBlocks {
		return Parsed{}, tooLarge(MaxBlocks, "blocks")
	}
	removeIfEmpty(result.Root)
	revealUnfolded(result.Root, foldedAway(stored))
	return result, nil
}

func countNodes(root *ast.Node) (count int) {
	for range Nodes(root) {
		count++
	}
	return count
}

// upTo gives the Markdown before a match, without a backslash that only escaped the match's first character.
func (m *Matches) upTo(from, match int, replacement string) string {
	text, first := m.markdown[from:match], m.markdown[match:match+1]
	if strings.HasSuffix(text, `\`) && isASCIIPunct(rune(first[0])) && !strings.HasPrefix(replacement, first) &&
		!strings.Contains(Text(m.blocks[m.blockAt(match)]), `\`+first) {
		return text[:len(text)-1]
	}
	return text
}
