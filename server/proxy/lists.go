package proxy

import (
	"cmp"
	"html"
	"path"
	"slices"
)

type bookmarkGroup struct {
	Name   string        `json:"name"`
	Blocks []listedBlock `json:"blocks"`
	Type   string        `json:"type"`
	Depth  int           `json:"depth"`
	Count  int           `json:"count"`
}

func getBookmarks(x *exchange, _ *ignoredFields) error {
	bookmarks, err := x.notes.Index.For(x.grant).Bookmarks(x.ctx)
	if err != nil {
		return err
	}
	groups := []bookmarkGroup{}
	for i, bookmark := range bookmarks {
		if i == 0 || bookmark.Label != bookmarks[i-1].Label {
			groups = append(groups, bookmarkGroup{Name: html.EscapeString(bookmark.Label), Type: "bookmark"})
		}
		block, group := listed(bookmark.Block, nil), &groups[len(groups)-1]
		block.Depth, block.Content = 1, cmp.Or(block.Name, block.Content)
		group.Blocks = append(group.Blocks, block)
		group.Count++
	}
	return x.answer(groups)
}

// SiYuan's numbers of recent blocks and documents.
const recentBlocks, recentDocuments = 16, 32

func getRecentBlocks(x *exchange, _ *ignoredFields) error {
	rows, err := x.notes.Index.For(x.grant).RecentParagraphs(x.ctx, recentBlocks)
	if err != nil {
		return err
	}
	blocks := make([]listedBlock, len(rows))
	for i, row := range rows {
		blocks[i] = listed(row, nil)
	}
	return x.answer(blocks)
}

type recentOrder struct {
	SortBy string `json:"sortBy,omitzero"`
	ignoredFields
}

type recentDocument struct {
	ID    string     `json:"rootID"`
	Title string     `json:"title,omitzero"`
	Icon  string     `json:"icon,omitzero"`
	Rest  jsonObject `json:",embed"`
}

func getRecentDocuments(x *exchange, order *recentOrder) error {
	if order.SortBy == "updated" {
		return getUpdatedDocuments(x)
	}
	documents, err := fetch[[]recentDocument](x, order)
	if err != nil {
		return err
	}
	ids := make([]string, len(documents))
	for i, document := range documents {
		ids[i] = document.ID
	}
	readable, err := x.readableIDs(ids)
	if err != nil {
		return err
	}
	return x.answer(slices.DeleteFunc(documents, func(document recentDocument) bool { return !readable[document.ID] }))
}

func getUpdatedDocuments(x *exchange) error {
	rows, err := x.notes.Index.For(x.grant).RecentDocuments(x.ctx, "", recentDocuments)
	if err != nil {
		return err
	}
	documents := make([]recentDocument, len(rows))
	for i, row := range rows {
		documents[i] = recentDocument{ID: row.ID, Title: path.Base(row.TitlePath), Icon: row.Attributes()["icon"]}
	}
	return x.answer(documents)
}
