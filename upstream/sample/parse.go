package sample

import (
	"cmp"
	"html"
	"maps"
	"regexp"
	"strings"
	"time"

	"gatewayd/upstream/kramdown"
)

func newID() nodeID { return nodeID(kramdown.NewID(time.Now())) }

// parseMarkdown keeps the ids that the text gives, and yields at least an empty paragraph.
func parseMarkdown(text string) []*block { return adopt(kramdown.ParseMarkdown(text).Blocks) }

func adopt(parsed []kramdown.Block) []*block {
	if len(parsed) == 0 {
		return []*block{newBlock(newID(), kindParagraph)}
	}
	var blocks []*block
	for _, from := range parsed {
		b := newBlock(cmp.Or(nodeID(from.ID), newID()), from.Type)
		b.Subtype = from.Subtype
		maps.Copy(b.Attrs, from.Attrs.Map())
		delete(b.Attrs, "id")
		if from.IsContainer() {
			b.Children = adopt(from.Children)
		}
		from.Attrs, from.Children = "", nil
		own := from.Kramdown()
		switch opening, _, _ := strings.Cut(own, "\n"); {
		case b.Kind == kindItem:
			marker, task, _ := strings.Cut(own, " ")
			b.Text, b.Task = marker+" ", task
			if b.Subtype != "o" {
				b.Text = "- "
			}
		case b.Kind == kindCallout || b.Kind == kindSuper:
			b.Text = strings.TrimPrefix(opening, "> ")
		case b.hasInlines():
			b.Text = toSpans(strings.ReplaceAll(own, zeroWidth, ""), nil)
		case !b.isContainer():
			b.Text = own
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func embedQuery(embed *block) string {
	query := strings.TrimSuffix(strings.TrimPrefix(embed.Text, "{{"), "}}")
	return html.UnescapeString(strings.ReplaceAll(query, "_esc_newline_", "\n"))
}

var (
	domBlock = regexp.MustCompile(`<div[^>]* data-node-id=["']([^"']*)["'][^>]*>`)
	domDiv   = regexp.MustCompile(`</?div[^>]*>`)
)

// markdownOfDOM keeps what lets DOM reach another notebook: ids, refs and
// embeds. Every block but an embed becomes a paragraph.
func markdownOfDOM(dom string) string {
	var out strings.Builder
	bodies := domBlock.Split(dom, -1)[1:]
	for i, opening := range domBlock.FindAllStringSubmatch(dom, -1) {
		text := strings.TrimSpace(domDiv.ReplaceAllString(bodies[i], ""))
		for _, embed := range kramdown.Scan(opening[0], kramdown.DOM).Embeds {
			text = "{{" + embed.Query + "}}"
		}
		out.WriteString(text + "\n{: id=\"" + html.UnescapeString(opening[1]) + "\"}\n\n")
	}
	return out.String()
}
