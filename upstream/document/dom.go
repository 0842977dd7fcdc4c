package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/88250/lute"
	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
	"github.com/88250/lute/parse"
	"github.com/88250/lute/render"
)

// maxPasses bounds how often content may change on its way to the kernel's form.
const maxPasses = 5

// NewEngine gives lute as the kernel sets it up, with every syntax switched on.
func NewEngine() *lute.Lute {
	engine := lute.New()
	for _, enable := range []func(bool){
		engine.SetTextMark, engine.SetProtyleWYSIWYG, engine.SetBlockRef, engine.SetFileAnnotationRef, engine.SetKramdownIAL,
		engine.SetTag, engine.SetSuperBlock, engine.SetImgPathAllowSpace, engine.SetSup, engine.SetSub, engine.SetMark,
		engine.SetInlineMathAllowDigitAfterOpenMarker, engine.SetParagraphBeginningSpace, engine.SetSanitize,
		engine.SetCallout, engine.SetDataTask, engine.SetArbitraryTaskListItemMarker, engine.SetEnsureListItemParagraph,
	} {
		enable(true)
	}
	for _, enable := range []func(bool){
		engine.SetGFMStrikethrough1, engine.SetFootnotes, engine.SetToC, engine.SetIndentCodeBlock, engine.SetAutoSpace,
		engine.SetHeadingID, engine.SetSetext, engine.SetYamlFrontMatter, engine.SetLinkRef, engine.SetCodeSyntaxHighlight,
		engine.SetExportNormalizeTaskListMarker,
	} {
		enable(false)
	}
	engine.SetUnorderedListMarker("-")
	return engine
}

// DOM renders blocks, or a document's body, as the data of an operation of /api/transactions.
// The kernel parses that once and stores these same blocks. The endpoints of /api/block parse it twice, which unescapes too much.
func DOM(blocks ...*ast.Node) (dom string, err error) {
	defer recoverAs(&err)
	return newConverter().renderAll(bodies(blocks))
}

func (c converter) renderAll(blocks []*ast.Node) (string, error) {
	var all strings.Builder
	for _, block := range blocks {
		for n := range Nodes(block) {
			if n.Type == Unknown {
				return "", fmt.Errorf("%w: block %s holds a %s, which only a newer SiYuan can write", ErrInvalid, block.ID, n.TypeStr)
			}
		}
		all.WriteString(c.render(block))
	}
	return all.String(), nil
}

// bodies replaces each document by its blocks.
func bodies(nodes []*ast.Node) []*ast.Node {
	var blocks []*ast.Node
	for _, n := range nodes {
		if n.Type == ast.NodeDocument {
			blocks = append(blocks, Children(n)...)
		} else {
			blocks = append(blocks, n)
		}
	}
	return blocks
}

// converter turns blocks into DOM and back. It is costly to make, and not safe for concurrent use.
type converter struct {
	engine   *lute.Lute
	renderer *render.ProtyleRenderer
}

func newConverter() converter {
	engine := NewEngine()
	tree := &parse.Tree{Context: &parse.Context{ParseOption: engine.ParseOptions}}
	return converter{engine, render.NewProtyleRenderer(tree, engine.RenderOptions, engine.ParseOptions)}
}

func (c converter) render(block *ast.Node) string {
	block = Clone(block)
	(&parse.Tree{Root: block}).MergeText()
	for n := range Nodes(block) {
		escapeForKernel(n)
	}
	// Under a document the renderer would number the blocks.
	(&ast.Node{Type: ast.NodeBlockquote}).AppendChild(block)
	c.renderer.Writer = &bytes.Buffer{}
	ast.Walk(block, func(n *ast.Node, entering bool) ast.WalkStatus { return c.renderer.RendererFuncs[n.Type](n, entering) })
	// After coloured code lute adds one more spacer each time.
	dom := strings.ReplaceAll(c.renderer.Writer.String(), "</span>"+zeroWidth+zeroWidth, "</span>"+zeroWidth)
	return strings.ReplaceAll(dom, guard, "<!---->")
}

// unescapedAttrs are the block attributes, beside custom ones, that the kernel unescapes once more than HTML asks for.
var unescapedAttrs = []string{"bookmark", "style", "name", "memo", "alias", "data-export-md", "data-export-html"}

