package kramdown

import (
	"bytes"
	"html"
	"strings"
)

// decoded is a text in lower case with every layer of escaping removed, as the kernel unescapes more than once.
type decoded struct {
	text   string
	source []int32 // for each byte, and for the end, its offset in the original
	// unterminated is set by a numeric entity with no semicolon, which more digits could follow once markup is gone.
	unterminated bool
}

// maxEntity is longer than any named entity. Numeric ones are kept within it by dropping leading zeros.
const maxEntity = 34

var invisible = []string{`\`, zeroWidth, "\u200d", byteOrderMark, caret, "\x00", "<wbr>"}

func decode(text string) decoded {
	out := make([]byte, 0, len(text))
	source := make([]int32, 0, len(text)+1)
	unterminated, afterBare := false, false
	var push func(c byte, at int32, depth int)
	push = func(c byte, at int32, depth int) {
		if wasBare := afterBare; depth == 0 {
			if afterBare = false; wasBare && c == ';' {
				return
			}
		}
		if start := entityStart(out, c); start >= 0 && depth < maxEntity {
			entity := string(out[start:])
			if c == ';' {
				entity += ";"
			} else {
				unterminated = true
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
		if plain, length := bareEntity(out); length > 0 {
			start := len(out) - length
			out, source, afterBare = append(out[:start], plain), source[:start+1], true
		}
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
	return decoded{string(out), append(source, int32(len(text))), unterminated}
}

// bareEntity reads an entity at the end of out that HTML takes with or without its semicolon.
func bareEntity(out []byte) (plain byte, length int) {
	if last := out[len(out)-1] | 0x20; last != 't' && last != 'p' {
		return 0, 0
	}
	for i, name := range []string{"&lt", "&gt", "&amp", "&quot"} {
		if len(out) >= len(name) && bytes.EqualFold(out[len(out)-len(name):], []byte(name)) {
			return `<>&"`[i], len(name)
		}
	}
	return 0, 0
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
	start       int  // of the name
	from, to    int  // the value
	listed      bool // it may stand in a kramdown attribute list
}

// assignments lists what could be an attribute, wherever it stands.
func (d decoded) assignments() []assignment {
	var found []assignment
	var opened, closed bool // whether a list has begun, and whether it may have ended
	for i := range len(d.text) {
		switch c := d.text[i]; {
		case strings.HasPrefix(d.text[i:], "{:"):
			opened, closed = true, false
		case c == '}':
			closed = true
		case c == '\n' && closed:
			opened = false
		}
		if d.text[i] != '=' {
			continue
		}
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
		found = append(found, assignment{d.text[start:end], d.text[from:to], start, from, to, opened})
	}
	return found
}
