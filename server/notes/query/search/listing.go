package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatewayd/server/notes/query"
	"gatewayd/upstream/document"
	"gatewayd/upstream/sqlscope"
)

// Method is how the text of a Listing is read. The values are those of SiYuan's API.
type Method int

const (
	ByKeywords Method = iota
	BySyntax
	BySQL // never offered
	ByPattern
)

// Listing asks for matches as SiYuan's own search lists them: all of them counted, and in one of its orders.
type Listing struct {
	Text   string
	Method Method
	Filter
	// Subtypes narrows headings (h1 to h6), and lists and their items (o, u, t).
	Subtypes []string
	// OrderBy is SiYuan's number for an order.
	OrderBy       int
	Offset, Limit int
	// Partial asks for partial matches, best first, if no block holds all the keywords.
	Partial bool
}

// Listed is one page of a Listing.
type Listed struct {
	IDs                       []string
	BlockCount, DocumentCount int
	// ByDocument is set for several keywords, which may be spread over a document. Pages and counts are then of documents.
	ByDocument bool
	Partial    bool
}

// taggedText is where SiYuan looks by default.
const taggedText = "(b.content || char(10) || b.name || char(10) || b.alias || char(10) || b.memo || char(10) || b.tag)"

// List answers from the index itself. The kernel's search would match, count and page hidden text.
func (s *Searcher) List(ctx context.Context, reader *query.Reader, l Listing) (Listed, error) {
	type row struct {
		IDs       string `json:"ids"`
		Blocks    int    `json:"blocks_found"`
		Documents int    `json:"documents_found"`
	}
	return obeyingIgnore(ctx, s, func(ignored []string) (listed Listed, err error) {
		if l.Partial && l.Method == ByKeywords {
			f := newFinder(reader, Query{Text: l.Text, Filter: l.Filter}, append(l.subtypeConditions(), ignored...))
			if found, err := f.find(ctx, mostPartialHits, false); err != nil || found.Partial {
				return l.pageOf(found.Hits), err
			}
		}
		statement, byDocument := l.statement(ignored)
		rows, err := query.SlowScan[row](ctx, reader, statement)
		for _, row := range rows {
			listed = Listed{IDs: strings.Fields(row.IDs), BlockCount: row.Blocks, DocumentCount: row.Documents, ByDocument: byDocument}
		}
		return listed, err
	})
}

func (l Listing) pageOf(partial []Hit) Listed {
	listed, documents := Listed{BlockCount: len(partial), Partial: true}, map[string]bool{}
	for i, hit := range partial {
		if documents[hit.DocumentID] = true; i >= l.Offset && i < l.Offset+l.Limit {
			listed.IDs = append(listed.IDs, hit.ID)
		}
	}
	listed.DocumentCount = len(documents)
	return listed
}

func (l Listing) statement(ignored []string) (statement string, byDocument bool) {
	text, words := strings.TrimSpace(l.Text), strings.Fields(l.Text)
	conditions := slices.Concat(l.conditions(), l.subtypeConditions(), ignored, []string{"b.root_id <> b.box"})
	var held []string
	switch {
	case l.Method == ByPattern:
		var matches []string
		for _, column := range []string{"b.content", "b.name", "b.alias", "b.memo", "b.tag"} {
			matches = append(matches, column+" REGEXP "+sqlscope.Literal(l.Text))
		}
		conditions = append(conditions, anyOf(matches))
	case document.IsID(text):
		conditions = []string{"b.id = " + sqlscope.Literal(text)}
	case l.Method == BySyntax:
		conditions = append(conditions, inFullText(sqlscope.Literal("{content name alias memo tag}:("+text+")")))
	default:
		for _, word := range words {
			held = append(held, sqlscope.Holds(taggedText, word))
		}
		// Only the documents that may hold the rarest word need a look.
		candidates := MayHoldAny(piecesOfAll(words).rarest())
		if len(words) > 1 {
			candidates = "b.root_id IN (SELECT b.root_id FROM unchecked_blocks b WHERE " + candidates + ")"
		}
		conditions = append(conditions, candidates, anyOf(held))
	}

	columns, page := "b.id, b.root_id, b.type, b.sort, b.created, b.updated, "+relevance(text)+" AS relevance", fmt.Sprintf(" LIMIT %d OFFSET %d", l.Limit, l.Offset)
	shown, counts := "SELECT id FROM matches"+l.order()+page, "count(*) AS blocks_found, count(DISTINCT root_id) AS documents_found FROM matches"
	if byDocument = len(held) > 1; byDocument {
		var inBlock, inDocument []string
		for i, condition := range held {
			columns += fmt.Sprintf(", %s AS word%d", condition, i)
			inBlock, inDocument = append(inBlock, fmt.Sprint("word", i)), append(inDocument, fmt.Sprintf("max(word%d)", i))
		}
		documents := "SELECT root_id FROM matches GROUP BY root_id HAVING " + allOf(inDocument...)
		pageOfDocuments := "(" + documents + " ORDER BY max(updated) DESC, root_id" + page + ")"
		shown = "SELECT id FROM (SELECT id, sort, created, updated, relevance FROM matches WHERE type <> 'd' AND " + allOf(inBlock...) + " AND root_id IN " + pageOfDocuments +
			" UNION SELECT b.id, b.sort, b.created, b.updated, " + relevance(text) + " FROM blocks b WHERE b.id IN " + pageOfDocuments + " AND " + allOf(l.conditions()...) + ")" + l.order()
		counts = "count(*) AS blocks_found, count(*) AS documents_found FROM (" + documents + ")"
	}
	return "WITH matches AS MATERIALIZED (SELECT " + columns + " FROM unchecked_blocks b WHERE " + allOf(conditions...) + " AND b.own_text)" +
		" SELECT (SELECT group_concat(id, ' ') FROM (" + shown + ")) AS ids, " + counts, byDocument
}

func (l Listing) subtypeConditions() (conditions []string) {
	for _, family := range []struct{ types, subtypes string }{{"'h'", "h1 h2 h3 h4 h5 h6"}, {"'l', 'i'", "o u t"}} {
		subtypes := slices.DeleteFunc(strings.Fields(family.subtypes), func(subtype string) bool { return !slices.Contains(l.Subtypes, subtype) })
		if len(subtypes) > 0 {
			conditions = append(conditions, "b.type NOT IN ("+family.types+") OR b.subtype IN ("+sqlscope.Literals(subtypes)+")")
		}
	}
	return conditions
}

// relevance is least for the best. It never uses the full-text rank, which is computed from the words of all notebooks.
func relevance(text string) string {
	literal, inContent := sqlscope.Literal(text), sqlscope.Holds("b.content", text)
	var rank strings.Builder
	for i, condition := range []string{
		literal + " IN (b.name, b.alias)", "b.type = 'd' AND b.content = " + literal, "b.type = 'd' AND " + inContent,
		sqlscope.Holds("(b.name || char(10) || b.alias)", text), "b.type = 'h' AND b.content = " + literal, "b.type = 'h' AND " + inContent,
	} {
		fmt.Fprintf(&rank, " WHEN %s THEN %d", condition, i)
	}
	return "CASE" + rank.String() + " ELSE 99 END"
}

func (l Listing) order() string {
	order, listed := map[int]string{1: "created", 2: "created DESC", 3: "updated", 4: "updated DESC", 6: "relevance DESC, sort, updated DESC"}[l.OrderBy]
	if !listed {
		order = "relevance, sort, updated DESC"
	}
	return " ORDER BY " + order + ", id"
}
