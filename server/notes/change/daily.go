package change

import (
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

// Placement says where in a daily note blocks go. The zero value is its end.
type Placement struct {
	// Heading is the text of the heading at the end of whose section they go. It is added if the note lacks it.
	Heading string
	AtStart bool
}

// DailyNote is the step that has the kernel make today's note from the notebook's template, or mark it as such, and then adds blocks.
// An undo removes the blocks, and the note stays. With no blocks, it removes a note that the step has made.
type DailyNote struct {
	// At is the note or, while that is missing, the last existing document on TitlePath.
	At        upstream.Location `json:"at"`
	TitlePath string            `json:"title_path"`
	// Blocks is a document that holds the new blocks, the first of which is their heading if Headed is set.
	Blocks  document.Stored `json:"blocks"`
	Headed  bool            `json:"headed,omitzero"`
	AtStart bool            `json:"at_start,omitzero"`
	// Edit is what was sent, once the note is there.
	Edit *Edit `json:"edit,omitzero"`
	// Removal is the undo of a step without blocks that has made the note.
	Removal *Delete `json:"removal,omitzero"`
}

// DailyNote plans to add written blocks to a notebook's note of today. It gives the note's id, if there is one yet;
// otherwise that is reported as document_id. With written nil, it only makes the note.
func (op *Operation) DailyNote(ctx context.Context, notebookID string, placement Placement, written *ast.Node, dialect content.Dialect) (
	plan Plan, documentID string, edited Edited, err error) {
	step := &DailyNote{Blocks: document.Stored{Node: written}, Headed: placement.Heading != "", AtStart: placement.AtStart}
	if documentID, err = step.find(ctx, op, notebookID); err != nil {
		return plan, "", edited, err
	}
	if written == nil {
		step.Blocks.Node = document.New()
		if plan = Of(step); documentID != "" {
			plan.Final = "today's daily note was there already"
		}
		return plan, documentID, edited, nil
	}
	if step.Headed {
		heading, err := parseHeading(ctx, placement.Heading)
		if err != nil {
			return plan, "", edited, err
		}
		written.PrependChild(heading)
	}
	if edited, err = op.admitNew(ctx, written, dialect); err != nil {
		return plan, "", edited, err
	}
	if step.Headed && len(edited.NewIDs) > 0 {
		edited.NewIDs = edited.NewIDs[1:]
	}

	var attributes map[string]string
	if documentID != "" {
		attributes, err = op.attributes(ctx, documentID)
	}
	switch {
	case err != nil || attributes["custom-dailynote-"+op.Kernel.Now(ctx).Format("20060102")] == "":
		plan = Of(step)
	case placement == Placement{}:
		written.ID = documentID
		plan = Of(&Append{At: step.At, Blocks: step.Blocks})
	default:
		plan, err = step.place(ctx, op, step.At)
	}
	return plan, documentID, edited, err
}

// parseHeading takes a heading's text, with or without its marks.
func parseHeading(ctx context.Context, text string) (*ast.Node, error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(strings.TrimLeft(text, "#"), " ") {
		text = "## " + text
	}
	parsed, err := document.ParseMarkdown(ctx, text)
	if err != nil {
		return nil, err
	}
	blocks := document.Children(parsed.Root)
	if len(blocks) != 1 || blocks[0].Type != ast.NodeHeading || document.Text(blocks[0]) == "" {
		return nil, problem.Invalid("argument \"heading\" must be the text of one heading, on one line")
	}
	return blocks[0], nil
}

// find sets At and TitlePath, and has the guard decide on that place.
func (d *DailyNote) find(ctx context.Context, op *Operation, notebookID string) (documentID string, err error) {
	titlePath, err := op.Kernel.DailyNotePath(ctx, notebookID)
	if err != nil {
		return "", err
	}
	titles := titlesOf(titlePath)
	for i := range titles {
		titles[i] = strings.TrimSpace(titles[i])
	}
	if len(titles) == 0 {
		return "", problem.New(problem.Conflict, "this notebook has no path for daily notes; ask the owner to set one in SiYuan, in the notebook's settings")
	}
	// The kernel follows the path through hidden pages too.
	at, depth, err := op.deepestAt(ctx, notebookID, titles, func(upstream.Location) bool { return true })
	if err != nil {
		return "", err
	}
	if depth > 0 && !op.isVisible(at) {
		return "", problem.New(problem.NotOffered, "you may not write where this notebook keeps its daily notes. Ask the owner if you need this access")
	}
	if d.At, d.TitlePath = at, pathOf(titles); depth == len(titles) {
		documentID = at.DocumentID()
	}
	return documentID, op.require(ctx, d.Needs())
}

// place plans the edit of the note.
func (d *DailyNote) place(ctx context.Context, op *Operation, note upstream.Location) (Plan, error) {
	drafts, err := op.OpenAt(ctx, note)
	if err != nil {
		return Plan{}, err
	}
	root, blocks := drafts[0].Wanted, document.Children(document.Clone(d.Blocks.Node))
	// An interrupted attempt may have added them already. Taken out again, they give the same plan.
	for _, block := range blocks {
		if added := document.Find(root, block.ID); added != nil {
			added.Unlink()
			drafts[0].Stored = document.Clone(root)
		}
	}
	top := document.Children(root)
	var next *ast.Node
	if d.AtStart && len(top) > 0 {
		next = top[0]
	}
	if d.Headed {
		// What the caller cannot read must make no difference, so it is matched against the text as shown.
		shown, err := op.Shown(ctx, root)
		if err != nil {
			return Plan{}, err
		}
		if i := slices.IndexFunc(document.Children(shown), func(block *ast.Node) bool {
			return block.Type == ast.NodeHeading && strings.EqualFold(strings.TrimSpace(document.Text(block)), document.Text(blocks[0]))
		}); i >= 0 {
			section := document.Section(top[i])
			next, blocks = section[len(section)-1].Next, blocks[1:]
		}
	}
	for _, block := range blocks {
		if next != nil {
			next.InsertBefore(block)
		} else {
			root.AppendChild(block)
		}
	}
	return op.Move(ctx, drafts...)
}

func (d *DailyNote) Needs() []Need { return []Need{{At: d.At, Permissions: audit.Write}} }

func (d *DailyNote) Check(ctx context.Context, op *Operation) error {
	planned := d.TitlePath
	documentID, err := d.find(ctx, op, d.At.Notebook)
	switch {
	case err != nil:
		return err
	case d.TitlePath != planned: // another day has begun
		return ErrChanged
	case documentID != "":
		return op.Lock(ctx, Need{At: d.At, Permissions: audit.Write, Use: Appends})
	}
	return nil
}

func (d *DailyNote) Send(ctx context.Context, op *Operation) error {
	id, err := op.Kernel.DailyNote(ctx, d.At.Notebook)
	if err != nil {
		return err
	}
	found, err := op.Kernel.Confirm(ctx, []string{id})
	if err != nil {
		return err
	}
	// Of several documents with that path, the kernel may have picked one that was not decided on.
	note := found[id]
	if note.Notebook != d.At.Notebook || op.Grant.Access().Standing(audit.Place(note)) != op.Grant.Access().Standing(audit.Place(d.At)) {
		return problem.New(problem.Conflict, "several documents have the path of today's daily note; ask the owner to rename all but one")
	}
	op.record.DocumentID = id
	op.Report(struct {
		DocumentID string `json:"document_id"`
	}{id})
	if d.Blocks.FirstChild == nil {
		op.ReportData(upstream.IDArgument{ID: id})
		return d.noteRemoval(ctx, op, note)
	}
	plan, err := d.place(ctx, op, note)
	if err != nil {
		return op.explain(err)
	}
	d.Edit = plan.Steps[0].(*Edit)
	switch err := d.Edit.Check(ctx, op); {
	case errors.Is(err, ErrApplied):
		return nil
	case err != nil:
		return err
	}
	return d.Edit.Send(ctx, op)
}

// noteRemoval keeps what an undo must know of a note that has just been made, and of its new parents.
func (d *DailyNote) noteRemoval(ctx context.Context, op *Operation, note upstream.Location) error {
	if note == d.At {
		return nil
	}
	made, err := op.ReadSubtree(ctx, note)
	d.Removal = &Delete{Subtree: made}
	for at, above := note.Parent(), path.Dir(d.TitlePath); documentOf(at) != "" && at != d.At; at, above = at.Parent(), path.Dir(above) {
		d.Removal.NewParents = slices.Insert(d.Removal.NewParents, 0, Created{at.DocumentID(), path.Base(above)})
	}
	return err
}

// DocumentID names the document under which the write is listed. In a plan's Then, that is also a daily note which was missing before.
func (op *Operation) DocumentID() string { return op.record.DocumentID }

func (d *DailyNote) Confirm(ctx context.Context, op *Operation) error {
	if d.Edit != nil {
		return d.Edit.Confirm(ctx, op)
	}
	if d.Blocks.FirstChild == nil {
		return nil
	}
	return upstream.NothingHappened("the daily note", "it was not written")
}

func (d *DailyNote) Inverse() []Step {
	if d.Edit != nil {
		return d.Edit.Inverse()
	}
	if d.Removal != nil {
		return []Step{d.Removal}
	}
	why := "it was interrupted before SiYuan had named the daily note"
	if d.Blocks.FirstChild == nil {
		why = "the daily note was there already, or " + why
	}
	return []Step{&Impossible{At: d.At, Why: why}}
}

func (d *DailyNote) Diff(ctx context.Context, viewer Viewer) (string, error) {
	name := viewer.Name(ctx, Top(d.At.Notebook))
	if viewer.Reads(d.At) {
		name = path.Join(name, d.TitlePath)
	}
	return additionDiff("add to the daily note of "+name, d.Blocks.Node), nil
}
