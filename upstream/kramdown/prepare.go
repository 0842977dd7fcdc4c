package kramdown

import (
	"strings"
	"time"
)

// Prepare makes a caller's content safe to write in place of held, the kramdown of what it replaces ("" for an insert).
//
//   - It drops each block id that held does not hold, each repeat of an id, and a document's own attribute line.
//     DOM blocks cannot do without an id, so there a new one takes its place.
//   - It drops attributes that tie a block to a database or a flashcard deck, unless that block already has them.
//   - It drops a byte order mark, behind which the kernel would read the first line as text, and ends lines with "\n".
//   - It turns each Placeholder back into the anchor that held stores. Without one, or where the kernel might
//     not read a ref and so store the anchor as readable text, the ref goes bare.
//
// Refs, embeds and databases stay. Scan the result to check them. Scan also reports, as an embed, formatted text
// that the kernel could turn into a tag and so into a block with any id.
func Prepare(content string, format Format, held string) string {
	if !mayLink(content) {
		return format.normalize(content)
	}
	return newHoldings(Parse(held), held).prepare(content, format)
}

// holdings is what a document already has, and so may be given again.
type holdings struct {
	attrs   map[string]Attrs // by block id
	anchors anchorQueues
}

func newHoldings(doc Document, kramdown string) holdings {
	h := holdings{map[string]Attrs{}, queueAnchors(kramdown, Markdown)}
	for b := range doc.All() {
		if b.ID != "" {
			h.attrs[b.ID] = b.Attrs
		}
	}
	return h
}

func (h holdings) prepare(content string, format Format) string {
	// A change can alter how the text after it is read, so go on until there is none. Only crafted text needs
	// more than two rounds; it is then cleaned with no regard for code.
	for round := 0; ; round++ {
		content = format.normalize(content)
		s := newSurvey(content, format)
		if round >= 3 {
			s.suspect = []byte(content)
		}
		cleaned := h.dropClaims(s, format)
		if cleaned == content {
			return h.anchors.restore(s, format)
		}
		content = cleaned
	}
}

// outsideAttrs are the prefixes of attributes that the kernel acts on beyond their block.
var outsideAttrs = []string{"custom-avs", "custom-sy-av-", "av-names", "custom-riff-", "custom-reminder-", "custom-dailynote-"}

func reachesOutside(name string) bool {
	return hasAnyPrefix(strings.ToLower(name), outsideAttrs...)
}

// dropClaims makes one pass over the suspect text. New ids are added to h.
func (h holdings) dropClaims(s *survey, format Format) string {
	var out splicer
	used := map[string]bool{}
	claim := func(id string) bool {
		_, held := h.attrs[id]
		first := !used[id]
		used[id] = true
		return held && first && (IsID(id) || format == DOM)
	}
	freshID := func() string {
		id := NewID(time.Now())
		h.attrs[id] = ""
		return id
	}
	keeps := func(id, name, value string) bool {
		return !reachesOutside(name) || value != "" && unescapeValue(value) == h.attrs[id].Get(name)
	}
	if format != DOM {
		s.takeEmbeds()
		for list := range s.attrLists() {
			s.blank(list.from, list.to)
			if isDocumentAttrs(list.attrs) {
				out.replace(list.from, list.to, "")
				continue
			}
			id := list.attrs.raw("id")
			if !claim(id) {
				id = ""
			}
			idKept := false
			attrs := list.attrs.filter(func(name, value string) bool {
				if strings.EqualFold(name, "id") {
					keep := name == "id" && id != "" && !idKept
					idKept = idKept || keep
					return keep
				}
				// The kernel copies the list into HTML, where data attributes say what a block is.
				isData := strings.HasPrefix(strings.ToLower(name), "data-")
				return value != "" && value == h.attrs[id].raw(name) && !strings.Contains(value, `"`) || !isData && keeps(id, name, value) && !smuggles(value)
			})
			if attrs == "" {
				attrs = attrs.With("updated", time.Now().Format(stampLayout)) // the line still ends its block
			}
			out.replace(list.from, list.to, attrs.list())
		}
	}
	for t := range s.tags() {
		if !t.attrs.isTame() {
			continue
		}
		s.blank(t.from, t.to)
		id := t.attrs.raw("data-node-id")
		attrs, changed := t.attrs, false
		if id != "" && !claim(id) {
			id = ""
			if attrs, changed = attrs.With("data-node-id", ""), true; format == DOM {
				attrs = attrs.With("data-node-id", freshID())
			}
		}
		attrs = attrs.filter(func(name, value string) bool {
			keep := keeps(id, name, value)
			changed = changed || !keep
			return keep
		})
		if changed {
			start := t.from + strings.Index(s.text[t.from:], " ") + 1
			start += run(s.text[start:], ' ')
			out.replace(start, start+len(t.attrs), string(attrs))
		}
	}
	if rest := s.leftovers(); strings.ContainsAny(rest, "=&") {
		d := decode(string(s.suspect))
		for _, a := range d.assignments() {
			switch {
			case a.assignsID(format) && IsID(a.value) && claim(a.value):
			case a.assignsID(format) && format == DOM && IsID(a.value):
				from, to := d.span(a.from, a.to)
				out.replace(from, to, freshID())
			case a.assignsID(format) || reachesOutside(a.name):
				from, to := d.span(a.start, a.start+len(a.name))
				out.replace(from, to, "dropped")
				from, to = d.span(a.from, a.to)
				out.replace(from, to, "0")
			}
		}
	}
	return out.apply(s.text)
}
