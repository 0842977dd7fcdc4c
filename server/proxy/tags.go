package proxy

import (
	"html"
	"slices"
	"strings"

	"gatewayd/server/notes"
	"gatewayd/upstream/sqlscope"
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

type tagRenaming struct {
	OldLabel string `json:"oldLabel" validate:"required"`
	NewLabel string `json:"newLabel" validate:"required"`
	ignoredFields
}

func renameTag(x *exchange, renaming *tagRenaming) error {
	old := strings.TrimSpace(renaming.OldLabel)
	return x.changeTag(renaming, func(tag notes.Tag) bool { return tag.Label == old || strings.HasPrefix(tag.Label, old+"/") })
}

type tagRemoval struct {
	Label string `json:"label" validate:"required"`
	ignoredFields
}

func removeTag(x *exchange, removal *tagRemoval) error {
	return x.changeTag(removal, func(tag notes.Tag) bool { return tag.Label == strings.TrimSpace(removal.Label) })
}

// changeTag tells of an absent tag only to a caller who could list it.
func (x *exchange) changeTag(arguments any, affected func(notes.Tag) bool) error {
	// The kernel finds the tagged blocks through its index.
	if err := x.kernel.Flush(x.ctx); err != nil {
		return err
	}
	everything, err := x.grant.ReadsEverything(x.ctx)
	if err != nil {
		return err
	}
	if everything {
		tags, err := x.notes.Tags(x.ctx, sqlscope.Scope{Unrestricted: true})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(tags, affected) {
			return nothingToDo("no block has that tag; /api/tag/getTag lists them")
		}
	}
	return x.relay(arguments)
}
