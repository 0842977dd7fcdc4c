package query

import (
	"context"
	"slices"

	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Anchor is a dynamic anchor: its target's id, and its plain text.
type Anchor = sqlscope.Anchor

// AnchorTarget is a readable block that anchors point at.
type AnchorTarget struct {
	// Text is its name, title or opening words, without text that it borrows itself. It may be empty.
	Text    string
	vouched map[string]bool
}

// Vouches reports whether one of the anchors that were asked about may show its text.
func (t AnchorTarget) Vouches(text string) bool { return t.vouched[text] }

// ShowsAttribute reports whether an attribute's value is the block's own, and not a database's.
func ShowsAttribute(name string) bool { return sqlscope.ShowsAttribute(name) }

// AnchorTargets judges anchors by the rule that the index rows are judged by, and gives their readable targets by id.
func (r *Reader) AnchorTargets(ctx context.Context, anchors []Anchor) (map[string]AnchorTarget, error) {
	// The kernel rewrites anchors before it indexes their targets.
	if err := r.CatchUp(ctx); err != nil {
		return nil, err
	}
	seen := map[Anchor]bool{}
	anchors = slices.DeleteFunc(slices.Clone(anchors), func(anchor Anchor) bool {
		repeated := seen[anchor]
		seen[anchor] = true
		return repeated
	})
	const anchorsPerStatement = 5000
	targets := map[string]AnchorTarget{}
	for some := range slices.Chunk(anchors, anchorsPerStatement) {
		for _, quick := range []bool{true, false} {
			if len(some) == 0 {
				break
			}
			verdicts, err := upstream.Query[sqlscope.Verdict](ctx, r.kernel, r.scope.JudgeAnchors(some, quick))
			if err != nil {
				return nil, err
			}
			var doubtful []Anchor
			for _, verdict := range verdicts {
				anchor := some[verdict.Position]
				if quick && verdict.Vouched == 0 {
					doubtful = append(doubtful, anchor)
					continue
				}
				if _, known := targets[anchor.Target]; !known {
					targets[anchor.Target] = AnchorTarget{verdict.OwnWords(), map[string]bool{}}
				}
				if verdict.Vouched == 1 {
					targets[anchor.Target].vouched[anchor.Text] = true
				}
			}
			some = doubtful
		}
	}
	return targets, nil
}
