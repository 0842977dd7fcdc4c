package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// PlanMove plans to put documents, with all below them, under a document or at the top of a notebook.
// It counts those that get a new parent: not one that is there already, nor one that follows another.
func PlanMove(documents []upstream.Location, parent upstream.Location) (plan Plan, moved int, err error) {
	// A notebook's own document stands for its top.
	if documentOf(parent) == parent.Notebook {
		parent = Top(parent.Notebook)
	}
	step := &Move{To: parent}
	for _, at := range documents {
		switch {
		case at.DocumentID() == at.Notebook:
			return plan, 0, problem.Invalid("%s is a notebook, not a document", at.Notebook)
		case isWithin(parent, at):
			return plan, 0, problem.Invalid("document %s cannot be moved under itself or under one of its own children", at.DocumentID())
		}
		follows := slices.ContainsFunc(documents, func(other upstream.Location) bool { return isWithin(at.Parent(), other) })
		if !follows && at.Parent() != parent && !slices.Contains(step.Documents, at) {
			step.Documents = append(step.Documents, at)
		}
	}
	plan = Of(step)
	if plan.About = parent; len(step.Documents) == 1 {
		plan.About = under(parent, step.Documents[0])
	}
	return plan, len(step.Documents), nil
}

// isWithin reports whether a place is the document top, or below it.
func isWithin(at, top upstream.Location) bool { return strings.Contains(at.Path, "/"+top.DocumentID()) }

// under gives the place that a document has as a child of parent.
func under(parent, document upstream.Location) upstream.Location {
	return parent.Child(document.DocumentID())
}

// Move is the step that gives documents a new parent.
type Move struct {
	Documents []upstream.Location `json:"documents"`
	To        upstream.Location   `json:"to"`
}

func (m *Move) Needs() (needs []Need) {
	for _, at := range m.Documents {
		needs = append(needs, Need{At: at, Permissions: audit.Destructive, Subtree: true, Into: m.To, Use: Changes})
	}
	return append(needs, Need{At: m.To, Permissions: audit.Write})
}

// due gives the storage paths of the documents that have not arrived.
func (m *Move) due(op *Operation) (storagePaths []string, err error) {
	to := op.Where(m.To)
	for _, at := range m.Documents {
		switch now := op.Where(at); {
		case now == under(to, at) && op.Resuming:
		// The parents themselves may have moved since, which an undo follows.
		case now.Notebook != at.Notebook || documentOf(now.Parent()) != documentOf(at.Parent()) || isWithin(to, at):
			return nil, ErrChanged
		default:
			storagePaths = append(storagePaths, now.Path)
		}
	}
	return storagePaths, nil
}

func (m *Move) Check(_ context.Context, op *Operation) error {
	due, err := m.due(op)
	if err == nil && due == nil {
		return ErrApplied
	}
	return err
}

func (m *Move) Send(ctx context.Context, op *Operation) error {
	due, err := m.due(op)
	if err != nil {
		return err
	}
	err = op.Kernel.MoveDocuments(ctx, due, op.Where(m.To))
	if len(due) > 1 && upstream.Failed(err, upstream.Refused) {
		return Partly(err) // the kernel moves them one by one
	}
	return err
}

func (m *Move) Confirm(ctx context.Context, op *Operation) error {
	ids := make([]string, len(m.Documents))
	for i, at := range m.Documents {
		ids[i] = at.DocumentID()
	}
	now, err := op.Kernel.Confirm(ctx, ids)
	if err == nil && slices.ContainsFunc(m.Documents, func(at upstream.Location) bool { return now[at.DocumentID()] != under(op.Where(m.To), at) }) {
		return upstream.NothingHappened("the move", "not every document arrived")
	}
	return err
}

func (m *Move) Inverse() (steps []Step) {
	byParent := map[upstream.Location]*Move{}
	for _, at := range m.Documents {
		back := byParent[at.Parent()]
		if back == nil {
			back = &Move{To: at.Parent()}
			byParent[back.To], steps = back, append(steps, back)
		}
		back.Documents = append(back.Documents, under(m.To, at))
	}
	return steps
}

func (m *Move) Diff(ctx context.Context, v Viewer) (string, error) {
	var from, to []string
	destination := v.Name(ctx, m.To)
	for _, at := range m.Documents {
		if !v.Reads(at) {
			continue
		}
		title := path.Base(v.Name(ctx, at))
		from, to = append(from, v.Name(ctx, at.Parent())+"/"+title), append(to, destination+"/"+title)
	}
	return Section("documents moved, with all below them", from, to), nil
}
