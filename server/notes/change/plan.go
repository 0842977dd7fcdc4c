// Package change is the one path by which the gateway writes to notes. Every write is first made into a Plan,
// which can be stored. One function applies plans, so dry runs, retries, undo and approval are each written once.
package change

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/upstream"
)

// Plan is a write as a value.
type Plan struct {
	// Steps are all checked before the first is sent, so no step's Check may rely on an earlier step's work,
	// but for those that checkedLate picks.
	Steps Steps `json:"steps"`
	// Needs is what the plan needs beyond its steps. Do adds the targets of the call.
	Needs []Need `json:"needs,omitzero"`
	// Targets are what the call was allowed by id, such as the targets of its links. Do fills them in, for the approval.
	Targets []guard.Target `json:"targets,omitzero"`
	// Final says why the plan cannot be undone. It is empty if it can.
	Final string `json:"final,omitzero"`
	// Undoes is the id of the write that this plan takes back.
	Undoes string `json:"undoes,omitzero"`
	// About is the document, or the top of the notebook, under which the write is listed.
	// It defaults to the first place that a step needs.
	About upstream.Location `json:"-"`
	// Then runs after the last step, or in its place in a dry run, under the same locks, to Report more of the result.
	// It is not stored, so a plan that is approved or resumed goes without it.
	Then func(context.Context) `json:"-"`
}

// Of makes a plan of steps.
func Of(steps ...Step) Plan { return Plan{Steps: steps} }

// Step is one kind of change: a pointer to a struct that JSON can store, listed in stepKinds.
// A step may run long after it was planned, so it holds all that it needs, new ids included.
type Step interface {
	Needs() []Need
	// Check is the precondition, asked under the locks. It changes nothing. It gives ErrChanged if the target is not
	// as planned, and ErrApplied if the workspace already shows the step's outcome.
	Check(context.Context, *Operation) error
	// Send calls the kernel. If it fails after one of several calls has had an effect, it says so with Partly.
	Send(context.Context, *Operation) error
	// Confirm reads back, and gives upstream.NothingHappened if the outcome does not show.
	// It may note in the step what the kernel really stored: the record and the inverse then have that.
	Confirm(context.Context, *Operation) error
	// Inverse gives the steps that take this one back. Their Check must pass only while nobody has changed its outcome.
	Inverse() []Step
	// Diff shows the change, as far as the viewer may read it.
	Diff(context.Context, Viewer) (string, error)
}

var (
	// ErrChanged means that the target is no longer as the step expects it.
	ErrChanged = errors.New("the target has changed")
	// ErrApplied means that the step has nothing left to do.
	ErrApplied = errors.New("the step has been applied")
)

// Use says what a step does to the document of a Need. It decides how the document is locked.
type Use string

const (
	// Stays is for a place that only has to stay where it is, such as the parent of a new document.
	Stays Use = ""
	// Appends adds to the end of the document, side by side with other appends.
	Appends Use = "appends"
	// Changes edits, renames, moves or removes the document.
	Changes Use = "changes"
	// Unlocks is Changes for the one step that may touch a document which the owner has locked. It must need D.
	Unlocks Use = "unlocks"
	// Creates is for a document that does not exist yet.
	Creates Use = "creates"
)

// Need is a permission at a place.
type Need struct {
	// At is where the document stood when the plan was made. The path "/" is the top of a notebook,
	// and no notebook at all stands for every notebook.
	At          upstream.Location `json:"at,omitzero"`
	Permissions audit.Permissions `json:"permissions,omitzero"`
	// Subtree extends the need to everything below the document.
	Subtree bool `json:"subtree,omitzero"`
	// Into is where the document, or with no Subtree some of its content, goes. It must not become readable by that.
	// Another need of the plan must be at that place.
	Into upstream.Location `json:"into,omitzero"`
	Use  Use               `json:"use,omitzero"`
	// Lock names something besides the document that no other write may use meanwhile, such as a database.
	Lock string `json:"lock,omitzero"`
}

// Top is the place of a notebook's top level.
func Top(notebookID string) upstream.Location {
	return upstream.Location{Notebook: notebookID, Path: "/"}
}

// documentOf is empty for the top of a notebook, and for no place.
func documentOf(at upstream.Location) string {
	if at.Path == "" || at.Path == "/" {
		return ""
	}
	return at.DocumentID()
}

// idOf names a document, or the notebook of a top level.
func idOf(at upstream.Location) string { return cmp.Or(documentOf(at), at.Notebook) }

// allNeeds lists the steps' needs first, and none twice.
func (p Plan) allNeeds() (needs []Need) {
	for _, step := range p.Steps {
		needs = append(needs, step.Needs()...)
	}
	seen := map[Need]bool{}
	return slices.DeleteFunc(append(needs, p.Needs...), func(need Need) bool {
		repeated := seen[need]
		seen[need] = true
		return repeated
	})
}

// checkedLate picks the steps that an undo can check only once those before them are made: database rows that went
// with some blocks come back after them, and those blocks may be all that shows the database.
func (p Plan) checkedLate(step Step) bool {
	_, isRows := step.(*EditDatabase)
	return isRows && p.Undoes != "" && step != p.Steps[0]
}

// inverse takes back the plan's steps, last first.
func (p Plan) inverse() Plan {
	inverse := Plan{Final: "it is itself an undo; repeat the first write instead"}
	for _, step := range slices.Backward(p.Steps) {
		inverse.Steps = append(inverse.Steps, step.Inverse()...)
	}
	return inverse
}

func (p Plan) undoNeeds() []Need {
	if p.Final != "" {
		return nil
	}
	return p.inverse().allNeeds()
}

// requestFor asks the guard about places, not ids, since a document may be gone or its notebook closed.
func requestFor(needs []Need) (request guard.Request) {
	for _, need := range needs {
		switch {
		case need.Permissions == audit.None:
		case need.At.Notebook == "":
			request.Every |= need.Permissions
		default:
			request.Targets = append(request.Targets, guard.Target{
				Kind: guard.Place, ID: idOf(need.At), Claimed: need.At, Needs: need.Permissions, Subtree: need.Subtree, Into: idOf(need.Into),
			})
		}
	}
	request.Open = request.Every == audit.None && len(request.Targets) == 0
	return request
}
