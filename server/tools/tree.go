package tools

import (
	"context"
	"strconv"

	"golang.org/x/sync/errgroup"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/content"
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
)

type treeArguments struct {
	ID    string `json:"id" validate:"omitempty,notebook" doc:"A notebook or a document. All readable notebooks by default."`
	Depth int    `json:"depth" validate:"min=0,max=100" doc:"Levels to list; 1 by default."`
	Paged
}

type treeNode struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Path       string     `json:"path"`
	NotebookID string     `json:"notebook_id"`
	TitleOnly  bool       `json:"title_only,omitzero" doc:"You can read only some documents below this one."`
	ChildCount int        `json:"child_count" doc:"Direct children, also those below the depth."`
	Children   []treeNode `json:"children"`
}

type documentTree struct {
	Documents []treeNode `json:"documents"`
	More
}

func (t *Table) getDocumentTree() *Tool {
	return define(About{
		Name: "get_document_tree", Somewhere: audit.Read,
		Summary:  "List the documents under a notebook or a document, nested, in the owner's custom order.",
		Details:  "A later page repeats the ancestors of its first document.",
		Keywords: "tree, hierarchy, folder, browse, children, structure, 文档树, 目录, 层级, 子文档, 结构",
	}, func(arguments *treeArguments, _ guard.Caller) (guard.Request, error) {
		return readOf(guard.NotebookOrBlock, arguments.ID), nil
	}, func(ctx context.Context, grant *guard.Grant, arguments *treeArguments) (tree documentTree, err error) {
		offset, err := arguments.offset()
		if err != nil {
			return tree, err
		}
		reader := t.notes.Index.For(grant)
		tops, err := treeTops(ctx, grant, reader, arguments.ID)
		if err != nil {
			return tree, err
		}
		roots := make([]*query.Node, len(tops))
		var listing errgroup.Group
		listing.SetLimit(4)
		for i, top := range tops {
			listing.Go(func() (err error) {
				roots[i], err = reader.Tree(ctx, top, query.TreeOptions{Depth: max(arguments.Depth, 1)})
				return err
			})
		}
		if err := listing.Wait(); err != nil {
			return tree, err
		}
		page := treePage{from: offset}
		for _, root := range roots {
			tree.Documents = append(tree.Documents, page.take(root.Children)...)
		}
		if page.full {
			tree.NextCursor = strconv.Itoa(page.seen)
		}
		return tree, nil
	})
}

func treeTops(ctx context.Context, grant *guard.Grant, reader *query.Reader, id string) (tops []upstream.Location, err error) {
	switch location := grant.Location(id); {
	case id == "":
		notebooks, err := reader.OpenNotebooks(ctx)
		for _, notebook := range notebooks {
			tops = append(tops, upstream.Location{Notebook: notebook.ID, Path: "/"})
		}
		return tops, err
	case location.Notebook == "" || location.Notebook == id:
		return []upstream.Location{{Notebook: id, Path: "/"}}, nil
	default:
		return []upstream.Location{location}, query.RequireDocument(grant, "id", id)
	}
}

// treePage takes the nodes from a position in reading order on, with their ancestors, until a page is full.
type treePage struct {
	from, seen, bytes int
	full              bool
}

// nodeBytes is the JSON of a node without its name and its path.
const nodeBytes = 125

func (p *treePage) take(nodes []*query.Node) (taken []treeNode) {
	for _, node := range nodes {
		inside := p.seen >= p.from
		if p.full = p.full || p.bytes > content.PageBytes; p.full {
			break
		}
		if p.seen++; inside {
			p.bytes += nodeBytes + len(node.Title) + len(node.TitlePath)
		}
		if children := p.take(node.Children); inside || len(children) > 0 {
			taken = append(taken, treeNode{node.ID, node.Title, node.TitlePath, node.Notebook, node.OnTheWay, node.ChildCount, children})
		}
	}
	return taken
}
