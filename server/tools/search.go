package tools

import (
	"context"
	"fmt"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

const maxSearchWords = 32

type searchArguments struct {
	Content    string   `json:"content" validate:"max=1000" doc:"Words that one block must all hold, in any order. Literal, in any letter case."`
	Tag        string   `json:"tag" validate:"max=500" doc:"A tag, without #. Its child tags match too."`
	Filename   string   `json:"filename" validate:"max=1000" doc:"Words of a document's title. With content or tag, those are looked for inside it."`
	NotebookID string   `json:"notebook_id" validate:"omitempty,notebook"`
	Types      []string `json:"types" validate:"max=20,dive,oneof=d h p l i b s c m t html callout query_embed av iframe video audio widget" doc:"Block types: d document, h heading, p paragraph, i list item, c code, t table and so on."`
	HitPage
}

func (t *Table) unifiedSearch() *Tool {
	return define(About{
		Name: "unified_search", Somewhere: audit.Read,
		Summary:  "Search the readable notes by content, tag or title, best hits first.",
		Keywords: "search notes, find, lookup, keyword, full text, 搜索笔记, 查找, 检索, 全文, 关键词",
	}, func(arguments *searchArguments, _ guard.Caller) (guard.Request, error) {
		switch words := len(strings.Fields(arguments.Content + " " + arguments.Filename)); {
		case words+len(arguments.Types) == 0 && notes.CleanLabel(arguments.Tag)+arguments.NotebookID == "":
			return guard.Request{}, problem.Invalid("give at least one of content, tag and filename")
		case words > maxSearchWords:
			return guard.Request{}, problem.Invalid("a search takes at most %d words, and this one has %d", maxSearchWords, words)
		}
		return readOf(guard.Notebook, arguments.NotebookID), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *searchArguments) (hitList, error) {
		query := search{
			scope: grant.Scope(), notebookID: arguments.NotebookID, types: arguments.Types,
			words: strings.Fields(arguments.Content), titleWords: strings.Fields(arguments.Filename), tag: notes.CleanLabel(arguments.Tag),
		}
		return t.hits(ctx, grant, arguments.HitPage, append(query.words, query.tag), func(count int) ([]hitRow, error) {
			return t.find(ctx, query, count)
		})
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
		query := search{scope: grant.Scope(), notebookID: arguments.NotebookID}
		return t.hits(ctx, grant, arguments.HitPage, nil, func(count int) ([]hitRow, error) {
			// Times are in whole seconds; within one, the row indexed last changed last.
			return upstream.Query[hitRow](ctx, t.kernel, query.scope.Wrap(fmt.Sprintf(
				"SELECT DISTINCT %s FROM (SELECT b.rowid AS r FROM main.blocks b WHERE %s ORDER BY b.updated DESC, b.rowid DESC LIMIT -1) CROSS JOIN main.blocks b ON b.rowid = r LIMIT %d",
				hitColumns, query.where(isDocument), count)))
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
		return t.hits(ctx, grant, arguments.HitPage, nil, func(count int) ([]hitRow, error) {
			return upstream.Query[hitRow](ctx, t.kernel, grant.Scope().Wrap(fmt.Sprintf(
				"SELECT DISTINCT %s FROM blocks b WHERE b.id IN (SELECT block_id FROM main.refs WHERE %s = %s) ORDER BY b.updated DESC, b.id LIMIT %d",
				hitColumns, column, sqlscope.Literal(id), count)))
		})
	})
}
