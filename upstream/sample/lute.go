package sample

import (
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute"
	"github.com/88250/lute/ast"
	"github.com/88250/lute/editor"
	"github.com/88250/lute/parse"
	"github.com/88250/lute/render"
	"github.com/go-json-experiment/json"
)

// newLute has the settings of a kernel whose owner changed none. They are not
// shared with the gateway's parser, so that tests can see the two disagree.
func newLute() *lute.Lute {
	l := lute.New()
	for _, enable := range []func(bool){
		l.SetProtyleWYSIWYG, l.SetKramdownIAL, l.SetTextMark, l.SetSanitize, l.SetParagraphBeginningSpace,
		l.SetSuperBlock, l.SetCallout, l.SetGitConflict, l.SetBlockRef, l.SetFileAnnotationRef, l.SetImgPathAllowSpace,
		l.SetInlineAsterisk, l.SetInlineUnderscore, l.SetGFMStrikethrough, l.SetSup, l.SetSub, l.SetMark, l.SetTag,
		l.SetInlineMath, l.SetInlineMathAllowDigitAfterOpenMarker,
		l.SetDataTask, l.SetArbitraryTaskListItemMarker, l.SetEnsureListItemParagraph,
	} {
		enable(true)
	}
	for _, enable := range []func(bool){
		l.SetAutoSpace, l.SetCodeSyntaxHighlight, l.SetExportNormalizeTaskListMarker, l.SetFootnotes, l.SetGFMStrikethrough1,
		l.SetHeadingID, l.SetIndentCodeBlock, l.SetLinkRef, l.SetSetext, l.SetToC, l.SetYamlFrontMatter,
	} {
		enable(false)
	}
	l.SetUnorderedListMarker("-")
	return l
}

// domOfMarkdown converts as the kernel does before it stores any Markdown.
func domOfMarkdown(markdown string, keepEmptyParagraphs bool) string {
	l := newLute()
	l.SetHTMLTag2TextMark(true)
	if dom := l.Md2BlockDOM(markdown, keepEmptyParagraphs); dom != "" {
		return dom
	}
	return l.RenderNodeBlockDOM(newBlock(ast.NodeParagraph, newID()))
}

// parseDOM gives blocks as they will be once saved and loaded again. They keep the ids that the DOM gives them.
func parseDOM(dom string) ([]*ast.Node, error) {
	saved, _ := syFile{newLute().BlockDOM2Tree(strings.ReplaceAll(dom, editor.FrontEndCaret, "")).Root}.MarshalJSON()
	var loaded syFile
	if err := loaded.UnmarshalJSON(saved); err != nil {
		return nil, err
	}
	for b := range blocksIn(loaded.Node) {
		if b.ID == "" {
			setID(b, newID())
		}
		if b.IALAttr("updated") == "" {
			b.SetIALAttr("updated", created(b))
		}
	}
	return childBlocks(loaded.Node), nil
}

// syFile is a document's tree, which encodes as SiYuan's .sy file.
type syFile struct{ *ast.Node }

func (f syFile) MarshalJSON() ([]byte, error) {
	l := newLute()
	return render.NewJSONRenderer(&parse.Tree{Root: f.Node}, l.RenderOptions, l.ParseOptions).Render(), nil
}

func (f *syFile) UnmarshalJSON(file []byte) error {
	f.Node = &ast.Node{}
	err := json.Unmarshal(file, f.Node, lenient)
	linkDecoded(f.Node)
	return err
}

// linkDecoded moves what JSON carries into the fields that lute works on.
func linkDecoded(n *ast.Node) {
	n.Type, n.Tokens = ast.Str2NodeType(n.TypeStr), []byte(n.Data)
	for _, name := range slices.Sorted(maps.Keys(n.Properties)) {
		n.KramdownIAL = append(n.KramdownIAL, []string{name, n.Properties[name]})
	}
	for _, child := range n.Children {
		linkDecoded(child)
		n.AppendChild(child)
	}
	n.TypeStr, n.Data, n.Properties, n.Children = "", "", nil, nil
}

// clone is needed before printing too, since lute's renderers change what they print.
func clone(n *ast.Node) *ast.Node {
	c := *n
	c.Parent, c.Previous, c.Next, c.FirstChild, c.LastChild, c.KramdownIAL = nil, nil, nil, nil, nil, nil
	c.Tokens = slices.Clone(n.Tokens)
	for _, pair := range n.KramdownIAL {
		c.KramdownIAL = append(c.KramdownIAL, slices.Clone(pair))
	}
	for child := n.FirstChild; child != nil; child = child.Next {
		c.AppendChild(clone(child))
	}
	return &c
}

// alone is a document that holds only a copy of n.
func alone(n *ast.Node) *ast.Node {
	root := &ast.Node{Type: ast.NodeDocument}
	root.AppendChild(clone(n))
	return root
}

func domOf(b *ast.Node) string { return newLute().RenderNodeBlockDOM(alone(b).FirstChild) }

func attributeLine(n *ast.Node) string {
	if len(n.KramdownIAL) == 0 {
		return ""
	}
	return string(parse.IAL2Tokens(n.KramdownIAL))
}

// kramdownOf prints a block with its attribute lines. The mode textmark leaves formatting as spans.
func kramdownOf(b *ast.Node, mode string) string {
	root, l := alone(b), newLute()
	for _, inner := range slices.Collect(blocksIn(root.FirstChild)) {
		inner.InsertAfter(&ast.Node{Type: ast.NodeKramdownBlockIAL, Tokens: []byte(attributeLine(inner))})
	}
	if mode == "textmark" {
		return string(render.NewFormatRenderer(&parse.Tree{Root: root}, l.RenderOptions, l.ParseOptions).Render())
	}
	l.SetPreventEncodeLinkSpace(true)
	text, _ := lute.ProtyleExportMdNodeSync(root, l.ParseOptions, l.RenderOptions) // it fails only on a type that lute never makes
	return text
}

var indexLute = func() *lute.Lute {
	l := newLute()
	l.RenderOptions.KramdownBlockIAL = false
	return l
}()

// markdownOf prints a block or a span as the index holds it.
func markdownOf(n *ast.Node) string {
	root := alone(n)
	if n.Type == ast.NodeListItem { // it prints by its list's settings
		root.Type, root.ListData = ast.NodeList, n.Parent.ListData
	}
	text, _ := lute.ProtyleExportMdNodeSync(root.FirstChild, indexLute.ParseOptions, indexLute.RenderOptions)
	return withoutZeroWidth.Replace(text)
}

var withoutZeroWidth = strings.NewReplacer(editor.Zwsp, "", editor.Zwj+"#", "#")
