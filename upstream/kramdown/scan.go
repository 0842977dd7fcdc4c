package kramdown

import (
	"regexp"
	"strings"
	"sync"
)

// Format says how a text is written.
type Format int

const (
	// Markdown is a caller's Markdown, or the kernel's kramdown in either mode.
	Markdown Format = iota
	// DOM is SiYuan's block HTML.
	DOM
	// Textmark is kramdown that the kernel printed in Mode. Only Hide and Anchors tell it from Markdown.
	Textmark
)

// FormatOf reads a dataType argument as the kernel does: all but "markdown" is DOM.
func FormatOf(dataType string) Format {
	if dataType == "markdown" {
		return Markdown
	}
	return DOM
}

func (f Format) normalize(text string) string {
	if f == DOM {
		return strings.TrimLeft(text, byteOrderMark)
	}
	return normalize(text)
}

// Ref is a link to a block. The kernel copies the target's text into the anchor of a dynamic one.
//
// When it writes a ref whose target it cannot find, it keeps the anchor and forgets the id and the kind.
// Anchors and Hide give such an orphan as dynamic, with no ID.
type Ref struct {
	ID, Anchor string // ID is as written, and may be malformed in a span
	Dynamic    bool
}

// Embed is a block that shows the result of a query.
type Embed struct {
	Query    string
	TargetID string // set only if the query does nothing but select this block
}

// Links is all by which a text reaches beyond itself.
type Links struct {
	Refs      []Ref
	Embeds    []Embed
	Databases []string // av ids; "" for a database block that names none
	IDs       []string // the block ids that the text assigns
}

// Scan finds what the kernel would make of text if it were written by way of Prepare. Mentions in code and prose are left out.
// Where the kernel's reading is in doubt, it reports too much rather than too little.
func Scan(text string, format Format) Links {
	if !mayLink(text) {
		return Links{}
	}
	s := newSurvey(format.normalize(text), format)
	var links Links
	if format != DOM {
		s.scanMarkdown(&links)
	}
	s.scanTags(&links, format)
	s.scanLeftovers(&links, format)
	return links
}

// mayLink is false for most prose. Every id and tag needs an equals sign, which may be an entity.
func mayLink(text string) bool {
	return strings.IndexByte(text, '=') >= 0 || strings.Count(text, "(") > 1 && strings.Contains(text, "-") ||
		strings.IndexByte(text, '{') >= 0 || strings.IndexByte(text, '&') >= 0
}

var byID = sync.OnceValue(func() *regexp.Regexp {
	const id = `(\d{14}-[a-z0-9]{7})`
	return regexp.MustCompile(`^(?i:select +\* +from +blocks +where +id) *= *(?:'` + id + `'|"` + id + `") *;?$`)
})

func newEmbed(query string) Embed {
	embed := Embed{Query: strings.TrimSpace(query)}
	if match := byID().FindStringSubmatch(embed.Query); match != nil {
		embed.TargetID = match[1] + match[2]
	}
	return embed
}

// scanMarkdown takes the plainly written refs, embeds and attribute lists out of the suspect text.
func (s *survey) scanMarkdown(links *Links) {
	suspect := string(s.suspect)
	ahead := finder{text: s.text}
	for i := range occurrences(suspect, "((") {
		if ref, ok := cutRef(&ahead, i); ok {
			links.Refs = append(links.Refs, ref.Ref)
			s.blank(i, i+2)
		}
	}
	links.Embeds = s.takeEmbeds()
	for list := range s.attrLists() {
		if list.attrs.isTame() {
			for name, value := range list.attrs.all() {
				if name == "id" && IsID(value) && !isDocumentAttrs(list.attrs) {
					links.IDs = append(links.IDs, value)
				}
			}
			s.blank(list.from, list.to)
		}
	}
}

// takeEmbeds takes out each "{{…}}" that ends a line. Only the by-id form is known to hold nothing else.
func (s *survey) takeEmbeds() []Embed {
	var embeds []Embed
	ahead, inText := finder{text: string(s.suspect)}, finder{text: s.text}
	for start := ahead.next("{{", 0); start >= 0; {
		end := inText.nextOrEnd("\n", start)
		if line := strings.TrimSpace(s.text[start:end]); isEmbed(line) {
			embed := newEmbed(line[2 : len(line)-2])
			if embeds = append(embeds, embed); embed.TargetID != "" {
				s.blank(start, end)
			}
			s.blank(start, start+2)
		}
		start = ahead.next("{{", end)
	}
	return embeds
}

