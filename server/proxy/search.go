package proxy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

// The methods of a search.
const (
	byKeywords = iota
	bySyntax
	bySQL
	byPattern
)

const (
	defaultPageSize = 32
	// maxPageSize bounds a restricted caller's page, whose documents are each confirmed.
	maxPageSize = 10_000
)

type blockSearch struct {
	Query    string          `json:"query" validate:"max=1000"`
	Method   int             `json:"method,omitzero" validate:"min=0,max=3"`
	Paths    []string        `json:"paths,omitempty" validate:"max=200" target:"search-path R"`
	Types    map[string]bool `json:"types,omitzero"`
	SubTypes map[string]bool `json:"subTypes,omitzero"`
	OrderBy  int             `json:"orderBy,omitzero"`
	GroupBy  int             `json:"groupBy,omitzero"`
	Page     int             `json:"page,omitzero" validate:"max=1000000"`
	PageSize int             `json:"pageSize,omitzero" validate:"max=1000000"`
	// Store picks an encrypted notebook's own index, for a caller who reads everything.
	Store string `json:"notebook,omitzero" validate:"omitempty,notebook" target:"notebook R"`
	ignoredFields
}

func (s *blockSearch) declare(*guard.Request) error {
	switch s.Method {
	case bySQL:
		return notOffered("method 2 runs SQL that nothing confines; send the statement to /api/query/sql")
	case bySyntax:
		return refuseApostrophe("query", s.Query)
	case byPattern:
		if _, err := regexp.Compile(s.Query); err != nil {
			return problem.Invalid(`argument "query" is no regular expression: %.200v`, err)
		}
	}
	return nil
}

// refuseApostrophe is for an argument that the kernel pastes into SQL as it is.
func refuseApostrophe(argument, value string) error {
	if strings.Contains(value, "'") {
		return problem.Invalid("argument %q may not hold an apostrophe here, because SiYuan would read it as SQL", argument)
	}
	return nil
}

type searchResult struct {
	Blocks     []listedBlock `json:"blocks"`
	BlockCount int           `json:"matchedBlockCount"`
	RootCount  int           `json:"matchedRootCount"`
	PageCount  int           `json:"pageCount"`
	ByDocument bool          `json:"docMode"`
}

// searchBlocks answers from the index itself. The kernel's search would match, count and page hidden text.
func searchBlocks(x *exchange, search *blockSearch) error {
	result := searchResult{Blocks: []listedBlock{}}
	if search.Store != "" {
		search.Paths = append(search.Paths, search.Store)
	}
	if strings.TrimSpace(search.Query) == "" {
		return x.answer(result)
	}
	size := cmp.Or(max(search.PageSize, 0), defaultPageSize)
	if size > maxPageSize {
		return problem.Invalid(`argument "pageSize" must be at most %d`, maxPageSize)
	}
	// The totals take in documents beyond the page, which are not confirmed.
	if err := x.kernel.AwaitMoves(x.ctx); err != nil {
		return err
	}
	scope := x.grant.Scope()
	var keywords []string
	if search.Method != bySyntax && search.Method != byPattern {
		keywords = strings.Fields(search.Query)
	}
	candidates, err := x.candidatesFor(keywords)
	if err != nil {
		return err
	}
	plan := search.plan(scope, candidates, fmt.Sprintf(" LIMIT %d OFFSET %d", size, size*max(search.Page-1, 0)))
	rows, err := x.confirmedRows(plan.page)
	if err != nil {
		return err
	}
	totals, err := upstream.QueryForeign[searchResult](x.ctx, x.kernel, scope.Wrap(plan.totals))
	if err != nil {
		return err
	}
	for _, total := range totals {
		result.BlockCount, result.RootCount, result.PageCount = total.BlockCount, total.RootCount, (total.BlockCount+size-1)/size
	}
	result.ByDocument = plan.byDocument

	var ids, documentIDs []string
	for _, row := range rows {
		ids, documentIDs = append(ids, row.ID), append(documentIDs, row.RootID)
	}
	refCounts, err := x.countRefs("def_block_id", ids)
	if err != nil {
		return err
	}
	found := search.marks()
	for _, row := range rows {
		block := row.listed(found)
		if block.RefCount = refCounts[row.ID]; row.Type == "d" && search.GroupBy == 0 {
			block.TitlePath = block.TitlePath[:strings.LastIndexByte(block.TitlePath, '/')+1]
		}
		result.Blocks = append(result.Blocks, block)
	}
	if search.GroupBy == 1 {
		if result.Blocks, err = x.groupByDocument(result.Blocks, documentIDs); err != nil {
			return err
		}
	}
	return x.answer(result)
}

func (x *exchange) groupByDocument(blocks []listedBlock, documentIDs []string) ([]listedBlock, error) {
	rows, err := x.confirmedRows("SELECT " + indexColumns + " FROM main.blocks b WHERE b.id IN (" + sqlscope.Literals(documentIDs) + ") AND " +
		x.grant.Scope().Readable("b.box"))
	documents := map[string]indexRow{}
	for _, row := range rows {
		documents[row.ID] = row
	}
	groups, places := []listedBlock{}, map[string]int{}
	for _, block := range blocks {
		document, known := documents[block.RootID]
		if !known {
			continue
		}
		if _, begun := places[block.RootID]; !begun {
			places[block.RootID], groups = len(groups), append(groups, document.listed(nil))
		}
		group := &groups[places[block.RootID]]
		group.Children = append(group.Children, block)
	}
	return groups, err
}

