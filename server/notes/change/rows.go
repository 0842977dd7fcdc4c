package change

import (
	"context"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
)

// rowsBoundTo gives the steps for the database rows that the kernel removes together with blocks.
func (op *Operation) rowsBoundTo(ctx context.Context, blocks []*ast.Node) (Steps, error) {
	for _, block := range blocks {
		if block.IALAttr("custom-avs") != "" {
			return nil, op.Require(ctx, guard.Request{Every: audit.Destructive})
		}
	}
	return nil, nil
}
