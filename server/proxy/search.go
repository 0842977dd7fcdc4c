package proxy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/server/notes/query/search"
	"gatewayd/server/problem"
)

const (
	defaultPageSize = 32
	// maxPageSize bounds a restricted caller's page.
	maxPageSize = 10_000
)

type blockSearch struct {
	Query            string          `json:"query" validate:"max=1000"`
	Method           search.Method   `json:"method,omitzero" validate:"min=0,max=3"`
	Paths            []string        `json:"paths,omitempty" validate:"max=200" target:"search-path R"`
	Types            map[string]bool `json:"types,omitzero"`
	SubTypes         subtypeFilter   `json:"subTypes,omitzero"`
	SearchTitlePaths *bool           `json:"searchHPath,omitzero"`
	OrderBy          int             `json:"orderBy,omitzero"`
	GroupBy          int             `json:"groupBy,omitzero"`
	Page             int             `json:"page,omitzero" validate:"max=1000000"`
	PageSize         int             `json:"pageSize,omitzero" validate:"max=1000000"`
	// Partial is the gateway's own: if no block holds all the keywords, give those that hold some, as unified_search does.
	Partial bool `json:"partial,omitzero"`
	// Store picks an encrypted notebook's own index, for a caller who reads everything.
	Store string `json:"notebook,omitzero" validate:"omitempty,notebook" target:"notebook R"`
	ignoredFields
}

func (s *blockSearch) declare(*guard.Request) error {
	switch s.Method {
	case search.BySQL:
		return notOffered("method 2 runs SQL that nothing confines; send the statement to /api/query/sql")
	case search.BySyntax:
		return refuseApostrophe("query", s.Query)
	case search.ByPattern:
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
	Partial    bool          `json:"partial,omitzero"`
}

// searchBlocks leaves the search to SiYuan only for a caller from whom nothing is hidden.
func searchBlocks(x *exchange, asked *blockSearch) error {
	if asked.Partial {
		return searchReadable(x, asked)
	}
	return ifRestricted(searchReadable)(x, asked)
}

func searchReadable(x *exchange, asked *blockSearch) error {
	result := searchResult{Blocks: []listedBlock{}}
	if strings.TrimSpace(asked.Query) == "" {
		return x.answer(result)
	}
	listing := asked.listing()
	if listing.Limit > maxPageSize {
		return problem.Invalid(`argument "pageSize" must be at most %d`, maxPageSize)
	}
	reader := x.notes.Index.For(x.grant)
	page, err := x.notes.Search.List(x.ctx, reader, listing)
	if err != nil {
		return err
	}
	result.BlockCount, result.RootCount, result.PageCount = page.BlockCount, page.DocumentCount, (page.BlockCount+listing.Limit-1)/listing.Limit
	result.ByDocument, result.Partial = page.ByDocument, page.Partial

	rows, err := reader.Blocks(x.ctx, page.IDs)
	if err != nil {
		return err
	}
	refCounts, err := reader.RefCounts(x.ctx, page.IDs)
	if err != nil {
		return err
	}
	found := asked.marks()
	for _, row := range rows {
		block := listed(row, found)
		if block.RefCount = refCounts[row.ID]; row.Type == "d" && asked.GroupBy == 0 {
			block.TitlePath = block.TitlePath[:strings.LastIndexByte(block.TitlePath, '/')+1]
		}
		result.Blocks = append(result.Blocks, block)
	}
	if asked.GroupBy == 1 {
		if result.Blocks, err = x.groupByDocument(reader, result.Blocks); err != nil {
			return err
		}
	}
	return x.answer(result)
}

func (s *blockSearch) listing() search.Listing {
	size := cmp.Or(max(s.PageSize, 0), defaultPageSize)
	listing := search.Listing{Text: s.Query, Method: s.Method, OrderBy: s.OrderBy, Partial: s.Partial, Limit: size, Offset: size * max(s.Page-1, 0)}
	// With no type switched on, nothing is found.
	listing.Within, listing.Types = append(s.Paths, strings.Fields(s.Store)...), []string{""}
	for _, kind := range blockTypes {
		if (s.Types == nil && kind.searchedByDefault) || s.Types[kind.option] {
			listing.Types = append(listing.Types, kind.short)
		}
	}
	for subtype, wanted := range s.SubTypes.flat() {
		if wanted {
			listing.Subtypes = append(listing.Subtypes, subtype)
		}
	}
	return listing
}

func (x *exchange) groupByDocument(reader *query.Reader, blocks []listedBlock) ([]listedBlock, error) {
	var documentIDs []string
	children := map[string][]listedBlock{}
	for _, block := range blocks {
		documentIDs, children[block.RootID] = append(documentIDs, block.RootID), append(children[block.RootID], block)
	}
	documents, err := reader.Blocks(x.ctx, documentIDs)
	groups := []listedBlock{}
	for _, document := range documents {
		group := listed(document, nil)
		group.Children = children[document.ID]
		groups = append(groups, group)
	}
	return groups, err
}

// marks finds in a hit what the query asked for.
func (s *blockSearch) marks() *regexp.Regexp {
	if s.Method == search.ByPattern {
		return regexp.MustCompile(s.Query)
	}
	words := strings.Fields(s.Query)
	if s.Method == search.BySyntax {
		words = strings.FieldsFunc(s.Query, func(r rune) bool { return strings.ContainsRune(` "()*^+`, r) })
		words = slices.DeleteFunc(words, func(word string) bool { return word == "AND" || word == "OR" || word == "NOT" })
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile("(?i)" + strings.Join(words, "|"))
}
