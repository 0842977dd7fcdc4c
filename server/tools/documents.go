package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/upstream/document"
)

type createArguments struct {
	NotebookID string  `json:"notebook_id" validate:"required,notebook"`
	Path       string  `json:"path" validate:"required,max=4096" doc:"Titles from the top of the notebook, such as /Projects/Plan."`
	Content    *string `json:"content" validate:"required" doc:"Markdown, without the title."`
	WriteOptions
}

type editedDocument struct {
	DocumentID string   `json:"document_id,omitzero"`
	Notes      []string `json:"notes,omitzero" doc:"Where content was stored in another form."`
	change.BrokenLinks
	change.Receipt
}

func (t *Table) createDocument() *Tool {
	return definePlan(t, About{
		Name: "create_document", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Create a document from Markdown, with any missing parents.",
		Details:  "A path that is taken is refused.",
		Keywords: "create note, new document, write note, save note, 创建文档, 新建笔记, 写笔记, 保存",
	}, func(arguments *createArguments, _ guard.Caller) (_ guard.Request, err error) {
		arguments.Path, err = change.CleanPath(arguments.Path)
		return writeInNotebook(arguments.NotebookID), err
	}, func(ctx context.Context, op *change.Operation, arguments *createArguments) (change.Plan, editedDocument, error) {
		written, err := document.ParseMarkdown(ctx, *arguments.Content)
		if err != nil {
			return change.Plan{}, editedDocument{}, err
		}
		plan, at, edited, err := op.Create(ctx, change.NewDocument{Notebook: arguments.NotebookID, TitlePath: arguments.Path, Body: written.Root}, content.Tool)
		result := editedDocument{Notes: append(written.Notices, edited.Notes...)}
		if !op.DryRun {
			result.DocumentID = at.DocumentID()
		}
		return plan, result, err
	})
}

type updateArguments struct {
	DocumentID      string  `json:"document_id" validate:"required,id"`
	Content         *string `json:"content" validate:"required" doc:"The whole new body, as Markdown."`
	ExpectedVersion string  `json:"expected_version" validate:"max=100" doc:"The version that you read. A document read in pages needs its last page's."`
	DropOtherPages  bool    `json:"drop_other_pages" doc:"Confirm content that is just one page of a long document."`
	WriteOptions
}

type updatedDocument struct {
	editedDocument
	change.Versioned
}

func (t *Table) updateDocument() *Tool {
	return definePlan(t, About{
		Name: "update_document", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Replace a document's body with new Markdown.",
		Details:  "For a small edit replace_text is far cheaper. Only the blocks that differ are written, so ids, attributes and links survive.",
		Keywords: "edit note, update document, overwrite, rewrite, modify, 更新文档, 修改笔记, 编辑, 覆盖, 改写",
	}, func(arguments *updateArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.DocumentID, audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *updateArguments) (plan change.Plan, result updatedDocument, err error) {
		if err := query.RequireDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return plan, result, err
		}
		written, err := document.ParseMarkdown(ctx, *arguments.Content)
		if err != nil {
			return plan, result, err
		}
		overwrite := content.Overwrite{ExpectedVersion: arguments.ExpectedVersion, DropOtherPages: arguments.DropOtherPages}
		plan, edited, err := op.Overwrite(ctx, arguments.DocumentID, written.Root, overwrite)
		result.DocumentID, result.Notes = arguments.DocumentID, append(written.Notices, edited.Notes...)
		return plan, result, err
	})
}

type deleteDocumentArguments struct {
	DocumentID   string `json:"document_id" validate:"required,id"`
	WithChildren bool   `json:"with_children" doc:"Confirm that the documents below it go too."`
	WriteOptions
}

type deletedDocuments struct {
	DocumentID string           `json:"document_id"`
	Removed    []change.Removed `json:"removed,omitzero" doc:"The documents that went, as far as you can read them."`
	change.BrokenLinks
	change.Receipt
}

func (t *Table) deleteDocument() *Tool {
	return definePlan(t, About{
		Name: "delete_document", Effect: Altering, Somewhere: audit.Destructive,
		Summary:  "Delete a document.",
		Details:  "undo_operation brings it back.",
		Keywords: "delete note, remove document, trash, 删除文档, 删除笔记, 移除",
	}, func(arguments *deleteDocumentArguments, _ guard.Caller) (guard.Request, error) {
		return guard.Request{Targets: []guard.Target{{Kind: guard.Block, ID: arguments.DocumentID, Needs: audit.Destructive, Subtree: true}}}, nil
	}, func(ctx context.Context, op *change.Operation, arguments *deleteDocumentArguments) (change.Plan, deletedDocuments, error) {
		if err := requireOrdinaryDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return change.Plan{}, deletedDocuments{}, err
		}
		plan, removed, err := op.Delete(ctx, arguments.WithChildren, arguments.DocumentID)
		return plan, deletedDocuments{DocumentID: arguments.DocumentID, Removed: removed}, err
	})
}
