package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/server/guard"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// maxPreviewBytes bounds the diff of a dry run. The owner's is whole.
const maxPreviewBytes = 32 << 10

// Viewer is whom a diff is for.
type Viewer struct {
	*Writer
	// Grant is nil for the owner, from whom nothing is hidden.
	Grant *guard.Grant
}

// Viewer is the caller.
func (op *Operation) Viewer() Viewer { return Viewer{op.Writer, op.Grant} }

// Reads reports whether the viewer may see what a place holds.
func (v Viewer) Reads(at upstream.Location) bool { return v.Grant == nil || v.Grant.Reads(at) }

// Name gives a place as its notebook's name and its path of titles, such as Work/Projects/Apollo.
// Where the viewer may not read the place, or SiYuan cannot tell, an id stands in.
func (v Viewer) Name(ctx context.Context, at upstream.Location) string {
	name, id := at.Notebook, documentOf(at)
	notebooks, _ := v.Kernel.Notebooks(ctx)
	if i := slices.IndexFunc(notebooks, func(notebook upstream.Notebook) bool { return notebook.ID == name }); i >= 0 {
		name = notebooks[i].Name
	}
	if id == "" || !v.Reads(at) {
		return path.Join(name, id)
	}
	if titlePath, _ := v.Kernel.TitlePath(ctx, id); titlePath != "" {
		return name + titlePath
	}
	if titlePath, deleted := v.DeletedPath(id); deleted && v.Grant == nil {
		return name + titlePath
	}
	return name + "/" + id
}

// Section is one part of a diff: a heading, lines that go and lines that come. It is empty if there are none.
func Section(heading string, removed, added []string) string {
	if len(removed)+len(added) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(headingLine(heading))
	for i, lines := range slices.Concat(removed, added) {
		sign := "-"
		if i >= len(removed) {
			sign = "+"
		}
		text.WriteString(sign + strings.ReplaceAll(lines, "\n", "\n"+sign) + "\n")
	}
	return text.String()
}

func headingLine(heading string) string {
	return "@@ " + strings.Join(strings.Fields(heading), " ") + " @@\n"
}

// treeDiff compares two states of a document as the viewer may see them. It changes neither.
func (v Viewer) treeDiff(ctx context.Context, at upstream.Location, before, after *ast.Node) (string, error) {
	if !v.Reads(at) {
		return "", nil
	}
	before, after = document.Clone(before), document.Clone(after)
	if err := v.Notes.Content.Show(ctx, v.Grant, before, after); err != nil {
		return "", err
	}
	return document.Diff(before, after), nil
}

// diff cuts the text after limit bytes, unless that is 0.
func (v Viewer) diff(ctx context.Context, plan Plan, limit int) (string, error) {
	var text strings.Builder
	for _, step := range plan.Steps {
		part, err := step.Diff(ctx, v)
		if err != nil {
			return "", err
		}
		if text.WriteString(part); limit > 0 && text.Len() > limit {
			const note = "\n@@ the rest is left out @@\n"
			return strings.ToValidUTF8(text.String()[:limit-len(note)], "") + note, nil
		}
	}
	return text.String(), nil
}
