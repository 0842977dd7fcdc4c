package kramdown

import (
	"slices"
	"strings"
)

// markElements are the tags that the kernel turns into marks.
var markElements = []string{"b", "del", "em", "i", "kbd", "mark", "s", "strike", "strong", "sub", "sup", "u"}

// inlineSurvey walks one paragraph, heading or table.
type inlineSurvey struct {
	*survey
	base    int // offset of the block in the whole text
	ahead   finder
	inTable bool
	// shadow is how far a construct that we could not follow may reach. Nothing under it is certain.
	shadow int
	// labels counts the open brackets that may turn out to be the text of a link.
	labels int
}

// inlines blanks the prose and code spans of a block, up to the first point where the kernel might disagree.
func (s *survey) inlines(from, to int, inTable bool) {
	text := s.text[from:to]
	if disguisesMarkup(text) || mayEndAddress(text) {
		return
	}
	w := inlineSurvey{survey: s, base: from, ahead: finder{text: text}, inTable: inTable}
	ticks := backticks{text: text}
	for i := 0; i < len(text); {
		n, inert := 1, true
		switch text[i] {
		case '`':
			length, end := ticks.span(i)
			if n = max(length, end-i); i < w.shadow || w.spansCells(i, i+n) {
				return
			}
			if s.verbatim(from+i, from+i+n); strings.Contains(text[i:i+n], "<span") {
				return // the kernel goes on to cut a closing tag out of the text around it
			}
		case '\\':
			if i+1 < len(text) && isPunct(text[i+1]) && i >= w.shadow {
				if n = 2; text[i+1] == '<' {
					n = 1
					w.cast(i, ">")
				}
			}
		case '$':
			n, inert = w.math(i), false
		case '<':
			n, inert = w.tag(i), false
		case '(':
			if ref, ok := cutRef(&w.ahead, i); ok {
				n, inert = w.ref(ref), false
			}
		case '[':
			if w.labels++; i > 0 && text[i-1] == '!' {
				w.cast(i, "](") // an image's text becomes an attribute
				if end := w.ahead.nextOrEnd("]", i); w.isPlain(i+1, end) && w.shadow == len(text) && w.labels == 1 && strings.HasPrefix(text[end:], "](") {
					w.shadow = end
				}
			}
		case ']':
			if i >= w.shadow {
				w.labels = max(w.labels-1, 0)
			}
			if strings.HasPrefix(text[i:], "](") {
				n, inert = w.destination(i), false
			}
		case '&':
			end := min(w.ahead.nextOrEnd(" ", i), w.ahead.nextOrEnd("\n", i))
			if semicolon := w.ahead.nextOrEnd(";", i); semicolon < end {
				w.shadow = max(w.shadow, semicolon+1)
			}
		case '{':
			// After a mark or at the start of a cell, this is an attribute list.
			if strings.HasPrefix(text[i:], "{:") && !(i > 1 && (isLetter(text[i-1]) || text[i-1] == ' ' && isWordByte(text[i-2]))) {
				w.shadow = max(w.shadow, w.ahead.nextOrEnd("}", i)+1)
			}
		}
		if inert && i >= w.shadow {
			s.blank(from+i, from+i+n)
		}
		i += n
	}
}

// mayEndAddress reports whether text holds "@host>". The kernel can then take any "<" for the start of that address.
func mayEndAddress(text string) bool {
	for i := range occurrences(text, "@") {
		if end := strings.IndexAny(text[i+1:], " \"<>@"); end >= 0 && text[i+1+end] == '>' {
			return true
		}
	}
	return false
}

func isWordByte(c byte) bool { return isLetter(c) || c >= 0x80 || c == ':' || c == ',' }

