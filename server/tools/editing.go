package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

type replaceArguments struct {
	DocumentID string  `json:"document_id" validate:"required,id"`
	OldText    string  `json:"old_text" validate:"required,max=200000" doc:"Markdown, exactly as you read it."`
	NewText    *string `json:"new_text" validate:"required" doc:"Markdown. Empty removes."`
	ReplaceAll bool    `json:"replace_all,omitzero" doc:"Otherwise old_text must match once."`
	WriteOptions
}

type replacedText struct {
	editedDocument
	Replaced int `json:"replaced"`
	change.Versioned
}

func (t *Table) replaceText() *Tool {
	return definePlan(t, About{
		Name: "replace_text", Effect: Altering, Somewhere: audit.Read | audit.Write,
		Summary:  "Replace some text in a document: the cheap way to edit.",
		Details:  "All else stays as it is.",
		Keywords: "find and replace in a note, fix typo, edit sentence, change word, correct, 替换文字, 查找替换, 改错字, 修改句子",
	}, func(arguments *replaceArguments, _ guard.Caller) (guard.Request, error) {
		// Whether a guess matches would tell the text.
		return on(guard.Block, arguments.DocumentID, audit.Read|audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *replaceArguments) (plan change.Plan, result replacedText, err error) {
		if err := query.RequireDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return plan, result, err
		}
		drafts, err := op.Open(ctx, arguments.DocumentID)
		if err != nil {
			return plan, result, err
		}
		draft := drafts[0]
		shown, err := op.Shown(ctx, draft.Stored)
		if err != nil {
			return plan, result, err
		}
		matches := document.FindText(shown, arguments.OldText, content.Placeholder)
		if err := requireMatch(&matches, arguments.ReplaceAll); err != nil {
			return plan, result, err
		}
		replaced, err := matches.Replace(ctx, draft.Stored, *arguments.NewText)
		if err != nil {
			return plan, result, err
		}
		draft.Wanted = replaced.Root
		plan, edited, err := op.Edit(ctx, content.Tool, draft)
		op.ReportVersion(&plan, draft)
		result.DocumentID, result.Replaced, result.Notes = arguments.DocumentID, matches.Count(), append(replaced.Notices, edited.Notes...)
		return plan, result, err
	})
}

func requireMatch(matches *document.Matches, all bool) error {
	const shownMatches = 3
	switch count := matches.Count(); {
	case count == 0:
		return problem.New(problem.Conflict, "old_text is not in the document, so nothing was changed; copy it from get_document_content, "+
			"with any Markdown in it. An id, a hidden anchor or a mark's HTML tag cannot be matched in part")
	case count > 1 && !all:
		var places string
		for i := range min(count, shownMatches) {
			places += fmt.Sprintf(" “%s”", matches.Context(i))
		}
		return problem.New(problem.Conflict, "old_text matches %d times, so nothing was changed; add the words around the one you mean, "+
			"or set replace_all. The first are:%s", count, places)
	}
	return nil
}

type taskArguments struct {
	BlockID string `json:"block_id" validate:"required,id" doc:"A task, or its text."`
	Done    *bool  `json:"done" validate:"required"`
	WriteOptions
}

type taskState struct {
	DocumentID string `json:"document_id"`
	TaskID     string `json:"task_id"`
	Done       bool   `json:"done"`
	change.Receipt
}

func (t *Table) setTask() *Tool {
	return definePlan(t, About{
		Name: "set_task", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Tick a task, or clear its check box.",
		Keywords: "complete task, check off, mark done, todo, reopen, checkbox, 完成任务, 勾选, 待办, 取消勾选",
	}, func(arguments *taskArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.BlockID, audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *taskArguments) (change.Plan, taskState, error) {
		drafts, err := op.Open(ctx, arguments.BlockID)
		if err != nil {
			return change.Plan{}, taskState{}, err
		}
		item := document.SetTask(document.Find(drafts[0].Wanted, arguments.BlockID), *arguments.Done)
		if item == nil {
			return change.Plan{}, taskState{}, problem.Invalid("block %s is not a task; list_tasks gives the ids of tasks", arguments.BlockID)
		}
		plan, _, err := op.Edit(ctx, content.Tool, drafts...)
		return plan, taskState{DocumentID: drafts[0].At.DocumentID(), TaskID: item.ID, Done: *arguments.Done}, err
	})
}

type moveBlocksArguments struct {
	BlockIDs  []string `json:"block_ids,omitzero" validate:"max=200,dive,id" doc:"The blocks, in the order wanted."`
	HeadingID string   `json:"heading_id,omitzero" validate:"omitempty,id" doc:"Or a heading with its section."`
	placeArguments
	WriteOptions
}

func (a *moveBlocksArguments) sources() []string {
	if a.HeadingID != "" {
		return []string{a.HeadingID}
	}
	return a.BlockIDs
}

type movedBlocks struct {
	DocumentID string `json:"document_id" doc:"Where they are now."`
	MovedCount int    `json:"moved_count"`
	change.Receipt
}

func (t *Table) moveBlocks() *Tool {
	return definePlan(t, About{
		Name: "move_blocks", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Move blocks or a section, also to another document. Ids are kept, so links hold.",
		Details:  "Name the new place as for insert_block. Leaving a notebook needs D there.",
		Keywords: "move section, move paragraph, reorder, reorganize, cut and paste, 移动块, 移动段落, 移动章节, 调整顺序",
	}, func(arguments *moveBlocksArguments, _ guard.Caller) (guard.Request, error) {
		if (arguments.HeadingID == "") == (len(arguments.BlockIDs) == 0) {
			return guard.Request{}, problem.Invalid("give one of block_ids and heading_id")
		}
		request, err := arguments.request()
		for _, id := range arguments.sources() {
			request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: id, Needs: audit.Write})
		}
		return request, err
	}, func(ctx context.Context, op *change.Operation, arguments *moveBlocksArguments) (plan change.Plan, result movedBlocks, err error) {
		anchorID, position, err := arguments.position(op.Grant)
		if err != nil {
			return plan, result, err
		}
		drafts, err := op.Open(ctx, append([]string{anchorID}, arguments.sources()...)...)
		if err != nil {
			return plan, result, err
		}
		blocks, err := arguments.blocks(drafts[1:])
		if err == nil {
			err = document.Move(blocks, drafts[0].Wanted, position)
		}
		if err != nil {
			return plan, result, err
		}
		plan, err = op.Move(ctx, drafts...)
		return plan, movedBlocks{DocumentID: drafts[0].At.DocumentID(), MovedCount: len(blocks)}, err
	})
}

// blocks finds what is to move, given a draft for each of the sources.
func (a *moveBlocksArguments) blocks(drafts []*change.Draft) (blocks []*ast.Node, err error) {
	for i, id := range a.sources() {
		switch block := document.Find(drafts[i].Wanted, id); {
		case block.Type == ast.NodeDocument:
			return nil, problem.Invalid("%s is a document, not a block inside one; use move_documents", id)
		case a.HeadingID != "" && block.Type != ast.NodeHeading:
			return nil, problem.Invalid("heading_id %s is not a heading; get_document_outline gives the headings", id)
		case a.HeadingID != "":
			return document.Section(block), nil
		case !slices.Contains(blocks, block):
			blocks = append(blocks, block)
		}
	}
	return blocks, nil
}
