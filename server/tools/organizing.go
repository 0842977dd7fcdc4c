package tools

import (
	"context"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

type renameArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Title      string `json:"title" validate:"required"`
	WriteOptions
}

type changedDocument struct {
	DocumentID string `json:"document_id"`
	change.Receipt
}

func (t *Table) renameDocument() *Tool {
	return definePlan(t, About{
		Name: "rename_document", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Change a document's title.",
		Keywords: "rename note, change title, retitle, 重命名文档, 改名, 修改标题",
	}, func(arguments *renameArguments, _ guard.Caller) (_ guard.Request, err error) {
		arguments.Title, err = change.CleanTitle(arguments.Title)
		return on(guard.Block, arguments.DocumentID, audit.Write), err
	}, func(ctx context.Context, op *change.Operation, arguments *renameArguments) (plan change.Plan, _ changedDocument, err error) {
		if err = requireOrdinaryDocument(op.Grant, "document_id", arguments.DocumentID); err == nil {
			plan, err = op.PlanRename(ctx, op.Grant.Location(arguments.DocumentID), arguments.Title)
		}
		return plan, changedDocument{DocumentID: arguments.DocumentID}, err
	})
}

type moveArguments struct {
	FromIDs        []string `json:"from_ids" validate:"required,min=1,max=200,dive,id" doc:"Document ids."`
	ToParentID     string   `json:"to_parent_id" validate:"omitempty,id" doc:"The document to move them under."`
	ToNotebookRoot string   `json:"to_notebook_root" validate:"omitempty,notebook" doc:"Or the notebook to whose top level they go."`
	WriteOptions
}

type movedDocuments struct {
	MovedCount int `json:"moved_count" doc:"Those that got a new parent."`
	change.Receipt
}

func (t *Table) moveDocuments() *Tool {
	return definePlan(t, About{
		Name: "move_documents", Effect: Altering, Somewhere: audit.Write | audit.Destructive,
		Summary:  "Move documents, with all below them, under a document or to the top of a notebook.",
		Details:  "It needs D where they are and W where they go.",
		Keywords: "move note, relocate, reorganize, archive, 移动文档, 整理, 归档, 迁移",
	}, func(arguments *moveArguments, _ guard.Caller) (request guard.Request, _ error) {
		if (arguments.ToParentID == "") == (arguments.ToNotebookRoot == "") {
			return request, problem.Invalid("give exactly one of to_parent_id and to_notebook_root")
		}
		parent := guard.Target{Kind: guard.Block, ID: arguments.ToParentID, Needs: audit.Write}
		if parent.ID == "" {
			parent.Kind, parent.ID = guard.Notebook, arguments.ToNotebookRoot
		}
		for _, id := range arguments.FromIDs {
			request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: id, Needs: audit.Destructive, Subtree: true, Into: parent.ID})
		}
		request.Targets = append(request.Targets, parent)
		return request, nil
	}, func(_ context.Context, op *change.Operation, arguments *moveArguments) (plan change.Plan, result movedDocuments, err error) {
		var documents []upstream.Location
		for _, id := range arguments.FromIDs {
			if err := query.RequireDocument(op.Grant, "from_ids item", id); err != nil {
				return plan, result, err
			}
			documents = append(documents, op.Grant.Location(id))
		}
		parent := change.Top(arguments.ToNotebookRoot)
		if arguments.ToParentID != "" {
			if err := query.RequireDocument(op.Grant, "to_parent_id", arguments.ToParentID); err != nil {
				return plan, result, err
			}
			parent = op.Grant.Location(arguments.ToParentID)
		}
		plan, result.MovedCount, err = change.PlanMove(documents, parent)
		return plan, result, err
	})
}

type attributeArguments struct {
	BlockID    string             `json:"block_id" validate:"required,id" doc:"A document or a block."`
	Attributes map[string]*string `json:"attributes" validate:"required,min=1,max=100" doc:"By name; null removes. Commas separate aliases and tags."`
	WriteOptions
}