// scanTags takes the plainly written tags out of the suspect text.
func (s *survey) scanTags(links *Links, format Format) {
	ahead := finder{text: s.text}
	for t := range s.tags() {
		if !t.attrs.isTame() {
			continue
		}
		dataType := t.attrs.raw("data-type")
		if ref, ok := cutSpanRef(&ahead, t.from); ok && ref.ID != "" {
			links.Refs = append(links.Refs, ref.Ref)
		} else if id := t.attrs.raw("data-id"); id != "" && (s.doubtful || IsID(id)) {
			continue // it may lend its id to a malformed tag around it
		}
		if dataType == "NodeBlockQueryEmbed" {
			embed := newEmbed(t.attrs.Get("data-content"))
			if format != DOM || s.doubtful {
				embed.TargetID = ""
			}
			links.Embeds = append(links.Embeds, embed)
		}
		if id := t.attrs.Get("data-av-id"); id != "" || dataType == "NodeAttributeView" {
			links.Databases = append(links.Databases, id)
		}
		if id := t.attrs.Get("data-node-id"); id != "" {
			links.IDs = append(links.IDs, id)
		}
		s.blank(t.from, t.to)
	}
}

// unreadableQuery is reported for an embed that is too oddly written to tell its query, and for text that could become one.
const unreadableQuery = "(malformed embed)"

// scanLeftovers searches what was not plainly written, through any escaping.
func (s *survey) scanLeftovers(links *Links, format Format) {
	d := decode(s.leftovers())
	if format != DOM {
		ahead := finder{text: d.text}
		for i := range occurrences(d.text, "((") {
			if ref, ok := cutRef(&ahead, i); ok {
				links.Refs = append(links.Refs, Ref{ID: ref.ID, Dynamic: true})
			}
		}
		for line := range strings.FieldsFuncSeq(d.text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if start := strings.Index(line, "{{"); start >= 0 && isEmbed(line[start:]) {
				links.Embeds = append(links.Embeds, Embed{Query: unreadableQuery})
			}
		}
	}
	if s.assembles || strings.Contains(d.text, "nodeblockqueryembed") {
		links.Embeds = append(links.Embeds, Embed{Query: unreadableQuery})
	}
	hasRefs, databases := strings.Contains(d.text, "block-ref"), len(links.Databases)
	for _, a := range d.assignments() {
		switch {
		case strings.HasSuffix(a.name, "data-av-id"):
			links.Databases = append(links.Databases, a.value)
		case strings.HasSuffix(a.name, "data-id") && (hasRefs || IsID(a.value)):
			links.Refs = append(links.Refs, Ref{ID: a.value, Dynamic: true})
		case a.assignsID(format):
			links.IDs = append(links.IDs, a.value)
		}
	}
	if databases == len(links.Databases) && strings.Contains(d.text, "nodeattributeview") {
		links.Databases = append(links.Databases, "")
	}
}

// leftovers is the suspect text without its blank lines, which are most of it.
func (s *survey) leftovers() string {
	var out []byte
	for i, c := range s.suspect {
		if c != ' ' || i > 0 && s.suspect[i-1] != ' ' {
			out = append(out, c)
		}
	}
	return string(out)
}

func (a assignment) assignsID(format Format) bool {
	return strings.HasSuffix(a.name, "data-node-id") || format != DOM && a.listed && a.name == "id" && IsID(a.value)
}

// placed is an attribute list or a start tag in the suspect text.
type placed struct {
	attrs    Attrs
	from, to int
}

func (s *survey) attrLists() func(func(placed) bool) {
	return func(yield func(placed) bool) {
		suspect := string(s.suspect)
		ahead := finder{text: suspect}
		for i := range occurrences(suspect, "{: ") {
			limit := min(ahead.nextOrEnd("{: ", i+1), ahead.nextOrEnd("\n", i))
			if attrs, n := cutAttrList(suspect[i:limit]); n > 0 && suspect[i:i+n] == s.text[i:i+n] && !yield(placed{attrs, i, i + n}) {
				return
			}
		}
	}
}

func (s *survey) tags() func(func(placed) bool) {
	return func(yield func(placed) bool) {
		suspect := string(s.suspect)
		for i := range occurrences(suspect, "<") {
			if t, ok := cutTag(suspect[i:]); ok && suspect[i:i+t.length] == s.text[i:i+t.length] && !yield(placed{t.attrs, i, i + t.length}) {
				return
			}
		}
	}
}

// isTame reports whether attributes mean only what they seem to: no name is repeated or in capitals,
// and no value smuggles another attribute into the HTML that the kernel builds from it.
func (a Attrs) isTame() bool {
	var seen [32]string
	n := 0
	for name, value := range a.all() {
		for _, other := range seen[:n] {
			if other == name {
				return false
			}
		}
		if n == len(seen) || strings.ToLower(name) != name || smuggles(value) ||
			strings.HasPrefix(name, "data-") && name != "data-content" && strings.Contains(value, "&") && isKeyAttr(name) {
			return false
		}
		seen[n] = name
		n++
	}
	return true
}

func isKeyAttr(name string) bool {
	return name == "data-type" || name == "data-id" || name == "data-node-id" || name == "data-av-id"
}

func smuggles(value string) bool {
	if !strings.ContainsAny(value, "=&") {
		return false
	}
	for _, a := range decode(value).assignments() {
		if strings.Contains(a.name, "data-") || reachesOutside(a.name) || a.name == "id" && IsID(a.value) && a.listed {
			return true
		}
	}
	return false
}
