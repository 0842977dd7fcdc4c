package proxy

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/88250/lute"
	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
	"github.com/88250/lute/parse"
	"github.com/88250/lute/render"

	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// A restricted caller gets no text that the kernel has printed, since borrowed text can no longer be told apart in it.
// The gateway loads the document, hides what is borrowed, and prints the tree with lute, as the kernel would have.

// withShown calls use for each of the call's block targets, as the caller may see it. It reads each document once.
func (x *exchange) withShown(ids []string, use func(block *ast.Node) error) error {
	byDocument := map[upstream.Location][]string{}
	for _, id := range ids {
		byDocument[x.grant.Location(id)] = append(byDocument[x.grant.Location(id)], id)
	}
	for at, ids := range byDocument {
		root, err := x.notes.Content.Read(x.ctx, x.grant, at)
		if err != nil {
			return err
		}
		blocks := document.ByID(root)
		for _, id := range ids {
			if blocks[id] == nil {
				return x.nothingHappened("has no such block, which may have just been removed")
			}
			if err := use(blocks[id]); err != nil {
				return err
			}
		}
	}
	return nil
}

// printShown gives print's result for each block, by id.
func printShown[Print any](x *exchange, ids []string, print func(*ast.Node) (Print, error)) (map[string]Print, error) {
	prints := make(map[string]Print, len(ids))
	return prints, x.withShown(ids, func(block *ast.Node) (err error) {
		prints[block.ID], err = print(block)
		return err
	})
}

// printer prints trees in the kernel's formats. It is not safe for concurrent use.
type printer struct{ engine *lute.Lute }

func newPrinter() printer {
	engine := document.NewEngine()
	engine.SetPreventEncodeLinkSpace(true)
	return printer{engine}
}

// print renders copies of nodes, since lute's renderers change what they walk.
func (p printer) print(nodes []*ast.Node, renderer func(*parse.Tree) render.Renderer) (text string, err error) {
	defer func() {
		if recover() != nil {
			err = problem.New(problem.KernelFailed, "SiYuan's file holds a malformed block, which cannot be printed here; use get_document_content")
		}
	}()
	root := document.New()
	for _, node := range nodes {
		for inside := range document.Nodes(node) {
			if inside.Type == document.Unknown {
				return "", notOffered("the document holds a kind of block from a newer SiYuan, which cannot be printed without the text " +
					"that it may have borrowed; use get_document_content")
			}
		}
		root.AppendChild(document.Clone(node))
	}
	return string(renderer(&parse.Tree{Root: root, Context: &parse.Context{ParseOption: p.engine.ParseOptions}}).Render()), nil
}

// dom prints blocks as the editor's HTML. Only a document's top-level blocks in getDoc are numbered.
func (p printer) dom(numbered bool, firstIndex int, blocks ...*ast.Node) (string, error) {
	return p.print(blocks, func(tree *parse.Tree) render.Renderer {
		if !numbered {
			for child := tree.Root.FirstChild; child != nil; child = child.Next {
				child.Parent = &ast.Node{Type: ast.NodeBlockquote}
			}
		}
		renderer := render.NewProtyleRenderer(tree, p.engine.RenderOptions, p.engine.ParseOptions)
		renderer.NodeIndex = firstIndex
		return renderer
	})
}

func (p printer) markdown(block *ast.Node) (string, error) {
	text, err := p.print([]*ast.Node{block}, func(tree *parse.Tree) render.Renderer {
		options := *p.engine.RenderOptions
		options.KramdownBlockIAL, options.KramdownSpanIAL = false, false
		return render.NewProtyleExportMdRenderer(tree, &options, p.engine.ParseOptions)
	})
	return strings.TrimSpace(text), err
}

// kramdown prints a block with its attribute lines, and with text marks as Markdown or, in the mode textmark, as spans.
func (p printer) kramdown(block *ast.Node, mode string) (string, error) {
	text, err := p.print([]*ast.Node{block}, func(tree *parse.Tree) render.Renderer {
		addAttributeLines(tree.Root.FirstChild)
		if mode == "textmark" {
			return render.NewFormatRenderer(tree, p.engine.RenderOptions, p.engine.ParseOptions)
		}
		return render.NewProtyleExportMdRenderer(tree, p.engine.RenderOptions, p.engine.ParseOptions)
	})
	if mode != "textmark" {
		text = strings.TrimSpace(text)
	}
	return text, err
}

// addAttributeLines also spells embeds and HTML blocks so that each parses back as one block.
func addAttributeLines(top *ast.Node) {
	for _, block := range document.ByID(top) {
		if script := block.ChildByType(ast.NodeBlockQueryEmbedScript); script != nil {
			script.Tokens = bytes.ReplaceAll(script.Tokens, []byte("\n"), []byte(" "))
		}
		if source := document.Source(block); block.Type == ast.NodeHTMLBlock {
			if !strings.HasPrefix(source, "<div>") {
				source = "<div>\n" + source
			}
			if !strings.HasSuffix(source, "</div>") {
				source += "\n</div>"
			}
			block.Tokens = []byte(source)
		}
		block.InsertAfter(&ast.Node{Type: ast.NodeKramdownBlockIAL, Tokens: parse.IAL2Tokens(block.KramdownIAL)})
	}
}

// outlineText prints a heading as SiYuan's outline has it.
func (p printer) outlineText(heading *ast.Node) (string, error) {
	var text strings.Builder
	for node := heading.FirstChild; node != nil; node = node.Next {
		if node.Type == ast.NodeText {
			text.WriteString(strings.ReplaceAll(html.EscapeHTMLStr(string(node.Tokens)), " ", "&nbsp;"))
			continue
		}
		dom, err := p.dom(false, 0, node)
		if err != nil {
			return "", err
		}
		text.WriteString(dom)
	}
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", ""), nil
}

// plainText gives a block's words on one line, with its tags marked.
func plainText(block *ast.Node) string {
	var text strings.Builder
	for node := range document.Nodes(block) {
		switch {
		case node.Type == ast.NodeCodeBlock || node.Type == ast.NodeMathBlock:
			text.WriteString(" " + document.Text(node))
		case document.IsBlock(node) || node.Type == ast.NodeTableCell:
			text.WriteString(" ")
		case node.IsTextMarkType("tag"):
			text.WriteString("#" + document.Text(node) + "#")
		case node.Type == ast.NodeText || node.Type == ast.NodeTextMark || node.Type == ast.NodeBackslash:
			text.WriteString(document.Text(node))
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// leadingText is what SiYuan calls a block in a breadcrumb or an anchor, as HTML: its name, or the start of its first leaf.
func leadingText(block *ast.Node, maxRunes int) string {
	name := block.IALAttr("name")
	if name != "" || block.Type == ast.NodeDocument {
		return html.EscapeString(cmp.Or(name, block.IALAttr("title")))
	}
	for children := document.Children(block); len(children) > 0; children = document.Children(block) {
		block = children[0]
	}
	text := []rune(plainText(block))
	if len(text) > maxRunes {
		text = append(text[:maxRunes], []rune("...")...)
	}
	return html.EscapeString(string(text))
}
