package content

import (
	"cmp"
	"context"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/upstream/document"
)

// restoreAttributes gives the blocks of after the attributes that Show hides, as before has them.
func restoreAttributes(before, after *ast.Node) {
	hidden := map[string][][]string{}
	for node := range document.Nodes(before) {
		for _, attribute := range node.KramdownIAL {
			if node.ID != "" && !query.ShowsAttribute(attribute[0]) {
				hidden[node.ID] = append(hidden[node.ID], slices.Clone(attribute))
			}
		}
	}
	for node := range document.Nodes(after) {
		stored := hidden[node.ID]
		node.KramdownIAL = append(slices.DeleteFunc(node.KramdownIAL, func(attribute []string) bool {
			// The kernel prints the first two into its DOM, from where clients send them back.
			return attribute[0] == "av-names" || attribute[0] == "refcount" ||
				slices.ContainsFunc(stored, func(kept []string) bool { return kept[0] == attribute[0] })
		}), stored...)
	}
}

// storedAnchor is a dynamic anchor of the stored document.
type storedAnchor struct{ blockID, text string }

// completeAnchors decides the text of each dynamic anchor that the caller wrote.
func (f *Filter) completeAnchors(ctx context.Context, grant *guard.Grant, before, after *ast.Node, dialect Dialect) error {
	stored, isStored := map[string][]storedAnchor{}, map[ref]bool{}
	editAnchors(before, func(blockID string, anchor *ref) {
		stored[anchor.target], isStored[*anchor] = append(stored[anchor.target], storedAnchor{blockID, anchor.text}), true
	})
	var wanted []query.Anchor
	asked := map[string]bool{}
	editAnchors(after, func(_ string, anchor *ref) {
		if !isStored[*anchor] && !asked[anchor.target] {
			asked[anchor.target] = true
			wanted = append(wanted, query.Anchor{Target: anchor.target, Text: anchor.text})
			for _, held := range stored[anchor.target] {
				wanted = append(wanted, query.Anchor{Target: anchor.target, Text: held.text})
			}
		}
	})
	if len(wanted) == 0 {
		return nil
	}
	targets, err := f.config.Index.For(grant).AnchorTargets(ctx, wanted)
	if err != nil {
		return err
	}
	editAnchors(after, func(blockID string, anchor *ref) {
		if isStored[*anchor] {
			return
		}
		target, readable := targets[anchor.target]
		held := stored[anchor.target]
		switch {
		// Where the caller was not shown the stored anchor, its words change nothing. Otherwise it could test a guess.
		case slices.ContainsFunc(held, func(one storedAnchor) bool { return !readable || !target.Vouches(one.text) }):
			anchor.text = held[max(0, slices.IndexFunc(held, func(one storedAnchor) bool { return one.blockID == blockID }))].text
		case anchor.text == "" || anchor.text == anchor.target || anchor.text == Placeholder:
			anchor.text = cmp.Or(target.Text, anchor.target)
		case dialect == Tool && anchor.text != target.Text:
			anchor.dynamic = false
		}
	})
	return nil
}
