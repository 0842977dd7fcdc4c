package change

import (
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/upstream/document"
)

// contentOf copies a block without the blocks inside it.
func contentOf(block *ast.Node) document.Stored {
	shell := *block
	shell.FirstChild, shell.LastChild = nil, nil
	content := document.Clone(&shell)
	for child := block.FirstChild; child != nil; child = child.Next {
		if !document.IsBlock(child) {
			content.AppendChild(document.Clone(child))
		}
	}
	return document.Stored{Node: content}
}

// sameContent compares two blocks apart from the blocks inside them.
func sameContent(a, b *ast.Node) bool {
	if document.IsContainer(a) || document.IsContainer(b) {
		a, b = contentOf(a).Node, contentOf(b).Node
	}
	return document.Fingerprint(a) == document.Fingerprint(b)
}

// sameWords is the looser test for reading back: the kernel may add or drop attributes and spaces, but no word.
func sameWords(sent, stored *ast.Node) bool {
	words := func(block *ast.Node) []string {
		block = document.Clone(block)
		for n := range document.Nodes(block) {
			// The kernel refreshes dynamic anchors, and takes the target off a ref that leads nowhere.
			if n.IsTextMarkType("block-ref") {
				n.TextMarkTextContent = ""
			}
		}
		return strings.Fields(document.Text(block))
	}
	return sent.Type == stored.Type && sent.HeadingLevel == stored.HeadingLevel && document.Task(sent) == document.Task(stored) &&
		slices.Equal(words(sent), words(stored))
}

// readsBack reports whether the kernel has stored the block that it was sent, with all inside it. stored is nil if it has none.
// Where the two differ but for their words, sent takes on the stored form, by which an undo will know it.
func readsBack(sent, stored *ast.Node) bool {
	if stored == nil || document.Fingerprint(sent) == document.Fingerprint(stored) {
		return stored != nil
	}
	if !sameWords(sent, stored) {
		return false
	}
	sent.InsertBefore(document.Clone(stored))
	sent.Unlink()
	return true
}

// isFiller reports whether a block holds nothing but empty paragraphs, as do those that keep a container from being empty during an edit.
func isFiller(top *ast.Node) bool {
	for block := range document.Blocks(top) {
		if !document.IsContainer(block) && !document.IsEmpty(block) {
			return false
		}
	}
	return true
}

// fold is a block's attributes that say whether the editor shows it.
type fold struct{ own, underHeading string }

func foldOf(block *ast.Node) fold { return fold{block.IALAttr("fold"), block.IALAttr("heading-fold")} }

func setFold(block *ast.Node, to fold) {
	for name, value := range map[string]string{"fold": to.own, "heading-fold": to.underHeading} {
		if block.RemoveIALAttr(name); value != "" {
			block.SetIALAttr(name, value)
		}
	}
}

// refTargets lists the blocks that n refers to.
func refTargets(n *ast.Node) (ids []string) {
	for inline := range document.Nodes(n) {
		if inline.TextMarkBlockRefID != "" {
			ids = append(ids, inline.TextMarkBlockRefID)
		}
	}
	return ids
}
