package tools

import (
	"cmp"
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

type appendArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Content    string `json:"content" validate:"required" doc:"Markdown."`
	WriteOptions
}

type writtenBlocks struct {
	DocumentID string   `json:"document_id,omitzero"`
	BlockIDs   []string `json:"block_ids" doc:"The outermost blocks that were written."`
	Notes      []string `json:"notes,omitzero" doc:"Where content was stored in another form."`
	change.BrokenLinks
	change.Receipt
}

func wrote(documentID string, written document.Parsed, edited change.Edited) writtenBlocks {
	return writtenBlocks{DocumentID: documentID, BlockIDs: edited.NewIDs, Notes: append(written.Notices, edited.Notes...)}
}

func (t *Table) appendToDocument() *Tool {
	return definePlan(t, About{
		Name: "append_to_document", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Add Markdown to the end of a document.",
		Details:  `In any Markdown, ((id)) or ((id "words")) links to a document or a block, #tag# is a tag and "- [ ] text" a task.`,
		Keywords: "append, add to note, add text, 追加内容, 添加到文档, 补充, 末尾",
	}, func(arguments *appendArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.DocumentID, audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *appendArguments) (change.Plan, writtenBlocks, error) {
		id := arguments.DocumentID
		written, err := parseBlocks(ctx, arguments.Content)
		if err = cmp.Or(query.RequireDocument(op.Grant, "document_id", id), err); err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		plan, edited, err := op.Append(ctx, op.Grant.Location(id), written.Root, content.Tool)
		return plan, wrote(id, written, edited), err
	})
}

type dailyNoteArguments struct {
	NotebookID string `json:"notebook_id" validate:"required,notebook"`
	Content    string `json:"content" validate:"required" doc:"Markdown."`
	Heading    string `json:"heading,omitzero" validate:"max=500" doc:"Append under this heading, adding it if need be."`
	WriteOptions
}

func (t *Table) appendToDailyNote() *Tool {
	return definePlan(t, About{
		Name: "append_to_daily_note", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Add Markdown to today's daily note in a notebook, creating the note if need be.",
		Keywords: "daily note, journal, diary, today, log, 写日记, 日记, 每日笔记, 今天, 日志",
	}, func(arguments *dailyNoteArguments, _ guard.Caller) (guard.Request, error) {
		return writeInNotebook(arguments.NotebookID), nil
	}, func(ctx context.Context, op *change.Operation, arguments *dailyNoteArguments) (change.Plan, writtenBlocks, error) {
		written, err := parseBlocks(ctx, arguments.Content)
		if err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		plan, id, edited, err := op.DailyNote(ctx, arguments.NotebookID, change.Placement{Heading: arguments.Heading}, written.Root, content.Tool)
		return plan, wrote(id, written, edited), err
	})
}

type insertArguments struct {
	Content string `json:"content" validate:"required" doc:"Markdown."`
	placeArguments
	WriteOptions
}

// placeArguments name a place among blocks.
type placeArguments struct {
	BlockID    string `json:"block_id" validate:"omitempty,id" doc:"The block that position refers to."`
	DocumentID string `json:"document_id" validate:"omitempty,id" doc:"Or the document that it refers to."`
	Position   string `json:"position" validate:"omitempty,oneof=before after start end" doc:"By default after a block, and at the end of a document."`
	PreviousID string `json:"previous_id" validate:"omitempty,id" doc:"Or insert after this block."`
	NextID     string `json:"next_id" validate:"omitempty,id" doc:"Or insert before this block."`
	ParentID   string `json:"parent_id" validate:"omitempty,id" doc:"Or insert first in this list, item, quote or document."`
}

// anchor picks the most exact of the ids. The others only have to be in the same document.
func (a *placeArguments) anchor() (id string, position string, err error) {
	position = a.Position
	beside, named := cmp.Or(a.PreviousID, a.NextID), cmp.Or(a.PreviousID, a.NextID, a.BlockID)
	switch {
	case a.PreviousID != "" && a.NextID != "" || beside != "" && a.BlockID != "":
		return "", "", problem.Invalid("give only one of block_id, previous_id and next_id")
	case a.PreviousID != "" && cmp.Or(position, "after") == "after":
		return named, "after", nil
	case a.NextID != "" && cmp.Or(position, "before") == "before":
		return named, "before", nil
	case beside != "":
		return "", "", problem.Invalid("position %q contradicts previous_id or next_id; leave it out, or use block_id", position)
	case named != "":
		return named, position, nil
	case a.ParentID != "" && (position == "before" || position == "after"):
		return "", "", problem.Invalid("with parent_id, position is start or end")
	case a.ParentID != "":
		return a.ParentID, cmp.Or(position, "start"), nil
	case a.DocumentID != "":
		return a.DocumentID, position, nil
	}
	return "", "", problem.Invalid("say where the blocks go: give block_id or document_id with a position, or previous_id, next_id or parent_id")
}

