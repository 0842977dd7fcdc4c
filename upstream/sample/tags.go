package sample

import (
	"cmp"
	"context"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
	"github.com/ncruces/go-sqlite3"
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

type tagArgs struct {
	Label    string `json:"label"`
	OldLabel string `json:"oldLabel"`
	NewLabel string `json:"newLabel"`
}

// renameTag renames the tags under the old one too.
func (w *Workspace) renameTag(args tagArgs) (any, error) {
	renamed := strings.Trim(args.NewLabel, "/ ")
	if renamed == "" {
		return nil, refuse("Field [newLabel] must not be empty")
	}
	isASCII := !strings.ContainsFunc(renamed, func(r rune) bool { return r > 127 })
	if i := strings.IndexAny(renamed, "*_[]\n!\\`<>&~${}()=#^"); i >= 0 && isASCII {
		return nil, refuse("Do not include Markdown syntax marker [%c]", renamed[i])
	}
	return nil, w.replaceTags(args.OldLabel, func(label string) string {
		if strings.HasPrefix(label+"/", args.OldLabel+"/") {
			return renamed + label[len(args.OldLabel):]
		}
		return label
	})
}

// removeTag leaves the tags under it alone.
func (w *Workspace) removeTag(args tagArgs) (any, error) {
	return nil, w.replaceTags(args.Label, func(label string) string {
		if label == args.Label {
			return ""
		}
		return label
	})
}

// replaceTags finds its blocks in the index, so it misses what has not been flushed.
func (w *Workspace) replaceTags(prefix string, replace func(label string) string) error {
	rows, err := w.index.query(context.Background(),
		"SELECT DISTINCT block_id FROM spans WHERE type LIKE '%tag%' AND instr(content || '/', "+sqlite3.Quote(prefix+"/")+") = 1", true, 0)
	for _, row := range rows {
		id, _ := row["block_id"].(string)
		p := w.blocks[nodeID(id)]
		if p == nil {
			continue
		}
		if p.Type == ast.NodeDocument {
			labels := tagsOf(p.Node)
			for i, label := range labels {
				labels[i] = replace(label)
			}
			setAttr(p.Node, "tags", strings.Join(splitTags(strings.Join(labels, ",")), ","))
		}
		for _, tag := range filter(p.ChildrenByType(ast.NodeTextMark), func(n *ast.Node) bool { return n.IsTextMarkType("tag") }) {
			if tag.TextMarkTextContent = replace(tag.TextMarkTextContent); tag.TextMarkTextContent == "" {
				tag.Unlink()
			}
		}
		w.save(p.doc)
	}
	return err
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
