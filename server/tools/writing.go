package tools

import (
	"context"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

// writeInNotebook needs W on some page of a notebook. The plan then needs it at the place where it writes.
func writeInNotebook(id string) guard.Request {
	return guard.Request{Targets: []guard.Target{{Kind: guard.Notebook, ID: id, Needs: audit.Write, Somewhere: true}}}
}

// parseBlocks parses content that must make at least one block.
func parseBlocks(ctx context.Context, markdown string) (document.Parsed, error) {
	written, err := document.ParseMarkdown(ctx, markdown)
	if err == nil && !slices.ContainsFunc(document.Children(written.Root), func(block *ast.Node) bool { return !document.IsEmpty(block) }) {
		err = problem.Invalid("argument \"content\" is blank")
	}
	return written, err
}

// requireOrdinaryDocument also refuses a notebook's own document, which stands for the notebook.
func requireOrdinaryDocument(grant *guard.Grant, argument, id string) error {
	if grant.Location(id).Notebook == id {
		return problem.Invalid("%s %s is a notebook, not a document", argument, id)
	}
	return query.RequireDocument(grant, argument, id)
}

// requireBlock refuses a document, and names the tool that takes one.
func requireBlock(grant *guard.Grant, id, documentTool string) error {
	if grant.Location(id).DocumentID() == id {
		return problem.Invalid("block_id %s is a document, not a block inside one; use %s", id, documentTool)
	}
	return nil
}
