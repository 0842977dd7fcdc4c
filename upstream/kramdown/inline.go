package kramdown

import (
	"slices"
	"strings"
)

const (
	spanStart = `<span data-type="`
	spanEnd   = "</span>"
	memoAttr  = "data-inline-memo-content"
	// barInCell is how the kernel prints a "|" in code, in a table and nowhere else.
	barInCell = "&#124;"
)

// mark is formatted text as the textmark mode prints it: one span with all of its types.
type mark struct {
	attrs  Attrs
	types  []string
	text   string // as printed: escaped, but for a "<" in some types
	length int
}

func cutMark(s string) (mark, bool) {
	if !strings.HasPrefix(s, spanStart) {
		return mark{}, false
	}
	s = upToNext(s, "<span ")
	t, ok := readTag(s)
	if !ok {
		return mark{}, false
	}
	n := strings.Index(s[t.length:], spanEnd)
	if n < 0 {
		return mark{}, false
	}
	return mark{t.attrs, strings.Fields(t.attrs.raw("data-type")), s[t.length : t.length+n], t.length + n + len(spanEnd)}, true
}

// replaceMarks puts what spell gives in the place of each span.
func replaceMarks(text string, spell func(mark) string) string {
	var out splicer
	for i := range occurrences(text, spanStart) {
		if m, ok := cutMark(text[i:]); ok {
			out.replace(i, i+m.length, spell(m))
		}
	}
	return out.apply(text)
}

func (m mark) is(markType string) bool { return slices.Contains(m.types, markType) }

// wrappers are the types that only put delimiters around text, innermost first.
var wrappers = []struct{ markType, open, close string }{
	{"tag", "#", "#"}, {"kbd", "<kbd>", "</kbd>"}, {"sub", "<sub>", "</sub>"}, {"sup", "<sup>", "</sup>"}, {"u", "<u>", "</u>"},
	{"mark", "==", "=="}, {"s", "~~", "~~"}, {"em", "*", "*"}, {"strong", "**", "**"},
}

var bracketEscaper = strings.NewReplacer("[", `\[`, "]", `\]`)

func (m mark) markdown() string {
	raw := strings.ReplaceAll(m.text, zeroWidth, "")
	text := plainMarkText(raw)
	switch {
	case m.is("block-ref"):
		text = refMarkdown(m.attrs.raw("data-id"), raw, m.attrs.isDynamic())
	case m.is("file-annotation-ref"):
		text = "<<" + m.attrs.raw("data-id") + ` "` + raw + `">>`
	case m.is("inline-math"):
		text = "$" + strings.ReplaceAll(m.attrs.Get("data-content"), "\n", " ") + "$"
	case text == "":
		return ""
	case m.is("code"):
		text = codeSpan(plainMarkText(strings.ReplaceAll(raw, barInCell, `\|`)))
	case m.is("a"):
		text = bracketEscaper.Replace(text)
	}
	if m.is("a") && !m.is("block-ref") {
		title := m.attrs.Get("data-title")
		if title != "" {
			title = ` "` + strings.ReplaceAll(title, `"`, "&quot;") + `"`
		}
		text = "[" + text + "](" + m.attrs.Get("data-href") + title + ")"
	}
	for _, w := range wrappers {
		if m.is(w.markType) {
			text = w.open + text + w.close
		}
	}
	if memo := m.attrs.Get(memoAttr); memo != "" {
		text += "<sup>(" + strings.ReplaceAll(memo, "\n", " ") + ")</sup>"
	}
	return text
}

// refMarkdown spells a ref. anchor is escaped HTML.
func refMarkdown(id, anchor string, dynamic bool) string {
	if dynamic {
		return "((" + id + " '" + strings.ReplaceAll(anchor, "'", "&apos;") + "'))"
	}
	return "((" + id + ` "` + strings.ReplaceAll(anchor, `"`, "&quot;") + `"))`
}

func codeSpan(code string) string {
	if !strings.Contains(code, "`") {
		return "`" + code + "`"
	}
	longest := 0
	for i := 0; i < len(code); i++ {
		n := run(code[i:], '`')
		longest, i = max(longest, n), i+n
	}
	fence := strings.Repeat("`", longest+1)
	return fence + " " + code + " " + fence
}

