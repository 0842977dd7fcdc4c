package tools

import (
	"context"
	"strconv"

	"gatewayd/audit"
	"gatewayd/server/guard"
)

const documentsPerPage = 2000

type treeArguments struct {
	ID    string `json:"id" validate:"omitempty,notebook" doc:"A notebook or a document. All readable notebooks by default."`
	Depth int    `json:"depth" validate:"min=0,max=100" doc:"Levels to list; 1 by default."`
	Paged
}

type treeNode struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	Path       string      `json:"path"`
	NotebookID string      `json:"notebook_id"`
	ChildCount int         `json:"child_count" doc:"Direct children, also those below the depth."`
	Children   []*treeNode `json:"children"`

	storagePath string
}

type documentTree struct {
	Documents []*treeNode `json:"documents"`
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
	}, func(ctx context.Context, grant *guard.Grant, arguments *treeArguments) (documentTree, error) {
		offset, err := arguments.offset()
		if err != nil {
			return documentTree{}, err
		}
		roots, err := t.treeRoots(ctx, grant, arguments.ID)
		if err != nil {
			return documentTree{}, err
		}
		var top []*treeNode
		for _, root := range roots {
			if err := t.growTree(ctx, root, max(arguments.Depth, 1)); err != nil {
				return documentTree{}, err
			}
			top = append(top, root.Children...)
		}
		page := treePage{from: offset, to: offset + documentsPerPage}
		tree := documentTree{Documents: page.prune(top)}
		if page.seen > page.to {
			tree.NextCursor = strconv.Itoa(page.to)
		}
		return tree, nil
	})
}

func (t *Table) treeRoots(ctx context.Context, grant *guard.Grant, id string) ([]*treeNode, error) {
	location := grant.Location(id)
	switch {
	case id == "":
		notebooks, err := t.kernel.Notebooks(ctx)
		var roots []*treeNode
		for _, notebook := range notebooks {
			if !notebook.Closed && grant.CanRead(notebook.ID) {
				roots = append(roots, &treeNode{NotebookID: notebook.ID, storagePath: "/"})
			}
		}
		return roots, err
	case location.Notebook == "" || location.Notebook == id:
		return []*treeNode{{NotebookID: id, storagePath: "/"}}, nil
	}
	if err := requireDocument(grant, "id", id); err != nil {
		return nil, err
	}
	titlePath, err := t.kernel.TitlePath(ctx, id)
	return []*treeNode{{NotebookID: location.Notebook, Path: titlePath, storagePath: location.Path}}, err
}

// treePage keeps the nodes whose place in reading order is in [from, to), and their ancestors.
type treePage struct{ from, to, seen int }

func (p *treePage) prune(nodes []*treeNode) []*treeNode {
	kept := nodes[:0]
	for _, node := range nodes {
		inside := p.from <= p.seen && p.seen < p.to
		p.seen++
		if node.Children = p.prune(node.Children); inside || len(node.Children) > 0 {
			kept = append(kept, node)
		}
	}
	return kept
}
