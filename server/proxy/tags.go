package proxy

import (
	"html"
	"slices"
	"strings"
)

type tagQuery struct {
	Sort              int     `json:"sort,omitzero"`
	IgnoreMaxListHint ignored `json:"ignoreMaxListHint,omitzero"`
	ignoredFields
}

type tagNode struct {
	Name     string     `json:"name"`
	Label    string     `json:"label"`
	Children []*tagNode `json:"children"`
	Type     string     `json:"type"`
	Depth    int        `json:"depth"`
	Count    int        `json:"count"`
}

// getTags serves every caller, because the kernel's own endpoint saves the sort order into the owner's settings.
func getTags(x *exchange, asked *tagQuery) error {
	tags, err := x.notes.Index.For(x.grant).Tags(x.ctx)
	if err != nil {
		return err
	}
	root, byLabel := &tagNode{}, map[string]*tagNode{}
	for _, tag := range tags {
		node, levels := root, strings.Split(html.EscapeString(tag.Label), "/")
		for depth, name := range levels {
			label := strings.Join(levels[:depth+1], "/")
			if byLabel[label] == nil {
				byLabel[label] = &tagNode{Name: name, Label: label, Type: "tag", Depth: depth}
				node.Children = append(node.Children, byLabel[label])
			}
			node = byLabel[label]
		}
		node.Count = tag.Uses
	}
	root.sort(orderOf(asked.Sort))
	return x.answer(orEmpty(root.Children))
}

func (n *tagNode) sort(order func(a, b sortKey) int) {
	slices.SortFunc(n.Children, func(a, b *tagNode) int {
		return order(sortKey{name: a.Name, count: a.Count}, sortKey{name: b.Name, count: b.Count})
	})
	for _, child := range n.Children {
		child.sort(order)
	}
}
