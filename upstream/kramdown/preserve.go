package kramdown

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
)

// The kernel parses the text of a code span as Markdown, and that of bold and the like as HTML. Both lose text.

var (
	// fragileCode finds what the kernel drops from a code span or rewrites: tags that it knows, links, refs and attributes.
	fragileCode = regexp.MustCompile(`(?i)<(?:br|img|span|` + strings.Join(markElements, "|") + `)\b|<[^\s<>]*[:@]|<<|\]\(|\(\(|\{:`)

	codeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Preserve respells the inline code and marks in a caller's Markdown from which the kernel would drop text.
// It is no check: its result goes through Prepare and Scan as any other content does.
func Preserve(markdown string) string { return preserve(markdown, false) }

// preserveQuotedSpans respells only code that quotes a span, which would pass for a stored mark when blocks are compared.
func preserveQuotedSpans(markdown string) string {
	if !strings.Contains(markdown, spanStart) {
		return markdown
	}
	return preserve(markdown, true)
}

func preserve(markdown string, onlyQuotedSpans bool) string {
	if !strings.ContainsAny(markdown, "`<*_~=^[") {
		return markdown
	}
	markdown = normalize(markdown)
	var out splicer
	walkInlines(markdown, func(start int, w *preserver) {
		w.respellCode(onlyQuotedSpans)
		if !onlyQuotedSpans {
			w.mendMarks()
		}
		for _, s := range w.out {
			out.replace(start+s.from, start+s.to, s.text)
		}
	})
	return out.apply(markdown)
}

// CodeInImage gives the first code span in the text of an image, or "". The kernel cuts that text there, however it is spelled.
func CodeInImage(markdown string) (code string) {
	if strings.Contains(markdown, "![") {
		walkInlines(normalize(markdown), func(_ int, w *preserver) { code = cmp.Or(code, w.codeInImage) })
	}
	return code
}

// respellCode writes fragile code as a span. In a link's text, a span does not get the address from the kernel.
func (w *preserver) respellCode(onlyQuotedSpans bool) {
	for _, c := range w.code {
		if !strings.Contains(c.text, spanStart) && (onlyQuotedSpans || !c.splitsCell && !fragileCode.MatchString(c.text)) {
			continue
		}
		attrs := "code"
		if c.href != "" {
			attrs = `a code" data-href="` + html.EscapeString(c.href)
		}
		if c.title != "" {
			attrs += `" data-title="` + html.EscapeString(c.title)
		}
		span := spanStart + attrs + `">` + codeEscaper.Replace(c.text) + spanEnd
		if w.inTable {
			span = strings.ReplaceAll(span, "|", barInCell)
		}
		w.out.replace(c.from, c.to, span)
	}
}

// mendMarks keeps what the kernel drops from marks. What HTML would read as a tag or an entity gets a joiner,
// an emoji's name stays text, a line's end becomes a space, and the marks end before a <br> and begin again after it.
func (w *preserver) mendMarks() {
	due := make([]bool, len(w.mends))
	closers, openers := make([]string, len(w.breaks)), make([]string, len(w.breaks))
	for _, m := range w.marks {
		k, _ := slices.BinarySearchFunc(w.mends, m.from, func(s splice, at int) int { return s.from - at })
		for ; k < len(w.mends) && w.mends[k].from < m.to; k++ {
			due[k] = due[k] || m.opener != "[" || w.mends[k].text != joiner // a link's text is stored escaped
		}
		k, _ = slices.BinarySearchFunc(w.breaks, m.from, func(b fragment, at int) int { return b.from - at })
		for last := min(k+maxRepeats, len(w.breaks)); k < last && w.breaks[k].to < m.to; k++ {
			if w.breaks[k].from > m.from {
				closers[k], openers[k] = closers[k]+m.closer, m.opener+openers[k]
			}
		}
	}
	for k, mend := range w.mends {
		if due[k] {
			w.out = append(w.out, mend)
		}
	}
	for k := 0; k < len(w.breaks); k++ {
		first, from := k, len(strings.TrimRight(w.text[:w.breaks[k].from], " "))
		for k+1 < len(w.breaks) && skipSpace(w.text, w.breaks[k].to) == w.breaks[k+1].from {
			k++
		}
		if closers[first] != "" && closers[first] == closers[k] {
			w.out.replace(from, from, closers[first])
			to := skipSpace(w.text, w.breaks[k].to)
			w.out.replace(to, to, openers[k])
		}
	}
}
