package sample

import (
	"regexp"
	"strings"
)

type readArgs struct {
	ID   nodeID   `json:"id"`
	IDs  []string `json:"ids"`
	Mode string   `json:"mode"`
}

func (w *Workspace) getBlockKramdown(args readArgs) (any, error) {
	var text string
	if p := w.find(args.ID); p != nil {
		text = p.kramdown(args.Mode)
	}
	return struct {
		ID       nodeID `json:"id"`
		Kramdown string `json:"kramdown"`
	}{args.ID, text}, nil
}

func (w *Workspace) getBlockKramdowns(args readArgs) (any, error) {
	found := map[string]string{}
	for _, id := range args.IDs {
		if p := w.find(nodeID(id)); p != nil {
			found[id] = p.kramdown(args.Mode)
		}
	}
	return found, nil
}

func (w *Workspace) getChildBlocks(args idArgs) (any, error) {
	type child struct {
		ID       nodeID `json:"id"`
		Type     string `json:"type"`
		SubType  string `json:"subType,omitempty"`
		Content  string `json:"content,omitempty"`
		Markdown string `json:"markdown,omitempty"`
	}
	children := []child{}
	p := w.find(args.ID)
	if p == nil {
		return children, nil
	}
	blocks := p.Children
	if p.Kind == kindHeading {
		blocks = section(p.parents[0].Children, p.position())
	}
	for _, b := range blocks {
		children = append(children, child{b.ID, b.Kind, b.Subtype, b.content(), b.markdown()})
	}
	return children, nil
}

type existArgs struct {
	ID string `json:"id"`
}

func (w *Workspace) checkBlockExist(args existArgs) (any, error) {
	return w.owners[nodeID(args.ID)] != nil, nil
}

func (w *Workspace) checkBlocksExist(args readArgs) (any, error) {
	exists := map[string]bool{}
	for _, id := range args.IDs {
		if nodeID(id).wellFormed() {
			exists[id] = w.owners[nodeID(id)] != nil
		}
	}
	return exists, nil
}

func (w *Workspace) getBlockAttrs(args idArgs) (any, error) {
	if p := w.find(args.ID); p != nil {
		return p.attrsWithID(), nil
	}
	return struct{}{}, nil
}

type attrArgs struct {
	ID    nodeID            `json:"id"`
	Attrs map[string]string `json:"attrs"`
}

var attrName = regexp.MustCompile(`^(?i)[a-z][a-z0-9-]*$`)

// setBlockAttrs removes an attribute whose value is empty or null.
func (w *Workspace) setBlockAttrs(args attrArgs) (any, error) {
	p := w.find(args.ID)
	if p == nil {
		return nil, errNoTree
	}
	delete(args.Attrs, "id")
	for name := range args.Attrs {
		if !attrName.MatchString(name) {
			return nil, refuse("An attribute name takes letters, digits and hyphens, and starts with a letter [%s]", args.ID)
		}
	}
	for name, value := range args.Attrs {
		name = strings.ToLower(name)
		if p.Attrs[name] = strings.TrimSpace(value); p.Attrs[name] == "" {
			delete(p.Attrs, name)
		}
	}
	w.claim(p.doc)
	w.refreshAnchors([]*block{p.block})
	return nil, nil
}
