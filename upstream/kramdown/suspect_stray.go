package kramdown

import (
	"html"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kernel stores bold, italic and similar text unescaped, joins neighbouring runs of it, and parses the result as HTML
// at the next write. So a stray "<" in such text opens a real tag, whose attributes may be written in pieces.

const (
	// vanishes stands in for a tag that is known to leave no text.
	vanishes = '\x01'
	// markupEdges are the bytes at which something that leaves no text can begin or end.
	markupEdges = "\x01<>*_~=^[](){}`$#!:'\""
	// formatOpeners start the text that is stored unescaped: bold and the like, an anchor, a code block's language.
	formatOpeners = "\x01<*_~=^(`"
)

var (
	keyAssignments = []string{"data-type=", "data-id=", "data-node-id="}
	keyEntities    = []string{"&#", "&lt", "&amp"}
	// splitRef matches a ref with a tag inside its opening. Within <b> and the like, the kernel drops tags and parses the rest.
	splitRef = regexp.MustCompile(`\(<(?s:.*)>\(\s*[\d<]|\(\(\s*(\d[\da-z-]*\s*\)?)?<`)
)

func fill(text []byte, from, to int, c byte) {
	for i := from; i < to; i++ {
		if text[i] != '\n' {
			text[i] = c
		}
	}
}

// findStrays gives up on every ref after a stray "<", and notes whether one could open a tag that links.
func (s *survey) findStrays(format Format) {
	if !slices.Contains(s.prose, '<') && !slices.Contains(s.prose, '&') {
		return
	}
	whole := []byte(s.text)
	for t := range s.tags() {
		if t.attrs.isTame() && t.attrs.hasPlainKeys() { // Scan reads these for what they are
			for i := range occurrences(s.text[t.from:t.to], " data-") {
				if at := t.from + i + 1; s.prose[at] == whole[at] {
					s.prose[at] = 'x'
				}
				whole[t.from+i+1] = 'x'
			}
		}
	}
	prose, quoteOpen := string(s.prose), false
	for from, to := range passages(s.text, format) {
		if quoteOpen && spells(decode(string(whole[from:to])).text, keyAssignments) {
			s.assembles = true
		}
		passage := prose[from:to]
		opener := strings.IndexAny(passage, formatOpeners)
		if opener < 0 || !strings.ContainsAny(passage[opener+1:], "<&") {
			continue
		}
		d := decode(passage[opener:])
		stray := firstStray(d.text)
		if d.unterminated || spells(html.UnescapeString(d.text), keyEntities) {
			s.assembles, stray = true, 0
		}
		if stray < 0 {
			continue
		}
		s.liveUntil = min(s.liveUntil, from+opener+int(d.source[stray]))
		rest := d.text[stray:]
		s.assembles = s.assembles || spells(rest, keyAssignments) || format != DOM && splitRef.MatchString(d.text)
		// An attribute's value runs on through the blocks that follow.
		quoteOpen = quoteOpen || strings.Contains(rest, "=") && strings.ContainsAny(rest, `'"`)
	}
}

func (a Attrs) hasPlainKeys() bool {
	for name, value := range a.all() {
		if strings.Contains(name, "_") || isKeyAttr(name) && strings.ContainsAny(value, markupEdges+`\`) {
			return false
		}
	}
	return true
}

// passages cuts text where no run of formatted text can go on: at blank lines and list items.
func passages(text string, format Format) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from, at := 0, 0
		for line := range strings.Lines(text) {
			if format != DOM && at > from && (strings.Trim(line, " \t\n") == "" || hasAnyPrefix(line, "- ", "* ", "1. ")) {
				if !yield(from, at) {
					return
				}
				from = at
			}
			at += len(line)
		}
		yield(from, len(text))
	}
}

// firstStray returns the offset of the first "<" that a tag's name could come to follow, or -1. text starts with an opener.
func firstStray(text string) int {
	for i := range occurrences(text, "<") {
		after := strings.TrimPrefix(text[i+1:], "=")
		word := strings.TrimLeft(after, " ")
		r, _ := utf8.DecodeRuneInString(word)
		if i > 0 && !strings.HasPrefix(text[i+1:], joiner) && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || r < utf8.RuneSelf && word == after) {
			return i
		}
	}
	return -1
}

// spells reports whether text holds one of the targets, whole or in pieces with only markup between them.
func spells(text string, targets []string) bool {
	return slices.ContainsFunc(targets, func(target string) bool {
		// Bit n is set if the first n bytes of the target end right here, or before something that may vanish.
		var adjacent, earlier uint
		for i := 0; i < len(text); {
			end := i + 1
			for isAlphanumeric(text[i]) && end < len(text) && isAlphanumeric(text[end]) {
				end++
			}
			piece, available := text[i:end], adjacent|1
			if adjacent != 0 && isEdge(text[i], strings.TrimLeft(text[i:], " \n")) {
				earlier |= adjacent
			}
			if i > 0 && !isSpace(text[i]) && isEdge(text[i-1], lastByte(strings.TrimRight(text[:i], " \n"))) {
				available |= earlier
			}
			adjacent = 0
			for n := 0; available>>n != 0; n++ {
				switch {
				case available>>n&1 == 0:
				case strings.HasPrefix(piece, target[n:]):
					return true
				case strings.HasPrefix(target[n:], piece):
					adjacent |= 1 << (n + len(piece))
				case target[n] == '=' && isSpace(piece[0]):
					end = skipSpace(text, i)
					adjacent |= 1 << n
				}
			}
			i = end
		}
		return false
	})
}

// isEdge reports whether markup may touch a piece: as its neighbour, or as a tag beyond spaces, which the kernel trims.
func isEdge(neighbour byte, beyondSpaces string) bool {
	return strings.IndexByte(markupEdges, neighbour) >= 0 || hasAnyPrefix(beyondSpaces, "<", ">", string(vanishes))
}

func lastByte(s string) string { return s[max(len(s)-1, 0):] }
