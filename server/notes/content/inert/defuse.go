package inert

import (
	"cmp"
	"slices"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/html"
)

// Defuse rewrites node so that it links to the addresses of loads, which Node gave for it, instead of loading them.
// A diagram becomes a plain code block. Where no link can stand, as in a document's cover, the load stays for Node to find again.
func Defuse(node *ast.Node, loads []Hazard) {
	unwanted := func(address string) bool {
		return slices.ContainsFunc(loads, func(load Hazard) bool { return load.Source == address })
	}
	var links []*ast.Node
	for _, attribute := range node.KramdownIAL {
		if attribute[0] == "style" && (node.Type == ast.NodeParagraph || node.Type == ast.NodeHeading || node.Type == ast.NodeTextMark) {
			attribute[1] = html.EscapeAttrVal(withoutLoads(attribute[1], func(address string) bool {
				if unwanted(address) {
					links = append(links, &ast.Node{Type: ast.NodeText, Tokens: []byte(" ")}, newLink(address, ""))
				}
				return unwanted(address)
			}))
		}
	}
	switch node.Type {
	case ast.NodeParagraph, ast.NodeHeading:
		for _, link := range links {
			node.AppendChild(link)
		}
	case ast.NodeTextMark:
		last := node
		if node.Next != nil && node.Next.Type == ast.NodeKramdownSpanIAL {
			last = node.Next
			last.Tokens = []byte(`{: style="` + html.EscapeAttrVal(node.IALAttr("style")) + `"}`)
		}
		for _, link := range slices.Backward(links) {
			last.InsertAfter(link)
		}
	case ast.NodeImage:
		if address := childText(node, ast.NodeLinkDest); unwanted(address) {
			if node.Next != nil && node.Next.Type == ast.NodeKramdownSpanIAL {
				node.Next.Unlink()
			}
			link := newLink(address, childText(node, ast.NodeLinkText))
			link.TextMarkATitle = escaped(childText(node, ast.NodeLinkTitle))
			node.InsertBefore(link)
			node.Unlink()
		}
	case ast.NodeIFrame, ast.NodeVideo, ast.NodeAudio:
		node.Type, node.Tokens = ast.NodeParagraph, nil
		node.AppendChild(newLink(loads[0].Source, ""))
	case ast.NodeHTMLBlock:
		node.Tokens = withLinks(node.Tokens, unwanted)
	case ast.NodeCodeBlock:
		node.CodeBlockInfo = []byte("text")
		node.ChildByType(ast.NodeCodeBlockFenceInfoMarker).CodeBlockInfo = node.CodeBlockInfo
	}
}

func newLink(address, label string) *ast.Node {
	return &ast.Node{Type: ast.NodeTextMark, TextMarkType: "a", TextMarkAHref: escaped(address), TextMarkTextContent: escaped(cmp.Or(label, address))}
}

// escaped gives text, which may be escaped already, as a mark holds it.
func escaped(text string) string { return html.EscapeHTMLStr(html.UnescapeString(text)) }
