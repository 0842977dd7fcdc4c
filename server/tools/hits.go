package tools

import (
	"cmp"
	"context"
	"path"
	"strings"
	"unicode"

	"gatewayd/server/guard"
	"gatewayd/server/notes"
	"gatewayd/server/problem"
)

const (
	defaultHits = 10
	// deepestHit bounds paging, since every page ranks all that come before it.
	deepestHit = 20_000

	snippetLength = 200
	snippetLead   = 50

	hitColumns = "b.id, b.root_id, b.box, b.hpath, b.type, b.updated, b.content"
)

// Hit is a block or a document that a query found.
type Hit struct {
	ID         string `json:"id"`
	Name       string `json:"name" doc:"The document's title."`
	Path       string `json:"path"`
	Content    string `json:"content" doc:"The text around the match."`
	Type       string `json:"type"`
	Updated    string `json:"updated"`
	DocumentID string `json:"document_id"`
	NotebookID string `json:"notebook_id"`
}

type hitList struct {
	Results []Hit  `json:"results"`
	Note    string `json:"note,omitzero" doc:"Why there can be no results."`
	More
}

// HitPage is embedded in the arguments of a tool that gives hits.
type HitPage struct {
	Limit int `json:"limit" validate:"min=0,max=1000" doc:"10 by default."`
	Paged
}

// hitRow is a row of hitColumns, with a score where the query ranks.
type hitRow struct {
	ID      string  `json:"id"`
	RootID  string  `json:"root_id"`
	Box     string  `json:"box"`
	HPath   string  `json:"hpath"`
	Type    string  `json:"type"`
	Updated string  `json:"updated"`
	Content string  `json:"content"`
	Score   float64 `json:"score"`
	// Doubtful marks a row that may hold borrowed text.
	Doubtful int `json:"doubtful"`
}

// hits gives one confirmed page. first finds the leading rows of the whole result, as many as it is asked for.
func (t *Table) hits(ctx context.Context, grant *guard.Grant, page HitPage, words []string, first func(count int) ([]hitRow, error)) (hitList, error) {
	offset, err := page.offset()
	if err != nil {
		return hitList{}, err
	}
	if offset > deepestHit {
		return hitList{}, problem.Invalid("paging ends after %d results; narrow the request", deepestHit)
	}
	limit := cmp.Or(page.Limit, defaultHits)
	var list hitList
	rows, err := notes.Confirmed(ctx, t.notes, grant, func(row hitRow) (string, string) { return row.RootID, row.Box }, func() ([]hitRow, error) {
		rows, err := first(offset + limit + 1)
		rows, list.More = cut(rows[min(offset, len(rows)):], offset, limit)
		return rows, err
	})
	if err == nil && len(rows) == 0 {
		if unusable := grant.Unusable(ctx); unusable != nil {
			list.Note = unusable.Error()
		}
	}
	for _, row := range rows {
		list.Results = append(list.Results, Hit{
			ID: row.ID, Name: path.Base(row.HPath), Path: row.HPath, Content: snippet(row.Content, words),
			Type: row.Type, Updated: row.Updated, DocumentID: row.RootID, NotebookID: row.Box,
		})
	}
	return list, err
}

// snippet cuts text down to the stretches that hold the words, or to its start when there are none.
func snippet(text string, words []string) string {
	runes := []rune(strings.ReplaceAll(text, "\u200b", ""))
	if len(runes) <= snippetLength {
		return string(runes)
	}
	// Mapping rune by rune keeps positions, which strings.ToLower does not promise.
	folded := strings.Map(unicode.ToLower, string(runes))
	shown := make([]bool, len(runes))
	show := func(from, to int) {
		for i := max(from, 0); i < min(to, len(runes)); i++ {
			shown[i] = true
		}
	}
	width, matched := snippetLength, false
	for _, word := range words {
		before, _, found := strings.Cut(folded, strings.Map(unicode.ToLower, word))
		if !found || word == "" {
			continue
		}
		start := len([]rune(before))
		end := start + len([]rune(word))
		if !shown[start] || !shown[end-1] {
			show(start-snippetLead, max(end, start-snippetLead+width))
		}
		width, matched = snippetLength/2, true
	}
	if !matched {
		show(0, snippetLength)
	}
	var out strings.Builder
	for i, letter := range runes {
		if shown[i] {
			out.WriteRune(letter)
		} else if i == 0 || shown[i-1] {
			out.WriteRune('…')
		}
	}
	return out.String()
}
