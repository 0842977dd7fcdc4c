package write

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gatewayd/server/notes"
	"gatewayd/server/notes/undo"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
)

// addition is one caller's append.
type addition struct {
	upstream.Addition
	notebookID string
	decided    decision

	added upstream.Added
	// blocks are the new top-level blocks, as read back. Without them, err says why.
	blocks []kramdown.Block
	err    error
}

// Append adds markdown to the end of a granted document, and gives the new top-level blocks' ids.
func (op *Operation) Append(ctx context.Context, documentID, markdown string) ([]string, error) {
	job := &addition{Addition: upstream.Addition{DocumentID: documentID}, notebookID: op.Grant.Location(documentID).Notebook}
	return op.add(ctx, job, markdown, func() {
		op.lanes.do(documentID, job, func(take func() []*addition) { op.serveDocument(ctx, documentID, take) })
	})
}

// AppendToDailyNote is Append for a notebook's note of today. A dry run names no document, as there may be none yet.
func (op *Operation) AppendToDailyNote(ctx context.Context, notebookID, markdown string) (documentID string, blockIDs []string, err error) {
	job := &addition{notebookID: notebookID}
	blockIDs, err = op.add(ctx, job, markdown, func() {
		op.lanes.do("daily:"+notebookID, job, func(take func() []*addition) { op.serveDailyNote(ctx, notebookID, take()) })
	})
	return job.DocumentID, blockIDs, err
}

func (op *Operation) add(ctx context.Context, job *addition, markdown string, enqueue func()) (blockIDs []string, err error) {
	job.decided = op.decided
	if job.Markdown, err = op.clean(ctx, markdown, job.DocumentID); err != nil {
		return nil, err
	}
	diff := additionDiff(job.Markdown)
	op.show(diff)
	err = op.perform(undo.Record{NotebookID: job.notebookID, DocumentID: job.DocumentID, Diff: diff, Append: true}, func() error {
		if enqueue(); len(job.blocks) == 0 {
			return cmp.Or(job.err, unconfirmed(errors.New("the call that led the batch did not finish")))
		}
		op.outcome.DocumentID, op.outcome.Left = job.DocumentID, undo.MarkOf(job.blocks)
		blockIDs = op.outcome.Left.BlockIDs
		return nil
	})
	return blockIDs, err
}

// additionDiff shows cleaned content as it will read, not as it is spelled for the kernel.
func additionDiff(markdown string) string {
	return kramdown.Diff("", kramdown.ParseMarkdown(markdown).Markdown(false))
}

// clean gives new content as it may be stored.
func (op *Operation) clean(ctx context.Context, markdown, documentID string) (string, error) {
	if err := requireKeepable(markdown); err != nil {
		return "", err
	}
	return op.notes.Clean(ctx, op.Grant, kramdown.Preserve(strings.TrimPrefix(markdown, "\ufeff")), kramdown.Markdown, notes.Destination{DocumentID: documentID})
}

// requireKeepable refuses what SiYuan would lose in any spelling.
func requireKeepable(markdown string) error {
	if code := kramdown.CodeInImage(markdown); code != "" {
		return problem.Invalid("SiYuan would drop the code span %.80q from the text of an image; write it there without backticks", code)
	}
	return nil
}

// serveDocument makes, in one turn, all the appends that have gathered for a document.
func (w *Writer) serveDocument(ctx context.Context, documentID string, take func() []*addition) {
	defer w.notes.Turns.Take(documentID)()
	jobs := take()
	if slices.ContainsFunc(jobs, func(job *addition) bool { return job.decided.isStale() }) {
		location, err := w.locate(ctx, documentID)
		jobs = slices.DeleteFunc(jobs, func(job *addition) bool {
			if job.err = err; err == nil && location.Notebook != job.notebookID {
				job.err = errMoved
			}
			return job.err != nil
		})
	}
	if len(jobs) == 0 {
		return
	}
	w.shipments.do("", jobs, func(take func() [][]*addition) { w.shipAll(ctx, slices.Concat(take()...)) })
	w.readBack(ctx, jobs)
}

func (w *Writer) serveDailyNote(ctx context.Context, notebookID string, jobs []*addition) {
	// Finding the note and appending in one call saves a wait for the kernel's write queue.
	if last, known := w.dailyNotes.Load(notebookID); known && len(jobs) == 1 {
		defer w.notes.Turns.Take(last.(string))()
		job := jobs[0]
		job.added, job.err = w.kernel.AppendToDailyNote(ctx, notebookID, job.Markdown)
		if job.DocumentID = job.added.DocumentID; job.DocumentID != "" {
			w.dailyNotes.Store(notebookID, job.DocumentID)
		}
		w.readBack(ctx, jobs)
		return
	}
	documentID, err := w.kernel.DailyNote(ctx, notebookID)
	for _, job := range jobs {
		job.DocumentID, job.err = documentID, err
	}
	if err == nil {
		w.dailyNotes.Store(notebookID, documentID)
		w.serveDocument(ctx, documentID, func() []*addition { return jobs })
	}
}

var errNotAppended = upstream.NothingHappened("the append", "the document has no new block")

// readBack confirms the appends to one document. It reads the whole of it only when there are several new blocks.
func (w *Writer) readBack(ctx context.Context, jobs []*addition) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *addition) bool {
		if job.err == nil && job.added.FirstID == "" {
			job.err = errNotAppended
		}
		return job.err != nil
	})
	if len(jobs) == 0 {
		return
	}
	var stored kramdown.Document
	var err error
	if len(jobs) == 1 && (len(jobs[0].added.IDs) == 1 || len(kramdown.ParseMarkdown(jobs[0].Markdown).Blocks) == 1) {
		stored, err = w.read(ctx, jobs[0].added.FirstID)
	}
	if err == nil && stored.Count() < max(1, len(jobs[0].added.IDs)) {
		stored, err = w.read(ctx, jobs[0].DocumentID)
	}
	for _, job := range jobs {
		if err != nil && !upstream.Failed(err, upstream.NoEffect) {
			job.err = unconfirmed(err)
		} else if job.blocks = blocksAdded(stored, job.added); len(job.blocks) == 0 {
			job.err = errNotAppended
		}
	}
}

func blocksAdded(stored kramdown.Document, added upstream.Added) []kramdown.Block {
	from := slices.IndexFunc(stored.Blocks, func(block kramdown.Block) bool { return block.ID == added.FirstID })
	if from < 0 {
		return nil
	}
	isNew, to := kramdown.SetOf(added.IDs), from+1
	for to < len(stored.Blocks) && isNew[stored.Blocks[to].ID] {
		to++
	}
	return stored.Blocks[from:to]
}

func (w *Writer) read(ctx context.Context, id string) (kramdown.Document, error) {
	text, err := w.kernel.Kramdown(ctx, id)
	return kramdown.Parse(text), err
}
