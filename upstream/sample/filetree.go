package sample

import (
	"slices"
	"strings"

	"github.com/88250/lute/parse"
)

func (w *Workspace) getPathByID(args idArgs) (any, error) {
	doc := w.docOf(args.ID)
	if doc == nil {
		return nil, errNoTree
	}
	return struct {
		Notebook nodeID `json:"notebook"`
		Path     string `json:"path"`
	}{doc.Box, doc.Path}, nil
}

func (w *Workspace) getHPath(args docArgs) (any, error) {
	doc, err := w.namedDoc(args)
	if err != nil {
		return nil, err
	}
	if doc.hidden() {
		return "/", nil
	}
	return w.hpath(doc), nil
}

func (w *Workspace) getIDsByHPath(args docArgs) (any, error) {
	ids := []nodeID{}
	if w.isOpen(args.Notebook) {
		for _, doc := range w.docsTitled(args.Notebook, args.Path) {
			ids = append(ids, doc.id())
		}
	}
	return ids, nil
}

type listArgs struct {
	docArgs
	MaxListCount *int `json:"maxListCount"`
	ShowHidden   bool `json:"showHidden"`
}

func (w *Workspace) listDocsByPath(args listArgs) (any, error) {
	parent, err := w.namedDoc(args.docArgs)
	if err != nil {
		return nil, err
	}
	type file struct {
		ID           nodeID `json:"id"`
		Path         string `json:"path"`
		Name         string `json:"name"`
		Icon         string `json:"icon"`
		Name1        string `json:"name1"`
		Alias        string `json:"alias"`
		Memo         string `json:"memo"`
		Bookmark     string `json:"bookmark"`
		SubFileCount int    `json:"subFileCount"`
	}
	limit := 512
	if args.MaxListCount != nil {
		limit = *args.MaxListCount
	}
	listed := func(in folder) []*document {
		return filter(w.childDocs(in), func(d *document) bool { return args.ShowHidden || d.Root.IALAttr("custom-hidden") != "true" })
	}
	files := []file{}
	for _, doc := range slices.Backward(listed(parent.inside())) {
		if limit > 0 && len(files) == limit {
			break
		}
		attrs := parse.IAL2Map(doc.Root.KramdownIAL)
		files = append(files, file{
			doc.id(), doc.Path, doc.title(), attrs["icon"], attrs["name"], attrs["alias"], attrs["memo"],
			attrs["bookmark"], len(listed(doc.inside())),
		})
	}
	return struct {
		Box   nodeID `json:"box"`
		Path  string `json:"path"`
		Files []file `json:"files"`
	}{args.Notebook, args.Path, files}, nil
}

type searchDocsArgs struct {
	Keywords string `json:"k"`
}

// searchDocs lists only the notebooks when it is given no keyword.
func (w *Workspace) searchDocs(args searchDocsArgs) (any, error) {
	type hit struct {
		Box     nodeID `json:"box"`
		BoxIcon string `json:"boxIcon"`
		HPath   string `json:"hPath"`
		Path    string `json:"path"`
	}
	keywords := strings.Fields(strings.ToLower(args.Keywords))
	hits := []hit{}
	for _, doc := range w.openDocs() {
		conf, hpath := w.notebook(doc.Box).Conf, w.hpath(doc)
		missing := slices.ContainsFunc(keywords, func(k string) bool { return !strings.Contains(strings.ToLower(hpath), k) })
		switch {
		case missing || len(hits) == defaultRowLimit:
		case doc.hidden():
			hits = append(hits, hit{doc.Box, conf.Icon, conf.Name + "/", "/"})
		case len(keywords) > 0:
			hits = append(hits, hit{doc.Box, conf.Icon, conf.Name + hpath, doc.Path})
		}
	}
	return hits, nil
}
