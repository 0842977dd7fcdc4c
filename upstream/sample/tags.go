package sample

import (
	"cmp"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
)

// tagsOf lists every use of a tag in a block, or a document's own tags.
func tagsOf(b *ast.Node) (labels []string) {
	if b.Type == ast.NodeDocument {
		return splitTags(b.IALAttr("tags"))
	}
	for n := range nodesIn(b) {
		if n.IsTextMarkType("tag") {
			labels = append(labels, n.Content())
		}
	}
	return labels
}

type tagNode struct {
	Name     string     `json:"name"`
	Label    string     `json:"label"`
	Children []*tagNode `json:"children"`
	Type     string     `json:"type"`
	Depth    int        `json:"depth"`
	Count    int        `json:"count"`
}

// getTag merges the open notebooks, and counts uses rather than documents.
func (w *Workspace) getTag() (any, error) {
	var labels []string
	for _, doc := range w.openDocs() {
		labels = append(labels, tagsOf(doc.Root.Node)...)
		for _, b := range childBlocks(doc.Root.Node) {
			labels = append(labels, tagsOf(b)...)
		}
	}
	slices.Sort(labels)
	root := &tagNode{Children: []*tagNode{}}
	for _, label := range labels {
		node, names := root, strings.Split(html.EscapeString(label), "/")
		for depth, name := range names {
			child := first(node.Children, func(n *tagNode) bool { return n.Name == name })
			if child == nil {
				child = &tagNode{Name: name, Label: strings.Join(names[:depth+1], "/"), Type: "tag", Depth: depth}
				node.Children = append(node.Children, child)
			}
			node = child
		}
		node.Count++
	}
	return root.Children, nil
}

// getBookmark groups the bookmarked blocks of every open notebook.
func (w *Workspace) getBookmark() (any, error) {
	type marked struct {
		ID       string            `json:"id"`
		RootID   nodeID            `json:"rootID"`
		Box      nodeID            `json:"box"`
		Path     string            `json:"path"`
		HPath    string            `json:"hPath"`
		Type     string            `json:"type"`
		Content  string            `json:"content"`
		Markdown string            `json:"markdown"`
		IAL      map[string]string `json:"ial"`
	}
	type group struct {
		Name   string   `json:"name"`
		Type   string   `json:"type"`
		Count  int      `json:"count"`
		Blocks []marked `json:"blocks"`
	}
	byName := map[string][]marked{}
	for _, doc := range w.openDocs() {
		for b := range blocksIn(doc.Root.Node) {
			if name := b.IALAttr("bookmark"); name != "" {
				byName[name] = append(byName[name], marked{
					b.ID, doc.id(), doc.Box, doc.Path, w.hpath(doc), b.Type.String(),
					cmp.Or(b.IALAttr("name"), contentOf(b, true)), indexedMarkdown(b), parse.IAL2Map(b.KramdownIAL),
				})
			}
		}
	}
	groups := []group{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, group{name, "bookmark", len(byName[name]), byName[name]})
	}
	return groups, nil
}
