package sample

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxAnchorRunes = 96
	maxAnchorChain = 7
)

func (b *block) anchorText() string {
	if name := b.Attrs["name"]; name != "" {
		return name
	}
	if b.Kind != kindDocument {
		b = b.firstLeaf()
	}
	text := []rune(strings.TrimSpace(strings.ReplaceAll(b.content(), "\n", " ")))
	if len(text) > maxAnchorRunes {
		return string(text[:maxAnchorRunes]) + "..."
	}
	return string(text)
}

// setAnchors gives a leaf's dynamic refs the text that texts holds for their targets.
func setAnchors(leaf *block, texts map[nodeID]string) (changed bool) {
	if !strings.Contains(leaf.Text, spanRef) {
		return false
	}
	before := leaf.Text
	leaf.Text = rewrite(leaf, func(s span) string {
		if text := texts[s.target]; s.dynamic && text != "" {
			return s.withText(text)
		}
		return s.source
	})
	return leaf.Text != before
}

// refreshAnchors copies edited blocks' text into the dynamic refs to them, in
// every open notebook, and then does the same for the blocks that this changed.
func (w *Workspace) refreshAnchors(edited []*block) {
	for round := 0; round < maxAnchorChain && len(edited) > 0; round++ {
		texts := map[nodeID]string{}
		for _, top := range edited {
			for b := range top.all() {
				texts[b.ID] = b.anchorText()
			}
			if p := w.find(top.ID); p != nil {
				for _, parent := range p.parents {
					if parent.Kind != kindDocument {
						texts[parent.ID] = parent.anchorText()
					}
				}
			}
		}
		var changed []*block
		for _, doc := range w.openDocs() {
			before := len(changed)
			for b := range doc.Root.all() {
				if !slices.Contains(edited, b) && setAnchors(b, texts) {
					changed = append(changed, b)
					w.rememberAnchors(b, texts)
				}
			}
			if len(changed) > before {
				w.claim(doc)
			}
		}
		edited = changed
	}
}

func (w *Workspace) rememberAnchors(leaf *block, texts map[nodeID]string) {
	for _, s := range spans(leaf) {
		if text, refreshed := texts[s.target]; refreshed && s.dynamic {
			w.anchors[s.target] = text
		}
	}
}

// fillKnownAnchors hands a new ref the text that an earlier refresh has carried.
func (w *Workspace) fillKnownAnchors(top *block) {
	for b := range top.all() {
		setAnchors(b, w.anchors)
	}
}

// embedded runs an embed's query over every notebook.
func (w *Workspace) embedded(embed *block) []*place {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	rows, _ := w.index.query(ctx, embedQuery(embed), true, defaultRowLimit) // a query that fails shows nothing
	var found []*place
	for _, row := range rows {
		id, _ := row["id"].(string)
		if p := w.find(nodeID(id)); p != nil && p.block != embed {
			found = append(found, p)
		}
	}
	return found
}

type exportArgs struct {
	ID       nodeID `json:"id"`
	RefMode  *int   `json:"refMode"`
	Front    *bool  `json:"yfm"`
	AddTitle *bool  `json:"addTitle"`
}

const (
	refsAsLinks     = 2
	refsAsText      = 3
	refsAsFootnotes = 4
)

// exportMdContent always inlines embeds, and by default appends every referenced block as a footnote.
func (w *Workspace) exportMdContent(args exportArgs) (any, error) {
	var exported struct {
		HPath   string `json:"hPath"`
		Content string `json:"content"`
	}
	p := w.find(args.ID)
	if p == nil {
		return exported, nil
	}
	e := exporter{w: w, refMode: refsAsFootnotes}
	if args.RefMode != nil {
		e.refMode = *args.RefMode
	}
	var out strings.Builder
	if args.Front == nil || *args.Front {
		now := time.Now().Format(time.RFC3339)
		fmt.Fprintf(&out, "---\ntitle: %s\ndate: %s\nlastmod: %s\n---\n\n", p.doc.title(), now, now)
	}
	if args.AddTitle == nil || *args.AddTitle {
		fmt.Fprintf(&out, "# %s\n\n", p.doc.title())
	}
	out.WriteString(style{leaf: e.leaf}.render(p.block) + "\n")
	for i := 0; i < len(e.footnotes); i++ { // a footnote can add more
		note := e.footnotes[i]
		text := style{leaf: e.leaf}.render(note)
		if note.Kind == kindDocument {
			text = "# " + note.content() + "\n\n" + text
		}
		fmt.Fprintf(&out, "\n[^%d]: %s\n", i+1, indent(text, "    "))
	}
	exported.HPath, exported.Content = w.hpath(p.doc), out.String()
	return exported, nil
}

type exporter struct {
	w         *Workspace
	refMode   int
	footnotes []*block
}

func (e *exporter) leaf(b *block) string {
	if b.Kind != kindEmbed {
		return rewrite(b, e.span)
	}
	var quotes []string
	for _, p := range e.w.embedded(b) {
		quotes = append(quotes, quote(p.markdown()))
	}
	return strings.Join(quotes, "\n\n")
}

func (e *exporter) span(s span) string {
	switch target := e.w.find(s.target); {
	case s.target == "":
	case e.refMode == refsAsLinks:
		return fmt.Sprintf("[%s](%s%s)", s.text, blockLink, s.target)
	case e.refMode == refsAsText, e.refMode == refsAsFootnotes && target == nil:
		return s.text
	case e.refMode == refsAsFootnotes:
		if !slices.Contains(e.footnotes, target.block) {
			e.footnotes = append(e.footnotes, target.block)
		}
		return fmt.Sprintf("%s[^%d]", s.text, slices.Index(e.footnotes, target.block)+1)
	}
	return s.markdown()
}
