package kramdown

import (
	"slices"
	"strings"
)

// The kernel's parser has too many quirks to copy. So we ask only what is certainly plain text or code to it,
// blank that out, and search the rest for anything that could be an id, a ref, an embed or a database.

// survey is a text with its harmless parts blanked out.
type survey struct {
	text     string
	suspect  []byte       // text, with spaces for what is certainly inert
	live     map[int]bool // offsets at which a ref is certainly a ref
	doubtful bool         // some of the text could not be followed
}

func newSurvey(text string, format Format) *survey {
	s := &survey{text: text, suspect: []byte(text), live: map[int]bool{}}
	if format == DOM {
		s.dom()
	} else {
		s.markdown()
	}
	return s
}

func (s *survey) blank(from, to int) {
	for i := from; i < to; i++ {
		if s.suspect[i] != '\n' {
			s.suspect[i] = ' '
		}
	}
}

// caret is the editor's cursor, which the kernel's parser skips in some places and not in others.
const caret = "‸"

func (s *survey) markdown() {
	type leaf struct {
		blockType string
		from, to  int
	}
	var leaves []leaf
	p := newParser(s.text)
	for i, line := range p.lines {
		if trimmed, ok := strings.CutSuffix(line, "\r"); ok {
			p.lines[i], line = trimmed, trimmed
			p.ends[i]--
		}
		if isOddLine(line) {
			p.doubt(i)
		}
	}
	whole := slices.Clone(p.lines)
	p.onLeaf = func(blockType string, from, to int) {
		if last := len(leaves) - 1; blockType == TypeTable && last >= 0 && leaves[last].blockType == TypeParagraph && leaves[last].to == from {
			leaves[last].to = to // the kernel may see no table, or start it elsewhere
			return
		}
		leaves = append(leaves, leaf{blockType, from, to})
	}
	p.document()

	start := func(line int) int { return p.ends[line] - min(len(p.lines[line]), len(whole[line])) }
	checked := 0
	for _, l := range leaves {
		// Between leaves there are only markers and attribute lines.
		for ; checked < l.to; checked++ {
			inLeaf := checked >= l.from
			if prefix := s.text[p.ends[checked]-len(whole[checked]) : start(checked)]; strings.Contains(prefix, "\t") ||
				!strings.HasSuffix(whole[checked], p.lines[checked]) || !hasPlainAttrs(prefix) || !inLeaf && !hasPlainAttrs(p.lines[checked]) ||
				inLeaf && isOddInLeaf(l.blockType, p.lines[l.from:l.to], checked-l.from) {
				p.doubt(checked)
			}
		}
		// A paragraph that ends where doubt begins may go on, to the kernel.
		if l.to > p.doubtful || l.to == p.doubtful && l.to < len(p.lines) && l.blockType != TypeCode {
			break
		}
		switch l.blockType {
		case TypeCode, TypeMath:
			s.blank(p.ends[l.from], p.ends[l.to-1])
		case TypeEmbed:
			s.blank(start(l.from)+len("{{"), p.ends[l.from])
		case TypeHTML:
			if l.to+1 < len(p.lines) && !isBlank(p.lines[l.to]) && !isBlank(p.lines[l.to+1]) {
				p.doubt(l.to) // an attribute line does not end it
			}
		case TypeParagraph, TypeHeading, TypeTable:
			s.inlines(start(l.from), p.ends[l.to-1], l.blockType != TypeHeading && slices.ContainsFunc(p.lines[l.from+1:l.to], mayBeTableRule))
		}
	}
	s.doubtful = p.doubtful < len(p.lines)
}

// isOddLine reports whether a line holds characters that the kernel treats as white space or drops.
func isOddLine(line string) bool {
	return strings.ContainsAny(line, "\x00\v\f\r") || strings.Contains(line, caret) || strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "\ufeff")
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

// isOddInLeaf reports whether the kernel might end a leaf at, or start another block with, its nth line.
func isOddInLeaf(blockType string, lines []string, n int) bool {
	_, s := indentation(lines[n])
	switch blockType {
	case TypeCode:
		return false
	case TypeMath:
		if n == 0 || n == len(lines)-1 {
			return s != "$$" || len(lines) == 1 || len(lines[n])-len(s) > maxIndent
		}
		return strings.Contains(s, "$$") || strings.Contains(s, "{:") || strings.Contains(s, "<span")
	case TypeParagraph, TypeTable:
		return strings.HasPrefix(s, "{:") || strings.HasPrefix(s, "}}}") || strings.HasPrefix(s, "{{") || strings.HasPrefix(s, "[!") ||
			strings.HasPrefix(s, "<div") || strings.HasPrefix(s, "<iframe") || strings.HasPrefix(s, "<video") || strings.HasPrefix(s, "<audio") ||
			n == 0 && len(s) > 2 && s[0] == '[' && s[2] == ']' && !strings.HasPrefix(s[3:], "(") ||
			s != "" && (startType(s) != TypeParagraph && (n > 0 || s != lines[n]) || strings.TrimSpace(s[:min(len(s), 4)]) == "")
	case TypeHTML:
		return strings.Contains(s, "{:") || n == 0 && !strings.HasPrefix(s, "<div>") && !strings.HasPrefix(s, "<div ")
	}
	return false
}

func mayBeTableRule(line string) bool { return strings.Trim(line, " \t|:-") == "" }
