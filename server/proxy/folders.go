package proxy

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

type folderEntry struct {
	Name      string `json:"name"`
	IsDir     bool   `json:"isDir"`
	IsSymlink bool   `json:"isSymlink"`
	Updated   int64  `json:"updated"`
}

// readFolder lists, under rules on pages, only the documents that the caller may know of, and the folders that hold some.
// Any other folder does not exist.
func readFolder(x *exchange, folder *workspacePath) error {
	if !x.grant.Access().HasPages() {
		return x.relay(folder)
	}
	notebookID, within, _ := splitFilePath(folder.Path)
	if !isFolder(within) || isDocumentPath(within) {
		return notOffered("under rules on pages, only the folders of documents are offered")
	}
	entries, err := x.visibleDocumentsIn(upstream.Location{Notebook: notebookID, Path: within})
	if err != nil {
		return err
	}
	if len(entries) == 0 && within != "/" {
		const absent = "path does not exist"
		return &kernelRefusal{http.StatusOK, []byte(`{"code":404,"msg":"` + absent + `","data":null}`), problem.New(problem.NotFound, absent)}
	}
	for _, parent := range slices.Clone(entries) {
		if !parent.hasFolder {
			continue
		}
		name := strings.TrimSuffix(parent.Name, ".sy")
		children, err := x.visibleDocumentsIn(upstream.Location{Notebook: notebookID, Path: path.Join(within, name)})
		if err != nil {
			return err
		}
		// The folder's own time would tell when a hidden child was edited.
		if len(children) > 0 {
			entries = append(entries, documentFile{folderEntry: folderEntry{Name: name, IsDir: true, Updated: children[0].Updated}})
		}
	}
	slices.SortFunc(entries, func(a, b documentFile) int { return strings.Compare(a.Name, b.Name) })
	return x.answer(orEmpty(entries))
}

type documentFile struct {
	folderEntry
	hasFolder bool
}

// folderBelow gives the folder of a document's children. Those of a notebook's own hidden document are the notebook's.
func folderBelow(at upstream.Location) upstream.Location {
	if at.DocumentID() == at.Notebook {
		return upstream.Location{Notebook: at.Notebook, Path: "/"}
	}
	return upstream.Location{Notebook: at.Notebook, Path: strings.TrimSuffix(at.Path, ".sy")}
}

// visibleDocumentsIn lists the documents in a folder that the caller can read, or that are on the way to one.
func (x *exchange) visibleDocumentsIn(folder upstream.Location) (files []documentFile, err error) {
	entries, err := upstream.Read[[]folderEntry](x.ctx, x.kernel, "/api/file/readDir", workspacePath{Path: "/data/" + folder.Notebook + folder.Path})
	if refusal, ok := errors.AsType[*upstream.Error](err); ok && refusal.Failure == upstream.Refused {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	pages, err := x.grant.ReadablePages(x.ctx)
	isDir := map[string]bool{}
	for _, entry := range entries {
		isDir[entry.Name] = entry.IsDir
	}
	for _, entry := range entries {
		at := upstream.Location{Notebook: folder.Notebook, Path: path.Join(folder.Path, entry.Name)}
		if entry.IsDir || !isDocumentPath(at.Path) || at.DocumentID() == at.Notebook {
			continue
		}
		if !x.grant.Reads(at) {
			if !slices.ContainsFunc(pages, func(page upstream.Location) bool { return strings.Contains(page.Path, "/"+at.DocumentID()+"/") }) {
				continue
			}
			entry.Updated = 0
		}
		files = append(files, documentFile{entry, isDir[at.DocumentID()]})
	}
	return files, err
}
