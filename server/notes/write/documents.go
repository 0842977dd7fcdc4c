package write

import (
	"context"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// SiYuan's limits.
const (
	maxTitleLength = 512
	maxDepth       = 7
)

// CleanTitle trims a title, and refuses one that SiYuan would store as another.
func CleanTitle(title string) (string, error) {
	title = strings.TrimSpace(title)
	// SiYuan drops these, all but the joiner of emoji.
	isDropped := func(r rune) bool {
		return r != '\u200d' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp)
	}
	switch {
	case title == "":
		return "", problem.Invalid("a title must not be empty")
	case strings.Contains(title, "/"):
		return "", problem.Invalid("a title cannot hold a slash; move_documents changes where a document is")
	case utf8.RuneCountInString(title) > maxTitleLength:
		return "", problem.Invalid("a title can have at most %d characters", maxTitleLength)
	case strings.ContainsFunc(title, isDropped):
		return "", problem.Invalid("the title %.80q holds a line break, a tab or an invisible character", title)
	}
	return title, nil
}

// CleanPath reads a path of titles, with or without its outer slashes.
func CleanPath(titlePath string) (string, error) {
	var cleaned string
	for title := range strings.FieldsFuncSeq(titlePath, func(r rune) bool { return r == '/' }) {
		title, err := CleanTitle(title)
		if err != nil {
			return "", problem.Invalid("argument \"path\": %v", err)
		}
		if title == "." || title == ".." {
			return "", problem.Invalid("argument \"path\" is a path of titles from the top of the notebook, and cannot hold %q", title)
		}
		cleaned += "/" + title
	}
	if cleaned == "" || strings.HasSuffix(cleaned, ".sy") {
		return "", problem.Invalid("argument \"path\" must be a path of titles such as /Projects/Plan, which does not end in .sy")
	}
	return cleaned, nil
}

// CreateDocument makes a document at a cleaned path that is free, and any missing parents. A dry run gives no id.
func (op *Operation) CreateDocument(ctx context.Context, notebookID, titlePath, markdown string) (documentID string, err error) {
	if markdown, err = op.clean(ctx, markdown, ""); err != nil {
		return "", err
	}
	defer op.notes.Turns.Take(notes.PathKey(notebookID, titlePath))()
	creation, err := op.planCreation(ctx, notebookID, titlePath)
	if err != nil {
		return "", err
	}
	document := upstream.NewDocument{ID: kramdown.NewID(time.Now()), NotebookID: notebookID, TitlePath: titlePath, Markdown: markdown}
	diff := additionDiff(markdown)
	op.show(diff)
	err = op.perform(undo.Record{NotebookID: notebookID, DocumentID: document.ID, Diff: diff, Creation: creation}, func() error {
		if err := op.kernel.CreateDocument(ctx, document); err != nil {
			return err
		}
		stored, err := op.read(ctx, document.ID)
		if upstream.Failed(err, upstream.NoEffect) {
			return upstream.NothingHappened("the new document", "it does not exist")
		} else if err != nil {
			return unconfirmed(err)
		}
		documentID, op.outcome.Left = document.ID, &undo.Mark{Fingerprint: undo.DocumentFingerprint(stored)}
		return nil
	})
	return documentID, err
}

func (op *Operation) planCreation(ctx context.Context, notebookID, titlePath string) (*undo.Creation, error) {
	creation := &undo.Creation{TitlePath: titlePath}
	for at := titlePath; at != "/"; at = path.Dir(at) {
		existing, err := op.kernel.DocumentsAt(ctx, notebookID, at)
		switch {
		case err != nil:
			return nil, err
		case len(existing) > 0 && at == titlePath:
			taken := problem.New(problem.PathTaken, "there is already a document at %q", titlePath)
			if op.Grant.CanRead(notebookID) {
				taken.DocumentID = existing[0]
				taken.Detail += ", with the id " + existing[0] + "; append to it, update it, or choose another path"
			}
			return nil, taken
		case len(existing) > 0:
			return creation, nil
		case at == titlePath:
		case strings.Count(titlePath, "/") > maxDepth:
			// Unless the owner has lifted its limit, the kernel would make the parents and then refuse.
			return nil, problem.Invalid("the path has more than %d levels, which is SiYuan's limit", maxDepth)
		default:
			creation.NewParents++
		}
	}
	return creation, nil
}

// RenameDocument gives a granted document a cleaned title.
func (op *Operation) RenameDocument(ctx context.Context, documentID, title string) error {
	now, release, err := op.takeTurn(ctx, documentID)
	if err != nil {
		return err
	}
	defer release()
	old, err := op.title(ctx, documentID)
	if err != nil {
		return err
	}
	return op.rename(ctx, now[documentID], undo.Renaming{From: old, To: title})
}

func (op *Operation) rename(ctx context.Context, document upstream.Location, renaming undo.Renaming) error {
	diff := kramdown.Diff(renaming.From, renaming.To)
	op.show(diff, document.Notebook)
	return op.perform(undo.Record{NotebookID: document.Notebook, DocumentID: document.DocumentID(), Diff: diff, Renaming: &renaming}, func() error {
		if err := op.kernel.RenameDocument(ctx, document.DocumentID(), renaming.To); err != nil {
			return err
		}
		stored, err := op.title(ctx, document.DocumentID())
		switch {
		case err != nil:
			return unconfirmed(err)
		case stored == renaming.From && stored != renaming.To:
			return upstream.NothingHappened("the new title", "the document still has its old one")
		}
		op.outcome.Renaming = &undo.Renaming{From: renaming.From, To: stored}
		return nil
	})
}

func (w *Writer) title(ctx context.Context, documentID string) (string, error) {
	titlePath, err := w.kernel.TitlePath(ctx, documentID)
	if err == nil && titlePath == "" {
		err = upstream.NothingHappened("the question for a title", "gave none")
	}
	return path.Base(titlePath), err
}

// DeleteDocument removes a granted document. One with documents below it goes only if those are meant too.
func (op *Operation) DeleteDocument(ctx context.Context, documentID string, withChildren bool) error {
	now, release, err := op.takeTurn(ctx, documentID)
	if err != nil {
		return err
	}
	defer release()
	children, err := op.kernel.ChildDocuments(ctx, now[documentID])
	if err != nil {
		return err
	}
	if len(children) > 0 && !withChildren {
		return problem.New(problem.Conflict, "other documents stand below %s and would be deleted too; move them away, or pass with_children if that is what you mean", documentID)
	}
	return op.remove(ctx, now[documentID], children)
}

func (op *Operation) remove(ctx context.Context, document upstream.Location, children []upstream.DocumentEntry) error {
	titlePath, err := op.kernel.TitlePath(ctx, document.DocumentID())
	if err != nil {
		return err
	}
	removed := titlePath
	for _, child := range children {
		removed += "\n" + titlePath + "/" + child.Name
	}
	diff := kramdown.Diff(removed, "")
	op.show(diff, document.Notebook)
	return op.perform(undo.Record{NotebookID: document.Notebook, DocumentID: document.DocumentID(), Diff: diff,
		Final: "the gateway keeps no copy of a deleted document; the owner can restore it from SiYuan's file history",
	}, func() error {
		if err := op.kernel.RemoveDocument(ctx, document.DocumentID()); err != nil {
			return err
		}
		if remains, err := op.kernel.Existing(ctx, []string{document.DocumentID()}); err != nil {
			return unconfirmed(err)
		} else if len(remains) > 0 {
			return upstream.NothingHappened("the deletion", "the document is still there")
		}
		return nil
	})
}
