package change

import (
	"context"

	"github.com/88250/lute/ast"

	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// PlanFold plans to fold or unfold a block that is a target of the call. A heading takes its section along.
func (op *Operation) PlanFold(ctx context.Context, blockID string, folded bool) (Plan, error) {
	step := &SetAttributes{At: op.Grant.Location(blockID)}
	if step.At.DocumentID() == blockID {
		return Plan{}, problem.Invalid("%s is a document, which cannot be folded", blockID)
	}
	if err := op.Lock(ctx, step.Needs()...); err != nil {
		return Plan{}, err
	}
	tree, err := op.Tree(ctx, step.At)
	if err != nil {
		return Plan{}, err
	}
	block, value := document.Find(tree, blockID), ""
	if block == nil {
		return Plan{}, ErrChanged
	}
	if folded {
		value = "1"
	}
	step.set(block, "fold", value)
	if block.Type != ast.NodeHeading {
		return Of(step), nil
	}
	// A heading that is hidden under a folded one can only be unfolded with that one.
	for above := block.Previous; !folded && above != nil && block.IALAttr("heading-fold") != ""; above = above.Previous {
		if above.Type == ast.NodeHeading && above.HeadingLevel < block.HeadingLevel {
			block = above
			step.set(block, "fold", "")
		}
	}
	step.Heading = block.ID
	for _, top := range document.Section(block)[1:] {
		for inner := range document.Blocks(top) {
			step.set(inner, "fold", value)
			step.set(inner, "heading-fold", value)
		}
	}
	return Of(step), nil
}

// sendFold uses the kernel's own operation, since the kernel indexes the whole document for each block whose attributes are set.
// That treats the whole section alike, so the blocks that are to be otherwise are then set one by one.
func (s *SetAttributes) sendFold(ctx context.Context, op *Operation, wanted map[string]map[string]string) error {
	before, err := op.Tree(ctx, s.At)
	if err != nil {
		return err
	}
	stored := document.ByID(before)
	valueOf := func(id, name string) string {
		if value, changes := wanted[id][name]; changes {
			return value
		}
		return stored[id].IALAttr(name)
	}
	fold := document.Edit{Action: "unfoldHeading", ID: s.Heading}
	if stored[s.Heading] != nil && valueOf(s.Heading, "fold") != "" {
		fold.Action = "foldHeading"
	}
	if err := op.Kernel.Transact(ctx, [][]document.Edit{{fold}}); err != nil {
		return err
	}
	after, err := op.Kernel.Tree(ctx, op.Where(s.At))
	if err != nil {
		return Partly(err)
	}
	rest := map[string]map[string]string{}
	for block := range document.Blocks(after) {
		if stored[block.ID] == nil {
			continue
		}
		values := map[string]string{"fold": valueOf(block.ID, "fold"), "heading-fold": valueOf(block.ID, "heading-fold")}
		if block.IALAttr("fold") != values["fold"] || block.IALAttr("heading-fold") != values["heading-fold"] {
			rest[block.ID] = values
		}
	}
	if len(rest) == 0 {
		return nil
	}
	return Partly(op.Kernel.SetAttributes(ctx, s.At.DocumentID(), rest))
}
