package kramdown

import (
	"iter"
	"strings"
)

// Placeholder stands for the anchor of a dynamic ref whose target the caller may not read.
const Placeholder = "hidden by gatewayd"

// Hide replaces with Placeholder the anchor of each dynamic ref for which hidden is true. A nil hidden hides nothing.
//
// It looks inside code as well, because the kernel prints a ref between two literal backticks just as it prints code.
// With the Textmark format, though, "((id 'text'))" is known to be plain text and stays, except in a callout's title.
func Hide(text string, format Format, hidden func(Ref) bool) string {
	if hidden == nil {
		return text
	}
	var out splicer
	for ref := range printedRefs(text, format) {
		if ref.Dynamic && ref.to > ref.from && hidden(ref.Ref) {
			out.replace(ref.from, ref.to, Placeholder)
		}
	}
	return out.apply(text)
}

// Anchors lists the dynamic refs that Hide will ask about: those of Scan, and any that seem to stand in code.
func Anchors(text string, format Format) []Ref {
	var refs []Ref
	for ref := range printedRefs(text, format) {
		if ref.Dynamic && ref.to > ref.from {
			refs = append(refs, ref.Ref)
		}
	}
	return refs
}

// printedRef is a ref with its place in a text.
type printedRef struct {
	Ref
	start, end int // the whole ref
	from, to   int // its anchor
	closed     bool
	span       bool
}

// maxAnchor bounds the copy in Ref.Anchor, as overlapping refs could otherwise each copy the whole text.
const maxAnchor = 4096

func (r *printedRef) readAnchor(text string) {
	r.Anchor = plainMarkText(text[r.from:min(r.to, r.from+maxAnchor)])
}

// printedRefs tries every place where a ref could start, so that a false start in the text cannot shield a real one.
func printedRefs(text string, format Format) iter.Seq[printedRef] {
	return func(yield func(printedRef) bool) {
		ahead := finder{text: text}
		for i := range markdownRefStarts(text, format) {
			ref, ok := cutRef(&ahead, i)
			if !ok {
				ref, ok = cutOrphan(&ahead, i)
			}
			if ok && !yield(ref) {
				return
			}
		}
		if !strings.Contains(text, "block-ref") {
			return
		}
		for i := range occurrences(text, "<span ") {
			if ref, ok := cutSpanRef(&ahead, i); ok && !yield(ref) {
				return
			}
		}
	}
}

// markdownRefStarts yields each "((" that may open a ref. The kernel prints a callout's title as it was stored, whatever the format.
func markdownRefStarts(text string, format Format) iter.Seq[int] {
	if format == Markdown {
		return occurrences(text, "((")
	}
	return func(yield func(int) bool) {
		for rest := text; format == Textmark && rest != ""; {
			_, rest, _ = strings.Cut(rest, "> [!")
			start := len(text) - len(rest)
			var title string
			title, rest, _ = strings.Cut(rest, "\n")
			for i := range occurrences(title, "((") {
				if !yield(start + i) {
					return
				}
			}
		}
	}
}

// occurrences yields each offset at which needle starts, overlapping ones included.
func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			n := strings.Index(text[at:], needle)
			if at += n; n < 0 || !yield(at) {
				return
			}
		}
	}
}