// searchPlan is a search as SQL.
type searchPlan struct {
	page, totals string
	// byDocument is set for several keywords, which may be spread over a document. Its pages count documents.
	byDocument bool
}

// plan takes as candidates a condition that all rows which hold one of the keywords meet.
func (s *blockSearch) plan(scope sqlscope.Scope, candidates, limit string) searchPlan {
	query := strings.TrimSpace(s.Query)
	from := func(conditions ...string) string {
		return " FROM main.blocks b WHERE " + allOf(append(conditions, scope.Visible("blocks", "b")))
	}
	within := allOf([]string{s.typeCondition(), s.pathCondition(), "b.root_id <> b.box"})
	var matching string
	switch words := strings.Fields(query); {
	case s.Method == byPattern:
		var matches []string
		for _, column := range searchedColumns {
			matches = append(matches, column+" REGEXP "+sqlscope.Literal(s.Query))
		}
		matching = from(within, anyOf(matches))
	case kramdown.IsID(query):
		matching = from("b.id = " + sqlscope.Literal(query))
	case s.Method == bySyntax:
		matching = from(within, "b.rowid IN (SELECT rowid FROM blocks_fts WHERE blocks_fts MATCH "+sqlscope.Literal("{content name alias memo tag}:("+query+")")+")")
	case len(words) == 1:
		matching = from(candidates, within, inAny(query, searchedColumns...))
	default:
		var inBlock, inDocument []string
		for _, word := range words {
			inBlock, inDocument = append(inBlock, inAny(word, searchedColumns...)), append(inDocument, "max("+inAny(word, searchedColumns...)+")")
		}
		documents := "SELECT b.root_id" + from(candidates, within, anyOf(inBlock)) + " GROUP BY b.root_id HAVING " + allOf(inDocument)
		return searchPlan{
			page: "SELECT " + indexColumns + from("b.root_id IN ("+documents+" ORDER BY max(b.updated) DESC, b.root_id"+limit+")",
				within, "(b.type = 'd' OR "+allOf(inBlock)+")") + s.order(query),
			totals:     "SELECT count(*) AS matchedBlockCount, count(*) AS matchedRootCount FROM (" + documents + ")",
			byDocument: true,
		}
	}
	return searchPlan{
		page:   "SELECT " + indexColumns + matching + s.order(query) + limit,
		totals: "SELECT count(*) AS matchedBlockCount, count(DISTINCT b.root_id) AS matchedRootCount" + matching,
	}
}

func (s *blockSearch) typeCondition() string {
	var wanted []string
	for _, kind := range blockTypes {
		if (s.Types == nil && kind.searchedByDefault) || s.Types[kind.option] {
			wanted = append(wanted, kind.short)
		}
	}
	conditions := []string{"b.type IN (" + sqlscope.Literals(wanted) + ")"}
	for _, family := range []struct{ types, subtypes string }{{"'h'", "h1 h2 h3 h4 h5 h6"}, {"'l', 'i'", "o u t"}} {
		subtypes := slices.DeleteFunc(strings.Fields(family.subtypes), func(subtype string) bool { return !s.SubTypes[subtype] })
		if len(subtypes) > 0 {
			conditions = append(conditions, "(b.type NOT IN ("+family.types+") OR b.subtype IN ("+sqlscope.Literals(subtypes)+"))")
		}
	}
	return allOf(conditions)
}

func (s *blockSearch) pathCondition() string {
	if len(s.Paths) == 0 {
		return "1"
	}
	var places []string
	for _, place := range s.Paths {
		notebookID, folder, _ := strings.Cut(place, "/")
		places = append(places, "b.box = "+sqlscope.Literal(notebookID)+" AND instr(b.path, "+sqlscope.Literal("/"+folder)+") = 1")
	}
	return anyOf(places)
}

// order never uses the full-text rank, which is computed from the words of all notebooks.
func (s *blockSearch) order(query string) string {
	if byTime, ok := map[int]string{1: "b.created", 2: "b.created DESC", 3: "b.updated", 4: "b.updated DESC"}[s.OrderBy]; ok {
		return " ORDER BY " + byTime + ", b.id"
	}
	literal, inContent := sqlscope.Literal(query), inAny(query, "b.content")
	var rank strings.Builder
	for i, condition := range []string{
		literal + " IN (b.name, b.alias)", "b.type = 'd' AND b.content = " + literal, "b.type = 'd' AND " + inContent,
		inAny(query, "b.name", "b.alias"), "b.type = 'h' AND b.content = " + literal, "b.type = 'h' AND " + inContent,
	} {
		fmt.Fprintf(&rank, " WHEN %s THEN %d", condition, i)
	}
	const leastRelevantFirst = 6
	direction := ""
	if s.OrderBy == leastRelevantFirst {
		direction = " DESC"
	}
	return " ORDER BY CASE" + rank.String() + " ELSE 99 END" + direction + ", b.sort, b.updated DESC, b.id"
}

// marks finds in a hit what the query asked for.
func (s *blockSearch) marks() *regexp.Regexp {
	if s.Method == byPattern {
		return regexp.MustCompile(s.Query)
	}
	words := strings.Fields(s.Query)
	if s.Method == bySyntax {
		words = strings.FieldsFunc(s.Query, func(r rune) bool { return strings.ContainsRune(` "()*^+`, r) })
		words = slices.DeleteFunc(words, func(word string) bool { return word == "AND" || word == "OR" || word == "NOT" })
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile("(?i)" + strings.Join(words, "|"))
}
