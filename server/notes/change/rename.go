package change

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatewayd/audit"
	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// untitledAttribute is "true" on a document with no title, for which the kernel stores a word in the owner's language.
const untitledAttribute = "custom-sy-title-empty"

// StoredTitle respells a title as the kernel does: it drops slashes and invisible characters, but for the joiner inside an emoji.
func StoredTitle(title string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\u00a0':
			return ' '
		case r == '/' || !unicode.IsPrint(r) && r != '\u3000' && r != '\u200d':
			return -1
		}
		return r
	}, title))
}

// PlanRename plans to give a document a title, which may be empty.
func (op *Operation) PlanRename(ctx context.Context, at upstream.Location, title string) (Plan, error) {
	step := &Rename{At: at, To: StoredTitle(title)}
	if utf8.RuneCountInString(step.To) > maxTitleLength {
		return Plan{}, problem.Invalid("a title can have at most %d characters", maxTitleLength)
	}
	err := op.Notes.Content.CheckText(op.Grant, "the title", step.To)
	if err == nil {
		err = op.Lock(ctx, step.Needs()...)
	}
	if err == nil {
		step.From, err = op.titleOf(ctx, at)
	}
	return Of(step), err
}

func (op *Operation) titleOf(ctx context.Context, at upstream.Location) (string, error) {
	tree, err := op.Tree(ctx, at)
	if err != nil || tree.IALAttr(untitledAttribute) == "true" {
		return "", err
	}
	return tree.IALAttr("title"), nil
}

// Rename is the step that changes a document's title.
type Rename struct {
	At   upstream.Location `json:"at"`
	From string            `json:"from"`
	To   string            `json:"to"`
}

func (r *Rename) Needs() []Need { return []Need{{At: r.At, Permissions: audit.Write, Use: Changes}} }

func (r *Rename) Check(ctx context.Context, op *Operation) error {
	switch title, err := op.titleOf(ctx, r.At); {
	case err != nil:
		return err
	case title == r.To:
		return ErrApplied
	case title != r.From:
		return ErrChanged
	}
	return nil
}

func (r *Rename) Send(ctx context.Context, op *Operation) error {
	return op.Kernel.RenameDocument(ctx, r.At.DocumentID(), r.To)
}

func (r *Rename) Confirm(ctx context.Context, op *Operation) error {
	title, err := op.titleOf(ctx, r.At)
	if err == nil && title != r.To {
		return upstream.NothingHappened("the new title", "the document does not have it")
	}
	return err
}

func (r *Rename) Inverse() []Step { return []Step{&Rename{At: r.At, From: r.To, To: r.From}} }

func (r *Rename) Diff(ctx context.Context, v Viewer) (string, error) {
	if !v.Reads(r.At) {
		return "", nil
	}
	return Section(v.Name(ctx, r.At)+": title", []string{r.From}, []string{r.To}), nil
}
