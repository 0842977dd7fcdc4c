package proxy

import (
	"cmp"
	"slices"

	"github.com/88250/lute/ast"

	"gatewayd/upstream/document"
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

func (x *exchange) kramdowns(ids []string, mode string) (map[string]string, error) {
	printer := newPrinter()
	return printShown(x, ids, func(block *ast.Node) (string, error) { return printer.kramdown(block, mode) })
}

func getKramdown(x *exchange, arguments *kramdownOfBlock) error {
	shown, err := x.kramdowns([]string{arguments.ID}, arguments.Mode)
	return x.answerUnless(err, struct {
		ID       string `json:"id"`
		Kramdown string `json:"kramdown"`
	}{arguments.ID, shown[arguments.ID]})
}

func getKramdowns(x *exchange, arguments *kramdownOfBlocks) error {
	shown, err := x.kramdowns(arguments.IDs, arguments.Mode)
	return x.answerUnless(err, shown)
}

func (x *exchange) answerUnless(err error, data any) error {
	if err != nil {
		return err
	}
	return x.answer(data)
}

func (x *exchange) doms(ids []string) (map[string]string, error) {
	printer := newPrinter()
	return printShown(x, ids, func(block *ast.Node) (string, error) {
		return printer.dom(block.Parent != nil && block.Parent.Type == ast.NodeDocument, 1, block)
	})
}

func getDOM(x *exchange, block *readsBlock) error {
	shown, err := x.doms([]string{block.ID})
	return x.answerUnless(err, struct {
		ID  string `json:"id"`
		DOM string `json:"dom"`
	}{block.ID, shown[block.ID]})
}

func getDOMs(x *exchange, blocks *readsBlocks) error {
	shown, err := x.doms(blocks.IDs)
	return x.answerUnless(err, shown)
}

func (x *exchange) attributes(ids []string) (map[string]map[string]string, error) {
	return printShown(x, ids, func(block *ast.Node) (map[string]string, error) { return document.Attrs(block), nil })
}

func getAttributes(x *exchange, block *readsBlock) error {
	shown, err := x.attributes([]string{block.ID})
	return x.answerUnless(err, shown[block.ID])
}

func getAttributesOfAll(x *exchange, blocks *readsBlocks) error {
	shown, err := x.attributes(blocks.IDs)
	return x.answerUnless(err, shown)
}

type sectionOfHeading struct {
	readsBlock
	RemoveFoldAttr *bool `json:"removeFoldAttr,omitzero"`
}

func getSectionDOM(x *exchange, arguments *sectionOfHeading) error {
	return x.withShown([]string{arguments.ID}, func(heading *ast.Node) error {
		if heading.Type != ast.NodeHeading {
			return x.answer("")
		}
		section := document.Section(heading)
		for _, top := range section {
			if arguments.RemoveFoldAttr == nil || *arguments.RemoveFoldAttr {
				for block := range document.Blocks(top) {
					block.RemoveIALAttr("fold")
					block.RemoveIALAttr("heading-fold")
				}
			} else if top != heading {
				top.SetIALAttr("parent-heading", heading.ID)
			}
		}
		dom, err := newPrinter().dom(heading.Parent.Type == ast.NodeDocument, 1, section...)
		return x.answerUnless(err, dom)
	})
}

type lastChildren struct {
	readsBlock
	Count int `json:"n,omitzero"`
}

type childBlock struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Subtype  string `json:"subType,omitzero"`
	Content  string `json:"content,omitzero"`
	Markdown string `json:"markdown,omitzero"`
}

func getChildren[Arguments any](x *exchange, arguments *Arguments) error {
	children, err := fetch[[]childBlock](x, arguments)
	if err != nil {
		return err
	}
	return x.withShown([]string{x.request.Targets[0].ID}, func(parent *ast.Node) error {
		blocks, printer := document.ByID(document.RootOf(parent)), newPrinter()
		children = slices.DeleteFunc(children, func(child childBlock) bool { return blocks[child.ID] == nil })
		for i, child := range children {
			block := blocks[child.ID]
			if children[i].Markdown, err = printer.markdown(block); err != nil {
				return err
			}
			// The kernel's plain text stands only for a block that it printed just as we do, and so with the same anchors.
			if children[i].Markdown != child.Markdown || showsOtherText(block) {
				children[i].Content = plainText(block)
			}
		}
		return x.answer(children)
	})
}

// showsOtherText reports whether the kernel's plain text of a block has an embed's results or a database's cells.
func showsOtherText(block *ast.Node) bool {
	for node := range document.Nodes(block) {
		if node.Type == ast.NodeBlockQueryEmbed || node.Type == ast.NodeAttributeView {
			return true
		}
	}
	return false
}

type breadcrumbOfBlock struct {
	readsBlock
	ExcludeTypes []string `json:"excludeTypes,omitempty"`
}

// The lengths at which SiYuan cuts a block's text, by default.
const (
	breadcrumbRunes = 1024
	anchorRunes     = 96
)

func getBreadcrumb(x *exchange, arguments *breadcrumbOfBlock) error {
	crumbs, err := fetch[[]struct {
		ID   string     `json:"id"`
		Name string     `json:"name"`
		Rest jsonObject `json:",embed"`
	}](x, arguments)
	if err != nil {
		return err
	}
	return x.withShown([]string{arguments.ID}, func(block *ast.Node) error {
		root := document.RootOf(block)
		for i, crumb := range crumbs {
			if crumb.ID != root.ID && crumb.ID != block.ID {
				crumbs[i].Name = leadingText(cmp.Or(document.Find(root, crumb.ID), document.NewParagraph()), breadcrumbRunes)
			}
		}
		return x.answer(crumbs)
	})
}

func getRefText(x *exchange, arguments *readsBlock) error {
	return x.withShown([]string{arguments.ID}, func(block *ast.Node) error {
		return x.answer(cmp.Or(leadingText(block, anchorRunes), block.ID))
	})
}

// readableIDs tells for each well-formed id whether it is a block that the caller can read.
func (x *exchange) readableIDs(ids []string) (map[string]bool, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !document.IsID(id) })
	locations, err := x.kernel.Confirm(x.ctx, ids)
	readable := make(map[string]bool, len(ids))
	for _, id := range ids {
		readable[id] = x.grant.Reads(locations[id])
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
	return x.answerUnless(err, readable[*block.ID])
}

func checkExistenceOfAll(x *exchange, blocks *possibleBlocks) error {
	readable, err := x.readableIDs(blocks.IDs)
	return x.answerUnless(err, readable)
}
