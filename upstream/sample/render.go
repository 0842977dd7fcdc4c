package sample

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"gatewayd/upstream/kramdown"
)

// The kernel's names for kinds of block outside the index, and their place in its sort order.
var kinds = map[string]struct {
	node string
	sort int
}{
	kindDocument: {"NodeDocument", 0}, kindHeading: {"NodeHeading", 5}, kindParagraph: {"NodeParagraph", 10},
	"c": {"NodeCodeBlock", 10}, "m": {"NodeMathBlock", 10}, "t": {"NodeTable", 10}, "html": {"NodeHTMLBlock", 10},
	kindList: {"NodeList", 20}, kindItem: {"NodeListItem", 20}, kindQuote: {"NodeBlockquote", 20},
	kindCallout: {"NodeCallout", 20}, kindSuper: {"NodeSuperBlock", 30}, "av": {"NodeAttributeView", 30},
	kindEmbed: {"NodeBlockQueryEmbed", 100}, "tb": {"NodeThematicBreak", 100}, "iframe": {"NodeIFrame", 100},
	"video": {"NodeVideo", 100}, "audio": {"NodeAudio", 100}, "widget": {"NodeWidget", 100},
}

var attrEscaper = strings.NewReplacer(
	"&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "\n", "_esc_newline_",
)

func (b *block) attrsWithID() map[string]string {
	attrs := maps.Clone(b.Attrs)
	attrs["id"] = string(b.ID)
	return attrs
}

// ial is the block's attribute line.
func (b *block) ial() string {
	attrs := b.attrsWithID()
	line := "{:"
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		line += " " + name + `="` + attrEscaper.Replace(attrs[name]) + `"`
	}
	return line + "}"
}

// style says how blocks are written out.
type style struct {
	attrs bool
	leaf  func(*block) string
}

// kramdown prints spans as Markdown unless the mode is textmark. Tags bring a zero-width space with them.
func (b *block) kramdown(mode string) string {
	printSpan, end := span.markdown, ""
	if mode == kramdown.Mode {
		printSpan, end = func(s span) string { return s.source }, "\n"
	}
	return style{attrs: true, leaf: func(leaf *block) string {
		return strings.TrimSuffix(rewrite(leaf, func(s span) string {
			if s.is(spanTag) {
				return printSpan(s) + zeroWidth
			}
			return printSpan(s)
		}), zeroWidth)
	}}.render(b) + end
}

func (b *block) markdown() string {
	return style{leaf: func(leaf *block) string { return rewrite(leaf, span.markdown) }}.render(b)
}

func (s style) render(b *block) string {
	var text string
	switch b.Kind {
	case kindDocument:
		text = s.join(b.Children, "\n\n")
		if s.attrs {
			text += "\n"
		}
	case kindList:
		text = s.join(b.Children, "\n")
	case kindItem:
		marker, body := b.Text, s.join(b.Children, "\n\n")
		if s.attrs {
			marker += b.ial()
		}
		if strings.HasPrefix(body, "{: ") {
			body = "\n" + body // an empty paragraph
		}
		return marker + b.Task + indent(body, strings.Repeat(" ", len(b.Text)))
	case kindQuote, kindCallout:
		text = quote(strings.TrimPrefix(b.Text+"\n"+s.join(b.Children, "\n\n"), "\n"))
		if s.attrs {
			text += "\n>"
		}
	case kindSuper:
		text = b.Text + "\n" + s.join(b.Children, "\n\n") + "\n\n}}}"
	default:
		text = s.leaf(b)
	}
	if s.attrs {
		text = strings.TrimPrefix(text+"\n"+b.ial(), "\n")
	}
	return text
}

func (s style) join(blocks []*block, separator string) string {
	var parts []string
	for _, b := range blocks {
		if text := s.render(b); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, separator)
}

// indent shifts every line but the first and the empty ones.
func indent(text, by string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = by + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

func quote(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}

// content is a block's text as the index holds it.
func (b *block) content() string {
	switch {
	case b.Kind == kindDocument:
		return b.Attrs["title"]
	case !b.isContainer():
		return plainText(b)
	}
	var text strings.Builder
	for leaf := range b.all() {
		if !leaf.isContainer() {
			text.WriteString(" " + plainText(leaf))
		}
	}
	return text.String()
}

// dom outlines blocks as a write's reply shows them: ids, types and text, with
// the top-level ones numbered.
func dom(blocks []*block, topLevel bool) string {
	var out strings.Builder
	for i, b := range blocks {
		fmt.Fprintf(&out, `<div data-node-id="%s"`, b.ID)
		if topLevel {
			fmt.Fprintf(&out, ` data-node-index="%d"`, i+1)
		}
		inner := dom(b.Children, false)
		if !b.isContainer() {
			text := b.Text
			if !b.hasInlines() {
				text = html.EscapeString(plainText(b))
			}
			inner = `<div contenteditable="true" spellcheck="false">` + text + `</div>`
		}
		fmt.Fprintf(&out, ` data-type="%s">%s</div>`, kinds[b.Kind].node, inner)
	}
	return out.String()
}
