package kramdown

import "strings"

// maxMisses bounds the searching in a block that was rewritten throughout.
const maxMisses = 64

// revision is a block's clean Markdown before and after an edit.
type revision struct {
	before, after  string
	prefix, suffix int // bytes that both start and end with
	// beforeAt and afterAt are the ends of the last fragment that was found in both.
	beforeAt, afterAt int
}

func newRevision(before, after string) revision {
	r, shorter := revision{before: before, after: after}, min(len(before), len(after))
	for r.prefix < shorter && before[r.prefix] == after[r.prefix] {
		r.prefix++
	}
	for r.suffix < shorter-r.prefix && before[len(before)-1-r.suffix] == after[len(after)-1-r.suffix] {
		r.suffix++
	}
	return r
}

// carryInlines puts the spans and inline attributes of old into edited, wherever their text is still there.
// edited comes from a reader who did not see the hidden anchors.
func carryInlines(old, edited string, hidden func(Ref) bool) string {
	var fragments, unhidden []fragment
	r := newRevision(cleanInlines(Hide(old, Textmark, hidden), &fragments), edited)
	if cleanInlines(old, &unhidden); len(unhidden) == len(fragments) {
		for i := range fragments {
			if strings.HasPrefix(fragments[i].source, spanStart) {
				fragments[i].source = unhidden[i].source
			}
		}
	}
	var out splicer
	misses := 0
	for _, f := range fragments {
		if misses >= maxMisses && f.from < len(r.before)-r.suffix {
			continue
		}
		found, ok := r.follow(f)
		if ok && r.readsAlike(f, found) {
			out.replace(found.from, found.to, found.source)
			r.beforeAt, r.afterAt = f.to, found.to
		} else if misses++; misses > 2*maxMisses {
			break
		}
	}
	return out.apply(edited)
}

// follow finds a fragment in the edited text.
func (r *revision) follow(f fragment) (fragment, bool) {
	text, growth := r.before[f.from:f.to], len(r.after)-len(r.before)
	switch {
	case f.to <= r.prefix:
		return f, true
	case f.from >= len(r.before)-r.suffix:
		return fragment{f.from + growth, f.to + growth, f.source}, true
	case text == "":
		return fragment{}, false
	}
	skip := strings.Count(r.before[r.beforeAt:f.from], text) // a word that stood twice is told apart by counting
	for i := range occurrences(r.after[r.afterAt:], text) {
		if skip--; skip < 0 {
			return fragment{r.afterAt + i, r.afterAt + i + len(text), f.source}, true
		}
	}
	if f.from > r.prefix || f.to < len(r.before)-r.suffix {
		return fragment{}, false
	}
	source, ok := reword(f.source, r.after[f.from:f.to+growth])
	return fragment{f.from, f.to + growth, source}, ok
}

// reword gives a coloured span the words of markdown, if only its words were changed.
func reword(source, markdown string) (string, bool) {
	m, ok := cutMark(source)
	if !ok || m.length == len(source) || m.is("block-ref") {
		return "", false
	}
	head, tail := source[:m.length-len(spanEnd)-len(m.text)], source[m.length-len(spanEnd):]
	m.text = "\x00"
	open, close, _ := strings.Cut(m.markdown(), m.text)
	words, opens := strings.CutPrefix(markdown, open)
	words, closes := strings.CutSuffix(words, close)
	return head + words + tail, opens && closes && !isBlank(words) && !strings.ContainsAny(words, "\\`*_~^=#$[]<>&|{\n") && !strings.Contains(words, "((")
}

// readsAlike reports whether the text of f still means the same where it was found.
func (r *revision) readsAlike(f, found fragment) bool {
	if found.from < r.afterAt {
		return false
	}
	was, now := r.before[r.beforeAt:f.from], r.after[r.afterAt:found.from]
	if was == now {
		return !strings.HasPrefix(r.after[found.to:], "*") || strings.HasPrefix(r.before[f.to:], "*") || !strings.HasPrefix(r.before[f.from:f.to], "*")
	}
	for _, delimiter := range []string{"`", "$"} {
		if (strings.Count(was, delimiter)+strings.Count(now, delimiter))%2 != 0 && strings.Contains(r.after[found.to:], delimiter) {
			return false // it is now code or a formula
		}
	}
	if found.from < found.to && isPunct(r.after[found.from]) {
		if edge := r.after[found.from : found.from+1]; strings.HasSuffix(now, edge) && !strings.HasSuffix(was, edge) {
			return false // *this* became **this**
		}
	}
	return inParentheses(was) == inParentheses(now)
}

// inParentheses reports whether text ends inside a ref or the address of a link.
func inParentheses(text string) bool {
	return max(strings.LastIndex(text, "]("), strings.LastIndex(text, "((")) > strings.LastIndexByte(text, ')')
}
