package tools

import (
	"cmp"
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/write"
	"gatewayd/server/problem"
)

type appendArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Content    string `json:"content" validate:"required" doc:"Markdown."`
	WriteOptions
}

type writtenBlocks struct {
	DocumentID string   `json:"document_id,omitzero"`
	BlockIDs   []string `json:"block_ids" doc:"The outermost blocks that were written."`
	write.Receipt
}

func (t *Table) appendToDocument() *Tool {
	return defineWrite(t, About{
		Name: "append_to_document", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Add Markdown to the end of a document.",
		Keywords: "append, add to note, add text, 追加内容, 添加到文档, 补充, 末尾",
	}, func(arguments *appendArguments, _ guard.Caller) (guard.Request, error) {
		return storingBlocks(guard.Block, arguments.DocumentID, arguments.Content)
	}, func(ctx context.Context, op *write.Operation, arguments *appendArguments) (writtenBlocks, error) {
		if err := requireDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return writtenBlocks{}, err
		}
		ids, err := op.Append(ctx, arguments.DocumentID, arguments.Content)
		return writtenBlocks{DocumentID: arguments.DocumentID, BlockIDs: ids}, err
	})
}

type dailyNoteArguments struct {
	NotebookID string `json:"notebook_id" validate:"required,notebook"`
	Content    string `json:"content" validate:"required" doc:"Markdown."`
	WriteOptions
}

func (t *Table) appendToDailyNote() *Tool {
	return defineWrite(t, About{
		Name: "append_to_daily_note", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Add Markdown to today's daily note in a notebook, creating the note if need be.",
		Keywords: "daily note, journal, diary, today, log, 写日记, 日记, 每日笔记, 今天, 日志",
	}, func(arguments *dailyNoteArguments, _ guard.Caller) (guard.Request, error) {
		return storingBlocks(guard.Notebook, arguments.NotebookID, arguments.Content)
	}, func(ctx context.Context, op *write.Operation, arguments *dailyNoteArguments) (writtenBlocks, error) {
		documentID, ids, err := op.AppendToDailyNote(ctx, arguments.NotebookID, arguments.Content)
		return writtenBlocks{DocumentID: documentID, BlockIDs: ids}, err
	})
}

type insertArguments struct {
	Content    string `json:"content" validate:"required" doc:"Markdown."`
	BlockID    string `json:"block_id" validate:"omitempty,id" doc:"The block that position refers to."`
	DocumentID string `json:"document_id" validate:"omitempty,id" doc:"Or the document that it refers to."`
	Position   string `json:"position" validate:"omitempty,oneof=before after start end" doc:"By default after a block, and at the end of a document."`
	PreviousID string `json:"previous_id" validate:"omitempty,id" doc:"Or insert after this block."`
	NextID     string `json:"next_id" validate:"omitempty,id" doc:"Or insert before this block."`
	ParentID   string `json:"parent_id" validate:"omitempty,id" doc:"Or insert first in this list, item, quote or document."`
	WriteOptions
}

// anchor picks the most exact of the ids. The others only have to be in the same document.
func (a *insertArguments) anchor() (id string, position write.Position, err error) {
	position = write.Position(a.Position)
	beside, named := cmp.Or(a.PreviousID, a.NextID), cmp.Or(a.PreviousID, a.NextID, a.BlockID)
	switch {
	case a.PreviousID != "" && a.NextID != "" || beside != "" && a.BlockID != "":
		return "", "", problem.Invalid("give only one of block_id, previous_id and next_id")
	case a.PreviousID != "" && cmp.Or(position, write.After) == write.After:
		return named, write.After, nil
	case a.NextID != "" && cmp.Or(position, write.Before) == write.Before:
		return named, write.Before, nil
	case beside != "":
		return "", "", problem.Invalid("position %q contradicts previous_id or next_id; leave it out, or use block_id", position)
	case named != "":
		return named, position, nil
	case a.ParentID != "" && (position == write.Before || position == write.After):
		return "", "", problem.Invalid("with parent_id, position is start or end")
	case a.ParentID != "":
		return a.ParentID, cmp.Or(position, write.Start), nil
	case a.DocumentID != "":
		return a.DocumentID, position, nil
	}
	return "", "", problem.Invalid("say where to insert: give block_id or document_id with a position, or previous_id, next_id or parent_id")
}

