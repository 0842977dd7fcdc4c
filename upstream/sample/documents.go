package sample

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"
	"unicode"

	"github.com/88250/lute/ast"
)

const (
	untitled = "Untitled"
	maxDepth = 7
)

var errTooDeep = refuse("Sub-documents cannot be created under a document %d levels deep", maxDepth)

// document is a file of a notebook.
type document struct {
	Box  nodeID
	Path string // storage path: /<parent's id>/<id>.sy
	Root syFile

	claimed      []nodeID // the ids that it held when it was last saved
	indexedBox   nodeID   // where the index still has it; empty when it has no rows
	indexedPlace string   // its notebook, path and titles there
}

// folder is where documents are: a notebook's top level, or under a document.
type folder struct {
	box nodeID
	dir string // storage path without .sy; empty at the top level
}

func (d *document) id() nodeID { return nodeID(d.Root.ID) }

// hidden reports whether this is the notebook's own document.
func (d *document) hidden() bool { return d.id() == d.Box }

func (d *document) title() string { return d.Root.IALAttr("title") }

func (d *document) parent() folder {
	return folder{d.Box, strings.TrimSuffix(path.Dir(d.Path), "/")}
}

// inside is the folder of the document's children.
func (d *document) inside() folder {
	if d.hidden() {
		return folder{box: d.Box}
	}
	return folder{d.Box, strings.TrimSuffix(d.Path, ".sy")}
}

func (w *Workspace) docsIn(box nodeID) []*document {
	return filter(w.Docs, func(d *document) bool { return d.Box == box })
}

func (w *Workspace) openDocs() []*document {
	return filter(w.Docs, func(d *document) bool { return w.isOpen(d.Box) })
}

func (w *Workspace) childDocs(f folder) []*document {
	return filter(w.Docs, func(d *document) bool { return d.Box == f.box && d.parent() == f && !d.hidden() })
}

// family is a document and everything under it.
func (w *Workspace) family(doc *document) []*document {
	prefix := strings.TrimSuffix(doc.Path, ".sy") + "/"
	return filter(w.docsIn(doc.Box), func(d *document) bool { return d == doc || strings.HasPrefix(d.Path, prefix) })
}

func (w *Workspace) docAt(box nodeID, storagePath string) *document {
	return first(w.Docs, func(d *document) bool { return d.Box == box && d.Path == storagePath })
}

// hpath is the path of titles.
func (w *Workspace) hpath(doc *document) string {
	if dir := doc.parent().dir; dir != "" {
		return w.hpath(w.docAt(doc.Box, dir+".sy")) + "/" + doc.title()
	}
	return "/" + doc.title()
}

// docsTitled finds the documents at a path of titles, the hidden one included.
func (w *Workspace) docsTitled(box nodeID, hpath string) []*document {
	return filter(w.docsIn(box), func(d *document) bool {
		return hpath == "/" && d.hidden() || d.title() == path.Base(hpath) && w.hpath(d) == hpath
	})
}

// storedTitle drops slashes and invisible characters, apart from the joiner inside an emoji.
func storedTitle(title string) string {
	return cmp.Or(strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '/' || !unicode.IsGraphic(r) && r != '\u200d' {
			return -1
		}
		return r
	}, strings.ReplaceAll(title, "\u00a0", " "))), untitled)
}

func (w *Workspace) addDoc(in folder, id nodeID, title, markdown string) (*document, error) {
	blocks, err := parseDOM(domOfMarkdown(markdown, false))
	if err != nil {
		return nil, err
	}
	root := newBlock(ast.NodeDocument, id)
	root.Spec = "2"
	root.SetIALAttr("title", storedTitle(title))
	root.SetIALAttr("type", "doc")
	for _, b := range blocks {
		root.AppendChild(b)
	}
	doc := &document{Box: in.box, Path: in.dir + "/" + string(id) + ".sy", Root: syFile{root}}
	w.Docs = append(w.Docs, doc)
	w.save(doc)
	return doc, nil
}

