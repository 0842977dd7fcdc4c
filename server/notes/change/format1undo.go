package change

import (
	"bytes"
	"cmp"
	"context"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/88250/lute/ast"
	"github.com/88250/lute/parse"
	"github.com/88250/lute/render"

	"gatewayd/audit"
	"gatewayd/upstream/document"
)

// format1Patch is the shortest run of sibling blocks that held all that an edit changed, as the run stood before.
type format1Patch struct {
	// ParentID is empty at the document's top level. PreviousID and NextID are the run's neighbours, if it has any.
	ParentID   string `json:"parent_id,omitzero"`
	PreviousID string `json:"previous_id,omitzero"`
	NextID     string `json:"next_id,omitzero"`
	// Before has no kramdown for a block that the edit left as it was.
	Before []struct {
		ID       string `json:"id"`
		Kramdown string `json:"kramdown,omitzero"`
		IsItem   bool   `json:"is_item,omitzero"`
	} `json:"before"`
	// Whole says that the fingerprint covers the whole body.
	Whole bool `json:"whole,omitzero"`
	// Wordings has hashes of the changed blocks' words, before and after. It tells an interrupted edit's work from anyone else's.
	Wordings []string `json:"wordings"`
}

// Format1Undo takes back a create or an edit of format 1. Its Check finds the step of today that does so.
type Format1Undo struct {
	Write Format1 `json:"write"`
	Step  `json:"-"`
}

func (u *Format1Undo) Needs() []Need {
	if u.Write.Creation != nil {
		return (&Delete{Subtree: Subtree{At: u.Write.place()}}).Needs()
	}
	return []Need{{At: u.Write.place(), Permissions: audit.Write, Use: Changes}}
}

func (u *Format1Undo) Check(ctx context.Context, op *Operation) error {
	at := op.Where(u.Write.place())
	root, err := op.Tree(ctx, at)
	if err != nil {
		return err
	}
	if creation := u.Write.Creation; creation != nil {
		subtree, err := op.ReadSubtree(ctx, at)
		if err == nil && (len(subtree.Files) > 1 || subtree.Files[0].TitlePath != creation.TitlePath || format1Fingerprint(root) != u.Write.Left.Fingerprint) {
			return ErrChanged
		}
		step, titles := &Delete{Subtree: subtree, readIn: op.lockRounds}, titlesOf(creation.TitlePath)
		for _, title := range titles[len(titles)-1-creation.NewParents : len(titles)-1] {
			step.NewParents = append(step.NewParents, Created{Title: title})
		}
		u.Step = step
		return err
	}

	wanted := document.Clone(root)
	if err := u.revert(ctx, wanted); err != nil {
		return err
	}
	u.Step = &Edit{Documents: []EditedDocument{{At: at}}, Patch: newPatch([]*ast.Node{root}, []*ast.Node{wanted})}
	return u.Step.Check(ctx, op)
}

func (u *Format1Undo) Inverse() []Step {
	if u.Step == nil {
		return nil
	}
	return u.Step.Inverse()
}

func (u *Format1Undo) Diff(ctx context.Context, viewer Viewer) (string, error) {
	if u.Step != nil {
		return u.Step.Diff(ctx, viewer)
	}
	diff, err := u.Write.Diff(ctx, viewer)
	return headingLine("take back this write") + diff, err
}

// revert takes the edit out of root.
func (u *Format1Undo) revert(ctx context.Context, root *ast.Node) error {
	patch := cmp.Or(u.Write.Patch, &format1Patch{})
	parent := document.Find(root, cmp.Or(patch.ParentID, root.ID))
	if parent == nil {
		return ErrChanged
	}
	siblings := document.Children(parent)
	from, to, found := u.findRun(patch, siblings)
	if !found {
		return ErrChanged
	}
	standing := map[string]*ast.Node{}
	for _, block := range siblings[from:to] {
		standing[block.ID] = block
		block.Unlink()
	}
	for _, piece := range patch.Before {
		blocks := []*ast.Node{standing[piece.ID]}
		if piece.Kramdown == "" {
			delete(standing, piece.ID)
		} else if parsed, err := document.ParseKramdown(ctx, piece.Kramdown); err != nil {
			return err
		} else if blocks = document.Children(parsed.Root); piece.IsItem && len(blocks) > 0 {
			blocks = document.Children(blocks[0])
		}
		for _, block := range blocks {
			switch {
			case block == nil:
				return ErrChanged
			case to < len(siblings):
				siblings[to].InsertBefore(block)
			default:
				document.AppendBlock(parent, block)
			}
		}
	}
	ids := slices.Sorted(slices.Values(document.IDs(root)))
	if len(slices.Compact(ids)) != len(ids) || u.Write.Left == nil && !patch.accountsFor(standing) {
		return ErrChanged
	}
	return nil
}

