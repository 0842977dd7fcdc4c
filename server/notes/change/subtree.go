package change

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Subtree is a document with all below it.
type Subtree struct {
	At upstream.Location `json:"at"`
	// Files has the document itself first, and each parent before its children, in the owner's order.
	Files []File `json:"files"`
	// Earlier lists the siblings that come before it in the owner's order. It is nil if the owner has given it no place.
	Earlier *[]string `json:"earlier,omitzero"`
}

// File is one document of a Subtree.
type File struct {
	// Below lists the ids that lead from the subtree's first document down to this one.
	Below     []string `json:"below,omitzero"`
	TitlePath string   `json:"title_path"`
	// Outline tells whether the document has been changed.
	Outline Outline `json:"outline"`
	// Text is the .sy file. A deletion has read it before it is sent.
	Text jsontext.Value `json:"text,omitzero"`
}

// Outline is fingerprints of a document. Body is empty for a blank one.
type Outline struct {
	Attributes string `json:"attributes"`
	Body       string `json:"body,omitzero"`
}

func outlineOf(root *ast.Node) Outline {
	attributes := document.Attrs(root)
	maps.DeleteFunc(attributes, func(name, value string) bool {
		return value == "" || slices.Contains([]string{"id", "type", "updated", "scroll"}, name)
	})
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		text.WriteString(name + "\x00" + attributes[name] + "\x00")
	}
	outline := Outline{Attributes: digest(text.String())}
	if root.FirstChild != nil && !isBlank(root) {
		outline.Body = document.Fingerprint(root)
	}
	return outline
}

// under gives where the file stands if the subtree's first document is at top.
func (f File) under(top upstream.Location) upstream.Location {
	for _, id := range f.Below {
		top = top.Child(id)
	}
	return top
}

// ReadSubtree reads a document and all below it, hidden ones included. It refuses what no undo record could hold.
func (op *Operation) ReadSubtree(ctx context.Context, at upstream.Location) (Subtree, error) {
	return op.readSubtree(ctx, at, func(upstream.Location, *ast.Node) error { return nil })
}

// readSubtree shows each document to visit as it goes.
func (op *Operation) readSubtree(ctx context.Context, at upstream.Location, visit func(upstream.Location, *ast.Node) error) (Subtree, error) {
	subtree, size := Subtree{At: at}, 0
	order, err := op.Kernel.CustomOrder(ctx, at.Notebook)
	if err != nil {
		return subtree, err
	}
	titlePath, err := op.Kernel.TitlePath(ctx, at.DocumentID())
	if err != nil {
		return subtree, err
	}
	var read func(file File, above string) error
	read = func(file File, above string) error {
		root, text, err := op.readFile(ctx, file.under(at))
		if size += len(text); err != nil {
			return err
		}
		if err := cmp.Or(op.store.requireFit(int64(size)), visit(file.under(at), root)); err != nil {
			return err
		}
		file.TitlePath, file.Outline, file.Text = cmp.Or(file.TitlePath, above+"/"+root.IALAttr("title")), outlineOf(root), text
		subtree.Files = append(subtree.Files, file)
		children, err := op.childrenInOrder(ctx, file.under(at), order)
		for _, id := range children {
			if err := read(File{Below: append(slices.Clip(file.Below), id)}, file.TitlePath); err != nil {
				return err
			}
		}
		return err
	}
	if err := read(File{TitlePath: titlePath}, ""); err != nil {
		return subtree, err
	}
	if _, placed := order[at.DocumentID()]; placed {
		siblings, err := op.childrenInOrder(ctx, at.Parent(), order)
		subtree.Earlier = new(siblings[:max(0, slices.Index(siblings, at.DocumentID()))])
		return subtree, err
	}
	return subtree, nil
}

func (op *Operation) readFile(ctx context.Context, at upstream.Location) (root *ast.Node, text jsontext.Value, err error) {
	if text, err = op.Kernel.DocumentFile(ctx, at); err != nil {
		return nil, nil, err
	}
	if text == nil {
		return nil, nil, problem.New(problem.NotOffered,
			"SiYuan does not hand out the files of this notebook, which may be encrypted, so the gateway cannot remove documents safely; leave it to the owner")
	}
	if root, err = document.Load(text); err != nil || text.Compact() != nil {
		return nil, nil, problem.New(problem.KernelFailed, "the file of a document cannot be read, so it could not be brought back; nothing was changed")
	}
	return root, text, nil
}

// childrenInOrder lists the documents directly under parent, those that SiYuan's own tree hides included.
func (op *Operation) childrenInOrder(ctx context.Context, parent upstream.Location, order map[string]int) ([]string, error) {
	ids, err := op.Kernel.StoredChildren(ctx, parent)
	if refusal, _ := errors.AsType[*upstream.Error](err); refusal != nil && refusal.Code == http.StatusNotFound {
		return nil, nil
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Or(cmp.Compare(order[a], order[b]), cmp.Compare(b, a)) })
	return ids, err
}

func (s Subtree) titlePaths() map[string]string {
	paths := map[string]string{}
	for _, file := range s.Files {
		paths[file.under(s.At).DocumentID()] = file.TitlePath
	}
	return paths
}

// listing names the documents that the viewer may read.
func (s Subtree) listing(ctx context.Context, viewer Viewer) (lines []string) {
	notebook := viewer.Name(ctx, Top(s.At.Notebook))
	for _, file := range s.Files {
		if viewer.Reads(file.under(s.At)) {
			lines = append(lines, notebook+file.TitlePath)
		}
	}
	return lines
}

// blockIDs lists the documents and all their blocks.
func (s Subtree) blockIDs() (ids []string) {
	for _, file := range s.Files {
		ids = append(ids, file.under(s.At).DocumentID())
		if root, err := document.Load(file.Text); err == nil {
			ids = append(ids, document.IDs(root)...)
		}
	}
	return ids
}
