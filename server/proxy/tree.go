package proxy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/query"
	"gatewayd/upstream"
)

// readsInNotebook is content with R on one page of the notebook. Its handler must show no more than the caller may know.
type readsInNotebook struct{ readsNotebook }

func (readsInNotebook) declare(request *guard.Request) error {
	request.Targets[0].Somewhere = true
	return nil
}

type titlePath struct {
	readsInNotebook
	Path string `json:"path" validate:"required"`
}

func findByTitlePath(x *exchange, arguments *titlePath) error {
	ids, err := fetch[[]string](x, arguments)
	if err == nil && x.grant.Access().HasPages() {
		ids, err = x.notes.Index.For(x.grant).KnownDocuments(x.ctx, ids)
	}
	if err != nil {
		return err
	}
	return x.answer(orEmpty(ids))
}

type storagePaths struct {
	Paths []string `json:"paths" validate:"required,min=1,max=1000" target:"document-path R"`
	ignoredFields
}

type folder struct {
	readsInNotebook
	Path *string `json:"path" validate:"required"`
}

// location spells the folder as the path of its document.
func (f *folder) location() upstream.Location {
	if ids := strings.TrimSuffix(strings.Trim(*f.Path, "/"), ".sy"); ids != "" {
		return upstream.Location{Notebook: f.Notebook, Path: "/" + ids + ".sy"}
	}
	return upstream.Location{Notebook: f.Notebook, Path: "/"}
}

func (f *folder) declare(request *guard.Request) error {
	if !isFolder(*f.Path) {
		return notStoragePath("path")
	}
	if at := f.location(); at.Path != "/" {
		request.Targets = append(request.Targets, guard.Target{Kind: guard.Block, ID: at.DocumentID(), Needs: audit.Read, Claimed: at, Somewhere: true})
	}
	return f.readsInNotebook.declare(request)
}

type documentBranch struct {
	ID       string           `json:"id"`
	Children []documentBranch `json:"children,omitempty"`
}

func listDocumentTree(x *exchange, arguments *folder) error {
	if !x.grant.Access().HasPages() {
		return x.relay(arguments)
	}
	top, err := x.notes.Index.For(x.grant).Tree(x.ctx, arguments.location(), query.TreeOptions{Depth: query.AllLevels, Unlisted: true})
	if err != nil {
		return err
	}
	return x.answer(struct {
		Tree []documentBranch `json:"tree"`
	}{branchesOf(top)})
}

func branchesOf(parent *query.Node) (branches []documentBranch) {
	for _, child := range parent.Children {
		branches = append(branches, documentBranch{child.ID, branchesOf(child)})
	}
	slices.SortFunc(branches, func(a, b documentBranch) int { return strings.Compare(a.ID, b.ID) })
	return branches
}

type folderListing struct {
	folder
	Sort              *int `json:"sort,omitzero"`
	MaxListCount      *int `json:"maxListCount,omitzero"`
	Flashcard         bool `json:"flashcard,omitzero"`
	ShowHidden        bool `json:"showHidden,omitzero"`
	IgnoreMaxListHint bool `json:"ignoreMaxListHint,omitzero"`
}

type listedFile struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Path       string     `json:"path"`
	RefCount   int        `json:"count"`
	ChildCount int        `json:"subFileCount"`
	Sort       int        `json:"sort"`
	Rest       jsonObject `json:",embed"`
}

type listedFolder struct {
	Notebook string       `json:"box"`
	Path     string       `json:"path"`
	Files    []listedFile `json:"files"`
}