// request needs W wherever the ids are.
func (a *placeArguments) request() (guard.Request, error) {
	anchorID, _, err := a.anchor()
	request := on(guard.Block, anchorID, audit.Write)
	for _, id := range []string{a.ParentID, a.DocumentID} {
		request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: id, Needs: audit.Write})
	}
	return request, err
}

// position checks the ids against each other, once the guard has located them.
func (a *placeArguments) position(grant *guard.Grant) (anchorID string, at document.Position, err error) {
	anchorID, side, _ := a.anchor()
	documentID := grant.Location(anchorID).DocumentID()
	switch {
	case cmp.Or(a.DocumentID, documentID) != documentID:
		err = problem.Invalid("block %s is in document %s, which is not the document_id given", anchorID, documentID)
	case a.ParentID != "" && grant.Location(a.ParentID).DocumentID() != documentID:
		err = problem.Invalid("parent_id and block %s are in different documents", anchorID)
	case side == "start" || side == "end" || side == "" && anchorID == documentID:
		at = document.Position{ParentID: anchorID, AtEnd: side != "start"}
	case anchorID == documentID:
		err = problem.Invalid("%s is a document: insert at its start or end, or name a block inside it", anchorID)
	case side == "before":
		at.NextID = anchorID
	default:
		at.PreviousID = anchorID
	}
	return anchorID, at, err
}

func (t *Table) insertBlock() *Tool {
	return definePlan(t, About{
		Name: "insert_block", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Insert Markdown before, after or inside a block, or at the start or end of a document.",
		Details:  "Beside a list item, the content becomes items of that list.",
		Keywords: "insert block, add paragraph, prepend, add list item, 插入块, 插入段落, 添加列表项",
	}, func(arguments *insertArguments, _ guard.Caller) (guard.Request, error) {
		return arguments.request()
	}, func(ctx context.Context, op *change.Operation, arguments *insertArguments) (change.Plan, writtenBlocks, error) {
		anchorID, position, err := arguments.position(op.Grant)
		if err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		written, err := parseBlocks(ctx, arguments.Content)
		if err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		drafts, err := op.Open(ctx, anchorID)
		if err == nil {
			_, err = document.Insert(drafts[0].Wanted, position, written.Root)
		}
		if err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		plan, edited, err := op.Edit(ctx, content.Tool, drafts...)
		return plan, wrote(drafts[0].At.DocumentID(), written, edited), err
	})
}

type updateBlockArguments struct {
	BlockID      string `json:"block_id" validate:"required,id"`
	Content      string `json:"content" validate:"required" doc:"Markdown. Further blocks in it are inserted after the first."`
	ExpectedText string `json:"expected_text,omitzero" doc:"The block's Markdown as you read it. If it has changed, nothing is written."`
	WriteOptions
}

func (t *Table) updateBlock() *Tool {
	return definePlan(t, About{
		Name: "update_block", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Replace one block's content, keeping its id and attributes.",
		Details:  "get_document_content with include_block_ids gives the ids.",
		Keywords: "edit block, update paragraph, change line, check task, 更新块, 修改段落, 编辑块",
	}, func(arguments *updateBlockArguments, _ guard.Caller) (guard.Request, error) {
		// Whether a guess was right would tell the text.
		if arguments.ExpectedText != "" {
			return on(guard.Block, arguments.BlockID, audit.Read|audit.Write), nil
		}
		return on(guard.Block, arguments.BlockID, audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *updateBlockArguments) (change.Plan, writtenBlocks, error) {
		id := arguments.BlockID
		written, err := parseBlocks(ctx, arguments.Content)
		if err = cmp.Or(requireBlock(op.Grant, id, "update_document"), err); err != nil {
			return change.Plan{}, writtenBlocks{}, err
		}
		plan, edited, err := op.Rewrite(ctx, id, written.Root, arguments.ExpectedText)
		edited.NewIDs = append([]string{id}, edited.NewIDs...)
		return plan, wrote(op.Grant.Location(id).DocumentID(), written, edited), err
	})
}

type deleteBlockArguments struct {
	BlockID string `json:"block_id" validate:"required,id"`
	WriteOptions
}

func (t *Table) deleteBlock() *Tool {
	return definePlan(t, About{
		Name: "delete_block", Effect: Altering, Somewhere: audit.Destructive,
		Summary:  "Delete one block with all that is inside it.",
		Details:  "A heading goes alone, without its section.",
		Keywords: "delete block, remove paragraph, 删除块, 删除段落",
	}, func(arguments *deleteBlockArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.BlockID, audit.Destructive), nil
	}, func(ctx context.Context, op *change.Operation, arguments *deleteBlockArguments) (change.Plan, editedDocument, error) {
		id := arguments.BlockID
		if err := requireBlock(op.Grant, id, "delete_document"); err != nil {
			return change.Plan{}, editedDocument{}, err
		}
		plan, err := op.RemoveBlocks(ctx, id)
		return plan, editedDocument{DocumentID: op.Grant.Location(id).DocumentID()}, err
	})
}
