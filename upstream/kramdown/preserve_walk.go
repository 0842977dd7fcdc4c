package kramdown

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds the code and marks of Markdown as it was meant. Unlike a survey, it may be wrong without harm to the guard.

var (
	// liveTag matches a tag that means something with no closing tag: an image or an address.
	liveTag  = regexp.MustCompile(`^<(?:(?i:img) [^<>]*|[A-Za-z][\w+.-]+:[^\s<>]*|[\w.+-]+@[\w.-]+)>`)
	breakTag = regexp.MustCompile(`^<(?i:br)(?: ?/)?>`)
	linkEnd  = regexp.MustCompile(`^\]\( *(?:<([^<>\n]*)>|((?:[^()"\n]|\([^()\n]*\))*?))(?: +"([^"\n]*)")? *\)`)
	entity   = regexp.MustCompile(`^&#?\w{1,32};`)
	// emojiName matches what may name an emoji. Of numbers, only these do, which leaves a time of day alone.
	emojiName = regexp.MustCompile(`^:(?:[\w+-]{0,40}[a-z][\w+-]{0,40}|[+-]1|100|1234):`)
	lineBreak = regexp.MustCompile(`\n[ \t>]*`)
)

// walkInlines hands over the walk of each paragraph, heading and table row, with its offset.
func walkInlines(markdown string, walked func(start int, w *preserver)) {
	p := newParser(markdown)
	walk := func(first, last int, w preserver) {
		start := p.ends[first] - len(strings.TrimLeft(p.lines[first], " \t"))
		w.text = markdown[start:p.ends[last]]
		w.walk()
		walked(start, &w)
	}
	p.onLeaf = func(blockType string, from, to int) {
		switch blockType {
		case TypeParagraph, TypeHeading:
			walk(from, to-1, preserver{})
		case TypeTable:
			cells := countCells(p.lines[from+1])
			for row := from; row < to; row++ {
				walk(row, row, preserver{inTable: true, overfull: countCells(p.lines[row]) > cells})
			}
		}
	}
	p.document()
}

func countCells(row string) int { return countBars(strings.Trim(row, " \t|")) + 1 }

func countBars(text string) int { return strings.Count(text, "|") - strings.Count(text, `\|`) }

// preserver walks one paragraph, heading or table row.
type preserver struct {
	text    string
	inTable bool
	// overfull is set for a row with more cells than its table. The kernel drops those, so a bar in code is meant as text.
	overfull bool

	ahead  finder
	labels []int // open brackets
	open   []delimiter

	code        []inlineCode
	linked      int // the code before this index is past becoming the text of a link
	codeInImage string
	marks       []enclosure // inner ones first
	// mends are the changes that are due if their place turns out to be in a mark.
	mends  splicer
	breaks []fragment
	out    splicer
}

// inlineCode is a code span, and the link that it is in.
type inlineCode struct {
	from, to    int
	text        string
	splitsCell  bool
	href, title string
}

// enclosure is the text of a mark or a link, with what stands around it.
type enclosure struct {
	from, to       int
	opener, closer string
}

// delimiter is what opens a mark: a run such as "**", or a tag.
type delimiter struct {
	at   int
	text string
}

