package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
)

type noArguments struct{}

type listedNotebook struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Closed      bool              `json:"closed"`
	Permissions audit.Permissions `json:"permissions" doc:"Yours: R read, W write, D delete, move out or roll back."`
}

type notebookList struct {
	Notebooks []listedNotebook `json:"notebooks"`
	Warning   string           `json:"warning,omitzero"`
}

func (t *Table) listNotebooks() *Tool {
	return define(About{
		Name:     "list_notebooks",
		Summary:  "List the notebooks, with your permissions on each.",
		Keywords: "notebook, permission, access, 笔记本, 权限",
	}, always[noArguments](guard.Request{Open: true}), func(ctx context.Context, grant *guard.Grant, _ *noArguments) (notebookList, error) {
		notebooks, err := t.kernel.Notebooks(ctx)
		if err != nil {
			return notebookList{}, err
		}
		list := notebookList{Warning: t.guard.Learn(notebooks)}
		for _, notebook := range notebooks {
			list.Notebooks = append(list.Notebooks, listedNotebook{notebook.ID, notebook.Name, notebook.Closed, grant.On(notebook.ID)})
		}
		return list, nil
	})
}
