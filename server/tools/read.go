package tools

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
	"gatewayd/upstream/document"
)

type contentArguments struct {
	DocumentID      string `json:"document_id" validate:"required,id"`
	IncludeBlockIDs bool   `json:"include_block_ids" doc:"Follow each block with {: id=\"…\"}."`
	HeadingID       string `json:"heading_id" validate:"omitempty,id" doc:"Start at this heading from get_document_outline."`
	SectionOnly     bool   `json:"section_only" doc:"Stop at the end of that heading's section."`
	MaxChars        int    `json:"max_chars" validate:"min=0,max=4000000" doc:"The length of a page; 32 KB by default."`
	Paged
}

type documentHeader struct {
	DocumentID string `json:"document_id"`
	NotebookID string `json:"notebook_id"`
	Title      string `json:"title"`
}

type documentContent struct {
	documentHeader
	Attributes map[string]string `json:"attributes,omitempty" doc:"Such as tags, alias and custom-…; on the first page."`
	Content    string            `json:"content"`
	Version    string            `json:"version" doc:"For update_document's expected_version. Only the last page's allows an overwrite."`
	More
}

func (t *Table) readDocument(ctx context.Context, grant *guard.Grant, id string) (*ast.Node, documentHeader, error) {
	if err := query.RequireDocument(grant, "document_id", id); err != nil {
		return nil, documentHeader{}, err
	}
	at := grant.Location(id)
	shown, err := t.notes.Content.Read(ctx, grant, at)
	if err != nil {
		return nil, documentHeader{}, err
	}
	return shown, documentHeader{id, at.Notebook, shown.IALAttr("title")}, nil
}

func (t *Table) getDocumentContent() *Tool {
	return define(About{
		Name: "get_document_content", Somewhere: audit.Read,
		Summary: "Read a document as Markdown, in pages if it is long.",
		Details: "Any tool takes a notebook's name, a path such as /Work/Projects/Apollo or a siyuan://blocks/ link in place of an id. " +
			"For one section, pass a heading_id from get_document_outline and section_only. Refs and embeds are not expanded.",
		Keywords: "read note, open document, get content, read section, 读取文档, 阅读笔记, 查看, 内容, 打开",
	}, func(arguments *contentArguments, _ guard.Caller) (guard.Request, error) {
		if arguments.SectionOnly && arguments.HeadingID == "" {
			return guard.Request{}, problem.Invalid("section_only needs heading_id; get_document_outline lists the headings")
		}
		return on(guard.Block, arguments.DocumentID, audit.Read), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *contentArguments) (documentContent, error) {
		shown, header, err := t.readDocument(ctx, grant, arguments.DocumentID)
		if err != nil {
			return documentContent{}, err
		}
		page, err := t.notes.Content.Page(grant, shown, content.PageRequest{
			Cursor: arguments.Cursor, StartID: arguments.HeadingID, SectionOnly: arguments.SectionOnly,
			Layout: content.Layout{MaxChars: arguments.MaxChars, IncludeIDs: arguments.IncludeBlockIDs},
		})
		result := documentContent{documentHeader: header, Content: page.Markdown, Version: page.Version, More: More{page.NextCursor}}
		if arguments.Cursor == "" {
			result.Attributes = ownerAttributes(shown)
		}
		return result, err
	})
}

// attributeBytes keeps a document's attributes from pushing its first page past what clients take.
const attributeBytes = 4000

// ownerAttributes leaves out those that only SiYuan's window uses. When they are too many, the longest go, and "…" says so.
func ownerAttributes(root *ast.Node) map[string]string {
	all := document.Attrs(root)
	names := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(len(all[a])-len(all[b]), cmp.Compare(a, b)) })
	shown, room := map[string]string{}, attributeBytes
	for _, name := range names {
		if slices.Contains([]string{"id", "type", "title", "updated", "scroll", "title-img"}, name) {
			continue
		}
		if room -= len(name) + len(all[name]); room < 0 {
			shown["…"] = "more attributes are left out for their size; query_sql has them in blocks.ial"
			break
		}
		shown[name] = all[name]
	}
	return shown
}

const (
	headingsPerPage = 2000
	// headingRunes keeps a paragraph that was made a heading from filling the page.
	headingRunes = 500
)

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
		shown, header, err := t.readDocument(ctx, grant, arguments.DocumentID)
		if err != nil {
			return documentOutline{}, err
		}
		var all []heading
		for block := range document.Blocks(shown) {
			if block.Type != ast.NodeHeading {
				continue
			}
			text := document.Text(block)
			if runes := []rune(text); len(runes) > headingRunes {
				text = string(runes[:headingRunes]) + "…"
			}
			all = append(all, heading{block.ID, block.HeadingLevel, text})
		}
		outline := documentOutline{documentHeader: header}
		outline.Headings, outline.More = cut(all[min(offset, len(all)):], offset, headingsPerPage)
		return outline, nil
	})
}
