package tools

import (
	"context"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes"
)

type contentArguments struct {
	DocumentID      string `json:"document_id" validate:"required,id"`
	IncludeBlockIDs bool   `json:"include_block_ids" doc:"Follow each block with {: id=\"…\"}."`
	HeadingID       string `json:"heading_id" validate:"omitempty,id" doc:"Start at this heading from get_document_outline."`
	MaxChars        int    `json:"max_chars" validate:"min=0,max=4000000" doc:"The length of a page; 32000 by default."`
	Paged
}

type documentHeader struct {
	DocumentID string `json:"document_id"`
	NotebookID string `json:"notebook_id"`
	Title      string `json:"title"`
}

type documentContent struct {
	documentHeader
	Content string `json:"content"`
	Version string `json:"version" doc:"For update_document's expected_version. Only the last page's allows an overwrite."`
	More
}

func (t *Table) readDocument(ctx context.Context, grant *guard.Grant, id string) (notes.Document, documentHeader, error) {
	if err := requireDocument(grant, "document_id", id); err != nil {
		return notes.Document{}, documentHeader{}, err
	}
	document, err := t.notes.Read(ctx, grant, id)
	return document, documentHeader{id, grant.Location(id).Notebook, document.Shown.Title}, err
}

func (t *Table) getDocumentContent() *Tool {
	return define(About{
		Name: "get_document_content", Somewhere: audit.Read,
		Summary:  "Read a document as Markdown, in pages if it is long.",
		Details:  "Refs and embeds are not expanded.",
		Keywords: "read note, open document, get content, 读取文档, 阅读笔记, 查看, 内容, 打开",
	}, func(arguments *contentArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.DocumentID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *contentArguments) (documentContent, error) {
		document, header, err := t.readDocument(ctx, grant, arguments.DocumentID)
		if err != nil {
			return documentContent{}, err
		}
		page, err := t.notes.Page(grant, document, notes.PageRequest{
			Cursor: arguments.Cursor, StartID: arguments.HeadingID, MaxChars: arguments.MaxChars, IncludeIDs: arguments.IncludeBlockIDs,
		})
		return documentContent{header, page.Markdown, page.Version, More{page.NextCursor}}, err
	})
}

const headingsPerPage = 2000

type outlineArguments struct {
	DocumentID string `json:"document_id" validate:"required,id"`
	Paged
}

type heading struct {
	ID    string `json:"id"`
	Level int    `json:"level"`
	Text  string `json:"text"`
}

type documentOutline struct {
	documentHeader
	Headings []heading `json:"headings"`
	More
}

func (t *Table) getDocumentOutline() *Tool {
	return define(About{
		Name: "get_document_outline", Somewhere: audit.Read,
		Summary:  "List a document's headings, with the ids at which get_document_content can start.",
		Keywords: "outline, heading, section, table of contents, 大纲, 标题, 章节",
	}, func(arguments *outlineArguments, _ guard.Caller) (guard.Request, error) {
		return on(guard.Block, arguments.DocumentID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *outlineArguments) (documentOutline, error) {
		offset, err := arguments.offset()
		if err != nil {
			return documentOutline{}, err
		}
		document, header, err := t.readDocument(ctx, grant, arguments.DocumentID)
		all := document.Shown.Outline()
		page, more := cut(all[min(offset, len(all)):], offset, headingsPerPage)
		outline := documentOutline{documentHeader: header, More: more}
		for _, one := range page {
			outline.Headings = append(outline.Headings, heading(one))
		}
		return outline, err
	})
}
