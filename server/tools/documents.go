package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/notes/write"
	"gatewayd/server/problem"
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

type renameArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Title      string `json:"title" validate:"required"`
	WriteOptions
}

func (t *Table) renameDocument() *Tool {
	return defineWrite(t, About{
		Name: "rename_document", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Change a document's title.",
		Keywords: "rename note, change title, retitle, 重命名文档, 改名, 修改标题",
	}, func(arguments *renameArguments, _ guard.Caller) (_ guard.Request, err error) {
		arguments.Title, err = write.CleanTitle(arguments.Title)
		return on(guard.Block, arguments.DocumentID, audit.Write), err
	}, func(ctx context.Context, op *write.Operation, arguments *renameArguments) (writtenDocument, error) {
		if err := requireOrdinaryDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return writtenDocument{}, err
		}
		return writtenDocument{DocumentID: arguments.DocumentID}, op.RenameDocument(ctx, arguments.DocumentID, arguments.Title)
	})
}

// idList also takes what models send in place of a list: one id, or the list's JSON as a string.
type idList []string

func (l *idList) UnmarshalJSON(value []byte) error {
	var one string
	if json.Unmarshal(value, &one) == nil {
		if value = []byte(one); !strings.HasPrefix(strings.TrimSpace(one), "[") {
			*l = idList{one}
			return nil
		}
	}
	if json.Unmarshal(value, (*[]string)(l)) != nil {
		return errors.New("it must be a list of ids")
	}
	return nil
}

type moveArguments struct {
	FromIDs        idList `json:"from_ids" validate:"required,min=1,max=200,dive,id" doc:"Document ids."`
	ToParentID     string `json:"to_parent_id" validate:"omitempty,id" doc:"The document to move them under."`
	ToNotebookRoot string `json:"to_notebook_root" validate:"omitempty,notebook" doc:"Or the notebook to whose top level they go."`
	WriteOptions
}

type movedDocuments struct {
	MovedCount int `json:"moved_count" doc:"Those that got a new parent."`
	write.Receipt
}

func (t *Table) moveDocuments() *Tool {
	return defineWrite(t, About{
		Name: "move_documents", Effect: Altering, Somewhere: audit.Write | audit.Destructive,
		Summary:  "Move documents, with all below them, under a document or to the top of a notebook.",
		Details:  "It needs D where they are and W where they go.",
		Keywords: "move note, relocate, reorganize, archive, 移动文档, 整理, 归档, 迁移",
	}, func(arguments *moveArguments, _ guard.Caller) (guard.Request, error) {
		if (arguments.ToParentID == "") == (arguments.ToNotebookRoot == "") {
			return guard.Request{}, problem.Invalid("give exactly one of to_parent_id and to_notebook_root")
		}
		var request guard.Request
		for _, id := range arguments.FromIDs {
			request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: id, Needs: audit.Destructive})
		}
		request.Targets = append(request.Targets,
			guard.Target{Kind: guard.Block, ID: arguments.ToParentID, Needs: audit.Write},
			guard.Target{Kind: guard.Notebook, ID: arguments.ToNotebookRoot, Needs: audit.Write})
		return request, nil
	}, func(ctx context.Context, op *write.Operation, arguments *moveArguments) (movedDocuments, error) {
		for _, id := range arguments.FromIDs {
			if err := requireOrdinaryDocument(op.Grant, "from_ids item", id); err != nil {
				return movedDocuments{}, err
			}
		}
		parentID, notebookID := arguments.ToParentID, arguments.ToNotebookRoot
		if parentID != "" {
			if err := requireDocument(op.Grant, "to_parent_id", parentID); err != nil {
				return movedDocuments{}, err
			}
			if op.Grant.Location(parentID).Notebook == parentID {
				parentID, notebookID = "", parentID
			}
		}
		moved, err := op.MoveDocuments(ctx, arguments.FromIDs, parentID, notebookID)
		return movedDocuments{MovedCount: moved}, err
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
