package proxy

import (
	"slices"

	"gatewayd/upstream"
)

type snapshotMemo struct {
	Memo *string `json:"memo" validate:"required"`
	ignoredFields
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

// rollBack looks the snapshot up first: the kernel answers code 0 to any id, and then switches sync off.
func rollBack(x *exchange, arguments *rollback) error {
	for page := 1; ; page++ {
		list, err := x.kernel.Snapshots(x.ctx, page)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(list.Snapshots, func(one upstream.Snapshot) bool { return one.ID == arguments.ID }) {
			return x.relay(arguments)
		}
		if page >= list.PageCount {
			return nothingToDo("there is no snapshot %s; /api/repo/getRepoSnapshots lists them", arguments.ID)
		}
	}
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
