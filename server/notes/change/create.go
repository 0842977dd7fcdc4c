package change

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/88250/lute/ast"

	"gatewayd/audit"
	"gatewayd/server/notes/content"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// maxDepth is how deep SiYuan nests documents, unless the owner has lifted the limit.
const maxDepth = 7

// NewDocument asks for a document.
type NewDocument struct {
	Notebook string
	// TitlePath has been through CleanPath. Missing parents are made too.
	TitlePath string
	// Parent, if set, is the parent that is meant. Only the last title of TitlePath then counts.
	Parent upstream.Location
	// ID may be empty. One that is in use is refused.
	ID   string
	Tags string
	// AllowTwin lets the path be one that a document has already.
	AllowTwin bool
	Body      *ast.Node
}

// Create is the step that makes a document, and any parents that it lacks.
type Create struct {
	// Parent is the last existing document on the path, or the top of the notebook, and Above its path of titles.
	Parent upstream.Location `json:"parent"`
	Above  []string          `json:"above,omitzero"`
	// Documents are those to make, each under the one before. The last takes Body and Tags.
	Documents []Created       `json:"documents"`
	Body      document.Stored `json:"body"`
	Tags      string          `json:"tags,omitzero"`
	AllowTwin bool            `json:"allow_twin,omitzero"`

	// foundIn is the round of locks under which Parent was found.
	foundIn int
}

// Created is a document of a Create.
type Created struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Create plans a new document, and gives where it will stand.
func (op *Operation) Create(ctx context.Context, wanted NewDocument, dialect content.Dialect) (Plan, upstream.Location, Edited, error) {
	step, err := op.planCreate(ctx, wanted)
	if err != nil {
		return Plan{}, upstream.Location{}, Edited{}, err
	}
	for _, text := range append(titlesOf(wanted.TitlePath), wanted.Tags) {
		if err := op.Notes.Content.CheckText(op.Grant, "a title or tag", text); err != nil {
			return Plan{}, upstream.Location{}, Edited{}, err
		}
	}
	edited, err := op.admitNew(ctx, wanted.Body, dialect)
	return Plan{Steps: Steps{step}, About: step.place()}, step.place(), edited, err
}

func (op *Operation) planCreate(ctx context.Context, wanted NewDocument) (*Create, error) {
	step := &Create{Parent: Top(wanted.Notebook), Body: document.Stored{Node: wanted.Body}, Tags: wanted.Tags, AllowTwin: wanted.AllowTwin}
	titles, now := titlesOf(wanted.TitlePath), op.Kernel.Now(ctx)
	if wanted.Parent.Notebook != "" {
		step.Parent, titles = wanted.Parent, titles[len(titles)-1:]
	}
	if id := documentOf(step.Parent); id != "" {
		above, err := op.Kernel.TitlePath(ctx, id)
		if step.Above = titlesOf(above); err != nil {
			return nil, err
		}
	}
	for _, title := range titles {
		step.Documents = append(step.Documents, Created{document.NewID(now), title})
	}
	own := &step.Documents[len(titles)-1]
	own.ID = cmp.Or(wanted.ID, own.ID)
	if err := step.findParent(ctx, op); err != nil {
		return nil, err
	}
	if err := step.refuseUnindexedParent(ctx, op); err != nil {
		return nil, err
	}
	if len(step.titles()) > maxDepth {
		settings, err := op.Kernel.Settings(ctx)
		if err == nil && !settings.FileTree.AllowCreateDeeper {
			err = problem.Invalid("the path has more than %d levels, which is SiYuan's limit unless the owner lifts it in the settings", maxDepth)
		}
		return step, err
	}
	return step, nil
}

func (c *Create) titles() []string {
	titles := slices.Clone(c.Above)
	for _, one := range c.Documents {
		titles = append(titles, one.Title)
	}
	return titles
}

// places gives where each of Documents will stand.
func (c *Create) places() (places []upstream.Location) {
	at := c.Parent
	for _, one := range c.Documents {
		at = at.Child(one.ID)
		places = append(places, at)
	}
	return places
}

func (c *Create) place() upstream.Location { return c.places()[len(c.Documents)-1] }

// titlesLock makes the creates in a notebook take turns, so that they share their new parents.
func titlesLock(notebookID string) Need { return Need{Lock: "titles:" + notebookID} }

// findParent refuses a path that is taken, and leaves out the parents that exist, which another write may have made since the plan.
func (c *Create) findParent(ctx context.Context, op *Operation) error {
	for {
		if err := op.Lock(ctx, titlesLock(c.Parent.Notebook)); err != nil {
			return err
		}
		titles, rounds := c.titles(), op.lockRounds
		if c.AllowTwin {
			titles = titles[:len(titles)-1]
		}
		at, depth, err := op.deepestAt(ctx, c.Parent.Notebook, titles, func(at upstream.Location) bool {
			return op.isVisible(at) && !slices.Contains(c.places(), at)
		})
		if err != nil {
			return err
		}
		if depth == len(c.titles()) {
			return op.refuseTaken(ctx, at, pathOf(titles))
		}
		if existing := depth - len(c.Above); existing > 0 {
			c.Parent, c.Above, c.Documents = at, titles[:depth], c.Documents[existing:]
		}
		// Taking the parent's lock may have let go of the one on titles for a moment.
		if err := op.Lock(ctx, c.Needs()...); err != nil || op.lockRounds == rounds {
			c.foundIn = op.lockRounds
			return err
		}
	}
}

