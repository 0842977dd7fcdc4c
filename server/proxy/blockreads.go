package proxy

import (
	"html"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

type kramdownMode struct {
	Mode string `json:"mode,omitzero" validate:"omitempty,oneof=md textmark"`
}

type kramdownOfBlock struct {
	readsBlock
	kramdownMode
}

type kramdownOfBlocks struct {
	readsBlocks
	kramdownMode
}

// showKramdown gives blocks in mode. It judges their textmark print, the only one in which every anchor can be found.
func (x *exchange) showKramdown(ids []string, mode string) (shown map[string]string, err error) {
	x.holdDocuments()
	stored, err := x.printBlocks(ids, kramdown.Mode)
	if err != nil {
		return nil, err
	}
	hidden, err := x.hideIn(stored, kramdown.Textmark)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(hidden, &shown, kernelJSON); err != nil || mode == kramdown.Mode {
		return shown, err
	}
	printed, err := x.printBlocks(ids, "md")
	for id, text := range shown {
		// The kernel's own print is exact. It is safe if it has just the anchors that were judged, and all of them show.
		if text == stored[id] && slices.Equal(kramdown.Anchors(text, kramdown.Textmark), kramdown.Anchors(printed[id], kramdown.Markdown)) {
			shown[id] = printed[id]
		} else {
			shown[id] = strings.TrimSuffix(kramdown.Flatten(text), "\n")
		}
	}
	return shown, err
}

func (x *exchange) printBlocks(ids []string, mode string) (map[string]string, error) {
	byID, err := upstream.Read[map[string]string](x.ctx, x.kernel, "/api/block/getBlockKramdowns", kramdownOfBlocks{readsBlocks{IDs: ids}, kramdownMode{mode}})
	if err == nil && slices.ContainsFunc(ids, func(id string) bool { return byID[id] == "" }) {
		err = x.nothingHappened("gave no text for a block, which may have just been removed")
	}
	return byID, err
}

func getKramdown(x *exchange, arguments *kramdownOfBlock) error {
	shown, err := x.showKramdown([]string{arguments.ID}, arguments.Mode)
	if err != nil {
		return err
	}
	return x.answer(struct {
		ID       string `json:"id"`
		Kramdown string `json:"kramdown"`
	}{arguments.ID, shown[arguments.ID]})
}

func getKramdowns(x *exchange, arguments *kramdownOfBlocks) error {
	shown, err := x.showKramdown(arguments.IDs, arguments.Mode)
	if err != nil {
		return err
	}
	return x.answer(shown)
}

type lastChildren struct {
	readsBlock
	Count int `json:"n,omitzero"`
}

func getChildren[Arguments any](x *exchange, arguments *Arguments) error {
	blocks, err := x.showBlocks(x.request.Targets[0].ID)
	if err != nil {
		return err
	}
	children, err := fetch[[]struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Subtype  string `json:"subType,omitzero"`
		Content  string `json:"content,omitzero"`
		Markdown string `json:"markdown,omitzero"`
	}](x, arguments)
	if err != nil {
		return err
	}
	for i, child := range children {
		if block := blocks.borrowing(child.ID); block != nil {
			children[i].Content, children[i].Markdown = block.Text(), block.Markdown(false)
		}
	}
	return x.answer(children)
}

type breadcrumbOfBlock struct {
	readsBlock
	ExcludeTypes []string `json:"excludeTypes,omitempty"`
}

func getBreadcrumb(x *exchange, arguments *breadcrumbOfBlock) error {
	blocks, err := x.showBlocks(arguments.ID)
	if err != nil {
		return err
	}
	crumbs, err := fetch[[]struct {
		ID   string     `json:"id"`
		Name string     `json:"name"`
		Rest jsonObject `json:",embed"`
	}](x, arguments)
	if err != nil {
		return err
	}
	for i, crumb := range crumbs {
		if block := blocks.borrowing(crumb.ID); block != nil && crumb.Name != "" && crumb.ID != x.grant.Location(arguments.ID).DocumentID() {
			crumbs[i].Name = html.EscapeString(leadingText(block))
		}
	}
	return x.answer(crumbs)
}

