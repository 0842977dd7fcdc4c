package tools

import (
	"cmp"
	"context"
	"path"

	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query/search"
	"gatewayd/server/problem"
)

const (
	defaultHits = 10
	// deepestHit bounds paging, since every page ranks all that come before it.
	deepestHit = 20_000
	// shortestHit is the size of a hit with no text.
	shortestHit = 180
)

// Hit is a block or a document that a query found.
type Hit struct {
	ID         string `json:"id"`
	Name       string `json:"name" doc:"The document's title."`
	Path       string `json:"path"`
	Content    string `json:"content" doc:"The text around the match."`
	Labels     string `json:"labels,omitzero" doc:"The block's name, alias and memo."`
	Type       string `json:"type"`
	Updated    string `json:"updated"`
	DocumentID string `json:"document_id"`
	NotebookID string `json:"notebook_id"`
	TaskID     string `json:"task_id,omitzero" doc:"For set_task, if this is a task's text."`
}

type hitList struct {
	Results []Hit  `json:"results"`
	Note    string `json:"note,omitzero" doc:"Why there are no results."`
	More
}

// HitPage is embedded in the arguments of a tool that gives hits.
type HitPage struct {
	Limit int `json:"limit" validate:"min=0,max=1000" doc:"10 by default."`
	Paged
}

// hits gives one page. first finds the leading hits of the whole result, as many as it is asked for.
func (t *Table) hits(ctx context.Context, grant *guard.Grant, page HitPage, first func(count int) ([]search.Hit, error)) (list hitList, err error) {
	offset, err := page.offset()
	if err != nil {
		return list, err
	}
	if offset > deepestHit {
		return list, problem.Invalid("paging ends after %d results; narrow the request", deepestHit)
	}
	limit := min(cmp.Or(page.Limit, defaultHits), content.PageBytes/shortestHit)
	found, err := first(offset + limit + 1)
	if err != nil {
		return list, err
	}
	for _, row := range found[min(offset, len(found)):] {
		list.Results = append(list.Results, Hit{
			ID: row.ID, Name: path.Base(row.TitlePath), Path: row.TitlePath, Content: row.Snippet(row.Content), Labels: row.Snippet(row.Labels),
			Type: row.Type, Updated: row.Updated, DocumentID: row.DocumentID, NotebookID: row.NotebookID, TaskID: row.TaskID,
		})
	}
	if list.Results, list.More = cut(list.Results, offset, limit); len(list.Results) == 0 {
		if unusable := grant.Unusable(ctx); unusable != nil {
			list.Note = unusable.Error()
		}
	}
	return list, nil
}
