package sample

import (
	"net/http"
	"strings"
)

// putFile takes only a document's file. The kernel leaves its blocks unknown until upsertIndexes; here they are known at once.
func (w *Workspace) putFile(r *http.Request) (any, error) {
	if err := r.ParseMultipartForm(maxUploadBytes); err != nil {
		return nil, err
	}
	box, storagePath, _ := strings.Cut(strings.TrimPrefix(r.PostFormValue("path"), "/data/"), "/")
	doc, files := &document{Box: nodeID(box), Path: "/" + storagePath}, r.MultipartForm.File["file"]
	if len(files) == 0 || !doc.Box.wellFormed() || !strings.HasSuffix(storagePath, ".sy") {
		return nil, refuse("the sample stores only the files of documents")
	}
	text, err := readUpload(files[0])
	if err == nil {
		err = doc.Root.UnmarshalJSON(text)
	}
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.docAt(doc.Box, doc.Path); old != nil {
		w.dropDocs([]*document{old})
	}
	w.Docs = append(w.Docs, doc)
	w.save(doc)
	return nil, nil
}