func (w *preserver) walk() {
	w.ahead = finder{text: w.text}
	ticks := backticks{text: w.text}
	for i := 0; i < len(w.text); {
		rest, n := w.text[i:], 1
		switch rest[0] {
		case '\\':
			if len(rest) > 1 && isPunct(rest[1]) {
				n = 2
				w.character(rest[1:2], i+n)
			}
		case '&':
			n = max(len(entity.FindString(rest)), 1)
			w.character(html.UnescapeString(rest[:n]), i+n)
		case '`':
			n = w.codeSpan(&ticks, i)
		case '$':
			if end := w.ahead.next("$", i+1); end > i+1 && !isSpace(rest[1]) && !isSpace(w.text[end-1]) && w.ahead.nextOrEnd("`", i) > end {
				n = end + 1 - i
			}
		case '(':
			if ref, ok := cutRef(&w.ahead, i); ok && ref.closed {
				n = ref.end - i
			}
		case '<':
			n = w.tag(i)
		case ':':
			if len(w.open)+len(w.labels) > 0 && !w.inTag("<kbd>") && emojiName.MatchString(rest) {
				w.mends.replace(i, i, `\`)
			}
		case '\n':
			n = len(rest) - len(strings.TrimLeft(rest[1:], " \t>"))
			w.mends.replace(len(strings.TrimSuffix(w.text[:i], `\`)), i+n, " ")
		case '[':
			w.labels = pushed(w.labels, i)
		case ']':
			n = w.closeLabel(i)
		case '*', '_', '~', '=', '^':
			n = w.delimiterRun(i)
		case '|':
			if w.inTable {
				w.open, w.labels = nil, nil
			}
		}
		i += n
	}
}

// character notes whether c, which ends at end, would begin a tag or an entity.
func (w *preserver) character(c string, end int) {
	rest := w.text[end:min(end+maxEntity, len(w.text))]
	word, _, _ := strings.Cut(rest, "&")
	if len(w.open) > 0 && (c == "<" && mayNameTag(rest) || c == "&" && html.UnescapeString(c+word) != c+word) {
		w.mends.replace(end, end, joiner)
	}
}

func (w *preserver) inTag(prefix string) bool {
	return slices.ContainsFunc(w.open, func(d delimiter) bool { return strings.HasPrefix(d.text, prefix) })
}

func (w *preserver) codeSpan(ticks *backticks, i int) int {
	n, end := ticks.span(i)
	if end == 0 {
		return n
	}
	if w.inTag("<") { // there the kernel reads HTML first
		for at := range occurrences(w.text[i:end], "<") {
			w.character("<", i+at+1)
		}
		return end - i
	}
	code := lineBreak.ReplaceAllString(w.text[i+n:end-n], " ")
	split := w.inTable && countBars(code) > 0
	if split && !w.overfull {
		return n
	}
	if w.inTable {
		code = strings.ReplaceAll(code, `\|`, "|")
	}
	if code[0] == ' ' && code[len(code)-1] == ' ' && !isBlank(code) {
		code = code[1 : len(code)-1]
	}
	w.code = append(w.code, inlineCode{from: i, to: end, text: code, splitsCell: split})
	return end - i
}

func (w *preserver) tag(i int) int {
	rest := w.text[i:]
	if m, ok := cutMark(rest); ok {
		return m.length
	}
	if n := len(breakTag.FindString(rest)); n > 0 {
		w.breaks = append(w.breaks, fragment{from: i, to: i + n})
		return n
	}
	if n := len(liveTag.FindString(rest)); n > 0 {
		return n
	}
	for _, name := range markElements {
		opener, closer := "<"+name+">", "</"+name+">"
		if strings.HasPrefix(rest, opener) && w.ahead.next(closer, i) >= 0 {
			w.open = pushed(w.open, delimiter{i, opener})
			return len(opener)
		}
		if strings.HasPrefix(rest, closer) && w.close(opener, closer, i) {
			return len(closer)
		}
	}
	w.character("<", i+1)
	return 1
}

const (
	// maxAddress bounds the search for the end of a link.
	maxAddress = 4096
	// maxRepeats bounds how often an address or a delimiter is written again, and so how much a text can grow.
	maxRepeats = 32
)

// closeLabel skips a link's address, and gives it to the code in the link's text.
func (w *preserver) closeLabel(i int) int {
	if len(w.labels) == 0 {
		return 1
	}
	start := w.labels[len(w.labels)-1]
	w.labels = w.labels[:len(w.labels)-1]
	link := linkEnd.FindStringSubmatch(w.text[i:min(i+maxAddress, w.ahead.nextOrEnd("](", i+1))])
	if link == nil {
		return 1
	}
	isImage := strings.HasSuffix(w.text[:start], "!")
	if !isImage {
		w.marks = append(w.marks, enclosure{start + 1, i, "[", link[0]})
	}
	for k := len(w.code) - 1; k >= max(w.linked, len(w.code)-maxRepeats) && w.code[k].from > start; k-- {
		c := &w.code[k]
		if isImage {
			w.codeInImage, c.text = w.text[c.from:c.to], "" // left as it is, to be refused
			continue
		}
		if c.href, c.title = html.UnescapeString(link[1]+link[2]), link[3]; c.from == start+1 && c.to == i && c.href != "" {
			c.from, c.to = start, i+len(link[0])
		}
	}
	w.linked = len(w.code)
	return len(link[0])
}

// delimiterRun opens and closes marks two characters at a time where there are two.
// Unlike CommonMark, the kernel lets a mark begin or end with punctuation inside a word.
func (w *preserver) delimiterRun(i int) int {
	c := w.text[i]
	n := run(w.text[i:], c)
	if c == '=' && n != 2 || c == '^' && n != 1 || c == '~' && n > 3 {
		return n
	}
	before, _ := utf8.DecodeLastRuneInString(" " + w.text[max(i-utf8.UTFMax, 0):i])
	after, _ := utf8.DecodeRuneInString(w.text[i+n:min(i+n+utf8.UTFMax, len(w.text))] + " ")
	flanks := func(inner, outer rune) bool {
		return !unicode.IsSpace(inner) && (c != '_' || unicode.IsSpace(outer))
	}
	at, end := i, i+n
	for flanks(before, after) && at < end {
		if pair := w.text[at:min(at+2, end)]; w.close(pair, pair, at) {
			at += len(pair)
		} else if w.close(pair[:1], pair[:1], at) {
			at++
		} else {
			break
		}
	}
	for ; flanks(after, before) && at < end; at += 2 {
		w.open = pushed(w.open, delimiter{at, w.text[at:min(at+2, end)]})
	}
	return n
}

// maxNesting bounds the work for one byte of text. The oldest openers give way.
const maxNesting = 16

func pushed[T any](stack []T, top T) []T { return append(stack[max(len(stack)+1-maxNesting, 0):], top) }

// close ends, at offset at, the innermost mark that opener began.
func (w *preserver) close(opener, closer string, at int) bool {
	for k, d := range slices.Backward(w.open) {
		if d.text == opener {
			w.marks, w.open = append(w.marks, enclosure{d.at + len(opener), at, opener, closer}), slices.Delete(w.open, k, k+1)
			return true
		}
	}
	return false
}
