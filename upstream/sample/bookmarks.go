package sample

import (
	"cmp"
	"maps"
	"slices"

	"github.com/88250/lute/parse"
)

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
