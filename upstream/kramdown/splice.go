package kramdown

import (
	"cmp"
	"slices"
	"strings"
)

// splicer collects replacements by offset and makes them all in one pass.
type splicer []splice

type splice struct {
	from, to int
	text     string
}

func (s *splicer) replace(from, to int, text string) { *s = append(*s, splice{from, to, text}) }

// apply merges overlapping replacements: all that they cover goes, and the text of the first stands for it.
func (s splicer) apply(text string) string {
	if len(s) == 0 {
		return text
	}
	slices.SortStableFunc(s, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	out.Grow(len(text))
	at := 0
	for _, r := range s {
		if r.from >= at {
			out.WriteString(text[at:r.from])
			out.WriteString(r.text)
		}
		at = max(at, r.to)
	}
	out.WriteString(text[at:])
	return out.String()
}

// finder searches forward in one text and remembers the answers, so that asking at every offset stays linear.
type finder struct {
	text  string
	found []finding
}

type finding struct {
	needle   string
	from, at int // no match starts in [from, at); at is len(text) if none follows
}

// next returns the offset of the first needle at or after from, or -1.
func (f *finder) next(needle string, from int) int {
	if at := f.nextOrEnd(needle, from); at < len(f.text) {
		return at
	}
	return -1
}

func (f *finder) nextOrEnd(needle string, from int) int {
	i := slices.IndexFunc(f.found, func(known finding) bool { return known.needle == needle })
	if i < 0 {
		i, f.found = len(f.found), append(f.found, finding{needle, 0, -1})
	}
	known := &f.found[i]
	if from = min(from, len(f.text)); from < known.from || from > known.at {
		known.from, known.at = from, len(f.text)
		if n := strings.Index(f.text[from:], needle); n >= 0 {
			known.at = from + n
		}
	}
	return known.at
}