// backticks finds where code spans end, without searching twice for an end that is not there.
type backticks struct {
	text string
	last map[int]int // start of the last run of each length, once a search has failed
}

// span returns the length of the run at i and the offset after the run that closes it, or 0.
func (b *backticks) span(i int) (n, end int) {
	n = run(b.text[i:], '`')
	if b.last != nil && b.last[n] <= i {
		return n, 0
	}
	for at := i + n; ; {
		next := strings.IndexByte(b.text[at:], '`')
		if next < 0 {
			break
		}
		length := run(b.text[at+next:], '`')
		if at += next + length; length == n {
			return n, at
		}
	}
	b.last = map[int]int{}
	for at := i; at < len(b.text); at++ {
		if length := run(b.text[at:], '`'); length > 0 {
			b.last[length] = at
			at += length
		}
	}
	return n, 0
}

// fragment is a piece of clean Markdown that stands for richer source.
type fragment struct {
	from, to int // in the clean text
	source   string
}

// cleanInlines turns spans into Markdown, and drops inline attributes and zero-width spaces. Code stays as it is.
// If fragments is not nil, it receives what is needed to undo that.
func cleanInlines(text string, fragments *[]fragment) string {
	if !strings.Contains(text, spanStart) && !strings.Contains(text, "{: ") && !strings.Contains(text, zeroWidth) {
		return text
	}
	out := make([]byte, 0, len(text))
	ticks := backticks{text: text}
	for i := 0; i < len(text); {
		from, n := len(out), 1
		switch c := text[i]; {
		case c == zeroWidth[0] && strings.HasPrefix(text[i:], zeroWidth):
			n = len(zeroWidth)
		case c == '`':
			var end int
			if n, end = ticks.span(i); end > 0 && !strings.Contains(text[i:end], spanStart) {
				n = end - i
			}
			out = append(out, text[i:i+n]...)
		case c == '<':
			m, ok := cutMark(text[i:])
			if !ok {
				out = append(out, c)
				break
			}
			n = m.length + styleLength(text[i+m.length:])
			out = append(out, m.markdown()...)
			if fragments != nil {
				*fragments = append(*fragments, fragment{from, len(out), text[i : i+n]})
			}
		case c == '{' && i > 0 && styleLength(text[i:]) > 0:
			n = styleLength(text[i:])
			if fragments != nil {
				// The attributes belong to the word before them: an image, a mark or the edge of a table cell.
				start := from
				for start > 0 && out[start-1] > ' ' && from-start < 200 && (len(*fragments) == 0 || start > (*fragments)[len(*fragments)-1].to) {
					start--
				}
				*fragments = append(*fragments, fragment{start, from, string(out[start:]) + text[i:i+n]})
			}
		default:
			out = append(out, c)
		}
		i += n
	}
	return string(out)
}

// styleLength measures a leading attribute list of the kind that the kernel puts on marks, images and table cells.
func styleLength(s string) int {
	if !strings.HasPrefix(s, "{: ") {
		return 0
	}
	attrs, n := cutAttrList(upToNext(s, "{: "))
	for name := range attrs.all() {
		if name == "style" || name == "parent-style" || name == "class" || name == "colspan" || name == "rowspan" {
			return n
		}
	}
	return 0
}

// Flatten turns kramdown of the textmark mode into that of the md mode. To give a restricted caller the md mode,
// hide anchors in the textmark mode and flatten that: the kernel's own md print disguises some refs.
func Flatten(kramdown string) string {
	p := newParser(kramdown)
	var out splicer
	p.stored = true
	p.onLeaf = func(blockType string, from, to int) {
		if b := (Block{Type: blockType}); b.hasInlines() {
			start, end := p.ends[from]-len(strings.TrimLeft(p.lines[from], " \t")), p.ends[to-1]
			out.replace(start, end, replaceMarks(kramdown[start:end], mark.markdown))
		}
	}
	p.document()
	return out.apply(kramdown)
}
