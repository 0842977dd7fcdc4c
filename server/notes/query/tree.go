package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

// Node is a document in the tree, or a notebook's root.
type Node struct {
	upstream.Location
	ID, Title, TitlePath string
	// OnTheWay marks a document that the caller cannot read. Its title shows because a readable page lies below it.
	OnTheWay bool
	// ChildCount also counts the children that are too deep to be listed.
	ChildCount int
	Children   []*Node
}

// TreeOptions says what a tree includes.
type TreeOptions struct {
	// Depth is the number of levels to list. With 0 only the top's children are counted.
	Depth int
	// Unlisted includes the documents that SiYuan's own tree leaves out, which have custom-hidden.
	Unlisted bool
}

// AllLevels is a Depth that leaves nothing out.
const AllLevels = 1000

// treeEntry is a document, whether or not the caller may know of it.
type treeEntry struct {
	title    string
	unlisted bool
}

// Tree gives the documents below top that the caller may know of, in the owner's custom order.
// The path "/" is a notebook's root. The caller must be allowed to know of top itself.
func (r *Reader) Tree(ctx context.Context, top upstream.Location, options TreeOptions) (*Node, error) {
	var order map[string]int
	var listing errgroup.Group
	if options.Depth > 0 {
		listing.Go(func() (err error) {
			order, err = r.kernel.CustomOrder(ctx, top.Notebook)
			return err
		})
	}
	root := &Node{Location: top, ID: audit.Place(top).DocumentID()}
	entries, err := r.treeEntries(ctx, root, options.Depth+1)
	if err = cmp.Or(err, listing.Wait()); err != nil {
		return nil, err
	}

	shown := map[audit.Place]bool{}
	for path := range entries {
		if place := (audit.Place{Notebook: top.Notebook, Path: path}); r.access.At(place).Has(audit.Read) {
			for ; place.Path != "/" && !shown[place]; place = place.Parent() {
				shown[place] = true
			}
		}
	}
	children := map[string][]*Node{}
	for place := range shown {
		if entry, known := entries[place.Path]; known && (options.Unlisted || !entry.unlisted) && place.DocumentID() != top.Notebook {
			parent := place.Parent().Path
			children[parent] = append(children[parent], &Node{
				Location: upstream.Location(place), ID: place.DocumentID(), Title: entry.title, OnTheWay: !r.access.At(place).Has(audit.Read),
			})
		}
	}
	root.grow(children, order, options.Depth)
	return root, nil
}

func (n *Node) grow(children map[string][]*Node, order map[string]int, depth int) {
	if n.ChildCount = len(children[n.Path]); depth == 0 {
		return
	}
	n.Children = children[n.Path]
	slices.SortFunc(n.Children, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(order[a.ID], order[b.ID]), strings.Compare(a.Title, b.Title), strings.Compare(a.ID, b.ID))
	})
	for _, child := range n.Children {
		child.TitlePath = n.TitlePath + "/" + child.Title
		child.grow(children, order, depth-1)
	}
}

// Descendants counts the listed documents below n.
func (n *Node) Descendants() (count int) {
	for _, child := range n.Children {
		count += 1 + child.Descendants()
	}
	return count
}

// levelLength is what one level adds to a storage path: a slash and an id.
const levelLength = 23

// treeEntries gives, by storage path, the documents for so many levels below top, and the pages further down at which
// reading may begin. It sets top's title path. It reads past the scope, since a title on the way to a page is not in it.
func (r *Reader) treeEntries(ctx context.Context, top *Node, levels int) (map[string]treeEntry, error) {
	if err := r.CatchUp(ctx); err != nil {
		return nil, err
	}
	var ignores bool
	var check errgroup.Group
	check.Go(func() (err error) {
		ignores, err = r.kernel.IgnoresDocuments(ctx)
		return err
	})
	folder := strings.TrimSuffix(strings.TrimSuffix(top.Path, ".sy"), "/")
	openings := r.access.Openings(audit.Read)
	// One long value comes several times faster than a row for each document.
	statement := fmt.Sprintf(`SELECT group_concat(path || char(31) || content || char(31) || (instr(ial, %s) > 0), char(30)) AS entries,
			max(iif(id = %s, hpath, '')) AS title_path
		FROM documents WHERE box = %s AND instr(path, %s) = 1 AND (length(path) <= %d OR id IN (%s))`,
		sqlscope.Literal(` custom-hidden="true"`), sqlscope.Literal(top.ID), sqlscope.Literal(top.Notebook), sqlscope.Literal(cmp.Or(folder, "/")),
		len(folder)+levels*levelLength+len(".sy"), sqlscope.Literals(openings))
	rows, err := Scan[struct {
		Entries   string `json:"entries"`
		TitlePath string `json:"title_path"`
	}](ctx, r.pastScope(), statement)
	if err = cmp.Or(err, check.Wait()); err != nil {
		return nil, err
	}
	entries := map[string]treeEntry{}
	for _, row := range rows {
		top.TitlePath = row.TitlePath
		for entry := range strings.SplitSeq(row.Entries, "\x1e") {
			if fields := strings.Split(entry, "\x1f"); len(fields) >= 3 {
				unlisted, _ := strconv.ParseBool(fields[len(fields)-1])
				entries[fields[0]] = treeEntry{fields[1], unlisted}
			}
		}
	}
	if len(entries) > 0 && !ignores {
		return entries, nil
	}
	// The index lacks an encrypted notebook, and the documents that the owner has it ignore.
	if top.ID != "" {
		if top.TitlePath, err = r.kernel.TitlePath(ctx, top.ID); err != nil {
			return nil, err
		}
	}
	listed := map[string]treeEntry{}
	err = r.listFolders(ctx, top.Location, levels, listed)
	maps.Copy(listed, entries)
	return listed, err
}

// listFolders is the slow way to a tree's entries, with one call for each document that has children.
func (r *Reader) listFolders(ctx context.Context, parent upstream.Location, levels int, into map[string]treeEntry) error {
	children, err := r.kernel.ChildDocuments(ctx, parent)
	if upstream.Failed(err, upstream.Refused) && parent.Path != "/" {
		return nil // a document with no children has no folder
	}
	for _, child := range children {
		into[child.Path] = treeEntry{title: strings.TrimSuffix(child.Name, ".sy")}
		if err == nil && levels > 1 && child.Children > 0 {
			err = r.listFolders(ctx, upstream.Location{Notebook: parent.Notebook, Path: child.Path}, levels-1, into)
		}
	}
	return err
}
