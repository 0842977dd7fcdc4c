package proxy

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"slices"
	"strconv"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query/search"
	"gatewayd/upstream"
	"gatewayd/upstream/sqlscope"
)

type backlinkQuery struct {
	readsBlock
	Keywords        string `json:"k" validate:"max=1000"`
	MentionKeyword  string `json:"mk" validate:"max=1000"`
	Sort            string `json:"sort,omitzero"`
	MentionSort     string `json:"mSort,omitzero"`
	ContainChildren *bool  `json:"containChildren,omitzero"`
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

// getBacklinks answers from the index itself. The kernel would look for mentions of the anchors that hidden notebooks use.
func getBacklinks(x *exchange, query *backlinkQuery) error {
	notebooks, err := x.readableNotebooks()
	if err != nil {
		return err
	}
	names := map[string]string{}
	for _, notebook := range notebooks {
		names[notebook.ID] = notebook.Name
	}
	location := x.grant.Location(query.ID)
	linking, mentioning, err := x.backlinkConditions(query, location.DocumentID())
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
	}{Keywords: query.Keywords, MentionKeyword: query.MentionKeyword, Box: location.Notebook}
	if reply.Backlinks, reply.LinkCount, err = x.documentsWith(linking, query.Sort, names); err != nil {
		return err
	}
	if reply.Mentions, reply.MentionCount, err = x.documentsWith(mentioning, query.MentionSort, names); err != nil {
		return err
	}
	return x.answer(reply)
}

// backlinkConditions gives what follows WHERE for the rows b that refer to the block, and for those that only mention it.
func (x *exchange) backlinkConditions(q *backlinkQuery, documentID string) (linking, mentioning string, err error) {
	scope, id := x.grant.Scope(), sqlscope.Literal(q.ID)
	pointsHere := "r.def_block_id = " + id
	if q.ContainChildren == nil || *q.ContainChildren {
		pointsHere = "r.def_block_id IN (WITH RECURSIVE inside(id) AS (SELECT " + id +
			" UNION SELECT c.id FROM inside, main.blocks c WHERE c.parent_id = inside.id) SELECT id FROM inside)"
	}
	refs := " FROM main.refs r WHERE " + pointsHere + " AND " + scope.Visible("refs", "r")
	links := "b.id IN (SELECT r.block_id" + refs + ")"

	conditions := []string{links, scope.Readable("b.box")}
	for _, word := range strings.Fields(q.Keywords) {
		conditions = append(conditions, inAny(word, append([]string{"b.hpath"}, searchedColumns...)...), scope.Visible("blocks", "b"))
	}
	// A block goes by its name, its title if it is a document, and the anchors of the refs to it.
	rows, err := upstream.Query[struct {
		Term string `json:"term"`
	}](x.ctx, x.kernel, scope.Wrap("SELECT term FROM (SELECT t.name AS term FROM main.blocks t WHERE t.id = "+id+
		" UNION SELECT t.content FROM main.blocks t WHERE t.type = 'd' AND t.id = "+id+" UNION SELECT r.content"+refs+") WHERE term <> '' LIMIT 512"))
	if err != nil {
		return "", "", err
	}
	var terms, holdsTerm []string
	for _, row := range rows {
		terms, holdsTerm = append(terms, row.Term), append(holdsTerm, inAny(row.Term, "b.content"))
	}
	mentions := allOf([]string{
		search.MayHoldAny(terms), "b.type IN ('d', 'h', 'p', 't') AND b.root_id <> " + sqlscope.Literal(documentID), anyOf(holdsTerm),
		inAny(strings.TrimSpace(q.MentionKeyword), searchedColumns...), "NOT " + links, scope.Visible("blocks", "b"),
	})
	return allOf(conditions), fmt.Sprintf("%s ORDER BY +b.id DESC LIMIT %d", mentions, searchLimit), err
}

// documentsWith lists the documents of the blocks that a condition selects, and counts those blocks.
func (x *exchange) documentsWith(condition, sortMode string, notebookNames map[string]string) (documents []linkingDocument, total int, err error) {
	rows, err := x.confirmedRows("SELECT DISTINCT " + indexColumns + ", hits.count FROM (SELECT root_id, count(DISTINCT id) AS count FROM " +
		"(SELECT b.id, b.root_id FROM main.blocks b WHERE " + condition + ") GROUP BY root_id) hits JOIN main.blocks b ON b.id = hits.root_id WHERE " +
		x.grant.Scope().Readable("b.box"))
	for _, row := range rows {
		total += row.Count
		documents = append(documents, linkingDocument{
			ID: row.ID, Box: row.Box, Name: html.EscapeString(path.Base(row.TitlePath)), TitlePath: notebookNames[row.Box] + html.EscapeString(row.TitlePath),
			Type: "backlink", NodeType: "NodeDocument", Count: row.Count, Updated: row.Updated, Created: row.Created,
		})
	}
	mode, _ := strconv.Atoi(cmp.Or(sortMode, strconv.Itoa(updatedDescending)))
	order := orderOf(mode)
	slices.SortFunc(documents, func(a, b linkingDocument) int {
		return order(sortKey{a.Name, a.Created, a.Updated, a.Count}, sortKey{b.Name, b.Created, b.Updated, b.Count})
	})
	return orEmpty(documents), total, err
}
