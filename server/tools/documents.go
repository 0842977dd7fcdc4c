package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/write"
)

type createArguments struct {
	NotebookID string  `json:"notebook_id" validate:"required,notebook"`
	Path       string  `json:"path" validate:"required,max=4096" doc:"Titles from the top of the notebook, such as /Projects/Plan."`
	Content    *string `json:"content" validate:"required" doc:"Markdown, without the title."`
	WriteOptions
}

type writtenDocument struct {
	DocumentID string `json:"document_id,omitzero"`
	write.Receipt
}

func (t *Table) createDocument() *Tool {
	return defineWrite(t, About{
		Name: "create_document", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Create a document from Markdown, with any missing parents.",
		Details:  "A path that is taken is refused.",
		Keywords: "create note, new document, write note, save note, 创建文档, 新建笔记, 写笔记, 保存",
	}, func(arguments *createArguments, _ guard.Caller) (_ guard.Request, err error) {
		if arguments.Path, err = write.CleanPath(arguments.Path); err != nil {
			return guard.Request{}, err
		}
		return storing(guard.Notebook, arguments.NotebookID, *arguments.Content)
	}, func(ctx context.Context, op *write.Operation, arguments *createArguments) (writtenDocument, error) {
		id, err := op.CreateDocument(ctx, arguments.NotebookID, arguments.Path, *arguments.Content)
		return writtenDocument{DocumentID: id}, err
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
	DocumentID string `json:"document_id"`
	Version    string `json:"version,omitzero" doc:"For the next expected_version."`
	write.Receipt
}

func (t *Table) updateDocument() *Tool {
	return defineWrite(t, About{
		Name: "update_document", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Replace a document's body with new Markdown.",
		Details:  "Only the blocks that differ are written, so ids, attributes and links survive.",
		Keywords: "edit note, update document, overwrite, rewrite, modify, 更新文档, 修改笔记, 编辑, 覆盖, 改写",
	}, func(arguments *updateArguments, _ guard.Caller) (guard.Request, error) {
		return storing(guard.Block, arguments.DocumentID, *arguments.Content)
	}, func(ctx context.Context, op *write.Operation, arguments *updateArguments) (updatedDocument, error) {
		if err := requireDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return updatedDocument{}, err
		}
		version, err := op.UpdateDocument(ctx, arguments.DocumentID, notes.Overwrite{
			Markdown: *arguments.Content, ExpectedVersion: arguments.ExpectedVersion, DropOtherPages: arguments.DropOtherPages,
		})
		return updatedDocument{DocumentID: arguments.DocumentID, Version: version}, err
	})
}

type deleteDocumentArguments struct {
	DocumentID   string `json:"document_id" validate:"required,id"`
	WithChildren bool   `json:"with_children" doc:"Confirm that the documents below it go too."`
	WriteOptions
}

func (t *Table) deleteDocument() *Tool {
	const name = "delete_document"
	return defineWrite(t, About{
		Name: name, Effect: Altering, Somewhere: audit.Destructive,
		Summary:  "Delete a document.",
		Details:  "undo_operation cannot bring it back.",
		Keywords: "delete note, remove document, trash, 删除文档, 删除笔记, 移除",
	}, func(arguments *deleteDocumentArguments, caller guard.Caller) (guard.Request, error) {
		return t.deleting(caller, writeCall(name, arguments), arguments.DocumentID), nil
	}, func(ctx context.Context, op *write.Operation, arguments *deleteDocumentArguments) (writtenDocument, error) {
		if err := requireOrdinaryDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return writtenDocument{}, err
		}
		return writtenDocument{DocumentID: arguments.DocumentID}, op.DeleteDocument(ctx, arguments.DocumentID, arguments.WithChildren)
	})
}
