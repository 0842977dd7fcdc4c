package mcp

import (
	"encoding/json"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatewayd/server/problem"
	"gatewayd/server/tools"
)

// listing has the tools as MCP describes them. It leaves out the schemas of their results, which would nearly double
// what a client loads into a model's context; /openapi.yaml has those.
type listing struct {
	// full is in the table's order. brief is siyuan_discover and siyuan_call.
	full, brief []*sdk.Tool
}

func newListing(table *tools.Table) *listing {
	l := &listing{}
	for _, tool := range table.All() {
		described := &sdk.Tool{
			Name: tool.Name, Description: tool.Description(), Annotations: annotations(tool.Effect),
			InputSchema: encoded(tool.InputSchema()),
		}
		l.full = append(l.full, described)
		if tool.Name == tools.DiscoverName {
			l.brief = []*sdk.Tool{described, {
				Name: tools.CallName, Description: tools.CallSummary, Annotations: annotations(tools.Altering), InputSchema: encoded(tools.CallSchema()),
			}}
		}
	}
	return l
}

func (l *listing) all() []*sdk.Tool { return slices.Concat(l.full, l.brief[1:]) }

func (l *listing) only(offered tools.Set) (some []*sdk.Tool) {
	for i, tool := range l.full {
		if offered.Has(i) {
			some = append(some, tool)
		}
	}
	return some
}

func annotations(effect tools.Effect) *sdk.ToolAnnotations {
	readOnly := effect == tools.ReadOnly
	return &sdk.ToolAnnotations{ReadOnlyHint: readOnly, IdempotentHint: readOnly, DestructiveHint: new(effect == tools.Altering), OpenWorldHint: new(false)}
}

func encoded(schema *tools.Schema) json.RawMessage { return problem.JSON(schema) }
