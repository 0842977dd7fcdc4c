package write

import (
	"fmt"

	"gatewayd/server/problem"
	"gatewayd/upstream"
)

// unsettled marks the failure of a write that has, or may have, changed something.
type unsettled struct{ error }

func (u unsettled) Unwrap() error { return u.error }

// adding gives err with a further sentence.
func adding(err error, format string, values ...any) *problem.Problem {
	failure := problem.From(err)
	failure.Detail += ". " + fmt.Sprintf(format, values...)
	return failure
}

// unconfirmed is the failure to look again after the kernel has accepted a write.
func unconfirmed(err error) error {
	return unsettled{adding(err, "SiYuan had accepted the write, but it could not be confirmed: read before you repeat it")}
}

func mayHaveWritten(err error) bool {
	failure, ok := err.(*upstream.Error)
	return ok && failure.MayHaveWritten
}

// settled takes the doubt out of a failed call whose effect has since been seen.
func settled(err error) error {
	if !mayHaveWritten(err) {
		return err
	}
	failure := *err.(*upstream.Error)
	failure.MayHaveWritten = false
	return &failure
}

// fail keeps the record of an unsettled write. Any other failure changed nothing, so its key may be used again.
func (op *Operation) fail(err error) error {
	if !op.begun {
		return err
	}
	if _, isUnsettled := err.(unsettled); !isUnsettled && !mayHaveWritten(err) {
		op.store.Forget(op.record.ID)
		return err
	}
	op.Grant.SetOperationID(op.record.ID)
	failure := problem.From(err)
	failure.OperationID = op.record.ID
	return failure
}

func storageProblem(cause error) error {
	return problem.New(problem.StorageUnavailable,
		"the undo store cannot be used, so nothing was changed; the owner must check the disk and the gateway's state folder").Because(cause)
}