func (t *Table) setAttributes() *Tool {
	return definePlan(t, About{
		Name: "set_attributes", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Set the alias, bookmark, tags, name, memo or custom-* attributes of a document or a block.",
		Keywords: "attribute, property, metadata, alias, bookmark, tag a note, memo, 设置属性, 别名, 书签, 备注, 文档标签",
	}, func(arguments *attributeArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.BlockID, audit.Write), nil
	}, func(ctx context.Context, op *change.Operation, arguments *attributeArguments) (change.Plan, changedDocument, error) {
		result := changedDocument{DocumentID: op.Grant.Location(arguments.BlockID).DocumentID()}
		values, err := arguments.values(result.DocumentID == arguments.BlockID)
		if err != nil {
			return change.Plan{}, result, err
		}
		plan, err := op.PlanAttributes(ctx, change.BlockAttributes{ID: arguments.BlockID, Values: values})
		return plan, result, err
	})
}

// settableAttributes are SiYuan's own attributes that people set by hand.
var settableAttributes = []string{"alias", "bookmark", "tags", "name", "memo", "icon", "title-img", "style"}

func (a *attributeArguments) values(isDocument bool) (map[string]string, error) {
	values := map[string]string{}
	for name, value := range a.Attributes {
		lower := strings.ToLower(name)
		if !slices.Contains(settableAttributes, lower) && !strings.HasPrefix(lower, "custom-") {
			return nil, problem.Invalid("there is no attribute %.60q; use %s, or a name of your own that starts with custom-",
				name, strings.Join(settableAttributes, ", "))
		}
		if values[name] = ""; value != nil {
			values[name] = *value
		}
		if lower != "tags" || values[name] == "" {
			continue
		}
		if !isDocument {
			return nil, problem.Invalid("only a document has the attribute tags; tag a block by writing #tag# in its text")
		}
		labels := strings.FieldsFunc(values[name], func(r rune) bool { return r == ',' || r == '，' })
		for i, label := range labels {
			labels[i] = query.CleanLabel(label)
		}
		values[name] = strings.Join(labels, ",")
	}
	return values, nil
}

type replaceTagArguments struct {
	OldTag     string  `json:"old_tag" validate:"required,max=500" doc:"Without its # marks."`
	NewTag     *string `json:"new_tag" validate:"required,max=500" doc:"Empty removes the tag."`
	NotebookID string  `json:"notebook_id,omitzero" validate:"omitempty,notebook" doc:"Without it, every notebook changes and needs W."`
	WriteOptions
}

type replacedTag struct {
	change.Retagged
	change.Receipt
}

func (t *Table) batchReplaceTag() *Tool {
	return definePlan(t, About{
		Name: "batch_replace_tag", Effect: Altering, Somewhere: audit.Write,
		Summary:  "Rename or remove a tag, in one notebook or in all.",
		Details:  "Document tags change too, and tags below it, such as tag/child, follow a rename.",
		Keywords: "rename tag, replace tag, remove tag, merge tags, 替换标签, 重命名标签, 删除标签, 批量",
	}, func(arguments *replaceTagArguments, _ guard.Caller) (request guard.Request, _ error) {
		oldTag, newTag := query.CleanLabel(arguments.OldTag), strings.Trim(query.CleanLabel(*arguments.NewTag), "/ ")
		switch {
		case oldTag == "":
			return request, problem.Invalid("argument \"old_tag\" names no tag")
		case newTag == "" && *arguments.NewTag != "":
			return request, problem.Invalid("argument \"new_tag\" names no tag; to remove the tag, send an empty string")
		case arguments.NotebookID == "":
			request.Every, request.Narrower = audit.Write, "batch_replace_tag with notebook_id"
		default:
			request.Targets = []guard.Target{{Kind: guard.Notebook, ID: arguments.NotebookID, Needs: audit.Write, Somewhere: true}}
		}
		arguments.OldTag, *arguments.NewTag = oldTag, newTag
		return request, change.CheckNewTag(newTag)
	}, func(ctx context.Context, op *change.Operation, arguments *replaceTagArguments) (change.Plan, replacedTag, error) {
		plan, retagged, err := op.PlanTags(ctx, change.TagChange{Old: arguments.OldTag, New: *arguments.NewTag, Notebook: arguments.NotebookID})
		return plan, replacedTag{Retagged: retagged}, err
	})
}
