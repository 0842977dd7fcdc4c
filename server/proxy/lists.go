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
	rows, err := x.confirmedRows("SELECT " + indexColumns + " FROM main.blocks b WHERE instr(b.ial, 'bookmark=') AND " + x.grant.Scope().Visible("blocks", "b"))
	if err != nil {
		return err
	}
	groups := []bookmarkGroup{}
	for _, row := range rows {
		block := row.listed(nil)
		block.Depth, block.Content = 1, cmp.Or(block.Name, block.Content)
		label := html.EscapeString(block.Attributes["bookmark"])
		if label == "" {
			continue
		}
		at := slices.IndexFunc(groups, func(group bookmarkGroup) bool { return group.Name == label })
		if at < 0 {
			at, groups = len(groups), append(groups, bookmarkGroup{Name: label, Type: "bookmark"})
		}
		groups[at].Blocks = append(groups[at].Blocks, block)
		groups[at].Count++
	}
	slices.SortFunc(groups, func(a, b bookmarkGroup) int { return cmp.Compare(a.Name, b.Name) })
	return x.answer(groups)
}

func getRecentBlocks(x *exchange, _ *ignoredFields) error {
	// The inner LIMIT keeps the order, so that the costly test meets only the leading rows.
	scope := x.grant.Scope()
	rows, err := x.confirmedRows("SELECT " + indexColumns + " FROM (SELECT b.rowid AS r FROM main.blocks b WHERE b.type = 'p' AND b.length > 1 AND " +
		scope.Readable("b.box") + " ORDER BY b.updated DESC LIMIT -1) CROSS JOIN main.blocks b ON b.rowid = r WHERE " + scope.Visible("blocks", "b") + " LIMIT 16")
	if err != nil {
		return err
	}
	blocks := make([]listedBlock, len(rows))
	for i, row := range rows {
		blocks[i] = row.listed(nil)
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
	rows, err := x.confirmedRows("SELECT DISTINCT " + indexColumns + " FROM main.blocks b WHERE " + isDocument + " AND " +
		x.grant.Scope().Readable("b.box") + " ORDER BY b.updated DESC LIMIT 32")
	if err != nil {
		return err
	}
	documents := make([]recentDocument, len(rows))
	for i, row := range rows {
		documents[i] = recentDocument{ID: row.ID, Title: path.Base(row.TitlePath), Icon: row.attributes()["icon"]}
	}
	return x.answer(documents)
}