// escapeForKernel escapes the values that lute would otherwise read back changed from its own DOM.
func escapeForKernel(n *ast.Node) {
	sortAttrs(n.KramdownIAL)
	for _, attr := range n.KramdownIAL {
		if strings.HasPrefix(attr[0], "custom-") || IsBlock(n) && slices.Contains(unescapedAttrs, attr[0]) {
			attr[1] = html.EscapeAttrVal(escapeEntities(html.UnescapeAttrVal(attr[1])))
		}
	}
	switch n.Type {
	case ast.NodeText:
		// The kernel takes the text <br> for a line end, unless a comment parts it.
		n.Tokens = bytes.ReplaceAll(n.Tokens, []byte("<br"), []byte("<"+guard+"br"))
		// It doubles a backslash that stands before a mark, or alone in a cell.
		if bytes.HasSuffix(bytes.TrimSpace(n.Tokens), []byte(`\`)) && (n.Next != nil || n.Parent.Type == ast.NodeTableCell) {
			n.Tokens = append(n.Tokens, zeroWidth...)
		}
	case ast.NodeTextMark:
		if n.TextMarkType == "u" && !survivesUnderlining(html.UnescapeString(n.TextMarkTextContent)) {
			n.TextMarkType = "u text"
		}
		if storesUnescaped(n) {
			n.TextMarkTextContent = html.EscapeHTMLStr(n.TextMarkTextContent)
		} else {
			n.TextMarkTextContent = html.EscapeHTMLStr(html.UnescapeString(n.TextMarkTextContent))
		}
		n.TextMarkTextContent = strings.ReplaceAll(n.TextMarkTextContent, "&lt;br", "&lt;"+guard+"br")
		n.TextMarkInlineMathContent = html.EscapeHTMLStr(escapeEntities(n.TextMarkInlineMathContent))
		n.TextMarkInlineMemoContent = html.EscapeHTMLStr(escapeEntities(n.TextMarkInlineMemoContent))
	case ast.NodeLinkText:
		n.Tokens = html.EscapeHTML(n.Tokens)
	case ast.NodeLinkTitle:
		n.Tokens = bytes.ReplaceAll(n.Tokens, []byte("&"), []byte("&amp;"))
	case ast.NodeHTMLBlock:
		n.Tokens = []byte(escapeEntities(string(n.Tokens)))
	}
}

// survivesUnderlining reports whether text can be a mark that is only underlined. The kernel parses such a one as Markdown.
func survivesUnderlining(text string) bool {
	if markers := CountMarkers(text); markers == 0 || markers > 100 {
		return markers == 0
	}
	return escapeMarkup(text) == text && parse.Inline("", html.EscapeHTML([]byte(text)), blockOptions).Root.Content() == text
}

// parse reads DOM as the kernel does.
func (c converter) parse(dom string) []*ast.Node {
	root := c.engine.BlockDOM2Tree(dom).Root
	dropAttrNodes(root)
	return Children(root)
}

// dropAttrNodes removes the nodes in which lute repeats each block's attributes. A .sy file does not have them.
func dropAttrNodes(root *ast.Node) {
	for _, n := range root.ChildrenByType(ast.NodeKramdownBlockIAL) {
		n.Unlink()
	}
}

// stabilizeAll takes the blocks out of root one at a time, so that two whole trees are never held at once.
func (c converter) stabilizeAll(root *ast.Node) (*ast.Node, error) {
	completeBlocks(root)
	stable := New()
	for root.FirstChild != nil {
		first := root.FirstChild
		first.Unlink()
		blocks, err := c.stabilize(first)
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			stable.AppendChild(block)
		}
	}
	return stable, nil
}

// stabilize gives what the kernel will store when it is sent block: it renders and parses until nothing changes.
// Some spellings turn into a link only on a second parse, and a check of the first tree would miss them.
func (c converter) stabilize(block *ast.Node) ([]*ast.Node, error) {
	dom, blockType := c.render(block), block.Type
	for range maxPasses {
		blocks := c.parse(dom)
		var again strings.Builder
		for _, parsed := range blocks {
			completeBlocks(parsed)
			again.WriteString(c.render(parsed))
		}
		if strings.ReplaceAll(again.String(), zeroWidth, "") == strings.ReplaceAll(dom, zeroWidth, "") {
			return blocks, nil
		}
		dom = again.String()
	}
	return nil, fmt.Errorf("%w: SiYuan reads one of its blocks (%s) differently each time; write it more plainly", ErrInvalid, blockType)
}

// completeBlocks adds what the kernel would add on its own: ids, and a paragraph in an empty container.
// It also escapes markup in the places that the kernel shows as HTML.
func completeBlocks(root *ast.Node) {
	for n := range Nodes(root) {
		switch {
		case n.Type == ast.NodeTextMark && storesUnescaped(n):
			n.TextMarkTextContent = escapeMarkup(html.UnescapeString(n.TextMarkTextContent))
		case n.Type == ast.NodeLinkText:
			n.Tokens = bytes.ReplaceAll(n.Tokens, []byte(`"`), []byte("&quot;"))
		case IsBlock(n) && n.Type != ast.NodeDocument:
			if !IsID(n.ID) {
				renewID(n)
			}
			SetID(n, n.ID)
			if n.IsContainerBlock() && n.Type != ast.NodeList && len(Children(n)) == 0 {
				AppendBlock(n, NewParagraph())
			}
		}
	}
}
