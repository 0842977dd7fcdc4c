package sample

import (
	"regexp"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
)

type readArgs struct {
	ID   nodeID   `json:"id"`
	IDs  []string `json:"ids"`
	Mode string   `json:"mode"`
}

func (w *Workspace) getBlockKramdown(args readArgs) (any, error) {
	var text string
	if p := w.blocks[args.ID]; p != nil {
		text = kramdownOf(p.Node, args.Mode)
	}
	return struct {
		ID       nodeID `json:"id"`
		Kramdown string `json:"kramdown"`
	}{args.ID, text}, nil
}

func (w *Workspace) getBlockKramdowns(args readArgs) (any, error) {
	found := map[string]string{}
	for _, id := range args.IDs {
		if p := w.blocks[nodeID(id)]; p != nil {
			found[id] = kramdownOf(p.Node, args.Mode)
		}
	}
	return found, nil
}

func (w *Workspace) getBlockDOM(args readArgs) (any, error) {
	found := map[string]string{"id": string(args.ID), "dom": ""}
	if p := w.blocks[args.ID]; p != nil {
		found["dom"] = domOf(p.Node)
	}
	return found, nil
}

func (w *Workspace) getBlockDOMs(args readArgs) (any, error) {
	found := map[string]string{}
	for _, id := range args.IDs {
		if p := w.blocks[nodeID(id)]; p != nil {
			found[id] = domOf(p.Node)
		}
	}
	return found, nil
}

func (w *Workspace) getChildBlocks(args idArgs) (any, error) {
	type child struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		SubType  string `json:"subType,omitempty"`
		Content  string `json:"content,omitempty"`
		Markdown string `json:"markdown,omitempty"`
	}
	children := []child{}
	p := w.blocks[args.ID]
	if p == nil {
		return children, nil
	}
	blocks := childBlocks(p.Node)
	if p.Type == ast.NodeHeading {
		blocks = section(p.Node)
	}
	for _, b := range blocks {
		children = append(children, child{b.ID, kinds[b.Type].name, subtypeOf(b), contentOf(b, true), markdownOf(b)})
	}
	return children, nil
}

type existArgs struct {
	ID string `json:"id"`
}

func (w *Workspace) checkBlockExist(args existArgs) (any, error) {
	return w.docOf(nodeID(args.ID)) != nil, nil
}

func (w *Workspace) checkBlocksExist(args readArgs) (any, error) {
	exists := map[string]bool{}
	for _, id := range args.IDs {
		if nodeID(id).wellFormed() {
			exists[id] = w.docOf(nodeID(id)) != nil
		}
	}
	return exists, nil
}

func (w *Workspace) getBlockAttrs(args idArgs) (any, error) {
	if p := w.blocks[args.ID]; p != nil {
		return parse.IAL2Map(p.KramdownIAL), nil
	}
	return struct{}{}, nil
}

type attrArgs struct {
	ID    nodeID            `json:"id"`
	Attrs map[string]string `json:"attrs"`
}

var attrName = regexp.MustCompile(`^(?i)[a-z][a-z0-9-]*$`)

func (w *Workspace) setBlockAttrs(args attrArgs) (any, error) {
	p := w.blocks[args.ID]
	if p == nil {
		return nil, errNoTree
	}
	if err := setAttrs(p.Node, args.Attrs); err != nil {
		return nil, err
	}
	w.save(p.doc)
	w.refreshAnchors([]*ast.Node{p.Node})
	return nil, nil
}

// setAttrs lowers the case of names, trims values, and removes an attribute whose value is empty or null.
func setAttrs(b *ast.Node, attrs map[string]string) error {
	delete(attrs, "id")
	for name := range attrs {
		if !attrName.MatchString(name) {
			return refuse("An attribute name takes letters, digits and hyphens, and starts with a letter [%s]", b.ID)
		}
	}
	for name, value := range attrs {
		if name = strings.ToLower(name); name == "tags" {
			value = strings.Join(splitTags(value), ",")
		}
		setAttr(b, name, strings.TrimSpace(value))
	}
	return nil
}

func splitTags(list string) (labels []string) {
	for label := range strings.SplitSeq(list, ",") {
		if label = strings.TrimSpace(label); label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}