func (t *Table) insertBlock() *Tool {
	return defineWrite(t, About{
		Name: "insert_block", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Insert Markdown before, after or inside a block, or at the start or end of a document.",
		Details:  "Beside a list item, the content becomes items of that list.",
		Keywords: "insert block, add paragraph, prepend, add list item, 插入块, 插入段落, 添加列表项",
	}, func(arguments *insertArguments, _ guard.Caller) (guard.Request, error) {
		anchorID, _, err := arguments.anchor()
		if err != nil {
			return guard.Request{}, err
		}
		request, err := storingBlocks(guard.Block, anchorID, arguments.Content)
		for _, id := range []string{arguments.ParentID, arguments.DocumentID} {
			request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: id, Needs: audit.Write})
		}
		return request, err
	}, func(ctx context.Context, op *write.Operation, arguments *insertArguments) (writtenBlocks, error) {
		anchorID, position, _ := arguments.anchor()
		documentID := op.Grant.Location(anchorID).DocumentID()
		switch {
		case cmp.Or(arguments.DocumentID, documentID) != documentID:
			return writtenBlocks{}, problem.Invalid("block %s is in document %s, which is not the document_id given", anchorID, documentID)
		case arguments.ParentID != "" && op.Grant.Location(arguments.ParentID).DocumentID() != documentID:
			return writtenBlocks{}, problem.Invalid("parent_id and block %s are in different documents", anchorID)
		case anchorID != documentID:
			position = cmp.Or(position, write.After)
		case position == write.Before || position == write.After:
			return writtenBlocks{}, problem.Invalid("%s is a document: insert at its start or end, or name a block inside it", anchorID)
		default:
			position = cmp.Or(position, write.End)
		}
		ids, err := op.InsertBlock(ctx, anchorID, position, arguments.Content)
		return writtenBlocks{DocumentID: documentID, BlockIDs: ids}, err
	})
}

type updateBlockArguments struct {
	BlockID string `json:"block_id" validate:"required,id"`
	Content string `json:"content" validate:"required" doc:"Markdown. Further blocks in it are inserted after the first."`
	WriteOptions
}

func (t *Table) updateBlock() *Tool {
	return defineWrite(t, About{
		Name: "update_block", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Replace one block's content, keeping its id and attributes.",
		Details:  "get_document_content with include_block_ids gives the ids.",
		Keywords: "edit block, update paragraph, change line, check task, 更新块, 修改段落, 编辑块",
	}, func(arguments *updateBlockArguments, _ guard.Caller) (guard.Request, error) {
		return storingBlocks(guard.Block, arguments.BlockID, arguments.Content)
	}, func(ctx context.Context, op *write.Operation, arguments *updateBlockArguments) (writtenBlocks, error) {
		id := arguments.BlockID
		if err := requireBlock(op.Grant, id, "update_document"); err != nil {
			return writtenBlocks{}, err
		}
		further, err := op.UpdateBlock(ctx, id, arguments.Content)
		return writtenBlocks{DocumentID: op.Grant.Location(id).DocumentID(), BlockIDs: append([]string{id}, further...)}, err
	})
}

type deleteBlockArguments struct {
	BlockID string `json:"block_id" validate:"required,id"`
	WriteOptions
}

func (t *Table) deleteBlock() *Tool {
	const name = "delete_block"
	return defineWrite(t, About{
		Name: name, Effect: Altering, Somewhere: audit.Destructive,
		Summary:  "Delete one block with all that is inside it.",
		Details:  "A heading goes alone, without its section.",
		Keywords: "delete block, remove paragraph, 删除块, 删除段落",
	}, func(arguments *deleteBlockArguments, caller guard.Caller) (guard.Request, error) {
		return t.deleting(caller, writeCall(name, arguments), arguments.BlockID), nil
	}, func(ctx context.Context, op *write.Operation, arguments *deleteBlockArguments) (writtenDocument, error) {
		id := arguments.BlockID
		if err := requireBlock(op.Grant, id, "delete_document"); err != nil {
			return writtenDocument{}, err
		}
		return writtenDocument{DocumentID: op.Grant.Location(id).DocumentID()}, op.DeleteBlock(ctx, id)
	})
}