// cutRef reads ((id)), ((id "static")) or ((id 'dynamic')) at i. An anchor that never closes runs to the end of its line.
func cutRef(ahead *finder, i int) (printedRef, bool) {
	text := ahead.text
	if !strings.HasPrefix(text[i:], "((") {
		return printedRef{}, false
	}
	at := skipSpace(text, i+2)
	if !startsWithID(text[at:]) {
		return printedRef{}, false
	}
	ref := printedRef{Ref: Ref{ID: text[at : at+idLength], Dynamic: true}, start: i}
	at = skipSpace(text, at+idLength)
	if strings.HasPrefix(text[at:], "))") {
		ref.from, ref.to, ref.end, ref.closed = at, at, at+2, true
		return ref, true
	}
	if at == len(text) || text[at] != '\'' && text[at] != '"' {
		return printedRef{}, false
	}
	quote, closer := "'", "'))"
	if text[at] == '"' {
		quote, closer, ref.Dynamic = `"`, `"))`, false
	}
	ref.from = at + 1
	// The kernel escapes the quotes inside a dynamic anchor, so the first one ends it, even on a later line.
	ref.to = ahead.nextOrEnd(quote, ref.from)
	if after := skipSpace(text[:min(ref.to+16, len(text))], min(ref.to+1, len(text))); strings.HasPrefix(text[after:], "))") {
		ref.end, ref.closed = after+2, true
	} else {
		ref.to = min(ahead.nextOrEnd(closer, ref.from), ahead.nextOrEnd("\n", ref.from))
		if ref.end, ref.closed = ref.to, strings.HasPrefix(text[ref.to:], closer); ref.closed {
			ref.end += len(closer)
		}
	}
	ref.readAnchor(text)
	return ref, true
}

// cutOrphan reads (( 'anchor')) at i, which is how the kernel prints a ref that has lost its id.
func cutOrphan(ahead *finder, i int) (printedRef, bool) {
	if !hasAnyPrefix(ahead.text[i:], `(( '`, `(( "`) {
		return printedRef{}, false
	}
	from := i + len(`(( '`)
	to := ahead.nextOrEnd(ahead.text[from-1:from], from)
	ref := printedRef{Ref: Ref{Dynamic: true}, start: i, from: from, to: to, end: to + len(`'))`), closed: true}
	if to >= ahead.nextOrEnd("\n", from) || !strings.HasPrefix(ahead.text[to+1:], "))") {
		return printedRef{}, false
	}
	ref.readAnchor(ahead.text)
	return ref, true
}

// cutSpanRef reads a ref that is printed as a span at i.
func cutSpanRef(ahead *finder, i int) (printedRef, bool) {
	text := ahead.text
	t, ok := readTag(text[i:ahead.nextOrEnd("<span ", i+1)])
	if !ok {
		// An attribute holds something that the kernel failed to escape. Hide all that could be the anchor.
		end := ahead.nextOrEnd(spanEnd, i)
		id := ahead.nextOrEnd(`data-id="`, i) + len(`data-id="`)
		if ahead.nextOrEnd("block-ref", i) > end || id > end || !startsWithID(text[id:]) || ahead.nextOrEnd(">", id) > end {
			return printedRef{}, false
		}
		from := min(ahead.nextOrEnd(">", id)+1, end)
		return printedRef{Ref: Ref{ID: text[id : id+idLength], Dynamic: true}, start: i, from: from, to: end, end: end, span: true}, true
	}
	if !strings.Contains(t.attrs.Get("data-type"), "block-ref") {
		return printedRef{}, false
	}
	ref := printedRef{Ref: Ref{ID: t.attrs.Get("data-id"), Dynamic: t.attrs.isDynamic()}, start: i, from: i + t.length, span: true}
	ref.to = ahead.nextOrEnd(spanEnd, ref.from)
	if t.attrs.raw("data-type") != "block-ref" {
		ref.to = lastUnopenedEnd(text, ref.from, ref.to)
	}
	ref.end, ref.closed = min(ref.to+len(spanEnd), len(text)), ref.to < len(text)
	ref.readAnchor(text)
	return ref, true
}

func (a Attrs) isDynamic() bool { return a.raw("data-subtype") != "s" || a.raw("data-id") == "" }

// lastUnopenedEnd finds the end of an anchor that may itself hold span tags: in a bold ref the kernel does not escape them.
func lastUnopenedEnd(text string, from, firstEnd int) int {
	line, _, _ := strings.Cut(text[from:min(from+maxAnchor, len(text))], "\n")
	end, open := firstEnd, 0
	for i := range occurrences(line, "<") {
		switch {
		case strings.HasPrefix(line[i:], "<span"):
			open++
		case !strings.HasPrefix(line[i:], spanEnd):
		case open > 0:
			open--
		default:
			end = from + i
		}
	}
	return end
}
