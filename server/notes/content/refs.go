package content

import (
	"html"
	"iter"
	"regexp"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"

	"gatewayd/upstream/document"
)

// ref is a ref to a block, with its anchor unescaped.
type ref struct {
	target, text string
	dynamic      bool
}

// refOf reads a text mark. When the kernel erases a ref's target it keeps the anchor, and may later call the ref static.
func refOf(mark *ast.Node) (ref, bool) {
	if mark.Type != ast.NodeTextMark || !strings.Contains(mark.TextMarkType, "block-ref") {
		return ref{}, false
	}
	target := mark.TextMarkBlockRefID
	return ref{target, html.UnescapeString(mark.TextMarkTextContent), mark.TextMarkBlockRefSubtype != "s" || target == ""}, true
}

// A callout's title, and from SiYuan 3.8 on a document's, holds its refs as Markdown. One that is never closed runs to the end.
var titleRef = regexp.MustCompile(`(?s)\(\((\d{14}-[a-z0-9]{7})?(?:\s+'(.*?)(?:'\s*\)\)|$)|\)\))|\(\(\s+"(.*?)"\)\)|` +
	`<span([^>]*block-ref[^>]*)>(.*?)(?:</span>|$)`)

// anchorEscaper spells an anchor in a title as the kernel does.
var anchorEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&apos;", "\n", " ")

var spanTarget = regexp.MustCompile(`data-id="([^"]*)"`)

// editAnchors calls edit for each dynamic ref in or below root, with the id of its block, and stores what edit changes.
func editAnchors(root *ast.Node, edit func(blockID string, anchor *ref)) {
	blockID := ""
	for node := range document.Nodes(root) {
		if node.ID != "" {
			blockID = node.ID
		}
		if found, ok := refOf(node); ok && found.dynamic {
			edited := found
			if edit(blockID, &edited); edited != found {
				node.TextMarkTextContent = html.EscapeString(edited.text)
				if !edited.dynamic {
					node.TextMarkBlockRefSubtype = "s"
				}
			}
		}
		editHere := func(anchor *ref) { edit(blockID, anchor) }
		if node.CalloutTitle != "" {
			node.CalloutTitle = editTitleAnchors(node.CalloutTitle, editHere)
		}
		if node.Type == ast.NodeDocument {
			title := node.IALAttr("title")
			if edited := editTitleAnchors(title, editHere); edited != title {
				node.SetIALAttr("title", edited)
			}
		}
	}
}

func editTitleAnchors(title string, edit func(*ref)) string {
	if !strings.Contains(title, "((") && !strings.Contains(title, "block-ref") {
		return title
	}
	return titleRef.ReplaceAllStringFunc(title, func(written string) string {
		parts := titleRef.FindStringSubmatch(written)
		found := ref{parts[1], html.UnescapeString(parts[2] + parts[3] + parts[5]), true}
		if target := spanTarget.FindStringSubmatch(parts[4]); target != nil {
			found.target = target[1]
		}
		if found.target == "" && found.text == "" || found.target != "" && strings.Contains(parts[4], `data-subtype="s"`) {
			return written
		}
		edited := found
		if edit(&edited); edited == found {
			return written
		}
		// Only a stored title has refs in brackets: written content is parsed until they are spans.
		if parts[4] == "" {
			return "((" + edited.target + " '" + anchorEscaper.Replace(edited.text) + "'))"
		}
		if !edited.dynamic {
			parts[4] = strings.Replace(parts[4], `data-subtype="d"`, `data-subtype="s"`, 1)
		}
		return "<span" + parts[4] + ">" + anchorEscaper.Replace(edited.text) + "</span>"
	})
}

// renderedNodes yields the nodes in and below root, and those that the kernel parses from a callout's title when it shows one.
// The loop must not unlink nodes.
func renderedNodes(root *ast.Node) iter.Seq[*ast.Node] {
	return func(yield func(*ast.Node) bool) {
		var options *parse.Options
		for node := range document.Nodes(root) {
			if !yield(node) {
				return
			}
			if node.Type != ast.NodeCallout || !strings.ContainsAny(node.CalloutTitle, "<([$:{&") {
				continue
			}
			if options == nil {
				options = document.NewEngine().ParseOptions
			}
			for inTitle := range document.Nodes(parseTitle(node.CalloutTitle, options)) {
				if !yield(inTitle) {
					return
				}
			}
		}
	}
}

// parseTitle gives a node of no known type for a title on which lute panics, so that it is refused.
func parseTitle(title string, options *parse.Options) (root *ast.Node) {
	defer func() {
		if recover() != nil {
			root = &ast.Node{Type: document.Unknown, Tokens: []byte(title)}
		}
	}()
	return parse.Inline("", []byte(title), options).Root
}