// findRun finds the siblings that the edit left, if nobody has changed them.
func (u *Format1Undo) findRun(patch *format1Patch, siblings []*ast.Node) (from, to int, found bool) {
	index := func(id string) int {
		return slices.IndexFunc(siblings, func(block *ast.Node) bool { return block.ID == id })
	}
	from, to = index(patch.PreviousID)+1, index(patch.NextID)
	switch left := u.Write.Left; {
	case left == nil || patch.Whole:
		if patch.NextID == "" {
			to = len(siblings)
		}
		found = from <= to && (from > 0 || patch.PreviousID == "")
		return from, to, found && (left == nil || format1Fingerprint(document.Children(document.RootOf(siblings[0]))...) == left.Fingerprint)
	case len(left.BlockIDs) > 0:
		from = index(left.BlockIDs[0])
		to = from + len(left.BlockIDs)
		return from, to, from >= 0 && to <= len(siblings) && format1Fingerprint(siblings[from:to]...) == left.Fingerprint
	case from > 0:
		return from, from, true
	}
	return to, to, to >= 0
}

// accountsFor reports whether blocks hold no words but those that the edit found or wrote.
func (p *format1Patch) accountsFor(blocks map[string]*ast.Node) bool {
	for _, top := range blocks {
		for block := range document.Blocks(top) {
			words := strings.FieldsFunc(document.Text(block), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			if !document.IsContainer(block) && len(words) > 0 && !slices.Contains(p.Wordings, digest(strings.Join(words, ""))[:12]) {
				return false
			}
		}
	}
	return true
}

// format1Fingerprint hashes blocks, or a document, exactly as format 1 did: by the kernel's kramdown of each.
func format1Fingerprint(blocks ...*ast.Node) string {
	var all strings.Builder
	for _, top := range blocks {
		for block := range document.Nodes(top) {
			if !document.IsBlock(block) {
				continue
			}
			attributes := document.Attrs(block)
			for _, name := range slices.Sorted(maps.Keys(attributes)) {
				if !slices.Contains([]string{"updated", "fold", "heading-fold", "scroll"}, name) && strings.Trim(attributes[name], "|") != "" {
					all.WriteString(name + "=" + attributes[name] + "\x00")
				}
			}
			all.WriteString(strconv.Itoa(len(document.Children(block))) + "\x00" + format1Text(block) + "\x00")
		}
	}
	return digest(all.String())
}

var tableRule = regexp.MustCompile(` ?-{3,}`)

// format1Text is a leaf's kramdown, or a container's marker.
func format1Text(block *ast.Node) string {
	switch block.Type {
	case ast.NodeList:
		return ""
	case ast.NodeDocument, ast.NodeBlockquote:
		return "> \n>"
	}
	block = contentOf(block).Node
	for n := range document.Nodes(block) {
		if n.TextMarkBlockRefSubtype == "d" && n.TextMarkTextContent != "" {
			n.TextMarkTextContent = "hidden by gatewayd"
		} else if n.Type == ast.NodeBlockQueryEmbedScript {
			n.Tokens = bytes.ReplaceAll(n.Tokens, []byte("\n"), []byte(" "))
		}
	}
	block.KramdownIAL = nil
	engine := document.NewEngine()
	tree := &parse.Tree{Root: document.New(block), Context: &parse.Context{ParseOption: engine.ParseOptions}}
	text := strings.Trim(string(render.NewFormatRenderer(tree, engine.RenderOptions, engine.ParseOptions).Render()), "\n")
	switch block.Type {
	case ast.NodeCodeBlock:
		return text
	case ast.NodeCallout:
		text += "\n> \n>"
	case ast.NodeSuperBlock:
		text = strings.Replace(text, "\n", "\n\n\n", 1)
	case ast.NodeTable:
		text = tableRule.ReplaceAllString(text, "-")
	}
	return strings.TrimRight(html.UnescapeString(strings.ReplaceAll(text, "\u200b", "")), " ")
}