// listDocuments counts the refs to each document anew, since the kernel's counts take in every notebook.
func listDocuments(x *exchange, arguments *folderListing) (err error) {
	if sort := arguments.Sort; sort != nil && (*sort == countAscending || *sort == countDescending) {
		return notOffered("sorting by the number of refs counts those of every notebook; sort the rows by their count yourself")
	}
	reader := x.notes.Index.For(x.grant)
	var listing listedFolder
	if x.grant.Access().HasPages() {
		listing, err = listKnownDocuments(x, reader, *arguments)
	} else {
		listing, err = fetch[listedFolder](x, arguments)
	}
	if err != nil {
		return err
	}
	var linked []string
	for _, file := range listing.Files {
		if file.RefCount > 0 {
			linked = append(linked, file.ID)
		}
	}
	counts, err := reader.DocumentRefCounts(x.ctx, linked)
	if err != nil {
		return err
	}
	for i, file := range listing.Files {
		listing.Files[i].RefCount = counts[file.ID]
	}
	return x.answer(listing)
}

// listKnownDocuments takes hidden pages out of the kernel's listing, and out of its counts, its numbering and its limit.
func listKnownDocuments(x *exchange, reader *query.Reader, arguments folderListing) (listedFolder, error) {
	listing := listedFolder{arguments.Notebook, *arguments.Path, []listedFile{}}
	if sort := arguments.Sort; arguments.Flashcard || sort != nil && (*sort == childrenAscending || *sort == childrenDescending) {
		return listing, notOffered("flashcards, and sorting by the number of children, count every page; list without them")
	}
	top, err := reader.Tree(x.ctx, arguments.location(), query.TreeOptions{Depth: 1, Unlisted: arguments.ShowHidden})
	if err != nil || top.ChildCount == 0 {
		return listing, err
	}
	known := map[string]*query.Node{}
	for _, child := range top.Children {
		known[child.ID] = child
	}
	limit := arguments.MaxListCount
	arguments.MaxListCount = new(0)
	stored, err := fetch[listedFolder](x, arguments)
	for _, file := range stored.Files {
		child := known[file.ID]
		if child == nil || limit != nil && *limit > 0 && len(listing.Files) == *limit {
			continue
		}
		if file.ChildCount, file.Sort = child.ChildCount, len(listing.Files); child.OnTheWay {
			file.Rest = nil
		}
		listing.Files = append(listing.Files, file)
	}
	return listing, err
}

// getNotebookInfo leaves out the size and the time of the last change where they could take in hidden pages.
func getNotebookInfo(x *exchange, arguments *readsNotebook) error {
	if !x.grant.Access().HasPages() {
		return x.relay(arguments)
	}
	reply, err := fetch[struct {
		Info struct {
			ID          string `json:"id"`
			Name        string `json:"name"`
			Documents   int    `json:"docCount"`
			Created     int64  `json:"ctime"`
			CreatedText string `json:"hCtime"`
		} `json:"boxInfo"`
	}](x, arguments)
	if err != nil {
		return err
	}
	root, err := x.notes.Index.For(x.grant).Tree(x.ctx, upstream.Location{Notebook: arguments.Notebook, Path: "/"}, query.TreeOptions{Depth: query.AllLevels, Unlisted: true})
	if err != nil {
		return err
	}
	reply.Info.Documents = root.Descendants()
	return x.answer(reply)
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

func searchDocuments(x *exchange, search *documentSearch) error {
	if search.Flashcard {
		return notOffered("flashcard decks are shared by all notebooks; search without the argument flashcard")
	}
	list, err := upstream.Read[struct {
		Notebooks []openNotebook `json:"notebooks"`
	}](x.ctx, x.kernel, "/api/notebook/lsNotebooks", ignoredFields{})
	if err != nil {
		return err
	}
	words := strings.Fields(*search.Keywords)
	rows, err := x.notes.Index.For(x.grant).FindDocuments(x.ctx, words, search.ExcludeIDs, searchLimit)
	if err != nil {
		return err
	}
	found := []foundDocument{}
	for _, notebook := range list.Notebooks {
		lacks := func(word string) bool {
			return !strings.Contains(strings.ToLower(notebook.Name), strings.ToLower(word))
		}
		if !x.grant.Reads(upstream.Location{Notebook: notebook.ID}) {
			notebook.Icon = ""
		} else if !notebook.Closed && !slices.ContainsFunc(words, lacks) {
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
