package change

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/88250/lute/ast"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/problem"
	"gatewayd/upstream"
	"gatewayd/upstream/document"
)

// Operation is one admitted call on its way through planning and applying. It is for one goroutine.
type Operation struct {
	*Writer
	Grant  *guard.Grant
	DryRun bool
	// Resuming is set when an earlier attempt may have applied any part of a step. Its Check then accepts
	// a target that is partly as before and partly as after.
	Resuming bool

	record Record
	// undoes is the write that this one takes back.
	undoes *Record
	// approved is set when the owner has agreed to this very plan.
	approved bool
	// required is what the planner has asked of the guard.
	required guard.Request
	// decided is when the guard found the call's targets.
	decided time.Time
	// located is when the places of the documents were last looked up.
	located time.Time

	locked lockSet
	// lockRounds counts how often the locks have been taken.
	lockRounds  int
	unlock      func()
	unlockLater []func()
	// places has where each document is, as seen under the locks, and met the needs that have been checked there.
	places map[string]upstream.Location
	met    map[Need]bool
	// trees has the documents as they were last read under the locks, by id.
	trees map[string]*ast.Node
	// assumed stands in for the stored documents in a preview of several undos.
	assumed map[string]*ast.Node
}

func (w *Writer) newOperation(grant *guard.Grant, dryRun bool) *Operation {
	return &Operation{Writer: w, Grant: grant, DryRun: dryRun, decided: time.Now(), located: time.Now(), locked: lockSet{}, unlock: func() {}}
}

func (op *Operation) lockRecord(id string) {
	op.unlockLater = append(op.unlockLater, op.recordLocks.takeOne(id))
}

func (op *Operation) release() {
	op.unlock()
	for _, unlock := range op.unlockLater {
		unlock()
	}
}

// Report sets fields of the call's result: those of the struct fields, by their JSON names.
func (op *Operation) Report(fields any) {
	var result map[string]jsontext.Value
	// Both are objects of our own, and the second is merged into the first.
	_ = json.Unmarshal(op.record.Result, &result, storing)
	_ = json.Unmarshal(problem.JSON(fields), &result, storing)
	op.record.Result = problem.JSON(result)
}

// ReportData sets the data of an /api reply. A step that calls it does so also when it is applied from a stored plan.
func (op *Operation) ReportData(data any) {
	op.Report(struct {
		Data jsontext.Value `json:"data"`
	}{problem.JSON(data)})
}

// callNeeds gives the targets of the call as places, so that an approval or a retry is judged on them too.
func (op *Operation) callNeeds() (needs []Need) {
	request := op.Grant.Request()
	if every := request.Every | op.required.Every; every != audit.None {
		needs = append(needs, Need{Permissions: every})
	}
	for _, target := range request.Targets {
		if target.ID != "" && target.Kind != guard.Place && !target.Somewhere && !target.Link {
			at := cmp.Or(op.Grant.Location(target.ID), Top(target.ID))
			needs = append(needs, Need{At: at, Permissions: target.Needs, Subtree: target.Subtree})
		}
	}
	return needs
}

// Lock has the guard decide on needs, waits for their locks, and makes sure that each document is still where the
// caller may use it and is not locked by the owner. Applying a plan does this for all its needs. A planner calls it
// first, with all that it will change, so that what it reads stays true.
func (op *Operation) Lock(ctx context.Context, needs ...Need) error {
	if err := op.require(ctx, needs); err != nil {
		return err
	}
	return op.lock(ctx, needs)
}

func (op *Operation) lock(ctx context.Context, needs []Need) error {
	// Adding to locks that are held could deadlock, so all are taken anew, and what was seen under them is forgotten.
	if op.locked.add(locksFor(needs)) || op.places == nil {
		op.unlock()
		op.unlock = op.locks.take(op.locked)
		op.lockRounds++
		op.places, op.met, op.trees = map[string]upstream.Location{}, map[Need]bool{}, map[string]*ast.Node{}
	}
	needs = slices.DeleteFunc(slices.Clone(needs), func(need Need) bool {
		return op.met[need] || documentOf(need.At) == "" || need.Use == Creates
	})
	if err := op.locate(ctx, needs); err != nil {
		return err
	}
	for _, need := range needs {
		if err := op.checkPlace(ctx, need); err != nil {
			return err
		}
		op.met[need] = true
	}
	return nil
}

// Require has the guard decide on more than a Need can say, and keeps that for the approval.
func (op *Operation) Require(ctx context.Context, more guard.Request) error {
	op.remember(more.Targets, more.Every)
	return op.Grant.Require(ctx, more)
}

func (op *Operation) remember(targets []guard.Target, every audit.Permissions) {
	op.required.Targets, op.required.Every = append(op.required.Targets, targets...), op.required.Every|every
}

func (op *Operation) require(ctx context.Context, needs []Need) error {
	if request := requestFor(needs); !request.Open {
		return op.Grant.Require(ctx, request)
	}
	return nil
}

