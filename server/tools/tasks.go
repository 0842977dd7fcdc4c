package tools

import (
	"context"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
)

const tasksPerPage = 250

type listTasksArguments struct {
	NotebookID string `json:"notebook_id" validate:"omitempty,notebook"`
	DocumentID string `json:"document_id" validate:"omitempty,id"`
	Status     string `json:"status" validate:"omitempty,oneof=open done all" doc:"open by default."`
	Paged
}

type listedTask struct {
	ID         string `json:"id"`
	Text       string `json:"text"`
	Done       bool   `json:"done"`
	DocumentID string `json:"document_id"`
	Path       string `json:"path"`
}

type taskList struct {
	Tasks []listedTask `json:"tasks"`
	More
}

func (t *Table) listTasks() *Tool {
	return define(About{
		Name: "list_tasks", Somewhere: audit.Read,
		Summary:  "List the tasks (- [ ] items) in the readable notes. set_task ticks one.",
		Keywords: "open tasks, todo, checklist, checkbox, 任务, 待办, 清单",
	}, func(arguments *listTasksArguments, _ guard.Caller) (guard.Request, error) {
		if arguments.DocumentID != "" {
			return on(guard.Block, arguments.DocumentID, audit.Read), nil
		}
		return readOf(guard.Notebook, arguments.NotebookID), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *listTasksArguments) (list taskList, err error) {
		offset, err := arguments.offset()
		if err == nil && arguments.DocumentID != "" {
			err = query.RequireDocument(grant, "document_id", arguments.DocumentID)
		}
		if err != nil {
			return list, err
		}
		tasks, err := t.notes.Index.For(grant).Tasks(ctx, query.TaskFilter{
			NotebookID: arguments.NotebookID, DocumentID: arguments.DocumentID,
			Open: arguments.Status != "done", Done: arguments.Status == "done" || arguments.Status == "all",
		}, offset, tasksPerPage+1)
		if err == nil && len(tasks) == 0 {
			err = grant.Unusable(ctx)
		}
		for _, task := range tasks {
			list.Tasks = append(list.Tasks, listedTask{task.ID, search.Hit{}.Snippet(strings.TrimSpace(task.Text)), task.Done == 1, task.DocumentID, task.TitlePath})
		}
		list.Tasks, list.More = cut(list.Tasks, offset, tasksPerPage)
		return list, err
	})
}
