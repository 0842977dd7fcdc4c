package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/server/problem"
)

const maxSearchWords = 64

type searchArguments struct {
	Content       string   `json:"content" validate:"max=1000" doc:"Words or a question, in English or Chinese."`
	Tag           string   `json:"tag" validate:"max=500" doc:"Without #. Child tags match too."`
	Filename      string   `json:"filename" validate:"max=1000" doc:"Words of a title; content and tag are looked for inside."`
	NotebookID    string   `json:"notebook_id" validate:"omitempty,notebook"`
	Types         []string `json:"types" validate:"max=20,dive,oneof=d h p l i b s c m t html callout query_embed av iframe video audio widget" doc:"d document, h heading, p paragraph, i list item, c code, t table."`
	Exact         bool     `json:"exact" doc:"No partial matches."`
	UpdatedAfter  string   `json:"updated_after" validate:"max=40" doc:"2026-01-31 (included), or with a time."`
	UpdatedBefore string   `json:"updated_before" validate:"max=40"`
	HitPage
}

type searchResult struct {
	Match string `json:"match" doc:"all: each hit holds all the words. partial: no block does; these hold the most telling ones."`
	hitList
}

func (t *Table) unifiedSearch() *Tool {
	return define(About{
		Name: "unified_search", Somewhere: audit.Read,
		Summary:  "Search the readable notes by content, tag or title, best hits first.",
		Details:  "If no block holds all the words, it ranks partial matches, so a question works.",
		Keywords: "search notes, find, lookup, keyword, full text, 搜索笔记, 查找, 检索, 全文, 关键词",
	}, (*searchArguments).needs, func(ctx context.Context, grant *guard.Grant, arguments *searchArguments) (result searchResult, err error) {
		q, err := arguments.query(func() *time.Location { return t.kernel.Now(ctx).Location() })
		if err != nil {
			return result, err
		}
		result.Match = "all"
		result.hitList, err = t.hits(ctx, grant, arguments.HitPage, func(count int) ([]search.Hit, error) {
			found, err := t.notes.Search.Find(ctx, t.notes.Index.For(grant), q, count)
			if found.Partial {
				result.Match = "partial"
			}
			return found.Hits, err
		})
		if len(result.Results) == 0 && arguments.Cursor == "" {
			result.Note = cmp.Or(result.Note, arguments.nothingFound())
		}
		return result, err
	})
}

func (a *searchArguments) needs(guard.Caller) (guard.Request, error) {
	switch words := len(strings.Fields(a.Content + " " + a.Filename)); {
	case words+len(a.Types) == 0 && query.CleanLabel(a.Tag)+a.NotebookID+a.UpdatedAfter+a.UpdatedBefore == "":
		return guard.Request{}, problem.Invalid("give at least one of content, tag and filename")
	case words > maxSearchWords:
		return guard.Request{}, problem.Invalid("a search takes at most %d words, and this one has %d", maxSearchWords, words)
	case a.NotebookID == "":
		return guard.Request{Any: audit.Read}, nil
	}
	return guard.Request{Targets: []guard.Target{{Kind: guard.Notebook, ID: a.NotebookID, Needs: audit.Read, Somewhere: true}}}, nil
}

// query asks for the kernel's zone only if a time needs it.
func (a *searchArguments) query(zone func() *time.Location) (q search.Query, err error) {
	q = search.Query{Text: a.Content, Title: a.Filename, Tag: query.CleanLabel(a.Tag), Exact: a.Exact}
	q.Types, q.Within = a.Types, strings.Fields(a.NotebookID)
	if q.UpdatedFrom, err = indexTime("updated_after", a.UpdatedAfter, zone); err != nil {
		return q, err
	}
	if q.UpdatedBefore, err = indexTime("updated_before", a.UpdatedBefore, zone); err == nil && q.UpdatedBefore != "" && q.UpdatedBefore <= q.UpdatedFrom {
		err = problem.Invalid("updated_before must be later than updated_after; a date alone means the start of that day")
	}
	return q, err
}

// indexTime spells a date or a time as the index does, which is in the kernel's zone.
func indexTime(argument, value string, zone func() *time.Location) (string, error) {
	const inIndex = "20060102150405"
	if value == "" {
		return "", nil
	}
	if moment, err := time.Parse(time.RFC3339, value); err == nil {
		return moment.In(zone()).Format(inIndex), nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", inIndex, "20060102"} {
		if moment, err := time.Parse(layout, strings.Replace(value, "T", " ", 1)); err == nil {
			return moment.Format(inIndex), nil
		}
	}
	return "", problem.Invalid("%s must be a date or a time, such as 2026-01-31, 2026-01-31T09:30:00 or 2026-01-31T09:30:00+08:00", argument)
}

// nothingFound says what was searched and what to try. It names the arguments and does not repeat their text.
func (a *searchArguments) nothingFound() string {
	var wanted, narrowedBy, advice []string
	if strings.TrimSpace(a.Content) != "" {
		quantity := "any"
		if a.Exact {
			quantity = "all"
		}
		wanted = append(wanted, quantity+" of the words of content in a block's text, name, alias or memo")
		advice = append(advice, "other words or the other language")
	}
	if strings.TrimSpace(a.Filename) != "" {
		wanted, advice = append(wanted, "a title with the words of filename"), append(advice, "get_document_tree for the titles")
	}
	if a.Tag != "" {
		wanted, advice = append(wanted, "that tag"), append(advice, "list_all_tags for the tags")
	}
	for _, argument := range []struct {
		name  string
		given bool
	}{
		{"exact", a.Exact}, {"notebook_id", a.NotebookID != ""}, {"types", len(a.Types) > 0},
		{"updated_after", a.UpdatedAfter != ""}, {"updated_before", a.UpdatedBefore != ""},
	} {
		if argument.given {
			narrowedBy = append(narrowedBy, argument.name)
		}
	}
	if len(narrowedBy) > 0 {
		advice = append([]string{"without " + strings.Join(narrowedBy, ", ")}, advice...)
	}
	return fmt.Sprintf("Searched the open notes that you can read for %s, and found nothing. Try %s.",
		cmp.Or(strings.Join(wanted, ", and "), "such blocks"), strings.Join(advice, "; or "))
}
