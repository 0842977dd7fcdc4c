package change

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// KernelCall is the step for a call on a notebook or a snapshot, which cannot be undone. It needs what the caller's request did.
type KernelCall struct {
	Path      string         `json:"path"`
	Arguments jsontext.Value `json:"arguments"`
	// Notebook must exist, if it is set: the kernel answers code 0 for one that does not.
	Notebook string `json:"notebook,omitzero"`
	// MayBeAbsent lifts that, for a call that creates the notebook.
	MayBeAbsent bool `json:"may_be_absent,omitzero"`
	// Leaves is the state in which the call leaves that notebook.
	Leaves NotebookState `json:"leaves,omitzero"`
	// Files is a digest of what a notebook held when its removal began to wait for approval.
	Files string `json:"files,omitzero"`
	// Reply is the data of the kernel's answer, once the step is sent.
	Reply jsontext.Value `json:"-"`
}

// NotebookState is whether a notebook is there, and open.
type NotebookState string

const (
	NotebookOpen   NotebookState = "open"
	NotebookClosed NotebookState = "closed"
	NotebookGone   NotebookState = "gone"
)

func (op *Operation) notebookState(ctx context.Context, id string) (NotebookState, error) {
	live, err := op.Kernel.Notebooks(ctx)
	switch i := slices.IndexFunc(live, func(notebook upstream.Notebook) bool { return notebook.ID == id }); {
	case i < 0:
		return NotebookGone, err
	case live[i].Closed:
		return NotebookClosed, err
	}
	return NotebookOpen, err
}

func (c *KernelCall) Needs() []Need { return nil }

func (c *KernelCall) Check(ctx context.Context, op *Operation) error {
	if c.Notebook == "" || c.MayBeAbsent {
		return nil
	}
	state, err := op.notebookState(ctx, c.Notebook)
	if err == nil && state == NotebookGone {
		return problem.New(problem.KernelFailed, "SiYuan has no notebook %s", c.Notebook)
	}
	if err != nil || c.Leaves != NotebookGone || !op.Grant.Held() && c.Files == "" {
		return err
	}
	// An encrypted notebook lists no files, now or later.
	files, err := op.Kernel.StoredFiles(ctx, c.Notebook)
	if err != nil && !upstream.Failed(err, upstream.Refused) {
		return err
	}
	now := digest(string(problem.JSON(files)))
	if c.Files = cmp.Or(c.Files, now); c.Files != now {
		return ErrChanged
	}
	return nil
}

func (c *KernelCall) Send(ctx context.Context, op *Operation) (err error) {
	c.Reply, err = upstream.Write[jsontext.Value](ctx, op.Kernel, c.Path, c.Arguments)
	return err
}

func (c *KernelCall) Confirm(ctx context.Context, op *Operation) error {
	if c.Leaves == "" {
		return nil
	}
	state, err := op.notebookState(ctx, c.Notebook)
	if err == nil && state != c.Leaves {
		return upstream.NothingHappened(c.Path, "the notebook is "+string(state))
	}
	return err
}

func (c *KernelCall) Inverse() []Step { return nil }

func (c *KernelCall) Diff(ctx context.Context, v Viewer) (string, error) {
	heading := c.Path
	if c.Notebook != "" {
		heading = v.Name(ctx, Top(c.Notebook)) + ": " + heading
	}
	return Section(heading, nil, []string{string(c.Arguments)}), nil
}