func (w *Workspace) dropDocs(docs []*document) {
	for _, doc := range docs {
		w.release(doc)
	}
	w.Docs = slices.DeleteFunc(w.Docs, func(d *document) bool { return slices.Contains(docs, d) })
}

type createArgs struct {
	Notebook nodeID `json:"notebook"`
	Path     string `json:"path"`
	Markdown string `json:"markdown"`
	Tags     string `json:"tags"`
	ParentID string `json:"parentID"`
	ID       string `json:"id"` // the kernel checks neither its form nor that it is free
}

// createDoc makes missing parents, and a twin when the path is taken.
func (w *Workspace) createDoc(args createArgs) (*document, error) {
	if !w.isOpen(args.Notebook) {
		return nil, errNoNotebook
	}
	titles := strings.Split(path.Clean("/"+strings.TrimSuffix(args.Path, ".sy")), "/")[1:]
	in, hpath := folder{box: args.Notebook}, ""
	for depth := 0; depth < maxDepth; depth++ {
		title := cmp.Or(strings.TrimSpace(titles[depth]), untitled)
		if depth == len(titles)-1 {
			doc, err := w.addDoc(in, cmp.Or(nodeID(args.ID), newID()), title, args.Markdown)
			if err != nil {
				return nil, err
			}
			return doc, setAttrs(doc.Root.Node, map[string]string{"tags": args.Tags})
		}
		hpath += "/" + title
		parents := w.docsTitled(args.Notebook, hpath)
		if len(parents) == 0 {
			parent, _ := w.addDoc(in, newID(), title, "") // an empty body always parses
			parents = append(parents, parent)
		}
		in = cmp.Or(first(parents, func(d *document) bool { return string(d.id()) == args.ParentID }), parents[0]).inside()
	}
	return nil, errTooDeep
}

func (w *Workspace) createDocWithMd(args createArgs) (any, error) {
	doc, err := w.createDoc(args)
	if err != nil {
		return nil, err
	}
	return doc.id(), nil
}

type createAtPathArgs struct {
	docArgs
	Markdown string `json:"md"`
}

// createDocAtPath takes the new document's id from the end of a storage path.
func (w *Workspace) createDocAtPath(args createAtPathArgs) (any, error) {
	in, id := folder{args.Notebook, strings.TrimSuffix(path.Dir(args.Path), "/")}, nodeID(strings.TrimSuffix(path.Base(args.Path), ".sy"))
	switch {
	case !w.isOpen(in.box):
		return nil, errNoNotebook
	case in.dir != "" && w.docAt(in.box, in.dir+".sy") == nil:
		return nil, errNoBlock
	case strings.Count(args.Path, "/") > maxDepth:
		return nil, errTooDeep
	case w.docAt(in.box, args.Path) != nil:
		return nil, refuse("Duplicate filename")
	}
	_, err := w.addDoc(in, id, args.Title, args.Markdown)
	return idArgs{id}, err
}

// renderTemplate knows only the functions for dates.
func renderTemplate(source string) (string, error) {
	var text strings.Builder
	parsed, err := template.New("").Funcs(template.FuncMap{
		"now":  time.Now,
		"date": func(layout string, t time.Time) string { return t.Format(layout) },
	}).Parse(source)
	if err == nil {
		err = parsed.Execute(&text, nil)
	}
	return text.String(), err
}

type templateArgs struct {
	Template string `json:"template"`
}

func (*Workspace) renderSprig(args templateArgs) (any, error) { return renderTemplate(args.Template) }

func (w *Workspace) dailyNote(box nodeID) (*document, error) {
	if !w.isOpen(box) {
		return nil, &failure{code: 1, msg: "notebook not found"}
	}
	hpath, err := renderTemplate(w.notebook(box).Conf.DailyNoteSavePath)
	if err != nil {
		return nil, err
	}
	var doc *document
	if found := w.docsTitled(box, path.Clean("/"+hpath)); len(found) > 0 {
		doc = found[0]
	} else if doc, err = w.createDoc(createArgs{Notebook: box, Path: hpath}); err != nil {
		return nil, err
	}
	today := time.Now().Format("20060102")
	doc.Root.SetIALAttr("custom-dailynote-"+today, today)
	w.save(doc)
	return doc, nil
}

