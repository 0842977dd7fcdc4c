package tools

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

const (
	parallelListings = 4
	// levelLength is what one level adds to a storage path: a slash and an id.
	levelLength = 23
)

// indexedDocument is a document as the index has it, under its storage path without ".sy".
type indexedDocument struct {
	Folder   string  `json:"f"`
	Title    *string `json:"t"`
	Hidden   int     `json:"h"`
	Children int     `json:"c"`
}

// treeWalk lists one notebook. Titles come from one query of the index. Which documents a folder holds comes from the
// kernel's files, so that one which has just been moved away is never listed.
type treeWalk struct {
	kernel  *upstream.Client
	indexed func() (map[string]indexedDocument, error)
	places  func() (map[string]int, error)
}

func (t *Table) growTree(ctx context.Context, root *treeNode, depth int) error {
	walk := treeWalk{
		kernel:  t.kernel,
		indexed: sync.OnceValues(func() (map[string]indexedDocument, error) { return t.indexedTree(ctx, root, depth) }),
		places:  sync.OnceValues(func() (map[string]int, error) { return t.kernel.CustomOrder(ctx, root.NotebookID) }),
	}
	var ahead sync.WaitGroup
	defer ahead.Wait()
	ahead.Go(func() { walk.indexed() })
	ahead.Go(func() { walk.places() })

	for level := []*treeNode{root}; depth > 0 && len(level) > 0; depth-- {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelListings)
		for _, parent := range level {
			group.Go(func() error { return walk.expand(ctx, parent) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		var next []*treeNode
		for _, parent := range level {
			next = append(next, parent.Children...)
		}
		level = slices.DeleteFunc(next, func(node *treeNode) bool { return node.ChildCount == 0 })
	}
	return nil
}

func (n *treeNode) folder() string {
	return strings.TrimSuffix(strings.TrimSuffix(n.storagePath, ".sy"), "/")
}

func (t *Table) indexedTree(ctx context.Context, root *treeNode, depth int) (map[string]indexedDocument, error) {
	// Documents one level too deep fall into their parent's group, to be counted.
	deepest := len(root.folder()) + depth*levelLength
	rows, err := upstream.Query[indexedDocument](ctx, t.kernel, sqlscope.Scope{}.Wrap(fmt.Sprintf(
		`SELECT substr(b.path, 1, min(length(b.path) - 3, %[1]d)) AS f, max(iif(length(b.path) - 3 <= %[1]d, b.content, NULL)) AS t,
			max(length(b.path) - 3 <= %[1]d AND instr(b.ial, %[2]s) > 0) AS h, count(DISTINCT iif(length(b.path) - 3 > %[1]d, b.id, NULL)) AS c
		FROM main.blocks b WHERE b.box = %[3]s AND length(b.path) - 3 <= %[4]d AND instr(b.path, %[5]s) = 1 AND %[6]s GROUP BY f`,
		deepest, sqlscope.Literal(` custom-hidden="true"`), sqlscope.Literal(root.NotebookID), deepest+levelLength, sqlscope.Literal(root.folder()+"/"), "b.parent_id = '' AND b.type = 'd' AND b.id <> b.box")))
	byFolder := make(map[string]indexedDocument, len(rows))
	for _, row := range rows {
		byFolder[row.Folder] = row
	}
	for _, row := range rows {
		if parent, listed := byFolder[path.Dir(row.Folder)]; listed {
			parent.Children++
			byFolder[parent.Folder] = parent
		}
	}
	return byFolder, err
}

func (w treeWalk) expand(ctx context.Context, parent *treeNode) error {
	entries, err := w.children(ctx, parent)
	if err != nil {
		return err
	}
	places, err := w.places()
	slices.SortFunc(entries, func(a, b upstream.DocumentEntry) int {
		return cmp.Or(cmp.Compare(places[a.ID], places[b.ID]), strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	for _, entry := range entries {
		parent.Children = append(parent.Children, &treeNode{
			ID: entry.ID, Name: entry.Name, Path: parent.Path + "/" + entry.Name, NotebookID: parent.NotebookID,
			ChildCount: entry.Children, storagePath: entry.Path,
		})
	}
	parent.ChildCount = len(entries)
	return err
}

func (w treeWalk) children(ctx context.Context, parent *treeNode) (entries []upstream.DocumentEntry, err error) {
	location := upstream.Location{Notebook: parent.NotebookID, Path: parent.storagePath}
	ids, err := w.kernel.StoredChildren(ctx, location)
	// The kernel refuses to read a folder that does not exist, or that of an encrypted notebook.
	if upstream.Failed(err, upstream.Refused) {
		return w.listed(ctx, location)
	} else if err != nil {
		return nil, err
	}
	indexed, err := w.indexed()
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		row := indexed[parent.folder()+"/"+id]
		if row.Title == nil {
			return w.listed(ctx, location)
		}
		if row.Hidden == 0 {
			entries = append(entries, upstream.DocumentEntry{ID: id, Name: *row.Title, Path: row.Folder + ".sy", Children: row.Children})
		}
	}
	return entries, nil
}

// listed is the slow way, for a folder that the index has not caught up with.
func (w treeWalk) listed(ctx context.Context, parent upstream.Location) ([]upstream.DocumentEntry, error) {
	entries, err := w.kernel.ChildDocuments(ctx, parent)
	for i := range entries {
		entries[i].Name = strings.TrimSuffix(entries[i].Name, ".sy")
	}
	return entries, err
}
