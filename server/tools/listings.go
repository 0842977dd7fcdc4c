package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/server/problem"
)

// listBlocks gives one page of a listing. first finds its leading rows, as many as it is asked for.
func (t *Table) listBlocks(ctx context.Context, grant *guard.Grant, page HitPage, first func(count int) ([]query.Block, error)) (hitList, error) {
	return t.hits(ctx, grant, page, func(count int) (hits []search.Hit, err error) {
		blocks, err := first(count)
		for _, block := range blocks {
			hits = append(hits, search.Hit{
				ID: block.ID, DocumentID: block.RootID, NotebookID: block.Box, TitlePath: block.TitlePath,
				Type: block.Type, Updated: block.Updated, Content: block.Content,
			})
		}
		return hits, err
	})
}

type recentArguments struct {
	NotebookID string `json:"notebook_id" validate:"omitempty,notebook"`
	HitPage
}

func (t *Table) getRecentlyUpdatedDocuments() *Tool {
	return define(About{
		Name: "get_recently_updated_documents", Somewhere: audit.Read,
		Summary:  "List the readable documents that changed last, newest first.",
		Keywords: "recent notes, latest, modified, 最近笔记, 最新, 更新",
	}, func(arguments *recentArguments, _ guard.Caller) (guard.Request, error) {
		return readOf(guard.Notebook, arguments.NotebookID), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *recentArguments) (hitList, error) {
		return t.listBlocks(ctx, grant, arguments.HitPage, func(count int) ([]query.Block, error) {
			return t.notes.Index.For(grant).RecentDocuments(ctx, arguments.NotebookID, count)
		})
	})
}

type backlinkArguments struct {
	DocumentID string `json:"document_id" validate:"omitempty,id" doc:"Links to this document or to any block in it."`
	BlockID    string `json:"block_id" validate:"omitempty,id" doc:"Links to this block alone."`
	HitPage
}

func (t *Table) getBacklinks() *Tool {
	return define(About{
		Name: "get_backlinks", Somewhere: audit.Read,
		Summary:  "List the readable blocks that refer to a document or a block.",
		Keywords: "backlink, reference, linked from, 反向链接, 反链, 引用, 双链",
	}, func(arguments *backlinkArguments, _ guard.Caller) (guard.Request, error) {
		if (arguments.DocumentID == "") == (arguments.BlockID == "") {
			return guard.Request{}, problem.Invalid("give exactly one of document_id and block_id")
		}
		return on(guard.Block, arguments.DocumentID+arguments.BlockID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *backlinkArguments) (hitList, error) {
		id := arguments.DocumentID + arguments.BlockID
		target := query.LinkTarget{ID: id, Inside: grant.Location(id).DocumentID() == arguments.DocumentID}
		return t.listBlocks(ctx, grant, arguments.HitPage, func(count int) ([]query.Block, error) {
			return t.notes.Index.For(grant).Backlinks(ctx, target, nil, count)
		})
	})
}
