package proxy

import (
	"cmp"
	"html"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
)

type backlinkQuery struct {
	readsBlock
	Keywords        string `json:"k" validate:"max=1000"`
	MentionKeyword  string `json:"mk" validate:"max=1000"`
	Sort            string `json:"sort,omitzero"`
	MentionSort     string `json:"mSort,omitzero"`
	ContainChildren *bool  `json:"containChildren,omitzero"`
	// SiYuan 3.8 can answer in part. The whole answer is always right.
	KnownRevision    ignored `json:"knownRevision,omitzero"`
	IncludeMentions  ignored `json:"includeMentions,omitzero"`
	IncludeBacklinks ignored `json:"includeBacklinks,omitzero"`
}

func (q *backlinkQuery) declare(*guard.Request) error {
	return refuseApostrophe("mk", q.MentionKeyword)
}

// linkingDocument is a document that refers to a block, or mentions it.
type linkingDocument struct {
	ID        string `json:"id"`
	Box       string `json:"box"`
	Name      string `json:"name"`
	TitlePath string `json:"hPath"`
	Type      string `json:"type"`
	NodeType  string `json:"nodeType"`
	Subtype   string `json:"subType"`
	Depth     int    `json:"depth"`
	Count     int    `json:"count"`
	Folded    bool   `json:"folded"`
	Updated   string `json:"updated"`
	Created   string `json:"created"`
}

const mostBacklinks = 100_000

// getBacklinks answers from the index itself. The kernel would look for mentions of the anchors that hidden notes use.
func getBacklinks(x *exchange, asked *backlinkQuery) error {
	reader := x.notes.Index.For(x.grant)
	notebooks, err := x.kernel.Notebooks(x.ctx)
	if err != nil {
		return err
	}
	names := map[string]string{}
	for _, notebook := range notebooks {
		names[notebook.ID] = notebook.Name
	}
	target := query.LinkTarget{ID: asked.ID, Inside: asked.ContainChildren == nil || *asked.ContainChildren}
	linking, err := reader.Backlinks(x.ctx, target, strings.Fields(asked.Keywords), mostBacklinks)
	if err != nil {
		return err
	}
	mentioning, err := reader.Mentions(x.ctx, target, strings.TrimSpace(asked.MentionKeyword), search.MayHoldAny, searchLimit)
	if err != nil {
		return err
	}
	reply := struct {
		Backlinks      []linkingDocument `json:"backlinks"`
		LinkCount      int               `json:"linkRefsCount"`
		Mentions       []linkingDocument `json:"backmentions"`
		MentionCount   int               `json:"mentionsCount"`
		Keywords       string            `json:"k"`
		MentionKeyword string            `json:"mk"`
		Box            string            `json:"box"`
	}{LinkCount: len(linking), MentionCount: len(mentioning), Keywords: asked.Keywords, MentionKeyword: asked.MentionKeyword, Box: x.grant.Location(asked.ID).Notebook}
	if reply.Backlinks, err = x.documentsOf(reader, linking, asked.Sort, names); err != nil {
		return err
	}
	if reply.Mentions, err = x.documentsOf(reader, mentioning, asked.MentionSort, names); err != nil {
		return err
	}
	return x.answer(reply)
}

// documentsOf lists the documents that the blocks are in, each with its number of them.
func (x *exchange) documentsOf(reader *query.Reader, blocks []query.Block, sortMode string, notebookNames map[string]string) (documents []linkingDocument, err error) {
	counts := map[string]int{}
	for _, block := range blocks {
		counts[block.RootID]++
	}
	rows, err := reader.Blocks(x.ctx, slices.Sorted(maps.Keys(counts)))
	for _, row := range rows {
		documents = append(documents, linkingDocument{
			ID: row.ID, Box: row.Box, Name: html.EscapeString(path.Base(row.TitlePath)), TitlePath: notebookNames[row.Box] + html.EscapeString(row.TitlePath),
			Type: "backlink", NodeType: "NodeDocument", Count: counts[row.ID], Updated: row.Updated, Created: row.Created,
		})
	}
	mode, _ := strconv.Atoi(cmp.Or(sortMode, strconv.Itoa(updatedDescending)))
	order := orderOf(mode)
	slices.SortFunc(documents, func(a, b linkingDocument) int {
		return order(sortKey{a.Name, a.Created, a.Updated, a.Count}, sortKey{b.Name, b.Created, b.Updated, b.Count})
	})
	return orEmpty(documents), err
}