// Where gives the present place of a document that has been locked. It is zero for one that is gone, which only a resumed step sees.
func (op *Operation) Where(at upstream.Location) upstream.Location {
	if now, seen := op.places[documentOf(at)]; seen {
		return now
	}
	return at
}

// Tree gives a locked document as it is stored. It is read once between two sends, so the caller must not change it.
func (op *Operation) Tree(ctx context.Context, at upstream.Location) (*ast.Node, error) {
	id := at.DocumentID()
	if op.Where(at).Notebook == "" {
		return nil, ErrChanged
	}
	if root := op.assumed[id]; root != nil {
		return root, nil
	}
	if op.trees[id] == nil {
		root, err := op.Kernel.Tree(ctx, op.Where(at))
		if err != nil {
			return nil, err
		}
		op.trees[id] = root
	}
	return op.trees[id], nil
}

// decisionLife is how long the guard's lookups are trusted. A lookup makes the kernel parse the whole document,
// and the limit is less than any write or move takes.
const decisionLife = 20 * time.Millisecond

func (op *Operation) locate(ctx context.Context, needs []Need) error {
	if time.Since(op.decided) < decisionLife {
		for _, need := range op.callNeeds() {
			if id := documentOf(need.At); id != "" {
				op.places[id] = need.At
			}
		}
	}
	var unseen []string
	for _, need := range needs {
		if _, seen := op.places[need.At.DocumentID()]; !seen {
			unseen = append(unseen, need.At.DocumentID())
			op.places[need.At.DocumentID()] = upstream.Location{}
		}
	}
	if len(unseen) > 0 {
		op.located = time.Now()
	}
	found, err := op.Kernel.Confirm(ctx, unseen)
	maps.Copy(op.places, found)
	return err
}

// lockedAttribute is "true" on a document that the owner has locked against editing.
const lockedAttribute = "custom-sy-readonly"

func (op *Operation) checkPlace(ctx context.Context, need Need) error {
	id := need.At.DocumentID()
	now := op.places[id]
	if now != need.At {
		if err := op.requireOpen(ctx, need.At.Notebook); err != nil || now.Notebook == "" && op.Resuming {
			return err
		}
		// An undo follows its document around the notebook. Any other write was decided, or shown, for one place.
		if op.undoes == nil || now.Notebook != need.At.Notebook || now.DocumentID() != id || !op.Grant.At(now).Has(need.Permissions) {
			return ErrChanged
		}
		if need.At = now; op.require(ctx, []Need{need}) != nil {
			return ErrChanged
		}
	}
	if need.Use != Appends && need.Use != Changes || op.Grant.Caller.Owner {
		return nil
	}
	attributes, err := op.attributes(ctx, id)
	if attributes[lockedAttribute] == "true" {
		return op.refuseLocked(id)
	}
	return err
}

// attributes gives a document's attributes without reading all of it.
func (op *Operation) attributes(ctx context.Context, documentID string) (map[string]string, error) {
	return upstream.Read[map[string]string](ctx, op.Kernel, "/api/attr/getBlockAttrs", upstream.IDArgument{ID: documentID})
}

func (op *Operation) refuseLocked(documentID string) error {
	op.Grant.Blame(audit.Reason{Kind: audit.Locked})
	return problem.New(problem.NotOffered,
		"the owner has locked document %s against editing, so nothing was changed; ask the owner to unlock it in SiYuan", documentID).WithReason("document_locked")
}

const notebookClosed = "notebook_closed"

func (op *Operation) requireOpen(ctx context.Context, notebookID string) error {
	notebooks, err := op.Kernel.Notebooks(ctx)
	for _, notebook := range notebooks {
		if notebook.ID == notebookID && notebook.Closed {
			return problem.New(problem.Conflict, "notebook %s (%s) is closed, so nothing was changed; ask the owner to open it in SiYuan, then try again",
				notebook.ID, notebook.Name).WithReason(notebookClosed)
		}
	}
	return err
}

// explain words a failed precondition, or content that cannot be stored, for the caller.
func (op *Operation) explain(err error) error {
	sentence := "the target was changed, moved or removed while the call waited, so nothing was changed; try again"
	switch {
	case errors.Is(err, document.ErrTooLarge):
		return problem.New(problem.TooLarge, "%s", err)
	case errors.Is(err, document.ErrInvalid):
		return problem.Invalid("%s", err)
	case !errors.Is(err, ErrChanged) && !errors.Is(err, ErrApplied):
		return err
	case op.undoes != nil:
		sentence = "the target of this operation has been changed, moved or removed since, so nothing was undone; undo the later writes first, or edit it by hand"
	case op.approved || op.Resuming:
		sentence = "the target has been changed, moved or removed since this write was planned, so the write was not applied"
	}
	return problem.New(problem.Conflict, "%s", sentence).WithReason("target_changed").Because(err)
}
