package content

import (
	"cmp"
	"context"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Placeholder stands for text that the kernel has copied from where the caller cannot read.
const Placeholder = "hidden by gatewayd"

// Read gives the document at a location as the caller may see it. It expands no ref, embed or database.
func (f *Filter) Read(ctx context.Context, grant *guard.Grant, at upstream.Location) (*ast.Node, error) {
	root, err := f.config.Kernel.Tree(ctx, at)
	if err != nil {
		return nil, err
	}
	return root, f.Show(ctx, grant, root)
}

// Show hides, in place, the borrowed text in documents or blocks. It adds and removes no node, and skips a nil root.
// A dynamic anchor stays if its target vouches for it today. Otherwise it becomes the target's present text, or Placeholder.
func (f *Filter) Show(ctx context.Context, grant *guard.Grant, roots ...*ast.Node) error {
	roots = slices.DeleteFunc(slices.Clone(roots), func(root *ast.Node) bool { return root == nil })
	var anchors []query.Anchor
	for _, root := range roots {
		for node := range document.Nodes(root) {
			hideUnknown(node)
		}
		editAnchors(root, func(_ string, anchor *ref) {
			anchors = append(anchors, query.Anchor{Target: anchor.target, Text: anchor.text})
		})
	}
	if len(anchors) == 0 {
		return nil
	}
	// On an error no target is known, and so no anchor shows.
	targets, err := f.config.Index.For(grant).AnchorTargets(ctx, anchors)
	for _, root := range roots {
		editAnchors(root, func(_ string, anchor *ref) {
			if target, readable := targets[anchor.target]; !readable {
				anchor.text = Placeholder
			} else if !target.Vouches(anchor.text) {
				anchor.text = cmp.Or(target.Text, Placeholder)
			}
		})
	}
	return err
}

// hideUnknown hides what could be borrowed with no way to tell: some attributes, and the text of a node type that we do not know.
// Blocks inside such a node are judged like any other.
func hideUnknown(node *ast.Node) {
	unknown := node.Type == document.Unknown
	node.KramdownIAL = slices.DeleteFunc(node.KramdownIAL, func(attribute []string) bool {
		return !query.ShowsAttribute(attribute[0]) || unknown && attribute[0] != "id" && attribute[0] != "updated"
	})
	if unknown || node.Type == ast.NodeBlockRefDynamicText { // the latter is from before text marks
		blank(node)
	}
}

func blank(node *ast.Node) {
	if len(node.Tokens) > 0 {
		node.Tokens = []byte(Placeholder)
	}
	for _, field := range []*string{
		&node.TextMarkTextContent, &node.TextMarkATitle, &node.TextMarkAHref, &node.TextMarkInlineMathContent, &node.TextMarkInlineMemoContent,
		&node.CalloutTitle, &node.CustomBlockInfo,
	} {
		if *field != "" {
			*field = Placeholder
		}
	}
	for child := node.FirstChild; child != nil; child = child.Next {
		if !document.IsBlock(child) {
			blank(child)
		}
	}
}

// Version identifies the body of a document that Show has been over. It changes with any edit that the caller can see,
// and with no other, so it tells nothing of hidden text.
func Version(shown *ast.Node) string { return document.Fingerprint(shown)[:24] }
