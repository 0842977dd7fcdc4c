package kramdown

import (
	"slices"
	"strings"
)

// The kernel's parser has too many quirks to copy. So we ask only what is certainly plain text or code to it,
// blank that out, and search the rest for anything that could be an id, a ref, an embed or a database.

// survey is a text with its harmless parts blanked out.
type survey struct {
	text      string
	suspect   []byte       // text, with spaces for what is certainly inert
	prose     []byte       // text, without what is certainly code or a tag
	live      map[int]bool // offsets at which a ref is certainly a ref, up to liveUntil
	liveUntil int
	assembles bool // formatted text could be stored as a tag that links
	doubtful  bool // some of the text could not be followed
}

func newSurvey(text string, format Format) *survey {
	s := &survey{text: text, suspect: []byte(text), prose: []byte(text), live: map[int]bool{}, liveUntil: len(text)}
	if format == DOM {
		s.dom()
	} else {
		s.markdown()
	}
	s.findStrays(format)
	return s
}

func (s *survey) blank(from, to int) { fill(s.suspect, from, to, ' ') }

// verbatim blanks text that the kernel keeps escaped, such as code.
func (s *survey) verbatim(from, to int) {
	s.blank(from, to)
	fill(s.prose, from, to, ' ')
}

// caret is the editor's cursor, which the kernel's parser skips in some places and not in others.
const caret = "‸"

// leafLines is a leaf block's range of lines.
type leafLines struct {
	blockType string
	from, to  int
}

func (s *survey) markdown() {
	var leaves []leafLines
	p := newParser(s.text)
	p.notes = make([]lineNote, len(p.lines))
	whole := slices.Clone(p.lines)
	p.onLeaf = func(blockType string, from, to int) {
		if last := len(leaves) - 1; blockType == TypeTable && last >= 0 && leaves[last].blockType == TypeParagraph && leaves[last].to == from {
			leaves[last].to = to // the kernel may see no table, or start it elsewhere
			return
		}
		leaves = append(leaves, leafLines{blockType, from, to})
	}
	p.document()
	doubtOddLines(p, whole, leaves)
	s.doubtful = spreadDoubt(p.notes, whole)

	for _, l := range leaves {
		// A paragraph that ends where doubt begins may go on, to the kernel.
		if p.notes[l.to-1].doubtful || l.to < len(whole) && p.notes[l.to].doubtful && l.blockType != TypeCode {
			continue
		}
		start, end := p.ends[l.from]-min(len(p.lines[l.from]), len(whole[l.from])), p.ends[l.to-1]
		switch l.blockType {
		case TypeCode:
			s.verbatim(p.ends[l.from], end)
		case TypeMath:
			s.verbatim(start, end)
		case TypeHTML:
			fill(s.prose, start, end, ' ') // it goes into an attribute, escaped
		case TypeEmbed:
			s.verbatim(start+len("{{"), end)
		case TypeParagraph, TypeHeading, TypeTable:
			s.inlines(start, end, l.blockType != TypeHeading && slices.ContainsFunc(p.lines[l.from+1:l.to], mayBeTableRule))
		}
	}
}

// doubtOddLines notes the lines that the parser took in its stride and the kernel may not. whole has them with their prefixes.
func doubtOddLines(p *parser, whole []string, leaves []leafLines) {
	for i, line := range p.lines {
		if len(leaves) > 0 && leaves[0].to == i {
			hasID := strings.HasPrefix(line, "{: ") && strings.Contains(line, ` id="`)
			if leaves[0].blockType == TypeHTML && i+1 < len(whole) && !isBlank(line) && !hasID && !isBlank(p.lines[i+1]) {
				p.doubt(i) // no other attribute line ends it
			}
			leaves = leaves[1:]
		}
		prefix, intact := strings.CutSuffix(whole[i], line)
		odd := !intact || isOddLine(whole[i]) || strings.Contains(prefix, "\t") || !hasPlainAttrs(prefix)
		if len(leaves) > 0 && leaves[0].from <= i {
			odd = odd || isOddInLeaf(leaves[0].blockType, line, i == leaves[0].from)
		} else {
			odd = odd || !hasPlainAttrs(line) // between leaves there are only markers and attribute lines
		}
		if odd {
			p.doubt(i)
		}
	}
}

// spreadDoubt carries doubt on to the next unindented block after a blank line, where the kernel too has closed
// every list, quote and paragraph. If it may have opened a block that outlasts a blank line, doubt goes on to the end.
func spreadDoubt(notes []lineNote, lines []string) (found bool) {
	var doubtful, mayBeOpen bool
	for i, line := range lines {
		columns, s := indentation(line)
		if notes[i].topLevel && columns == 0 && i > 0 && isBlank(lines[i-1]) && !(doubtful && mayBeOpen) {
			doubtful, mayBeOpen = false, false
		}
		mayBeOpen = mayBeOpen || isOddLine(line) || columns <= maxIndent && mayOutlastBlankLine(s)
		doubtful = doubtful || notes[i].doubtful
		notes[i].doubtful, found = doubtful, found || doubtful
	}
	return found
}

func mayOutlastBlankLine(s string) bool {
	return hasAnyPrefix(s, "```", "~~~", "$$", "{{{", ";;;", "<") && !strings.HasPrefix(s, spanStart)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// isOddLine reports whether a line holds characters that the kernel treats as white space or drops.
func isOddLine(line string) bool {
	return strings.ContainsAny(line, "\x00\v\f") || strings.Contains(line, caret) || hasAnyPrefix(line, "<<<<<<<", byteOrderMark)
}

// hasPlainAttrs reports whether the attribute lists in s are spelled as the kernel prints them.
// After a list marker it skips the length of its own spelling, and so lands elsewhere if ours differs.
func hasPlainAttrs(s string) bool {
	for i := range occurrences(s, "{:") {
		attrs, n := cutAttrList(s[i:])
		if n == 0 || s[i:i+n] != attrs.filter(func(_, value string) bool { return !strings.ContainsAny(value, "{}<") }).list() ||
			i+n < len(s) && isBlank(s[i+n:]) {
			return false
		}
	}
	return true
}

// isOddInLeaf reports whether the kernel might end a leaf at, or start another block with, one of its lines.
func isOddInLeaf(blockType, line string, first bool) bool {
	_, s := indentation(line)
	switch blockType {
	case TypeMath:
		return strings.Contains(s, "$$$") || strings.Contains(s, "{:") || strings.Contains(s, "<span")
	case TypeParagraph, TypeTable:
		return hasAnyPrefix(s, "{:", "}}}", "{{", "[!", ";;;", "<div", "<iframe", "<video", "<audio") ||
			first && len(s) > 2 && s[0] == '[' && s[2] == ']' && !strings.HasPrefix(s[3:], "(") ||
			s != "" && (startType(s) != TypeParagraph && (!first || s != line) || strings.TrimSpace(s[:min(len(s), 4)]) == "")
	case TypeHTML:
		// Any further tag on the first line can change where the kernel ends the block.
		return strings.Contains(s, "{:") || first && (!hasAnyPrefix(s, "<div>", "<div ") || strings.Count(strings.TrimSuffix(s, "</div>"), "<") > 1)
	}
	return false
}

func mayBeTableRule(line string) bool { return strings.Trim(line, " \t|:-") == "" }