func (w *Workspace) createDailyNote(args notebookArgs) (any, error) {
	doc, err := w.dailyNote(args.Notebook)
	if err != nil {
		return nil, err
	}
	return idArgs{doc.id()}, nil
}

// docArgs names a document by any of its blocks, or by notebook and storage path.
type docArgs struct {
	ID       nodeID `json:"id"`
	Notebook nodeID `json:"notebook"`
	Path     string `json:"path"`
	Title    string `json:"title"`
}

// namedDoc takes the path / for the notebook's hidden document.
func (w *Workspace) namedDoc(args docArgs) (*document, error) {
	if args.Path == "" {
		if doc := w.docOf(args.ID); doc != nil {
			return doc, nil
		}
		return nil, errNoTree
	}
	if !w.isOpen(args.Notebook) {
		return nil, errNoNotebook
	}
	if args.Path == "/" {
		args.Path += string(args.Notebook) + ".sy"
	}
	if doc := w.docAt(args.Notebook, args.Path); doc != nil {
		return doc, nil
	}
	return nil, errNoBlock
}

func (w *Workspace) renameDoc(args docArgs) (any, error) {
	doc, err := w.namedDoc(args)
	if err != nil {
		return nil, err
	}
	doc.Root.SetIALAttr("title", storedTitle(args.Title))
	touch(doc.Root.Node)
	if doc.hidden() {
		w.notebook(doc.Box).Conf.Name = doc.title()
	}
	w.markStale(w.family(doc)...)
	w.refreshAnchors([]*ast.Node{doc.Root.Node})
	return nil, nil
}

var errHiddenDoc = refuse("The notebook's own document cannot be removed or moved")

func (w *Workspace) removeDoc(args docArgs) (any, error) {
	doc, err := w.namedDoc(args)
	if err != nil {
		return nil, err
	}
	if doc.hidden() {
		return nil, errHiddenDoc
	}
	w.dropDocs(w.family(doc))
	return nil, nil
}

type moveArgs struct {
	FromIDs    []nodeID `json:"fromIDs"`
	ToID       nodeID   `json:"toID"`
	FromPaths  []string `json:"fromPaths"`
	ToNotebook nodeID   `json:"toNotebook"`
	ToPath     string   `json:"toPath"`
}

// moveDocs finds each source by the id that ends its path, in any notebook.
func (w *Workspace) moveDocs(args moveArgs) (any, error) {
	target, err := w.namedDoc(docArgs{Notebook: args.ToNotebook, Path: args.ToPath})
	if err != nil {
		return nil, err
	}
	var ids []nodeID
	for _, from := range args.FromPaths {
		ids = append(ids, nodeID(strings.TrimSuffix(path.Base(from), ".sy")))
	}
	return w.moveDocsByID(moveArgs{FromIDs: ids, ToID: target.id()})
}

func (w *Workspace) moveDocsByID(args moveArgs) (any, error) {
	target := w.docOf(args.ToID)
	if target == nil {
		return nil, refuse("can't found box or tree by id [%s]", args.ToID)
	}
	var sources []*document
	for _, id := range args.FromIDs {
		doc := w.docOf(id)
		if doc == nil {
			return nil, errNoTree
		}
		if doc.hidden() {
			return nil, errHiddenDoc
		}
		sources = append(sources, doc)
	}
	for _, source := range sources {
		family := w.family(source)
		followsParent := slices.ContainsFunc(sources, func(d *document) bool {
			return d != source && slices.Contains(w.family(d), source)
		})
		if followsParent || slices.Contains(family, target) {
			continue
		}
		from, to := source.parent(), target.inside()
		for _, doc := range family {
			doc.Box, doc.Path = to.box, to.dir+strings.TrimPrefix(doc.Path, from.dir)
			w.save(doc)
		}
	}
	return nil, nil
}
