package sample

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
)

const (
	maxAnchorRunes = 96
	maxAnchorChain = 7
)

// anchorText is escaped, as a span holds it.
func anchorText(b *ast.Node) string {
	if name := b.IALAttr("name"); name != "" {
		return html.EscapeHTMLStr(name)
	}
	if b.Type != ast.NodeDocument {
		b = firstLeaf(b)
	}
	text := []rune(html.EscapeHTMLStr(strings.TrimSpace(strings.ReplaceAll(contentOf(b, false), "\n", ""))))
	if len(text) > maxAnchorRunes {
		return string(text[:maxAnchorRunes]) + "..."
	}
	if len(text) == 0 && b.ChildByType(ast.NodeImage) != nil {
		return "image"
	}
	return cmp.Or(string(text), b.ID)
}

// setAnchors gives the dynamic refs in a block the text that texts holds for their targets, and returns those that it changed.
func setAnchors(b *ast.Node, texts map[nodeID]string) map[nodeID]string {
	var changed map[nodeID]string
	for n := range nodesIn(b) {
		target := nodeID(n.TextMarkBlockRefID)
		if text := texts[target]; n.TextMarkBlockRefSubtype == "d" && text != "" && text != n.TextMarkTextContent {
			if n.TextMarkTextContent = text; changed == nil {
				changed = map[nodeID]string{}
			}
			changed[target] = text
		}
	}
	return changed
}

// refreshAnchors copies edited blocks' text into the dynamic refs to them, in
// every open notebook, and then does the same for the blocks that this changed.
// What it copied stays in the anchor cache, even when the block is gone.
func (w *Workspace) refreshAnchors(edited []*ast.Node) {
	for round := 0; round < maxAnchorChain && len(edited) > 0; round++ {
		texts := map[nodeID]string{}
		for _, top := range edited {
			texts[nodeID(top.ID)] = anchorText(top)
			for parent := top.Parent; parent != nil && parent.Type != ast.NodeDocument; parent = parent.Parent {
				texts[nodeID(parent.ID)] = anchorText(parent)
			}
		}
		var changed []*ast.Node
		for _, doc := range w.openDocs() {
			before := len(changed)
			for b := range blocksIn(doc.Root.Node) {
				if _, isEdited := texts[nodeID(b.ID)]; isEdited || b.IsContainerBlock() {
					continue
				}
				if copied := setAnchors(b, texts); copied != nil {
					changed = append(changed, b)
					maps.Copy(w.anchors, copied)
				}
			}
			if len(changed) > before {
				w.save(doc)
			}
		}
		edited = changed
	}
}

// embedded runs an embed's query over every notebook.
func (w *Workspace) embedded(embed *ast.Node) []*place {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	rows, _ := w.index.query(ctx, embedQuery(embed), true, defaultRowLimit) // a query that fails shows nothing
	var found []*place
	for _, row := range rows {
		id, _ := row["id"].(string)
		if p := w.blocks[nodeID(id)]; p != nil && p.ID != embed.ID {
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
	p := w.blocks[args.ID]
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
	out.WriteString(e.print(p.Node) + "\n")
	for i := 0; i < len(e.footnotes); i++ { // a footnote can add more
		note := e.footnotes[i]
		text := e.print(note)
		if note.Type == ast.NodeDocument {
			text = "# " + note.IALAttr("title") + "\n\n" + text
		}
		fmt.Fprintf(&out, "\n[^%d]: %s\n", i+1, strings.ReplaceAll(text, "\n", "\n    "))
	}
	exported.HPath, exported.Content = w.hpath(p.doc), out.String()
	return exported, nil
}

type exporter struct {
	w         *Workspace
	refMode   int
	footnotes []*ast.Node
}

const blockLink = "siyuan://blocks/"

func (e *exporter) print(b *ast.Node) string {
	root := alone(b)
	for _, n := range slices.Collect(nodesIn(root)) {
		if linked, isLink := strings.CutPrefix(n.TextMarkAHref, blockLink); isLink || n.IsTextMarkType("block-ref") {
			n.InsertBefore(&ast.Node{Type: ast.NodeText, Tokens: []byte(e.ref(n, cmp.Or(n.TextMarkBlockRefID, linked)))})
			n.Unlink()
		} else if n.Type == ast.NodeBlockQueryEmbed {
			for _, p := range e.w.embedded(n) {
				quote := &ast.Node{Type: ast.NodeBlockquote}
				quote.AppendChild(clone(p.Node))
				n.InsertBefore(quote)
			}
			n.Unlink()
		}
	}
	return markdownOf(root)
}

func (e *exporter) ref(n *ast.Node, targetID string) string {
	switch target := e.w.blocks[nodeID(targetID)]; {
	case e.refMode == refsAsLinks:
		return fmt.Sprintf("[%s](%s%s)", n.Content(), blockLink, targetID)
	case e.refMode == refsAsText, e.refMode == refsAsFootnotes && target == nil:
		return n.Content()
	case e.refMode == refsAsFootnotes:
		if !slices.Contains(e.footnotes, target.Node) {
			e.footnotes = append(e.footnotes, target.Node)
		}
		return fmt.Sprintf("%s[^%d]", n.Content(), slices.Index(e.footnotes, target.Node)+1)
	}
	return markdownOf(n)
}