// disguisesMarkup reports whether text would be stored as plain text that the kernel later prints like markup.
func disguisesMarkup(text string) bool {
	if !strings.Contains(text, "&") && !strings.Contains(text, zeroWidth) {
		return false
	}
	plain := decode(text).text
	for _, markup := range []string{"{:", "{{", "((", "\n"} {
		if strings.Count(plain, markup) > strings.Count(strings.ReplaceAll(text, `\`, ""), markup) {
			return true
		}
	}
	return false
}

// cast extends the shadow over the rest of the block, if the construct at i has any closer to end on.
func (w *inlineSurvey) cast(i int, closer string) {
	if w.ahead.next(closer, i+1) >= 0 {
		w.shadow = len(w.ahead.text)
	}
}

// spansCells reports whether the range may be cut in two before its inlines are parsed.
func (w *inlineSurvey) spansCells(from, to int) bool {
	if w.ahead.nextOrEnd("\n", from) < to {
		return true
	}
	if !w.inTable {
		return false
	}
	at := w.ahead.nextOrEnd("|", from)
	for at < to && at > 1 && w.ahead.text[at-1] == '\\' && w.ahead.text[at-2] != '\\' {
		at = w.ahead.nextOrEnd("|", at+1)
	}
	return at < to
}

// isPlain reports whether nothing in the range can open a construct that reaches beyond it.
// Then it does not matter whether the kernel takes the range as a whole or byte by byte.
func (w *inlineSurvey) isPlain(from, to int) bool {
	for _, opener := range []string{"`", "$", "<", "[", "]", "(("} {
		if w.ahead.nextOrEnd(opener, from) < to {
			return false
		}
	}
	return !w.spansCells(from, to) && (to == from || w.ahead.text[to-1] != '\\')
}

func (w *inlineSurvey) math(i int) int {
	text := w.ahead.text
	end := w.ahead.next("$", i+1)
	if i >= w.shadow && end > i+1 && w.isPlain(i+1, end) && w.ahead.nextOrEnd("&", i) > end {
		// Whether two prices make a formula matters only if the second could open another.
		if !isSpace(text[i+1]) && !isSpace(text[end-1]) || w.ahead.next("$", end+1) < 0 {
			return end + 1 - i
		}
	}
	w.cast(i, "$")
	return 1
}

func (w *inlineSurvey) tag(i int) int {
	text := w.ahead.text
	if strings.HasPrefix(text[i:], "<<") {
		w.cast(i, `"`) // a PDF annotation needs no closing brackets
	}
	if hasAnyPrefix(text[i:], "< ", "<= ") {
		return 1
	}
	if i < w.shadow {
		w.cast(i, ">")
		return 1
	}
	if m, ok := cutMark(text[i:]); ok && !w.spansCells(i, i+m.length) && isPlainMark(m) {
		w.markLive(i)
		if m.isOnlyCode() {
			w.blank(w.base+i+m.length-len(spanEnd)-len(m.text), w.base+i+m.length-len(spanEnd))
		}
		if m.is("code") {
			w.vanish(i, i+m.length)
		} else {
			w.vanish(i, i+m.length-len(spanEnd)-len(m.text))
			w.vanish(i+m.length-len(spanEnd), i+m.length)
		}
		return m.length
	}
	if t, ok := cutTag(text[i:]); ok && t.attrs == "" {
		end := w.ahead.nextOrEnd("<", i+1)
		if t.name == "br" {
			w.vanish(i, i+t.length)
			return t.length
		}
		// The text of a key is taken whole, and never parsed again.
		plain := t.name == "kbd" && !w.spansCells(i, end) || w.isPlain(i+t.length, end) && w.ahead.nextOrEnd("&", i) > end
		if closer := "</" + t.name + ">"; plain && strings.HasPrefix(text[end:], closer) {
			if slices.Contains(markElements, t.name) {
				w.vanish(i, i+t.length)
				w.vanish(end, end+len(closer))
			}
			return end + len(closer) - i
		}
	}
	w.cast(i, ">")
	return 1
}

func (w *inlineSurvey) vanish(from, to int) { fill(w.prose, w.base+from, w.base+to, vanishes) }

// isPlainMark reports whether the kernel certainly reads a span as one mark, and not as an autolink or as text.
func isPlainMark(m mark) bool {
	return !strings.Contains(m.text, "<") && m.attrs == m.attrs.filter(func(_, value string) bool { return !strings.ContainsAny(value, "<>") })
}

// isOnlyCode reports whether the kernel certainly stores a plain mark's text as code, and so never reads it as markup.
func (m mark) isOnlyCode() bool {
	types := strings.Split(m.attrs.raw("data-type"), " ")
	return m.attrs.isTame() && slices.Contains(types, "code") &&
		!slices.ContainsFunc(types, func(t string) bool { return t != "code" && t != "a" && !slices.Contains(reparsedTypes, t) })
}

func (w *inlineSurvey) markLive(i int) {
	if w.labels == 0 || w.ahead.next("](", i) < 0 {
		w.live[w.base+i] = true
	}
}

func (w *inlineSurvey) ref(ref printedRef) int {
	text := w.ahead.text
	if ref.start >= w.shadow && ref.closed && !w.spansCells(ref.start, ref.end) && w.ahead.nextOrEnd(`\`, ref.start) >= ref.end {
		anchor := text[ref.from:ref.to]
		if source := text[ref.start:ref.end]; source == "(("+ref.ID+"))" || anchor != "" && source == refMarkdown(ref.ID, anchor, ref.Dynamic) {
			w.markLive(ref.start)
			return len(source)
		}
	}
	w.shadow = len(text)
	return 1
}

// destination skips the "](url)" of a link.
func (w *inlineSurvey) destination(i int) int {
	text := w.ahead.text
	end := w.ahead.nextOrEnd(")", i)
	if i >= w.shadow && end < len(text) && w.isPlain(i+2, end) && w.ahead.nextOrEnd("(", i+2) > end && w.ahead.nextOrEnd(`\`, i) > end {
		url, title, titled := strings.Cut(text[i+2:end], ` "`)
		if !strings.ContainsAny(url, ` "'`) && (!titled || strings.IndexByte(title, '"') == len(title)-1 && title != "") &&
			!strings.HasPrefix(text[min(end+2, len(text)):], `"`) && !strings.HasPrefix(text[min(skipSpace(text, end+1), len(text)):], `"`) {
			return end + 1 - i
		}
	}
	w.cast(i, ")")
	return 1
}
