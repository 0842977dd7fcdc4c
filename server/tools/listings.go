package tools

import (
	"context"
	"fmt"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/server/problem"
	"gatewayd/upstream/sqlscope"
)

const hitColumns = "b.id, b.root_id, b.box, b.hpath, b.type, b.updated, b.content"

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
		where := "1"
		if arguments.NotebookID != "" {
			where = "b.box = " + sqlscope.Literal(arguments.NotebookID)
		}
		return t.hits(ctx, grant, arguments.HitPage, func(count int) ([]search.Hit, error) {
			// Times are in whole seconds; within one, the row indexed last changed last.
			return query.Lookup[search.Hit](ctx, t.notes.Index.For(grant), fmt.Sprintf(
				"SELECT DISTINCT %s FROM (SELECT b.rowid AS r FROM documents b WHERE %s ORDER BY b.updated DESC, b.rowid DESC LIMIT -1) CROSS JOIN blocks b ON b.rowid = r LIMIT %d",
				hitColumns, where, count))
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
		id, column := arguments.DocumentID+arguments.BlockID, "def_block_id"
		if arguments.DocumentID != "" && grant.Location(id).DocumentID() == id {
			column = "def_block_root_id"
		}
		return t.hits(ctx, grant, arguments.HitPage, func(count int) ([]search.Hit, error) {
			return query.Lookup[search.Hit](ctx, t.notes.Index.For(grant), fmt.Sprintf(
				"SELECT DISTINCT %s FROM blocks b WHERE b.id IN (SELECT block_id FROM refs WHERE %s = %s) ORDER BY b.updated DESC, b.id LIMIT %d",
				hitColumns, column, sqlscope.Literal(id), count))
		})
	})
}
