package kramdown

import (
	"strconv"
	"strings"
)

// This file recognises the lines that start blocks. Each function takes a line without its indentation.

const (
	zeroWidth     = "\u200b"
	byteOrderMark = "\ufeff"
	// maxIndent is the deepest indentation at which a line can start a block. SiYuan has no indented code.
	maxIndent = 3
)

var headingSubtypes = [...]string{"", "h1", "h2", "h3", "h4", "h5", "h6"}

func isBlank(line string) bool { return skipSpace(line, 0) == len(line) }

// indentation measures leading spaces and tabs in columns, and returns what follows them.
func indentation(line string) (columns int, rest string) {
	for i := range len(line) {
		switch line[i] {
		case ' ':
			columns++
		case '\t':
			columns += 4 - columns%4
		default:
			return columns, line[i:]
		}
	}
	return columns, ""
}

// dedent removes up to the given number of columns. A tab that reaches further leaves spaces behind.
func dedent(line string, columns int) string {
	at := 0
	for i := range len(line) {
		switch {
		case at >= columns:
			return strings.Repeat(" ", at-columns) + line[i:]
		case line[i] == ' ':
			at++
		case line[i] == '\t':
			at += 4 - at%4
		default:
			return line[i:]
		}
	}
	return ""
}

func headingLevel(s string) int {
	if n := run(s, '#'); n < len(headingSubtypes) && (n == len(s) || s[n] == ' ' || s[n] == '\t') {
		return n
	}
	return 0
}

// openingFence returns the backticks or tildes that open a code block, or "".
func openingFence(s string) string {
	if s == "" || s[0] != '`' && s[0] != '~' {
		return ""
	}
	n := run(s, s[0])
	if n < 3 || strings.IndexByte(s[n:], '~') >= 0 || strings.IndexByte(s[n:], s[0]) >= 0 {
		return ""
	}
	return s[:n]
}

func closesFence(line, fence string) bool {
	columns, s := indentation(line)
	n := run(s, fence[0])
	return columns <= maxIndent && n >= len(fence) && isBlank(s[n:])
}

func isBreak(s string) bool {
	if s == "" || s[0] != '-' && s[0] != '*' && s[0] != '_' {
		return false
	}
	for i := range len(s) {
		if s[i] != s[0] && !isSpace(s[i]) {
			return false
		}
	}
	return strings.Count(s, s[:1]) >= 3
}

// listMarker returns the bullet, or the number with its delimiter, that starts a list item, or "".
func listMarker(s string) string {
	n := 0
	for n < len(s) && n < 9 && isDigit(s[n]) {
		n++
	}
	delimiters := "-*+"
	if n > 0 {
		delimiters = ".)"
	}
	if n == len(s) || strings.IndexByte(delimiters, s[n]) < 0 || n+1 < len(s) && !isSpace(s[n+1]) {
		return ""
	}
	return s[:n+1]
}

// markerNumber returns an ordered item's number.
func markerNumber(marker string) (n int, ordered bool) {
	if len(marker) < 2 {
		return 0, false
	}
	n, err := strconv.Atoi(marker[:len(marker)-1])
	return n, err == nil
}

// checkBox returns the "[ ]" or "[x]" that starts a task. SiYuan takes any one byte between the brackets.
func checkBox(s string) string {
	if len(s) >= 3 && s[0] == '[' && s[1] != ']' && s[2] == ']' && (len(s) == 3 || isSpace(s[3])) {
		return s[:3]
	}
	return ""
}

func isEmbed(s string) bool {
	return strings.HasPrefix(s, "{{") && strings.HasSuffix(strings.TrimSpace(s[2:]), "}}")
}

func opensSuperBlock(s string) bool {
	layout, ok := strings.CutPrefix(s, "{{{")
	layout = strings.TrimSpace(layout)
	return ok && (layout == "" || strings.EqualFold(layout, "row") || strings.EqualFold(layout, "col"))
}

func closesSuperBlock(s string) bool { return strings.HasPrefix(s, "}}}") && isBlank(s[3:]) }

// calloutKind returns the NOTE of "[!NOTE] Title".
func calloutKind(s string) (string, bool) {
	rest, marked := strings.CutPrefix(strings.TrimSpace(s), "[!")
	if !marked {
		return "", false
	}
	kind, _, closed := strings.Cut(rest, "]")
	return kind, closed
}

// htmlType returns the type of the block that a line of HTML starts. Other tags are text to SiYuan.
func htmlType(s string) string {
	if !strings.HasPrefix(s, "<") || strings.Contains(s, "<span ") {
		return ""
	}
	s = strings.TrimSpace(s)
	name := s[1:]
	if end := strings.IndexAny(name, " \t>"); end >= 0 {
		name = name[:end]
	}
	switch {
	case name == "div" && strings.Contains(s, `data-type="NodeAttributeView"`) && strings.Contains(s, `data-av-type="`) && strings.HasSuffix(s, "</div>"):
		return TypeDatabase
	case name == "div":
		return TypeHTML
	case !strings.HasSuffix(s, ">"):
		return ""
	case name == TypeIFrame && strings.Contains(s, `data-subtype="widget"`):
		return TypeWidget
	case name == TypeIFrame, name == TypeVideo, name == TypeAudio:
		return name
	}
	return ""
}

// isTableRule reports whether line could be the rule under a table's header.
func isTableRule(line string) bool {
	return strings.Trim(line, " \t|:-") == "" && strings.Contains(line, "-") && strings.Contains(line, "|")
}

// startType returns the type of the block that s starts: TypeParagraph for text and attribute lines.
func startType(s string) string {
	if s == "" {
		return TypeParagraph
	}
	switch c := s[0]; {
	case isLetter(c) || c >= 0x80:
	case c == '>':
		return TypeQuote
	case c == '#' && headingLevel(s) > 0:
		return TypeHeading
	case openingFence(s) != "":
		return TypeCode
	case htmlType(s) != "":
		return htmlType(s)
	case isBreak(s):
		return TypeBreak
	case listMarker(s) != "":
		return TypeList
	case strings.HasPrefix(s, "$$"):
		return TypeMath
	case isEmbed(s):
		return TypeEmbed
	case opensSuperBlock(s):
		return TypeSuperBlock
	}
	return TypeParagraph
}

// interrupts reports whether line ends a paragraph that is open above it.
func interrupts(line string) bool {
	columns, s := indentation(line)
	if s == "" || columns > maxIndent {
		return s == ""
	}
	switch startType(s) {
	case TypeParagraph:
		_, isAttrs := attrLine(s)
		return isAttrs || closesSuperBlock(s)
	case TypeList:
		marker := listMarker(s)
		return marker != s && (len(marker) == 1 || marker[:len(marker)-1] == "1")
	}
	return true
}
