package change

import (
	"context"
	"path"
	"strings"
	"time"

	"gatewayd/audit"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Duplicate is the step that puts a copy of a document, without those below it, beside that document.
// It writes a file as Restore does, so the copy is exact.
type Duplicate struct {
	Restore
	Source upstream.Location `json:"source"`
}

// PlanDuplicate plans a copy with new ids, in which the refs among its own blocks lead to the copies.
func (op *Operation) PlanDuplicate(ctx context.Context, source upstream.Location) (plan Plan, at upstream.Location, titlePath string, err error) {
	now := op.Kernel.Now(ctx)
	at = source.Parent().Child(document.NewID(now))
	step := &Duplicate{Restore{Subtree{At: at, Earlier: &[]string{source.DocumentID()}}}, source}
	if err := op.Lock(ctx, step.Needs()...); err != nil {
		return plan, at, "", err
	}
	stored, err := op.Tree(ctx, source)
	if err == nil {
		titlePath, err = op.Kernel.TitlePath(ctx, source.DocumentID())
	}
	if err != nil {
		return plan, at, "", err
	}

	root, newIDs := document.Clone(stored), map[string]string{}
	for id, block := range document.ByID(root) {
		if newIDs[id] = document.NewID(now); block == root {
			newIDs[id] = at.DocumentID()
		}
		document.SetID(block, newIDs[id])
		// These tie the original to database rows and flashcards.
		for _, prefix := range []string{"custom-avs", "custom-sy-av-s-text", "custom-riff-decks"} {
			block.RemoveIALAttrsByPrefix(prefix)
		}
	}
	for mark := range document.Nodes(root) {
		if id, inside := newIDs[mark.TextMarkBlockRefID]; inside && id != root.ID {
			mark.TextMarkBlockRefID = id
		}
	}
	title := strings.TrimSpace(root.IALAttr("title") + " (Duplicated " + now.Format(time.DateTime) + ")")
	root.SetIALAttr("title", title)
	stamp(root, now)
	root.RemoveIALAttr("scroll")
	root.RemoveIALAttr(untitledAttribute)
	if source.DocumentID() == source.Notebook {
		root.RemoveIALAttr("custom-hidden")
	}
	titlePath = path.Join(path.Dir(titlePath), title)
	step.Files = []File{{TitlePath: titlePath, Outline: outlineOf(root), Text: document.Store(root)}}
	return Plan{Steps: Steps{step}, About: at}, at, titlePath, nil
}

func (d *Duplicate) Needs() []Need {
	parent := d.At.Parent()
	return append(d.Restore.Needs(),
		Need{At: d.Source, Permissions: audit.Read | audit.Write, Subtree: true, Into: parent}, Need{At: parent, Permissions: audit.Write})
}

func (d *Duplicate) Diff(ctx context.Context, v Viewer) (string, error) {
	return Section("duplicate "+v.Name(ctx, d.Source), nil, d.listing(ctx, v)), nil
}