func getRefText(x *exchange, arguments *readsBlock) error {
	if arguments.ID == x.grant.Location(arguments.ID).DocumentID() {
		return x.relay(arguments)
	}
	blocks, err := x.showBlocks(arguments.ID)
	if err != nil {
		return err
	}
	if block := blocks.borrowing(arguments.ID); block != nil {
		return x.answer(html.EscapeString(leadingText(block)))
	}
	return x.relay(arguments)
}

type sectionOfHeading struct {
	readsBlock
	RemoveFoldAttr *bool `json:"removeFoldAttr,omitzero"`
}

type outlineOfDocument struct {
	readsBlock
	Preview bool `json:"preview,omitzero"`
}

type highlighting struct {
	Query         string          `json:"query,omitzero"`
	QueryMethod   int             `json:"queryMethod,omitzero" validate:"min=0,max=3"`
	QueryTypes    map[string]bool `json:"queryTypes,omitzero"`
	QuerySubTypes map[string]bool `json:"querySubTypes,omitzero"`
	Highlight     *bool           `json:"highlight,omitzero"`
}

type editorView struct {
	readsBlock
	highlighting
	Index int  `json:"index,omitzero"`
	Mode  int  `json:"mode,omitzero"`
	Size  *int `json:"size,omitzero"`
	// These ids are looked for only within the document.
	StartID             string            `json:"startID,omitzero" validate:"omitempty,id" target:"-"`
	EndID               string            `json:"endID,omitzero" validate:"omitempty,id" target:"-"`
	IsBacklink          bool              `json:"isBacklink,omitzero"`
	OriginalRefBlockIDs map[string]string `json:"originalRefBlockIDs,omitzero"`
}

func (v *editorView) declare(*guard.Request) error {
	if v.QueryMethod == bySyntax {
		return refuseApostrophe("query", v.Query)
	}
	return nil
}

func getEditorView(x *exchange, view *editorView) error {
	// The kernel would match the query against hidden text too, and say what it found.
	view.highlighting = highlighting{}
	return hidingAnchors(x, view)
}

// readableIDs tells for each well-formed id whether it is a block that the caller can read.
func (x *exchange) readableIDs(ids []string) (map[string]bool, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !kramdown.IsID(id) })
	locations, err := x.kernel.Confirm(x.ctx, ids)
	readable := make(map[string]bool, len(ids))
	for _, id := range ids {
		readable[id] = x.grant.CanRead(locations[id].Notebook)
	}
	return readable, err
}

// The ids of an existence check are no targets: a script asks because it does not know.
type (
	possibleBlock struct {
		ID *string `json:"id" validate:"required"`
		ignoredFields
	}
	possibleBlocks struct {
		IDs []string `json:"ids" validate:"required,max=1000"`
		ignoredFields
	}
)

func checkExistence(x *exchange, block *possibleBlock) error {
	readable, err := x.readableIDs([]string{*block.ID})
	if err != nil {
		return err
	}
	return x.answer(readable[*block.ID])
}

func checkExistenceOfAll(x *exchange, blocks *possibleBlocks) error {
	readable, err := x.readableIDs(blocks.IDs)
	if err != nil {
		return err
	}
	return x.answer(readable)
}

func getDocumentInfo(x *exchange, block *readsBlock) error {
	info, err := fetch[struct {
		RefIDs     []string          `json:"refIDs"`
		RefCount   int               `json:"refCount"`
		Attributes map[string]string `json:"ial"`
		Databases  []jsonObject      `json:"attrViews"`
		Rest       jsonObject        `json:",embed"`
	}](x, block)
	if err != nil {
		return err
	}
	readable, err := x.readableIDs(info.RefIDs)
	if err != nil {
		return err
	}
	info.RefIDs = slices.DeleteFunc(info.RefIDs, func(id string) bool { return !readable[id] })
	info.RefCount, info.Databases = len(info.RefIDs), nil
	delete(info.Attributes, databaseNames)
	return x.answer(info)
}
