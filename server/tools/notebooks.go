package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream"
)

type noArguments struct{}

type listedNotebook struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Closed      bool              `json:"closed"`
	Permissions audit.Permissions `json:"permissions" doc:"Yours: R read, W write, D delete, move out or roll back."`
	Pages       []listedPage      `json:"pages,omitempty" doc:"Documents at and below which you have more."`
}

type listedPage struct {
	ID          string            `json:"id"`
	Path        string            `json:"path"`
	Permissions audit.Permissions `json:"permissions"`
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
		pages, err := t.notes.Index.For(grant).PagesWithOwnRules(ctx)
		byNotebook := map[string][]listedPage{}
		for _, page := range pages {
			byNotebook[page.Box] = append(byNotebook[page.Box], listedPage{page.ID, page.TitlePath, grant.At(page.Location())})
		}
		for _, notebook := range notebooks {
			permissions := grant.At(upstream.Location{Notebook: notebook.ID})
			list.Notebooks = append(list.Notebooks, listedNotebook{notebook.ID, notebook.Name, notebook.Closed, permissions, byNotebook[notebook.ID]})
		}
		return list, err
	})
}