// refuseUnindexedParent keeps a top-level parent from being made twice. A kernel that is stopping finds no path, and still writes files.
func (c *Create) refuseUnindexedParent(ctx context.Context, op *Operation) error {
	if len(c.Above) > 0 || len(c.Documents) == 1 {
		return nil
	}
	ids, err := op.Kernel.ChildrenTitled(ctx, c.Parent, c.Documents[0].Title)
	if ids = slices.DeleteFunc(ids, func(id string) bool { return !op.isVisible(c.Parent.Child(id)) }); len(ids) == 0 || err != nil {
		return err
	}
	// The owner may have made it a moment ago.
	if err := c.findParent(ctx, op); err != nil || len(c.Above) > 0 {
		return err
	}
	return problem.New(problem.KernelUnavailable,
		"SiYuan does not find the documents on this path, so it is stopping or indexing; nothing was changed, so try again shortly")
}

func (op *Operation) refuseTaken(ctx context.Context, at upstream.Location, titlePath string) error {
	if err := op.require(ctx, []Need{{At: at, Permissions: audit.Write}}); err != nil {
		return err
	}
	taken := problem.New(problem.PathTaken, "there is already a document at %q", titlePath)
	if op.Grant.Reads(at) {
		taken.DocumentID = at.DocumentID()
		taken.Detail += ", with the id " + taken.DocumentID + "; append to it, update it, or choose another path"
	}
	return taken
}

func (c *Create) Needs() []Need {
	return []Need{{At: c.Parent, Permissions: audit.Write, Lock: titlesLock(c.Parent.Notebook).Lock}}
}

func (c *Create) Check(ctx context.Context, op *Operation) error {
	if c.foundIn != op.lockRounds {
		if op.Where(c.Parent) != c.Parent {
			return ErrChanged
		}
		if err := c.findParent(ctx, op); err != nil {
			return err
		}
	}
	holders, err := op.Kernel.Confirm(ctx, []string{c.place().DocumentID()})
	if holder, used := holders[c.place().DocumentID()]; used && (!op.Resuming || holder != c.place()) {
		return problem.New(problem.Conflict, "the id of the new document is in use, so nothing was changed")
	}
	return err
}

func (c *Create) Send(ctx context.Context, op *Operation) error {
	for i, at := range c.places() {
		if err := c.make(ctx, op, at, c.Documents[i].Title); err != nil && i > 0 {
			return Partly(err)
		} else if err != nil {
			return err
		}
	}
	return Partly(c.fill(ctx, op))
}

func (c *Create) make(ctx context.Context, op *Operation, at upstream.Location, title string) error {
	if op.Resuming {
		// A kernel that was stopping may have written the file, and not its index.
		if file, err := op.Kernel.DocumentFile(ctx, at); err != nil {
			return err
		} else if file != nil {
			return op.Kernel.IndexDocuments(ctx, []upstream.Location{at})
		}
	}
	return op.Kernel.CreateEmptyDocument(ctx, at, title)
}

var errNotCreated = upstream.NothingHappened("the new document", "does not find it")

// fill puts the body in the place of the paragraph that a new document has. The kernel can create from Markdown only, which it would parse again.
func (c *Create) fill(ctx context.Context, op *Operation) error {
	root, err := op.Kernel.Tree(ctx, c.place())
	if upstream.Failed(err, upstream.NoEffect) {
		return errNotCreated
	} else if err != nil {
		return err
	}
	var edits []document.Edit
	if first := c.Body.FirstChild; first != nil && document.Find(root, first.ID) == nil {
		edit, err := appendEdit(root.ID, c.Body.Node)
		if edits = append(edits, edit); err != nil {
			return err
		}
		if isBlank(root) {
			edits = append(edits, document.Edit{Action: document.ActionDelete, ID: root.FirstChild.ID})
		}
	}
	if c.Tags != "" {
		edits = append(edits, setAttribute(root.ID, "tags", c.Tags))
	}
	if len(edits) == 0 {
		return nil
	}
	err = op.batches.send(ctx, op.Kernel, &batchJob{transactions: [][]document.Edit{edits}, places: []upstream.Location{c.place()}})
	if errors.Is(err, ErrChanged) {
		return errNotCreated
	}
	return err
}

// isBlank reports whether a document holds just an empty paragraph.
func isBlank(root *ast.Node) bool {
	blocks := document.Children(root)
	return len(blocks) == 1 && document.IsEmpty(blocks[0])
}

func (c *Create) Confirm(ctx context.Context, op *Operation) error {
	root, err := op.Kernel.Tree(ctx, c.place())
	if err != nil {
		return err
	}
	c.Documents[len(c.Documents)-1].Title, c.Tags = root.IALAttr("title"), root.IALAttr("tags")
	return confirmAdded(c.Body.Node, root)
}

func (c *Create) Inverse() []Step {
	root := &ast.Node{Type: ast.NodeDocument, FirstChild: c.Body.FirstChild, LastChild: c.Body.LastChild}
	root.SetIALAttr("title", c.Documents[len(c.Documents)-1].Title)
	root.SetIALAttr("tags", c.Tags)
	return []Step{&Delete{
		Subtree:    Subtree{At: c.place(), Files: []File{{TitlePath: pathOf(c.titles()), Outline: outlineOf(root)}}},
		NewParents: c.Documents[:len(c.Documents)-1],
	}}
}

func (c *Create) Diff(ctx context.Context, viewer Viewer) (string, error) {
	name := path.Join(viewer.Name(ctx, c.Parent), strings.Join(c.titles()[len(c.Above):], "/"))
	diff := additionDiff("create "+name, c.Body.Node)
	if c.Tags != "" {
		diff += Section("tags", nil, []string{c.Tags})
	}
	return diff, nil
}
