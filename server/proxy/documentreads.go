package proxy

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/server/notes/query/search"
	"gatewayd/upstream/document"
)

type outlineOfDocument struct {
	readsBlock
	Preview bool `json:"preview,omitzero"`
}

// outlineEntry has a heading's text as name at the top level, and as content below it.
type outlineEntry struct {
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Content  *string         `json:"content,omitzero"`
	Blocks   []*outlineEntry `json:"blocks,omitzero"`
	Children []*outlineEntry `json:"children,omitzero"`
	Rest     jsonObject      `json:",embed"`
}

func getOutline(x *exchange, arguments *outlineOfDocument) error {
	// A preview's outline has the headings of embedded blocks too.
	arguments.Preview = false
	outline, err := fetch[[]*outlineEntry](x, arguments)
	if err != nil {
		return err
	}
	return x.withShown([]string{arguments.ID}, func(block *ast.Node) error {
		return x.answerUnless(renameEntries(outline, document.ByID(document.RootOf(block)), newPrinter()), outline)
	})
}

func renameEntries(entries []*outlineEntry, blocks map[string]*ast.Node, printer printer) (err error) {
	for _, entry := range entries {
		text := &entry.Name
		if entry.Content != nil {
			text = entry.Content
			if entry.Children == nil {
				entry.Rest["children"] = []byte("null")
			}
		}
		if *text = ""; blocks[entry.ID] != nil {
			if *text, err = printer.outlineText(blocks[entry.ID]); err != nil {
				return err
			}
		}
		if err := renameEntries(slices.Concat(entry.Blocks, entry.Children), blocks, printer); err != nil {
			return err
		}
	}
	return nil
}

type highlighting struct {
	Query         string          `json:"query,omitzero"`
	QueryMethod   int             `json:"queryMethod,omitzero" validate:"min=0,max=3"`
	QueryTypes    map[string]bool `json:"queryTypes,omitzero"`
	QuerySubTypes subtypeFilter   `json:"querySubTypes,omitzero"`
	Highlight     *bool           `json:"highlight,omitzero"`
}

type editorView struct {
	readsBlock
	highlighting
	// DocInfo would count and name what the caller cannot read.
	DocInfo ignored `json:"includeDocInfo,omitzero"`
	Index   int     `json:"index,omitzero"`
	Mode    int     `json:"mode,omitzero"`
	Size    *int    `json:"size,omitzero"`
	// These ids are looked for only within the document.
	StartID             string            `json:"startID,omitzero" validate:"omitempty,id" target:"-"`
	EndID               string            `json:"endID,omitzero" validate:"omitempty,id" target:"-"`
	IsBacklink          bool              `json:"isBacklink,omitzero"`
	OriginalRefBlockIDs map[string]string `json:"originalRefBlockIDs,omitzero"`
}

func (v *editorView) declare(*guard.Request) error {
	if search.Method(v.QueryMethod) == search.BySyntax {
		return refuseApostrophe("query", v.Query)
	}
	return nil
}

var printedBlock = regexp.MustCompile(` data-node-id="([^"]*)"(?: data-node-index="(\d+)")?`)

// getEditorView takes from the kernel only which blocks are in view: a part of the document, without what is folded away.
func getEditorView(x *exchange, arguments *editorView) error {
	// The kernel would match the query against hidden text too, and say what it found.
	arguments.highlighting = highlighting{}
	view, err := fetch[struct {
		Content string     `json:"content"`
		Rest    jsonObject `json:",embed"`
	}](x, arguments)
	if err != nil {
		return err
	}
	inView, firstIndex := map[string]bool{}, 0
	for i, printed := range printedBlock.FindAllStringSubmatch(view.Content, -1) {
		if inView[printed[1]] = true; i == 0 {
			firstIndex, _ = strconv.Atoi(printed[2])
		}
	}
	return x.withShown([]string{arguments.ID}, func(block *ast.Node) error {
		var outermost []*ast.Node
		for _, block := range slices.Collect(document.Blocks(document.RootOf(block))) {
			if inView[block.ID] && !inView[block.Parent.ID] {
				outermost = append(outermost, block)
			} else if !inView[block.ID] && inView[block.Parent.ID] {
				block.Unlink()
			}
		}
		view.Content, err = newPrinter().dom(true, firstIndex, outermost...)
		return x.answerUnless(err, view)
	})
}

type documentsInfo struct {
	readsBlocks
	// The kernel fails unless it is sent both.
	RefCount  bool `json:"refCount"`
	Databases bool `json:"av"`
}

type documentInfo struct {
	ID         string            `json:"id"`
	Name       string            `json:"name"`
	RefIDs     []string          `json:"refIDs"`
	RefCount   int               `json:"refCount"`
	ChildCount int               `json:"subFileCount"`
	Attributes map[string]string `json:"ial"`
	Databases  []jsonObject      `json:"attrViews"`
	Rest       jsonObject        `json:",embed"`
}

func getDocumentInfo(x *exchange, block *readsBlock) error {
	info, err := fetch[documentInfo](x, block)
	if err != nil {
		return err
	}
	err = x.cleanInfo(&info)
	return x.answerUnless(err, info)
}

func getDocumentsInfo(x *exchange, blocks *documentsInfo) error {
	infos, err := fetch[[]documentInfo](x, blocks)
	for i := 0; i < len(infos) && err == nil; i++ {
		err = x.cleanInfo(&infos[i])
	}
	return x.answerUnless(err, infos)
}

func (x *exchange) cleanInfo(info *documentInfo) error {
	readable, err := x.readableIDs(info.RefIDs)
	if err != nil {
		return err
	}
	info.RefIDs = slices.DeleteFunc(info.RefIDs, func(id string) bool { return !readable[id] })
	info.RefCount, info.Databases = len(info.RefIDs), nil

	root := document.New()
	for name, value := range info.Attributes {
		root.SetIALAttr(name, value)
	}
	if err := x.notes.Content.Show(x.ctx, x.grant, root); err != nil {
		return err
	}
	info.Attributes, info.Name = document.Attrs(root), root.IALAttr("title")

	if info.ChildCount > 0 && x.grant.Access().HasPages() {
		children, err := x.visibleDocumentsIn(folderBelow(x.grant.Location(info.ID)))
		info.ChildCount = len(children)
		return err
	}
	return nil
}
