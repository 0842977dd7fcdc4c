package kramdown

import (
	"html"
	"strings"
)

// decoded is a text in lower case with every layer of escaping removed, as the kernel unescapes more than once.
type decoded struct {
	text   string
	source []int32 // for each byte, and for the end, its offset in the original
}

// maxEntity is longer than any named entity. Numeric ones are kept within it by dropping leading zeros.
const maxEntity = 34

var invisible = []string{`\`, zeroWidth, "\u200d", "\ufeff", caret, "\x00", "<wbr>"}

func decode(text string) decoded {
	out := make([]byte, 0, len(text))
	source := make([]int32, 0, len(text)+1)
	var push func(c byte, at int32, depth int)
	push = func(c byte, at int32, depth int) {
		if start := entityStart(out, c); start >= 0 && depth < maxEntity {
			entity := string(out[start:])
			if c == ';' {
				entity += ";"
			}
			if plain := html.UnescapeString(entity); len(plain) == 1 || plain != entity && isInvisible(plain) {
				from := source[start]
				out, source = out[:start], source[:start]
				for _, b := range []byte(plain) {
					push(b, from, depth+1)
				}
				if c != ';' {
					push(c, at, depth+1)
				}
				return
			}
		}
		if c == '0' && (endsWith(out, "&#0") || endsWith(out, "&#x0") || endsWith(out, "&#X0")) {
			return
		}
		out, source = append(out, c), append(source, at)
		if c == '\\' || c == '>' || c == 0 || c >= 0x80 {
			for _, s := range invisible {
				if endsWith(out, s) {
					out, source = out[:len(out)-len(s)], source[:len(out)-len(s)]
					break
				}
			}
		}
	}
	for i := range len(text) {
		push(text[i], int32(i), 0)
	}
	for i, c := range out {
		if isLetter(c) {
			out[i] = c | 0x20
		}
	}
	return decoded{string(out), append(source, int32(len(text)))}
}

func endsWith(b []byte, s string) bool { return len(b) >= len(s) && string(b[len(b)-len(s):]) == s }

func isInvisible(s string) bool {
	for _, other := range invisible {
		if s == other {
			return true
		}
	}
	return false
}

// entityStart returns where the entity begins that next would complete, or -1. Numeric ones need no semicolon.
func entityStart(out []byte, next byte) int {
	if len(out) < 3 || next != ';' && !isHex(out[len(out)-1]) {
		return -1
	}
	start := len(out) - 1
	for start > 0 && len(out)-start < maxEntity && (isHex(out[start]) || out[start]|0x20 == 'x' || out[start] == '#' || next == ';' && isLetter(out[start])) {
		start--
	}
	switch {
	case out[start] != '&' || len(out)-start < 3:
		return -1
	case next == ';':
		return start
	case out[start+1] != '#' || isDigit(next) || out[start+2]|0x20 == 'x' && isHex(next):
		return -1
	}
	return start
}

func isHex(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// span maps a range of the decoded text back to the original.
func (d decoded) span(from, to int) (int, int) { return int(d.source[from]), int(d.source[to]) }

// assignment is `name = value` in any spelling.
type assignment struct {
	name, value string
	start       int // of the name
	from, to    int // the value
}

// assignments lists what could be an attribute, wherever it stands.
func (d decoded) assignments() []assignment {
	var found []assignment
	for i := range occurrences(d.text, "=") {
		end := i
		for end > 0 && isSpace(d.text[end-1]) {
			end--
		}
		start := end
		for start > 0 && isNameByte(d.text[start-1]) {
			start--
		}
		from := skipSpace(d.text, i+1)
		// The kernel takes any byte for a quote in an attribute list.
		if from < len(d.text) && d.text[from] != '=' && (!isNameByte(d.text[from]) || startsWithID(d.text[from+1:])) {
			from = skipSpace(d.text, from+1)
		}
		to := from
		for to < len(d.text) && (isNameByte(d.text[to]) || strings.IndexByte("./,", d.text[to]) >= 0) {
			to++
		}
		if startsWithID(d.text[from:]) {
			to = from + idLength
		}
		found = append(found, assignment{d.text[start:end], d.text[from:to], start, from, to})
	}
	return found
}
