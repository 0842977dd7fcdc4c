package kramdown

import (
	"slices"
	"strings"
)

var (
	// rawTextElements change how the HTML inside them is read.
	rawTextElements = []string{"iframe", "math", "noembed", "noframes", "noscript", "plaintext", "script", "select", "style", "template", "textarea", "title", "xmp"}
	voidElements    = []string{"br", "col", "img", "wbr"}
	// blockElements are the others that the kernel prints. None of them closes a div.
	blockElements = []string{"audio", "caption", "colgroup", "div", "iframe", "protyle-html", "span", "svg", "table", "tbody", "td", "th", "thead", "tr", "use", "video"}
)

// role is what the kernel expects to find in an element.
type role int

const (
	holdsOther role = iota
	holdsBlocks
	holdsEditor // a paragraph or heading
	holdsInlines
	holdsCallout
	holdsTable
)

type element struct {
	name    string
	role    role
	formats bool // its text may be stored unescaped
}

func mayFormat(t tag) bool { return t.name == "span" && t.attrs.raw("data-type") != "code" }

// dom blanks the text between tags for as long as the tags are plain.
func (s *survey) dom() {
	open := []element{{role: holdsBlocks}}
	wellNested := true
	for i := 0; ; {
		n := strings.IndexByte(s.text[i:], '<')
		if n < 0 {
			s.blank(i, len(s.text))
			return
		}
		rest, parent := s.text[i+n:], &open[len(open)-1]
		if s.blank(i, i+n); wellNested && !parent.formats {
			s.verbatim(i, i+n)
		}
		if i += n; hasAnyPrefix(rest, "< ", "<=") {
			i++
			continue
		}
		if t, ok := cutTag(rest); ok && (!slices.Contains(rawTextElements, strings.ToLower(t.name)) || strings.HasPrefix(rest[t.length:], "</"+t.name+">")) {
			if wellNested && parent.role == holdsInlines {
				s.live[i] = true
			}
			if !slices.Contains(voidElements, t.name) {
				wellNested = wellNested && slices.Contains(blockElements, t.name) && t.attrs.isTame()
				open = append(open, element{t.name, parent.admit(t), parent.formats || mayFormat(t)})
			}
			fill(s.prose, i, i+t.length, vanishes)
			i += t.length
			continue
		}
		after := strings.TrimLeft(strings.TrimPrefix(rest, "</"), "abcdefghijklmnopqrstuvwxyz-123456")
		if !strings.HasPrefix(rest, "</") || !strings.HasPrefix(after, ">") {
			s.doubtful = true
			return
		}
		if wellNested = wellNested && len(open) > 1 && parent.name == rest[2:len(rest)-len(after)]; wellNested {
			open = open[:len(open)-1]
		}
		end := i + len(rest) - len(after) + 1
		fill(s.prose, i, end, vanishes)
		i = end
	}
}

// admit returns the role of a child of e.
func (e *element) admit(t tag) role {
	switch {
	case e.role == holdsBlocks && t.name == "div" && IsID(t.attrs.raw("data-node-id")):
		switch t.attrs.raw("data-type") {
		case "NodeList", "NodeListItem", "NodeBlockquote", "NodeSuperBlock":
			return holdsBlocks
		case "NodeParagraph", "NodeHeading":
			return holdsEditor
		case "NodeCallout":
			return holdsCallout
		case "NodeTable":
			return holdsTable
		}
	case e.role == holdsEditor:
		if e.role = holdsOther; t.name == "div" && t.attrs.raw("contenteditable") != "" && t.attrs.raw("data-type") == "" {
			return holdsInlines
		}
	case e.role == holdsCallout && t.name == "div" && t.attrs == `class="callout-content"`:
		return holdsBlocks
	case e.role == holdsTable && t.attrs.raw("data-type") == "":
		switch e.name + ">" + t.name {
		case "div>div", "div>table", "table>thead", "table>tbody", "thead>tr", "tbody>tr":
			return holdsTable
		case "tr>th", "tr>td":
			return holdsInlines
		}
	}
	return holdsOther
}
