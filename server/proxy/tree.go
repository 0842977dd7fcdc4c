package proxy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
	"gatewayd/upstream/sqlscope"
)

type titlePath struct {
	readsNotebook
	Path string `json:"path" validate:"required"`
}

type storagePaths struct {
	Paths []string `json:"paths" validate:"required,min=1,max=1000" target:"document-path R"`
	ignoredFields
}

type folder struct {
	readsNotebook
	Path *string `json:"path" validate:"required"`
}

func (f *folder) declare(*guard.Request) error {
	if !isFolder(*f.Path) {
		return notStoragePath("path")
	}
	return nil
}

type folderListing struct {
	folder
	Sort              *int `json:"sort,omitzero"`
	MaxListCount      *int `json:"maxListCount,omitzero"`
	Flashcard         bool `json:"flashcard,omitzero"`
	ShowHidden        bool `json:"showHidden,omitzero"`
	IgnoreMaxListHint bool `json:"ignoreMaxListHint,omitzero"`
}

// listDocuments counts the refs to each document anew, since the kernel's counts take in every notebook.
func listDocuments(x *exchange, arguments *folderListing) error {
	if sort := arguments.Sort; sort != nil && (*sort == countAscending || *sort == countDescending) {
		return notOffered("sorting by the number of refs counts those of every notebook; sort the rows by their count yourself")
	}
	listing, err := fetch[struct {
		Files []struct {
			ID       string     `json:"id"`
			RefCount int        `json:"count"`
			Rest     jsonObject `json:",embed"`
		} `json:"files"`
		Rest jsonObject `json:",embed"`
	}](x, arguments)
	if err != nil {
		return err
	}
	var linked []string
	for _, file := range listing.Files {
		if file.RefCount > 0 {
			linked = append(linked, file.ID)
		}
	}
	counts, err := x.countRefs("def_block_root_id", linked)
	if err != nil {
		return err
	}
	for i, file := range listing.Files {
		listing.Files[i].RefCount = counts[file.ID]
	}
	return x.answer(listing)
}

// countRefs counts the readable blocks that point at each id, by the given column of refs.
func (x *exchange) countRefs(column string, ids []string) (map[string]int, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if err := x.kernel.AwaitMoves(x.ctx); err != nil {
		return nil, err
	}
	scope := x.grant.Scope()
	rows, err := upstream.Query[struct {
		ID    string `json:"id"`
		Count int    `json:"refs"`
	}](x.ctx, x.kernel, scope.Wrap(fmt.Sprintf("SELECT r.%s AS id, count(DISTINCT r.block_id) AS refs FROM main.refs r WHERE %s AND r.%[1]s IN (%[3]s) GROUP BY 1",
		column, scope.Readable("r.box"), sqlscope.Literals(ids))))
	counts := make(map[string]int, len(rows))
	for _, row := range rows {
		counts[row.ID] = row.Count
	}
	return counts, err
}

// searchLimit is SiYuan's default for the rows of a search that has no pages.
const searchLimit = 64

type documentSearch struct {
	Keywords   *string  `json:"k" validate:"required,max=1000"`
	Flashcard  bool     `json:"flashcard,omitzero"`
	ExcludeIDs []string `json:"excludeIDs,omitempty" validate:"max=100"`
	ignoredFields
}

type foundDocument struct {
	Notebook     string `json:"box"`
	NotebookIcon string `json:"boxIcon"`
	TitlePath    string `json:"hPath"`
	Path         string `json:"path"`
}

type openNotebook struct {
	upstream.Notebook
	Icon string `json:"icon"`
}

// readableNotebooks lists those that are open.
func (x *exchange) readableNotebooks() ([]openNotebook, error) {
	list, err := upstream.Read[struct {
		Notebooks []openNotebook `json:"notebooks"`
	}](x.ctx, x.kernel, "/api/notebook/lsNotebooks", ignoredFields{})
	return slices.DeleteFunc(list.Notebooks, func(notebook openNotebook) bool { return notebook.Closed || !x.grant.CanRead(notebook.ID) }), err
}

func searchDocuments(x *exchange, search *documentSearch) error {
	if search.Flashcard {
		return notOffered("flashcard decks are shared by all notebooks; search without the argument flashcard")
	}
	notebooks, err := x.readableNotebooks()
	if err != nil {
		return err
	}
	words := strings.Fields(*search.Keywords)
	var rows []indexRow
	if len(words) > 0 {
		if rows, err = x.confirmedRows(search.statement(x.grant.Scope(), words)); err != nil {
			return err
		}
	}
	found := []foundDocument{}
	for _, notebook := range notebooks {
		if name := strings.ToLower(notebook.Name); !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, strings.ToLower(word)) }) {
			found = append(found, foundDocument{notebook.ID, notebook.Icon, notebook.Name + "/", "/"})
		}
		for _, row := range rows {
			if row.Box == notebook.ID {
				found = append(found, foundDocument{notebook.ID, notebook.Icon, notebook.Name + row.TitlePath, row.Path})
			}
		}
	}
	inexact := func(document foundDocument) int {
		if strings.EqualFold(path.Base(document.TitlePath), strings.Join(words, " ")) {
			return 0
		}
		return 1
	}
	slices.SortFunc(found, func(a, b foundDocument) int {
		return cmp.Or(inexact(a)-inexact(b), strings.Compare(a.TitlePath, b.TitlePath))
	})
	return x.answer(found)
}

func (s *documentSearch) statement(scope sqlscope.Scope, words []string) string {
	phrase := strings.Join(words, " ")
	conditions := []string{isDocument, scope.Readable("b.box")}
	if kramdown.IsID(phrase) {
		conditions, words = append(conditions, "b.id = "+sqlscope.Literal(phrase)), nil
	}
	for _, word := range words {
		conditions = append(conditions, inAny(word, "b.hpath", "b.name", "b.alias", "b.memo"))
	}
	for _, id := range s.ExcludeIDs {
		conditions = append(conditions, "NOT "+inAny(id, "b.path"))
	}
	return fmt.Sprintf("SELECT DISTINCT %s FROM main.blocks b WHERE %s ORDER BY b.content = %s COLLATE NOCASE DESC, b.updated DESC LIMIT %d",
		indexColumns, allOf(conditions), sqlscope.Literal(phrase), searchLimit)
}
