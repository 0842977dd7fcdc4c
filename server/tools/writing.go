package tools

import (
	"context"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/write"
	"gatewayd/server/problem"
	"gatewayd/upstream/kramdown"
)

// writeCall describes a call whose arguments embed WriteOptions.
func writeCall(tool string, arguments any) write.Call {
	options := arguments.(interface{ writeOptions() *WriteOptions }).writeOptions()
	return write.Call{Tool: tool, Arguments: arguments, DryRun: options.DryRun, IdempotencyKey: options.IdempotencyKey}
}

// defineWrite makes the row of a writing tool, whose change can only run inside the write path.
func defineWrite[Arguments, Result any, R write.Receipted[Result]](t *Table, about About, declare needs[Arguments],
	change func(context.Context, *write.Operation, *Arguments) (Result, error)) *Tool {
	return define(about, declare, func(ctx context.Context, grant *guard.Grant, arguments *Arguments) (Result, error) {
		return write.Do[Result, R](ctx, t.writer, grant, writeCall(about.Name, arguments), func(ctx context.Context, op *write.Operation) (Result, error) {
			return change(ctx, op, arguments)
		})
	})
}

// storing needs W on a target, and declares content that will be stored there.
func storing(kind guard.Kind, id, content string) (guard.Request, error) {
	request := on(kind, id, audit.Write)
	request.Contents = []guard.Content{{Text: content}}
	if kind == guard.Block {
		request.Contents[0].Host = id
	}
	return request, notes.CheckSize(content, kramdown.Markdown)
}

// storingBlocks is storing for content that must make at least one block.
func storingBlocks(kind guard.Kind, id, content string) (guard.Request, error) {
	if strings.Trim(content, " \t\r\n\ufeff\u200b") == "" {
		return guard.Request{}, problem.Invalid("argument \"content\" is blank")
	}
	return storing(kind, id, content)
}

// deleting needs D on a target. A retry finds the target gone, so it is judged on the notebook that held it.
func (t *Table) deleting(caller guard.Caller, call write.Call, id string) guard.Request {
	if first, repeats := t.writer.Earlier(caller, call); repeats {
		return on(guard.Notebook, first.NotebookID, audit.Destructive)
	}
	return on(guard.Block, id, audit.Destructive)
}

// requireOrdinaryDocument also refuses a notebook's own document, which stands for the notebook.
func requireOrdinaryDocument(grant *guard.Grant, argument, id string) error {
	if grant.Location(id).Notebook == id {
		return problem.Invalid("%s %s is a notebook, not a document", argument, id)
	}
	return requireDocument(grant, argument, id)
}

// requireBlock refuses a document, and names the tool that takes one.
func requireBlock(grant *guard.Grant, id, documentTool string) error {
	if grant.Location(id).DocumentID() == id {
		return problem.Invalid("block_id %s is a document, not a block inside one; use %s", id, documentTool)
	}
	return nil
}
