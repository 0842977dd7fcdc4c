package proxy

import (
	"gatewayd/server/notes/change"
	"gatewayd/upstream"
)

type snapshotMemo struct {
	Memo      *string `json:"memo" validate:"required"`
	FullCheck ignored `json:"fullCheck,omitzero"`
	ignoredFields
}

func createSnapshot(_ *exchange, _ *change.Operation, arguments *snapshotMemo) (change.Plan, any, error) {
	return change.PlanSnapshot(*arguments.Memo), nil, nil
}

type snapshotPage struct {
	Page int `json:"page" validate:"required,min=1"`
	ignoredFields
}

// snapshot has what any reader may know: not the counts of files, nor the device.
type snapshot struct {
	upstream.Snapshot
	Tag         string `json:"tag"`
	CreatedText string `json:"hCreated"`
	SizeText    string `json:"hSize"`
}

type snapshotList struct {
	Snapshots  []snapshot `json:"snapshots"`
	PageCount  *int       `json:"pageCount,omitzero"`
	TotalCount *int       `json:"totalCount,omitzero"`
}

func listSnapshots[Arguments any](x *exchange, arguments *Arguments) error {
	list, err := fetch[snapshotList](x, arguments)
	if err != nil {
		return err
	}
	return x.answer(list)
}

type oneSnapshot struct {
	ID string `json:"id" validate:"required,len=40,hexadecimal"`
	ignoredFields
}

type rollback struct {
	oneSnapshot
	// The kernel would put this into a file's name.
	SessionID ignored `json:"sessionID,omitzero"`
}

func rollBack(_ *exchange, _ *change.Operation, arguments *rollback) (change.Plan, any, error) {
	return change.PlanRollback(arguments.ID), nil, nil
}

type snapshotTagging struct {
	oneSnapshot
	// The name becomes a file's name.
	Name string `json:"name" validate:"required,max=200,excludesall=/\\:"`
}

type snapshotTag struct {
	Tag string `json:"tag" validate:"required,max=200,excludesall=/\\:,ne=.,ne=.."`
	ignoredFields
}

func tagSnapshot[Arguments any](x *exchange, op *change.Operation, _ *Arguments) (change.Plan, any, error) {
	return x.forwardedPlan(op, &change.KernelCall{}, "the tag of a snapshot changes no note")
}
